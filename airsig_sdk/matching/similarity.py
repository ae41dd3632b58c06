"""A probe's distances to the references as one number, for matching, evaluation and training alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from airsig_sdk.arrays import Floats
from airsig_sdk.matching.alignment import Frames

# A spread measured on few pairs is uncertain, so it counts beside this many pairs of the typical one.
_PRIOR_PAIRS = 1.0
# Of more references than this, the nearest is the nearest tenth, or each further one would help a forger.
CALIBRATED_REFERENCES = 10


@dataclass(frozen=True)
class Tolerance:
    """How far a probe may lie from a writer's references. Tuned with a model, for each modality.

    It grows with the spread of the references, to `spread_power`, and with how fast their features
    change, to `speed_power`: a fast signature varies more between days, and is harder to forge.
    """

    typical_spread: float = 0.6
    spread_power: float = 0.5
    speed_power: float = 0.0

    def of(self, references: Sequence[Frames], distances: Floats, most_spread: float = np.inf) -> float:
        """`distances` are those among the references."""
        count = len(references)
        spread = min(self.spread(distances.sum() / 2, count * (count - 1) // 2), most_spread)
        if self.speed_power:
            spread *= np.mean([(_speed(frames) + 1e-3) ** self.speed_power for frames in references])
        return float(spread**self.spread_power)

    def spread(self, total_distance: Any, pairs: int) -> Any:
        """The mean distance between two references. Floats and tensors both do."""
        return (total_distance + _PRIOR_PAIRS * self.typical_spread) / (pairs + _PRIOR_PAIRS)


def similarity(distances: ArrayLike, tolerance: float) -> Any:
    """Higher is more alike. `distances` is (references,) for one probe, or (references, probes)."""
    ranked = np.sort(distances, axis=0)
    nearest = ranked[(len(ranked) - 1) // CALIBRATED_REFERENCES]
    return -np.log(dissimilarity(nearest, ranked.sum(axis=0) / len(ranked), tolerance))


def dissimilarity(nearest: Any, mean: Any, tolerance: Any) -> Any:
    """Always above 0. Floats, arrays and tensors all do."""
    return (nearest + mean + 1e-6) / (2 * tolerance)


def _speed(frames: Frames) -> float:
    return float(np.linalg.norm(np.diff(frames), axis=0).mean())
