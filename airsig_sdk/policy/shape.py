"""Measures of a track's shape. None depends on its position or orientation."""

import math

import numpy as np

from airsig_sdk.arrays import Floats

_OUTLINE_POINTS = 64
_OUTLINE_SHARES = np.linspace(0, 1, _OUTLINE_POINTS)


def radius(points: Floats) -> float:
    """Root mean square distance from the centre, in the points' own unit."""
    offsets = points - points[0]  # exactly 0 for a pen that never moved
    centre = np.ones(len(points)) @ offsets / len(points)
    return math.sqrt(max(np.vdot(offsets, offsets) / len(points) - centre @ centre, 0.0))


def roughness(points: Floats) -> float:
    """A typical step in radii: near 0 for a moving pen, and about 1.4 for a sensor's noise alone."""
    steps = points[1:] - points[:-1]
    return math.sqrt(np.vdot(steps, steps) / len(steps)) / radius(points)


def jitter(points: Floats) -> float:
    """The sensor's noise in radii, judged by second differences, in which smooth motion is faint."""
    steps = points[1:] - points[:-1]
    bends = _lengths(steps[1:] - steps[:-1])
    return float(bends.sum()) / len(bends) / math.sqrt(6) / radius(points)


def outline(points: Floats) -> Floats:
    """A fixed number of points along the track, centred, with a norm of 1 (0 if they coincide).

    Each is a mean over a fiftieth of the track, which keeps strokes and drops jitter.
    """
    width = 1 + len(points) // 50
    sums = (points - points[0]).cumsum(axis=0)
    windows = sums[width:] - sums[:-width]
    places = _OUTLINE_SHARES * (len(windows) - 1)
    rows = np.minimum(places.astype(np.intp), len(windows) - 2)
    before, after = windows.take(rows, axis=0), windows.take(rows + 1, axis=0)
    shape = before + (places - rows)[:, None] * (after - before)
    shape -= shape.sum(axis=0) / _OUTLINE_POINTS
    return shape / (math.sqrt(np.vdot(shape, shape)) + 1e-300)


def breadth(shape: Floats) -> float:
    """An outline's spread across its main axis: 0 for a line, 0.7 for a circle."""
    return float(np.linalg.svd(shape, compute_uv=False)[1])


def directness(shape: Floats) -> float:
    """The distance from start to end as a share of the way travelled: 1 for a straight stroke."""
    return math.dist(shape[0], shape[-1]) / (float(_lengths(shape[1:] - shape[:-1]).sum()) + 1e-300)


def mean_distance(points: Floats, others: Floats) -> float:
    """The mean distance between the same rows of two tracks, where both were tracked. NaN if nowhere."""
    distances = _lengths(points - others)
    distances = distances[~np.isnan(distances)]
    return float(distances.sum()) / len(distances) if len(distances) else math.nan


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt((vectors * vectors) @ np.ones(vectors.shape[1]))
