"""The paper's closed-set protocol: every writer is known in training, and tested on other takes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation.metrics import eer
from airsig_sdk.evaluation.writers import Writer
from airsig_sdk.sample import Sample

# Takes to train and to validate, by a writer's takes in all: T3AAS-v1, SVC 2004 and the Leap Motion set.
_SPLITS = {25: (16, 4), 20: (10, 2), 14: (8, 2)}
_LEAST_TAKES = 4


@dataclass(frozen=True)
class LabelledTakes:
    """`writers[i]` is the number of the writer of `samples[i]`, or for a forgery of its victim."""

    samples: Sequence[Sample]
    writers: NDArray[np.int64]

    @classmethod
    def of(cls, by_writer: Sequence[Sequence[Sample]]) -> "LabelledTakes":
        numbers = np.repeat(np.arange(len(by_writer)), [len(takes) for takes in by_writer])
        return cls([take for takes in by_writer for take in takes], numbers)

    def by(self, writer: int) -> list[Sample]:
        return [self.samples[number] for number in np.flatnonzero(self.writers == writer).tolist()]


@dataclass(frozen=True)
class ClosedSetSplit:
    classes: int
    training: LabelledTakes
    validation: LabelledTakes
    test: LabelledTakes
    forgeries: LabelledTakes


@dataclass(frozen=True)
class ClosedSetScores:
    """`test` is (test takes, writers). `forgeries` holds each one's score for the writer it imitates."""

    test: Floats
    forgeries: Floats


def split(writers: Sequence[Writer], seed: int, *, in_order: bool = False) -> ClosedSetSplit:
    """Split each writer's takes in order. Those of several sittings are shuffled first, unless `in_order`."""
    if len(writers) < 2:
        raise UsageError("a closed set needs at least two writers")
    rng, parts = np.random.default_rng(seed), []
    for writer in writers:
        count = len(writer.genuine)
        if count < _LEAST_TAKES:
            raise UsageError(f"{writer.name} has {count} genuine takes, and a split needs {_LEAST_TAKES}")
        order = range(count) if in_order or writer.first_day is None else rng.permutation(count)
        takes = [writer.genuine[number] for number in order]
        training, validation = _SPLITS.get(count, (round(count * 8 / 14), round(count * 2 / 14)))
        tested = training + validation
        parts.append((takes[:training], takes[training:tested], takes[tested:], writer.forgeries))
    return ClosedSetSplit(len(writers), *map(LabelledTakes.of, zip(*parts, strict=True)))


def figures(takes: ClosedSetSplit, scores: ClosedSetScores) -> dict[str, float | None]:
    """Each test take is a random impostor against every other writer. One threshold serves all writers."""
    own = takes.test.writers[:, np.newaxis] == np.arange(takes.classes)
    genuine, strangers = scores.test[own], scores.test[~own]
    return {
        "rank_1": float(np.mean(genuine > strangers.reshape(len(genuine), -1).max(axis=1))),
        "random_eer": eer(genuine, strangers),
        "skilled_eer": eer(genuine, scores.forgeries) if len(scores.forgeries) else None,
    }
