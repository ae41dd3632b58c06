"""Verify and identify as the gallery grows. docs/scale.md gives the method; `--sizes 1000` is a quick run."""

import argparse
import os
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import crowd
import numpy as np
from timing import race, seconds

from airsig_sdk import AirSig, Matcher
from airsig_sdk.evaluation.datasets import read_writers
from airsig_sdk.matching import Index
from airsig_sdk.matching.sketch import FEATURES, MOMENTS, sketch
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.registry.gallery import Gallery
from airsig_sdk.simulation import Signer
from enrolment_db import Store

KEY = bytes(32)
VISITORS, ROUNDS, CALLS = 10, 15, 4
TUNING_WRITERS, SIMULATED_WRITERS = 30, 200


def enrolled_visitors(sdk, few):
    """Steady signers in full, and enough fresh takes for a race, as a repeat would be a replay."""
    signers = {f"visitor {n}": Signer(10**6 + n, variation=0.6) for n in range(VISITORS)}
    for name, signer in signers.items():
        sdk.delete(name)  # in a kept store, with the attempts of the last run
        few.enrol(name, crowd.enrol(sdk, name, signer))
    turns = ROUNDS * CALLS // VISITORS + 1
    return lambda: [(signer.sign(), name) for _ in range(turns) for name, signer in signers.items()]


def speed(database, store, gallery):
    with (
        TemporaryDirectory(dir=database.parent) as folder,
        AirSig(database, KEY) as sdk,
        AirSig(Path(folder) / "few.db", KEY) as few,
    ):
        attempts = enrolled_visitors(sdk, few)
        searches, claims, answers = attempts(), attempts(), []
        strangers = [Signer(3 * 10**6 + n).sign() for n in range(len(claims))]
        probes = [probe for probe, _ in searches] + strangers
        rivals = {hit.user for probe in probes for hit in gallery.search(preprocess(probe)).hits}
        rivals = [int(name.split()[1]) for name in rivals if name.startswith("crowd")]
        crowd.put(store, rivals, references=5)

        def verifier(sdk, claims):
            waiting = iter(claims)
            return lambda: answers.append(bool(sdk.verify(*next(waiting))))

        def identify():
            probe, name = searches.pop()
            answers.append(sdk.identify(probe).user == name)

        turns = {"rounds": ROUNDS, "calls": CALLS}
        race(
            f"  verify, against that among {VISITORS}", verifier(sdk, claims), verifier(few, claims), **turns
        )
        race("  identify, against verify", identify, verifier(sdk, attempts()), target=5, **turns)
        print(f"  the right user was let in {sum(answers)} times of {len(answers)}")
        unknown = iter(strangers)
        race(
            "  identify a stranger, against verify",
            lambda: sdk.identify(next(unknown)),
            verifier(sdk, attempts()),
            target=5,
            **turns,
        )
        crowd.put(store, rivals)
    with ProcessPoolExecutor(1, get_context("forkserver")) as fresh:
        print(fresh.submit(first_call, database, attempts()[0][0]).result(), flush=True)


def first_call(database, probe):
    start = perf_counter()
    with AirSig(database, KEY) as sdk:
        opening, first = perf_counter() - start, seconds(lambda: sdk.identify(probe))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"  a new process: opening {opening:.2f} s, first identify {first:.2f} s, peak {peak:.0f} MB"


def recall(label, gallery, writers, rounds):
    """In each round, every writer is enrolled with five takes and sought with all the others."""
    matcher, places, lost_scores = Matcher(), [], []
    for chosen in rounds:
        for name, takes in writers.items():
            gallery.add(name, matcher.template(takes[chosen]), replace=True)
        for name, takes in writers.items():
            for probe in (take for take in takes if take not in takes[chosen]):
                users = [hit.user for hit in gallery.search(preprocess(probe)).hits]
                places.append(users.index(name) if name in users else None)
                if name not in users:
                    lost_scores.append(round(matcher.match(matcher.template(takes[chosen]), probe).score))
    held = len(places) - places.count(None)
    print(
        f"  {label}: shortlisted {held} of {len(places)} ({held / len(places):.2%}), first {places.count(0)}"
    )
    if lost_scores:
        print(f"    the others would have scored {sorted(lost_scores)}")


def shortlists(gallery):
    signers = {f"signer {n}": Signer(2 * 10**6 + n) for n in range(SIMULATED_WRITERS)}
    simulated = {name: [one.sign(day) for day in (0, 0, 0, 0, 0, 0, 3)] for name, one in signers.items()}
    recall("simulated signers", gallery, simulated, [slice(5)])
    if folder := os.environ.get("AIRSIG_DATA"):
        real = [(one.name, one.genuine) for one in read_writers(Path(folder) / "air-signatures")]
        for label, group in ("w01-w30", real[:TUNING_WRITERS]), ("w31-w50", real[TUNING_WRITERS:]):
            recall(f"real writers {label}", gallery, dict(group), [slice(5), slice(-5, None)])
    else:
        print("  real writers: skipped, as AIRSIG_DATA is not set")


def through_airsig(folder, size):
    database = folder / f"{size}.db"
    with closing(Store(database, KEY)) as store:
        crowd.put(store, range(sum(name.startswith("crowd") for name in store.users()), size))
        print(f"{size:,} enrolled, in {database.stat().st_size / 1e9:.2f} GB of SQLite", flush=True)
        gallery = Gallery(store, Matcher())
        speed(database, store, gallery)
        shortlists(gallery)


def index_alone(size, batch=10_000):
    """Random sketches will do, as the work is the same whatever they hold."""
    scorer, take, rng = Matcher().scorer, Signer(0).sign(), np.random.default_rng(0)
    probe, index, adding = sketch(scorer, [scorer.encode(preprocess(take))]), Index(), 0
    for start in range(0, size, batch):
        rows = rng.integers(-30, 30, (batch, len(probe.embedding) + MOMENTS * FEATURES), np.int8)
        began = perf_counter()
        index.add(range(start, start + batch), list(map(bytes, rows)))
        adding += perf_counter() - began
    one_more = seconds(lambda: index.add([size], [probe.to_bytes()]))
    assert index.nearest(probe)[0] == size
    print(f"The index alone: {len(index) - 1:,} added in {adding:.1f} s, one more in {1e3 * one_more:.2f} ms")
    floats = rng.random((size, len(probe.embedding)), np.float32)
    race(
        "  both stages, against NumPy's float32 scan of embeddings alone",
        lambda: index.nearest(probe),
        lambda: np.argpartition(floats @ floats[0], -8),
        calls=1,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[1_000, 10_000, 100_000])
    parser.add_argument("--index", type=int, default=1_000_000, help="size of the index alone; 0 skips it")
    parser.add_argument("--keep", type=Path, help="a folder in which the stores stay for the next run")
    options = parser.parse_args()
    for size in options.sizes:
        with TemporaryDirectory() as scratch:
            through_airsig(options.keep or Path(scratch), size)
    if options.index:
        index_alone(options.index)
