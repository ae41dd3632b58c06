"""Forgeries accepted and owners rejected under the defaults, on awkward sensors and awkward signatures.

AIRSIG_RUN is the folder that `airsig train` wrote. Without it the shipped model is used, which has met
these writers.
"""

import os
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from airsig_sdk import AirSig, Sample
from airsig_sdk.evaluation import Dataset, Protocol, evaluate
from airsig_sdk.evaluation.intervals import share
from airsig_sdk.evaluation.scorers import scorers
from airsig_sdk.matching import Matcher
from airsig_sdk.matching.matcher import LEAST_THRESHOLD
from airsig_sdk.policy.complexity import MIN_TURNS, turns
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.simulation.sensors import in_space
from enrolment_db import new_key

if "AIRSIG_DATA" not in os.environ:
    print("this needs real recordings: set AIRSIG_DATA to their folder")
    sys.exit()
MODEL, rng = os.environ.get("AIRSIG_RUN", "default"), np.random.default_rng(0)
svc, symbols = (
    Dataset.read(Path(os.environ["AIRSIG_DATA"], name)) for name in ("svc2004-task2", "air-symbols")
)
matchers = [Matcher(model=scorer) for scorer in scorers(svc, MODEL)]


def plain(take):
    return Sample(take.tip, t=take.t)


def paced(times, channels):
    return lambda take: Sample(take.tip, t=take.t * times, **{name: getattr(take, name) for name in channels})


def touched(points, length):
    """Anywhere on a pad twice the signature's width, from 0.2 to 2 s before or after it."""

    def change(take):
        width = np.ptp(take.tip, axis=0).max()
        touch = take.tip.mean(axis=0) + width * (rng.uniform(-1, 1, 2) * [1, 0.5])
        touch = touch + np.outer(np.linspace(0, length * width, points), rng.normal(size=2))
        clock = rng.uniform(0.2, 2) + np.arange(points) / 100
        if rng.random() < 0.5:
            return Sample(np.vstack([take.tip, touch]), t=np.r_[take.t, take.t[-1] + clock])
        return Sample(np.vstack([touch, take.tip]), t=np.r_[take.t[0] - clock[::-1], take.t])

    return change


def on_a_fresh_template(label, change, change_owner=None):
    """The first five takes against the later day's and the forgeries, before any update."""
    rejected, accepted = [], []
    for writer, matcher in zip(svc.writers, matchers, strict=True):
        template = matcher.template(map(change, writer.genuine[:5]))
        own = map(change_owner or change, writer.genuine[10:])
        rejected.append(np.array([not matcher.match(template, take) for take in own]))
        accepted.append(np.array([bool(matcher.match(template, change(take))) for take in writer.forgeries]))
    show(label, rejected, accepted)


def show(label, *errors):
    rejected, accepted = (share(people, sum(map(len, people))) for people in errors)
    print(f"{label:<36}owners rejected {rejected!s:<22}forgeries accepted {accepted}", flush=True)


def after_a_break_in():
    """A forger's best take is let in by a lax threshold. They send their others, then the owner returns."""
    found = {False: ([], []), True: ([], [])}
    for writer, matcher in zip((one.changed(plain) for one in svc.writers), matchers, strict=True):
        template = matcher.template(writer.genuine[:5])
        best, *others = sorted(writer.forgeries, key=lambda take: -matcher.match(template, take).score)
        for broke_in, (rejected, accepted) in found.items():
            with TemporaryDirectory() as folder:
                opened = partial(AirSig, Path(folder, "store.db"), new_key(), model=matcher.scorer)
                with opened() as sdk, opened(security=LEAST_THRESHOLD) as lax:
                    sdk.enrol("user", writer.genuine[:5])
                    if broke_in:
                        tried(lax, best)
                    accepted.append(np.array([tried(sdk, take) for take in others]))
                    rejected.append(np.array([not tried(sdk, take) for take in writer.genuine[10:]]))
    for broke_in, errors in found.items():
        show("after their best forgery got in" if broke_in else "without their best forgery", *errors)


def tried(sdk, take):
    result = sdk.verify(take, "user")
    sdk.unlock("user")
    return result.accepted


for channels in ((), ("tail", "pressure")):
    for times in (1, 0.5, 0.7, 5):
        on_a_fresh_template(
            f"{times} times the duration, {'all' if channels else 'x y t'}", paced(times, channels)
        )
on_a_fresh_template("a tail of zeros", lambda take: Sample(take.tip, 0 * take.tail, take.t))
on_a_fresh_template("a constant tail", lambda take: Sample(take.tip, in_space(take.tip) + 900, take.t))
on_a_fresh_template("a stray tap", plain, touched(1, 0))
on_a_fresh_template("a stray touch", plain, touched(10, 0.02))
after_a_break_in()
simple = [any(turns(preprocess(take)) < MIN_TURNS for take in one.genuine[:5]) for one in symbols.writers]
print(f"single symbols refused at enrolment: {sum(simple)} of {len(simple)}")
stored = evaluate(symbols, Protocol(references=[5], draws=1, max_pairs=0), model=MODEL).figures[5]
print(
    f"single symbols, if already stored: owners rejected {stored.fnmr}, others accepted {stored.skilled.fmr}"
)
