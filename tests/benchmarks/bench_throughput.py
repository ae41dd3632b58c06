"""Attempts a second from several processes on one PostgreSQL database, and whether all of them were kept."""

import argparse
import os
import secrets
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from multiprocessing import get_context
from time import perf_counter, time

import crowd
import numpy as np
import psycopg

from airsig_sdk import AirSig, AirSigError
from airsig_sdk.reports import Action
from airsig_sdk.results import Reason
from airsig_sdk.simulation import Signer
from enrolment_db import HISTORY_ENTRIES, Store

KEY, USERS = bytes(32), 100


@contextmanager
def empty_schema(server):
    schema = f"airsig_bench_{secrets.token_hex(8)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
        try:
            yield f"{server}{'&' if '?' in server else '?'}options=-csearch_path%3D{schema}"
        finally:
            connection.execute(f"DROP SCHEMA {schema} CASCADE")


def traffic(signers, count):
    """Fresh takes with a claim: of ten, eight are true, one is random and one is None, for `identify`."""
    rng, names = np.random.default_rng(0), list(signers)
    for _ in range(count):
        signer, other = (names[number] for number in rng.integers(len(names), size=2))
        yield signers[signer].sign(), [*[signer] * 8, other, None][rng.integers(10)]


def door(database, attempts, ready):
    """Each attempt's start, duration and result, which is None for an error."""
    log = []
    with AirSig(database, KEY) as sdk:
        sdk.identify(Signer(USERS).sign())
        ready.wait()
        for sample, claim in attempts:
            began, start = time(), perf_counter()
            try:
                result = sdk.identify(sample) if claim is None else sdk.verify(sample, claim)
            except AirSigError:
                result = None
            log.append((began, perf_counter() - start, result))
    return log


def run(database, processes, count):
    signers = {f"user {seed}": Signer(seed, variation=0.6) for seed in range(USERS)}
    context = get_context("spawn")
    with (
        AirSig(database, KEY) as sdk,
        context.Manager() as manager,
        ProcessPoolExecutor(processes, context) as pool,
    ):
        for name, signer in signers.items():
            crowd.enrol(sdk, name, signer)
        attempts, ready = list(traffic(signers, count)), manager.Barrier(processes, timeout=300)
        doors = [pool.submit(door, database, attempts[n::processes], ready) for n in range(processes)]
        starts, durations, results = zip(*(row for one in doors for row in one.result()), strict=True)
        audited = Counter(entry.reason for entry in sdk.audit() if entry.action is not Action.ENROL)
    audited[Reason.NO_MATCH] -= processes  # the stranger that warms each one up
    answered = Counter(result.reason for result in results if result is not None)
    lost = (answered - audited).total()
    with closing(Store(database, KEY)) as store:
        for name, accepted in Counter(result.user for result in results if result).items():
            with store.attempts(name) as kept:
                lost += max(min(accepted, HISTORY_ENTRIES) - len(kept.whole_history()), 0)
    elapsed = max(np.add(starts, durations)) - min(starts)
    median, slow = 1e3 * np.percentile(durations, [50, 99])
    print(f"{processes} processes, {count:,} attempts in {elapsed:.1f} s: {count / elapsed:.0f} a second")
    print(f"  median {median:.1f} ms, 99th percentile {slow:.1f} ms")
    print("  " + ", ".join(f"{times} {reason}" for reason, times in answered.most_common()))
    print(f"  errors {count - answered.total()}, lost writes {lost}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", type=int, default=4)
    parser.add_argument("--attempts", type=int, default=4000)
    options = parser.parse_args()
    if server := os.environ.get("AIRSIG_TEST_POSTGRES"):
        with empty_schema(server) as database:
            run(database, options.processes, options.attempts)
    else:
        print("skipped: set AIRSIG_TEST_POSTGRES to a server's URL, or run under .ci/postgres")
