"""`AirSig.verify` with its store, replay check and template update, against the paper's forward pass."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from timing import race

from airsig_sdk import AirSig, Matcher
from airsig_sdk.policy import Probe, judge
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.simulation import Signer
from airsig_sdk.training.paper.slit_cnn import POINTS, SlitCnn
from enrolment_db import HISTORY_ENTRIES, new_key

USERS, ROUNDS, CALLS = 5, 7, 50  # a round holds ten attempts of each user, and so one new search summary
TIMED = ROUNDS * CALLS + 1

matcher = Matcher()
forward = partial(SlitCnn(classes=45).eval(), torch.randn(1, POINTS, 6))


def fresh_takes(signer, template):
    return filter(partial(matcher.match, template), iter(signer.sign, None))


with TemporaryDirectory() as folder, torch.inference_mode():
    sdk, takes = AirSig(Path(folder) / "store.db", new_key()), {}
    for number in range(USERS):
        signer = Signer(500 + number, variation=0.6)
        references = [signer.sign() for _ in range(5)]
        sdk.enrol(str(number), references)
        takes[str(number)] = fresh_takes(signer, matcher.template(references))

    def attempts(count):
        """Made beforehand, by each user in turn. Each is new and matches, so it takes the longest way."""
        return iter([(next(takes[user]), user) for user in (str(n % USERS) for n in range(count))])

    def against_the_paper(label, work, target=None):
        race(f"{label} / the paper's forward pass", work, forward, target, ROUNDS, CALLS)

    first = attempts(TIMED)
    against_the_paper("verify and update, new users", lambda: sdk.verify(*next(first)), 1)
    history = list(attempts(USERS * HISTORY_ENTRIES))
    copies = sum(sdk.verify(*attempt).reason == "replay" for attempt in history)
    last = attempts(TIMED)
    against_the_paper(
        f"verify and update, ten takes, history of {HISTORY_ENTRIES}", lambda: sdk.verify(*next(last)), 1
    )
    probe, fingerprints = (
        preprocess(history[-1][0]),
        [Probe(preprocess(sample)).fingerprint for sample, _ in history[::USERS]],
    )
    against_the_paper("  its replay check", lambda: Probe(probe).is_copy_of(fingerprints))
    against_the_paper("  its quality check", lambda: judge(probe))
    print(f"simulated repeats taken for copies: {copies} of {len(history)}")
    sdk.close()
