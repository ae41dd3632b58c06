"""A sample's tracked points as one array, without glitches or holes."""

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled, inner
from airsig_sdk.layout import Layout
from airsig_sdk.sample import Sample

# Rows of a track.
TIP, DIRECTION, PRESSURE, LIFTED = slice(0, 3), slice(3, 6), 6, 7
CHANNELS = 8


def tracked_points(sample: Sample, layout: Layout, rows: NDArray[np.intp]) -> Floats:
    points = np.zeros((CHANNELS, len(sample)))
    points[: sample.tip.shape[1]] = sample.tip.T
    if layout.tail and sample.tail is not None:
        points[DIRECTION] = sample.tail.T - points[TIP]
    if layout.pressure:
        points[PRESSURE] = sample.pressure
    if len(rows) < len(sample):
        points = points.take(rows, axis=1)
    if _unit_directions(points):
        for row in points[DIRECTION.start : PRESSURE + 1]:
            lost = np.isnan(row)
            row[lost] = 0 if lost.all() else np.interp(lost.nonzero()[0], (~lost).nonzero()[0], row[~lost])
    _drop_glitches(points)
    return points


@compiled
def _unit_directions(points: Floats) -> bool:
    """Says whether a direction or a pressure is lost."""
    lost = False
    for i in range(points.shape[1]):
        length = np.sqrt(points[3, i] ** 2 + points[4, i] ** 2 + points[5, i] ** 2)
        for row in range(3, 6):
            points[row, i] = points[row, i] / length if length != 0 else 0.0
        lost |= not length + abs(points[PRESSURE, i]) < np.inf
    return lost


@compiled
def _drop_glitches(points: Floats) -> None:
    """A tracker's glitch leaps out and straight back, far faster than the pen moves around it."""
    for i in range(2, points.shape[1] - 2):
        leap, across = min(apart(points, i - 1, i), apart(points, i, i + 1)), apart(points, i - 1, i + 1)
        if leap > 2 * across and leap > 2 * (
            apart(points, i - 2, i - 1) + across + apart(points, i + 1, i + 2)
        ):
            for row in range(6):
                points[row, i] = (points[row, i - 1] + points[row, i + 1]) / 2


@inner
def apart(points: Floats, i: int, j: int) -> float:
    x, y, z = points[0, i] - points[0, j], points[1, i] - points[1, j], points[2, i] - points[2, j]
    return np.sqrt(x * x + y * y + z * z)
