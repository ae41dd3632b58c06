"""A crowd of distinct users, for far less work than simulating each in full.

A member's signature joins the first, middle and last third of three simulated signers'. Takes keep every
third point, and the matcher makes a template of them as of any others.
"""

from contextlib import suppress
from functools import cache
from itertools import cycle, islice

import numpy as np

from airsig_sdk import Matcher, Sample
from airsig_sdk.errors import EnrolmentError
from airsig_sdk.registry.stored_template import parts
from airsig_sdk.simulation import Signer

SIGNERS, TAKES, BATCH = 2000, 2, 250


@cache
def thirds(seed):
    """For each take, its thirds as steps from point to point, and its pen at each point."""
    signer, takes = Signer(seed), []
    for _ in range(TAKES):
        take = signer.sign()
        rows = np.column_stack([take.t, take.tip, take.tail - take.tip])[::3]
        rows = rows[~np.isnan(rows).any(axis=1)]
        takes.append(np.array_split(np.hstack([np.diff(rows[:, :4], axis=0), rows[1:, 4:]]), 3))
    return takes


def takes_of(number):
    seeds = np.random.default_rng(number).integers(SIGNERS, size=3).tolist()
    for take in range(TAKES):
        first, *others = (thirds(seed)[take][third] for third, seed in enumerate(seeds))
        rows = first
        for piece in others:  # the pen goes on from where it pointed
            rows = np.vstack([rows, piece + np.r_[np.zeros(4), rows[-1, 4:] - piece[0, 4:]]])
        track = np.cumsum(rows[:, :4], axis=0)
        yield Sample(track[:, 1:], track[:, 1:] + rows[:, 4:], track[:, 0])


def enrol(sdk, name, signer, tries=5):
    """Enrol a signer in full and give their takes. Whoever is refused signs again, as a person would."""
    for _ in range(tries):
        takes = [signer.sign() for _ in range(5)]
        with suppress(EnrolmentError):
            sdk.enrol(name, takes)
            return takes
    raise RuntimeError(f"{name} was refused {tries} times")


def put(store, numbers, references=TAKES):
    """Enrol these members in bulk. Further references repeat the takes: they cost as much to match."""
    matcher = Matcher()

    def record(number):
        template = matcher.template(islice(cycle(takes_of(number)), references))
        return f"crowd {number}", "air", parts(matcher, template)

    for start in range(0, len(numbers), BATCH):
        store.put_many(map(record, numbers[start : start + BATCH]), replace=True)
