"""The store's share of an accepted attempt that updates a ten-take template, on random bytes of real size."""

import os
import statistics
import time
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from enrolment_db import HISTORY_ENTRIES, AddedTake, Parts, Store, new_key

TENANTS, USERS, ROUNDS, CALLS = 1000, 5, 15, 40
SUMMARY, TEMPLATE, TAKE, FINGERPRINT, STATE = map(os.urandom, (300, 180_000, 26_000, 576, 2000))
numbers = count()


def attempt(store, update=True):
    record, number = store.get("0", "air"), next(numbers)
    with store.claim("0") as attempts:
        attempts.holds(record), attempts.history(0)
        attempts.save(STATE, remember=(0, FINGERPRINT), audit=b"verify accepted")
        if update:
            take = AddedTake(number, time.time(), "accepted", TAKE)
            kept = added.setdefault(store, [])
            kept.append(number)
            template = TEMPLATE[: len(TEMPLATE) - number % 50 * 100]  # no two takes are equally long
            attempts.update(record, SUMMARY, template, add=[take], drop=[kept.pop(0)] if kept[5:] else [])


def search(store):
    store.changes(), store.fetch(store.summaries("air"))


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


with TemporaryDirectory() as folder:
    lonely, shared = (Store(Path(folder, name), new_key()) for name in ("lonely", "shared"))
    alone, among, added = lonely.tenant("north"), shared.tenant("north"), {}
    for number in range(TENANTS - 1):
        others = ((str(user), "air", Parts(SUMMARY, TAKE[:5000], TAKE[:5000])) for user in range(USERS))
        shared.tenant(str(number)).put_many(others, audit=b"enrol")
    for store in (alone, among):
        store.put_many((str(user), "air", Parts(SUMMARY, TEMPLATE, 5 * TAKE)) for user in range(USERS))
        with store.attempts("0") as attempts:
            for _ in range(HISTORY_ENTRIES):
                attempts.save(remember=(0, FINGERPRINT))
    found = milliseconds(
        {
            "attempt": lambda: attempt(alone, update=False),
            "attempt and update": lambda: attempt(alone),
            f"attempt and update, among {TENANTS} tenants": lambda: attempt(among),
            "a search's reads": lambda: search(alone),
            f"a search's reads, among {TENANTS} tenants": lambda: search(among),
        }
    )
    for label, taken in found.items():
        print(f"{label:<44}{taken:6.2f} ms of CPU")
    lonely.close(), shared.close()
