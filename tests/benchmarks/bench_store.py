"""The store's share of an accepted attempt that updates a ten-take template, on random bytes of real size."""

import os
import statistics
import time
from contextlib import closing
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from enrolment_db import HISTORY_ENTRIES, AddedTake, Parts, Store, new_key

ROUNDS, CALLS = 15, 40
SUMMARY, FEATURES, TAKE, FINGERPRINT, STATE = map(os.urandom, (300, 18_000, 26_000, 576, 2000))
numbers, kept = count(1), []


def attempt(store, update=True):
    record = store.get("0", "air")
    with store.claim("0") as attempts:
        attempts.holds(record), attempts.history(0)
        attempts.save(STATE, remember=(0, FINGERPRINT), audit=b"verify accepted")
        if update:
            take = AddedTake(number := next(numbers), time.time(), "accepted", TAKE, FEATURES)
            kept.append(number)
            drop = [kept.pop(0)] if kept[5:] else []
            attempts.update(record, None if number % 10 else SUMMARY, add=[take], drop=drop)


def milliseconds(works):
    """The median CPU time of each, over rounds in which they take turns."""
    times = {label: [] for label in works}
    for _ in range(ROUNDS):
        for label, work in works.items():
            began = time.process_time()
            for _ in range(CALLS):
                work()
            times[label].append(1e3 * (time.process_time() - began) / CALLS)
    return {label: statistics.median(own) for label, own in times.items()}


with TemporaryDirectory() as folder, closing(Store(Path(folder, "store.db"), new_key())) as store:
    store.put("0", "air", Parts(SUMMARY, 5 * FEATURES, 5 * TAKE))
    with store.attempts("0") as attempts:
        for _ in range(HISTORY_ENTRIES):
            attempts.save(remember=(0, FINGERPRINT))
    works = {"attempt": lambda: attempt(store, update=False), "attempt and update": lambda: attempt(store)}
    for label, taken in milliseconds(works).items():
        print(f"{label:<44}{taken:6.2f} ms of CPU")
