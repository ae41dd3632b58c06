"""A probe's distances from the references as one number, for matching, evaluation and training alike."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.matching.alignment import Frames

# The spread is each reference's distance from its nearest others, so takes of two days do not widen it.
_NEIGHBOURS = 2
# A spread measured on few references is uncertain, so it counts beside this many of the typical one.
_PRIOR_REFERENCES = 0.5
NEAREST_REFERENCES = 4
# Past this many references, the nearest tenth counts as the nearest, or each further one would help a forger.
CALIBRATED_REFERENCES = 10
# No part counts as nearer than this share of the whole distance, or one copied stroke could carry the rest.
NEAREST_PART = 0.4
_WEIGHT_OF_PARTS = 0.75
_TINY = 1e-6


@dataclass(frozen=True)
class Distances:
    """Of some probes from some references. Each probe is cut into parts, whose `shares` add up to 1."""

    parts: Floats  # (references, the parts of all probes in turn)
    shares: Floats  # of the same shape
    starts: NDArray[np.intp]  # each probe's first part, and then the number of parts

    @cached_property
    def totals(self) -> Floats:
        """(references, probes)."""
        return np.add.reduceat(self.parts * self.shares, self.starts[:-1], axis=1)

    def of(self, references: NDArray[np.intp]) -> Distances:
        return Distances(self.parts[references], self.shares[references], self.starts)


@dataclass(frozen=True)
class Tolerance:
    """How far a probe may lie from a writer's references. Tuned with a model, for each modality.

    It grows with the spread of the references, to `spread_power`, up to `most_spread`. It grows with how fast
    their features change, to `speed_power`: a fast signature varies more between days, and is harder to
    forge. It shrinks, to `detail_power`, if their features travel less than `enough_detail` in all: a
    simple signature is easy to imitate.
    """

    typical_spread: float = 0.6
    most_spread: float = np.inf
    spread_power: float = 0.5
    speed_power: float = 0.0
    enough_detail: float = 1.0
    detail_power: float = 0.0

    def of(self, references: Sequence[Frames], distances: Floats, travels: Floats) -> float:
        """`distances` are those among the references, and `travels` has the `travel_of` each."""
        count = len(references)
        nearest = np.sort(distances)[:, 1 : 1 + _NEIGHBOURS * _tenths(count)]
        measured, weight = float(nearest.sum()) / max(nearest.shape[1], 1), count if count > 1 else 0
        spread = (measured + _PRIOR_REFERENCES * self.typical_spread) / (weight + _PRIOR_REFERENCES)
        spread = min(spread, self.most_spread)
        moments = sum(frames.shape[1] for frames in references)
        travel = sum(travels.tolist()) + 1e-3
        detail = min(travel / count / self.enough_detail, 1.0)
        return float(
            spread**self.spread_power * (travel / moments) ** self.speed_power * detail**self.detail_power
        )


def similarity(distances: Distances, tolerance: float) -> Floats:
    """For each probe; higher is more alike.

    Each part of the probe is taken from whichever reference fits it best, since an owner mixes their own
    variants. The parts' mean is geometric: an owner writes one letter anew, and a forger is off throughout.
    The distance from the nearest whole references counts too, since it tells strangers apart best.
    """
    count, starts = len(distances.parts), distances.starts
    tenths = _tenths(count)
    nearest = np.sort(distances.totals, axis=0)[: NEAREST_REFERENCES * tenths]
    as_a_whole = nearest.sum(axis=0) / len(nearest) + _TINY
    best = np.partition(distances.parts, tenths - 1, axis=0)[tenths - 1]
    best = np.maximum(best, (NEAREST_PART * as_a_whole).repeat(starts[1:] - starts[:-1]))
    by_parts = np.add.reduceat(np.log(best) * distances.shares.sum(axis=0), starts[:-1]) / count
    return math.log(tolerance) - log_distance(by_parts, np.log(as_a_whole))


def log_distance(by_parts: Any, as_a_whole: Any) -> Any:
    """From the logs of the two distances. Arrays and tensors both do."""
    return _WEIGHT_OF_PARTS * by_parts + (1 - _WEIGHT_OF_PARTS) * as_a_whole


def _tenths(references: int) -> int:
    """How many references count as one."""
    return math.ceil(references / CALIBRATED_REFERENCES)


def travel_of(frames: Frames) -> float:
    """How far the features move in all."""
    steps = frames[:, 1:] - frames[:, :-1]
    return float(np.sqrt(np.einsum("ij,ij->j", steps, steps)).sum())
