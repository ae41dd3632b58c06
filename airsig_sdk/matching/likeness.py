"""Distances to the references as one number. Matching, evaluation and the training loss all use this."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from airsig_sdk.arrays import Floats
from airsig_sdk.matching.alignment import Frames
from airsig_sdk.sample import Kind, Layout

# How far apart a typical writer's takes lie, in SVC 2004 U1-U20 and air-signatures w01-w30.
TYPICAL_SPREAD = 0.6
# A spread measured on few pairs is uncertain, so it counts beside this many pairs of the typical one.
_PRIOR_PAIRS = 1.0
# An unsteady signer gets more room, though not in full proportion. Tuned on SVC 2004 U1-U20.
_TOLERANCE = 0.5
# Tuned on the same forgers. In the air, where there are none to tune on, it only helped strangers.
_LEEWAY = 0.5
# Of more references than this, the nearest is the nearest tenth, or each further one would help a forger.
CALIBRATED_REFERENCES = 10


def likeness(distances: ArrayLike, spread: float) -> Any:
    """Higher is more alike. `distances` is (references,) for one probe, or (references, probes)."""
    ranked = np.sort(distances, axis=0)
    nearest = ranked[(len(ranked) - 1) // CALIBRATED_REFERENCES]
    return -np.log(remoteness(nearest, ranked.sum(axis=0) / len(ranked), spread))


def spread_among(mutual_distances: Floats, leeways: Floats, most: float = np.inf) -> float:
    """The spread of a template, rounded as it is stored so that a stored one gives the very same scores."""
    count = len(mutual_distances)
    measured = spread(mutual_distances.sum() / 2, count * (count - 1) // 2)
    return float(np.float32(min(measured, most) * leeways.mean()))


def leeways(references: Sequence[Frames], layout: Layout) -> Floats:
    """A brisk signature varies more between days, and is harder to forge, than its spread suggests."""
    if layout.kind is Kind.AIR or not layout.clock:
        return np.ones(len(references))
    steps = np.array([np.linalg.norm(np.diff(frames), axis=0).mean() for frames in references], np.float64)
    return (steps + 1e-3) ** _LEEWAY


def spread(total_distance: Any, pairs: int) -> Any:
    """How far a writer's own references lie apart."""
    return (total_distance + _PRIOR_PAIRS * TYPICAL_SPREAD) / (pairs + _PRIOR_PAIRS)


def remoteness(nearest: Any, mean: Any, spread: Any) -> Any:
    """Always above 0. Floats, arrays and tensors all do."""
    return (nearest + mean + 1e-6) / (2 * spread**_TOLERANCE)
