"""Attempts with their store, replay check and template update, against the paper's forward pass.

PostgreSQL takes part if AIRSIG_TEST_POSTGRES names a server.
"""

import os
import sqlite3
from contextlib import closing
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from bench_crashes import schemas
from timing import race

from airsig_sdk import AirSig, Matcher
from airsig_sdk.policy import Probe
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.registry.record import FINGERPRINT_VERSION
from airsig_sdk.simulation import Signer
from airsig_sdk.training.paper.slit_cnn import POINTS, SlitCnn
from enrolment_db import HISTORY_ENTRIES, Store, new_key

USERS, ROUNDS, CALLS = 5, 7, 50  # a round holds ten attempts of each user, and so one new search summary
TIMED = ROUNDS * CALLS + 1

matcher, key = Matcher(), new_key()
forward = partial(SlitCnn(classes=45).eval(), torch.randn(1, POINTS, 6))
signers = {str(number): Signer(500 + number, variation=0.6) for number in range(USERS)}
references = {user: [signer.sign() for _ in range(5)] for user, signer in signers.items()}
histories = {
    user: [Probe(preprocess(signer.sign())).fingerprint for _ in range(HISTORY_ENTRIES)]
    for user, signer in signers.items()
}


def new_attempts():
    """By each user in turn. Each is new and matches, so it takes the longest way."""
    takes = {
        user: filter(partial(matcher.match, matcher.template(references[user])), iter(signer.sign, None))
        for user, signer in signers.items()
    }
    return [(next(takes[user]), user) for user, _ in zip(cycle(signers), range(TIMED))]


def against_the_paper(label, work, attempts=None, target=None):
    each = iter(attempts or [()] * TIMED)
    race(f"{label} / the paper's forward pass", lambda: work(*next(each)), forward, target, ROUNDS, CALLS)


def measure(label, database, first, later, searches, target=None):
    def accepted(call, *arguments):
        refused.extend([] if call(*arguments) else [call])

    def rejected(sample, user):
        """The same sample again is no new guess, so nobody gets locked."""
        assert sdk.verify(sample, user).reason == "no_match"

    refused = []
    with AirSig(database, key) as sdk, closing(Store(database, key)) as store:
        for user, takes in references.items():
            sdk.enrol(user, takes)
        against_the_paper(f"{label}: verify, new users", partial(accepted, sdk.verify), first, target)
        for user, fingerprints in histories.items():
            with store.attempts(user) as attempts:
                for fingerprint in fingerprints:
                    attempts.save(remember=(FINGERPRINT_VERSION, fingerprint))
        against_the_paper(f"{label}: verify, full history", partial(accepted, sdk.verify), later, target)
        against_the_paper(f"{label}: identify", lambda sample, _: accepted(sdk.identify, sample), searches)
        stranger = Signer(499).sign()
        against_the_paper(f"{label}: verify, rejected", rejected, [(stranger, user) for _, user in first])
    print(f"not accepted: {len(refused)} of {3 * TIMED}")


def bare_commit(path):
    """The least that a durable attempt can cost on this disk: one synced change of one page."""
    with closing(sqlite3.connect(path, isolation_level=None)) as bare:
        bare.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; "
            "CREATE TABLE one AS SELECT 0 AS count"
        )
        against_the_paper("a bare synced commit", lambda: bare.execute("UPDATE one SET count = count + 1"))


with TemporaryDirectory() as folder, torch.inference_mode():
    three_sets = [new_attempts() for _ in range(3)]
    measure("SQLite", Path(folder, "store.db"), *three_sets, target=1)
    bare_commit(Path(folder, "bare.db"))
    take = preprocess(three_sets[0][0][0])
    against_the_paper("the replay check alone", lambda: Probe(take).is_copy_of(histories["0"]))
    if server := os.environ.get("AIRSIG_TEST_POSTGRES"):
        with schemas(server) as fresh:
            measure("PostgreSQL", fresh(), *three_sets)
