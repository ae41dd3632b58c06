"""A labelled example of a gesture, and the joints of a whole-hand frame."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from airsig_sdk import arrays
from airsig_sdk.arrays import Floats

FINGERS = ("thumb", "index", "middle", "ring", "pinky")
HAND = ("palm", *(f"{finger}_{joint}" for finger in FINGERS for joint in ("a", "b", "tip")))
PALM, INDEX_TIP = HAND.index("palm"), HAND.index("index_tip")


@dataclass(frozen=True, eq=False)
class Clip:
    """`t` is (n,) in seconds. `points` is (n, 3), or (n, 16, 3) for a whole hand, in metres."""

    name: str
    t: Floats
    points: Floats
    source: str = ""

    @property
    def duration(self) -> float:
        return float(self.t[-1] - self.t[0])

    def fingertip(self) -> Self:
        return self if self.points.ndim == 2 else replace(self, points=self.points[:, INDEX_TIP])


def interpolate(at: Floats, t: Floats, points: Floats) -> Floats:
    """Points of any shape at other times, along straight lines. Lost frames are bridged."""
    columns = points.reshape(len(t), -1)
    seen = np.isfinite(columns).all(axis=1)
    return arrays.interpolate(at, t[seen], columns[seen]).reshape(len(at), *points.shape[1:])


def wandering(rng: np.random.Generator, seconds: float, reach: float) -> Clip:
    """Simulated idle motion at 50 Hz: straight moves within about `reach` metres, with rests between."""
    moves = int(seconds) + 2
    times = np.cumsum(rng.uniform([0.4, 0.2], [1.4, 1.5], (moves, 2)).ravel())
    places = np.repeat(rng.normal(0, reach / 2, (moves, 3)) * [1, 1, 0.5], 2, axis=0)
    t = np.arange(0, seconds, 0.02)
    leg, share = np.divmod(np.interp(t, times, np.arange(len(times))), 1)
    eased = leg + share**2 * (3 - 2 * share)
    return Clip(
        "",
        t,
        interpolate(eased, np.arange(len(times), dtype=float), places) + rng.normal(0, 3e-4, (len(t), 3)),
    )
