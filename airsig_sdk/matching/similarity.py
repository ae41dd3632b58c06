"""A probe's distances from the references as one number, for matching, evaluation and training alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.matching.alignment import Frames

# A spread measured on few pairs is uncertain, so it counts beside this many pairs of the typical one.
_PRIOR_PAIRS = 1.0
NEAREST_REFERENCES = 4
# Past this many references, the nearest tenth counts as the nearest, or each further one would help a forger.
CALIBRATED_REFERENCES = 10


@dataclass(frozen=True)
class Distances:
    """Of some probes from some references. Each probe is cut into parts, which add up to its distance."""

    parts: Floats  # (references, the parts of all probes in turn)
    starts: NDArray[np.intp]  # each probe's first part

    @cached_property
    def totals(self) -> Floats:
        """(references, probes)."""
        return np.add.reduceat(self.parts, self.starts, axis=1)

    def of(self, references: NDArray[np.intp]) -> Distances:
        return Distances(self.parts[references], self.starts)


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

    def of(self, references: Sequence[Frames], distances: Floats) -> float:
        """`distances` are those among the references."""
        count = len(references)
        spread = min(self.spread(distances.sum() / 2, count * (count - 1) // 2), self.most_spread)
        moments = sum(frames.shape[1] for frames in references)
        travel = sum(map(_travel, references)) + 1e-3
        detail = min(travel / count / self.enough_detail, 1.0)
        return float(
            spread**self.spread_power * (travel / moments) ** self.speed_power * detail**self.detail_power
        )

    def spread(self, total_distance: Any, pairs: int) -> Any:
        """The mean distance between two references. Floats and tensors both do."""
        return (total_distance + _PRIOR_PAIRS * self.typical_spread) / (pairs + _PRIOR_PAIRS)


def similarity(distances: Distances, tolerance: float) -> Floats:
    """For each probe; higher is more alike.

    Half of it takes each part of the probe from whichever reference fits that part best, since an owner
    mixes their own variants. Half is the distance from the nearest whole references.
    """
    passed_over = (len(distances.parts) - 1) // CALIBRATED_REFERENCES
    best = np.partition(distances.parts, passed_over, axis=0)[passed_over]
    nearest = np.sort(distances.totals, axis=0)[: NEAREST_REFERENCES * (1 + passed_over)]
    mean = nearest.sum(axis=0) / len(nearest)
    return -np.log(dissimilarity(np.add.reduceat(best, distances.starts), mean, tolerance))


def dissimilarity(by_parts: Any, as_a_whole: Any, tolerance: Any) -> Any:
    """Always above 0. Floats, arrays and tensors all do."""
    return (by_parts + as_a_whole + 1e-6) / (2 * tolerance)


def _travel(frames: Frames) -> float:
    steps = frames[:, 1:] - frames[:, :-1]
    return float(np.sqrt(np.einsum("ij,ij->j", steps, steps)).sum())
