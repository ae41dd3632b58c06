"""Measures of a track's shape. None depends on its unit, position or orientation."""

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled, inner

_OUTLINE_POINTS = 64


@compiled
def radius(points: Floats) -> float:
    """Root mean square distance from the centre, in the points' own unit."""
    total = 0.0
    for axis in range(points.shape[1]):
        mean = square = 0.0
        for i in range(len(points)):
            value = points[i, axis] - points[0, axis]
            mean, square = mean + value, square + value * value
        total += square / len(points) - (mean / len(points)) ** 2
    return np.sqrt(max(total, 0.0))


@compiled
def roughness(points: Floats) -> float:
    """A typical step in radii: near 0 for a moving pen, and about 1.4 for a sensor's noise alone."""
    total = 0.0
    for i in range(1, len(points)):
        total += _apart(points, i - 1, i) ** 2
    return np.sqrt(total / (len(points) - 1)) / radius(points)


@compiled
def jitter(points: Floats) -> float:
    """The sensor's noise in radii, judged by second differences, in which smooth motion is faint."""
    total = 0.0
    for i in range(1, len(points) - 1):
        square = 0.0
        for axis in range(points.shape[1]):
            square += (points[i - 1, axis] - 2 * points[i, axis] + points[i + 1, axis]) ** 2
        total += np.sqrt(square / 6)
    return total / (len(points) - 2) / radius(points)


@compiled
def outline(points: Floats) -> Floats:
    """A fixed number of points along the track, centred, with a norm of 1 (0 if they coincide).

    Each is a mean over a fiftieth of the track, which keeps strokes and drops jitter.
    """
    width, axes = 1 + len(points) // 50, points.shape[1]
    last = len(points) - width - 1
    shape, centre = np.zeros((_OUTLINE_POINTS, axes)), np.zeros(axes)
    for k in range(_OUTLINE_POINTS):
        place = k * last / (_OUTLINE_POINTS - 1)
        row = min(int(place), last - 1)
        for i in range(row + 1, row + 1 + width):
            for axis in range(axes):
                step = points[i + 1, axis] - points[i, axis]
                value = points[i, axis] - points[0, axis] + (place - row) * step
                shape[k, axis] += value
                centre[axis] += value / _OUTLINE_POINTS
    norm = radius(shape) * np.sqrt(_OUTLINE_POINTS) + 1e-300
    for k in range(_OUTLINE_POINTS):
        for axis in range(axes):
            shape[k, axis] = (shape[k, axis] - centre[axis]) / norm
    return shape


def breadth(shape: Floats) -> float:
    """An outline's spread across its main axis: 0 for a line, 0.7 for a circle."""
    return float(np.linalg.svd(shape, compute_uv=False)[1])


@compiled
def directness(shape: Floats) -> float:
    """The distance from start to end as a share of the way travelled: 1 for a straight stroke."""
    travelled = 1e-300
    for i in range(1, len(shape)):
        travelled += _apart(shape, i - 1, i)
    return _apart(shape, 0, len(shape) - 1) / travelled


@compiled
def mean_distance(points: Floats, others: Floats) -> float:
    """Between the same rows of two tracks, where both were tracked."""
    total = count = 0.0
    for i in range(len(points)):
        square = 0.0
        for axis in range(points.shape[1]):
            square += (points[i, axis] - others[i, axis]) ** 2
        if not np.isnan(square):
            total, count = total + np.sqrt(square), count + 1
    return total / count


@inner
def _apart(points: Floats, i: int, j: int) -> float:
    square = 0.0
    for axis in range(points.shape[1]):
        square += (points[i, axis] - points[j, axis]) ** 2
    return np.sqrt(square)
