"""Lays a probe over a trace as a whole, and measures what is left between them, in radii of the trace.

The probe may be moved, turned and stretched in space, blurred, and shifted and stretched along the ruler.
"""

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled, inner
from airsig_sdk.replay.coarse_search import solved
from airsig_sdk.replay.fingerprint import STRETCHES, stretch_means

Trace = NDArray[np.int8]

_FITTING_STEPS, PROGRESS = 8, 0.9
NUDGE, _LONGEST_MOVE = 0.002, 0.025
# A hand's errors last from one stretch to the next and noise does not, so only this share of it counts.
_LEAST_LASTING = 0.25
# The rows of a fit: a constant and the probe's axes, which explain the trace's three and two slopes' six.
PROBE, TRACE, SLOPE, SPREAD, _ROWS = 1, 4, 7, 10, 13


@compiled
def rigid_misfit(table: Floats, trace: Trace, start: float, width: float) -> float:
    return fit_rigidly(table, trace, start, width, np.ones(STRETCHES), np.int64(_FITTING_STEPS))[0]


@inner
def fit_rigidly(
    table: Floats, trace: Trace, start: float, width: float, wanted: Floats, steps: np.int64
) -> tuple[float, float, float, Floats]:
    """The misfit of the `wanted` stretches, the start and width that leave it, and the pose.

    Stretches that fit far worse than the rest count for little.
    """
    rows, ahead = np.empty((_ROWS, STRETCHES)), np.empty((3, STRETCHES))
    weights, errors, pose = np.ones(STRETCHES), np.zeros(STRETCHES), np.zeros((4, 3))
    misfit = np.inf
    for _ in range(steps):
        stretch_means(table, start, width, rows[PROBE:TRACE])
        stretch_means(table, start + NUDGE, width, ahead)
        for k in range(STRETCHES):
            rows[0, k] = weight = wanted[k] * weights[k] * is_inside(start + k * width, width)
            for axis in range(3):
                slope = weight * (ahead[axis, k] - rows[PROBE + axis, k]) / NUDGE
                rows[SLOPE + axis, k], rows[SPREAD + axis, k] = slope, slope * k / STRETCHES
                rows[PROBE + axis, k] *= weight
                rows[TRACE + axis, k] = weight * trace[axis, k]
        size = regress(rows, pose)
        aa = ab = bb = ar = br = left = 0.0
        for k in range(STRETCHES):
            errors[k] = 0.0
            for axis in range(3):
                a = b = 0.0
                for source in range(3):
                    a += pose[1 + source, axis] * rows[SLOPE + source, k]
                    b += pose[1 + source, axis] * rows[SPREAD + source, k]
                r = rows[TRACE + axis, k]
                aa, ab, bb, ar, br = aa + a * a, ab + a * b, bb + b * b, ar + a * r, br + b * r
                errors[k] += r * r
            left += errors[k]
        shift, stretch = solved(aa, ab, bb, ar, br, _LONGEST_MOVE)
        start, width = start + shift, width + stretch / STRETCHES
        before, misfit = misfit, lasting_size(rows[TRACE:SLOPE], rows[0], trace, size)
        if misfit > PROGRESS * before:
            break
        typical = left / _dot(rows[0], rows[0]) + 1e-30
        for k in range(STRETCHES):
            weights[k] = 1 / np.sqrt(1 + (errors[k] / weights[k] ** 2 / (4 * typical)) ** 2)
    return misfit, start, width, pose


@inner
def is_inside(start: float, width: float) -> bool:
    return (start + 0.2 * width > 0) & (start + 0.8 * width < 1)


@inner
def lasting_size(errors: Floats, weights: Floats, trace: Trace, size: float) -> float:
    """The size of the errors that last, less what a blur explains. Changes `errors`."""
    bends, places = np.zeros((3, STRETCHES)), np.empty(STRETCHES)
    bb, br = 1e-30, 0.0
    for axis in range(3):
        for k in range(STRETCHES):
            places[k] = weights[k] * trace[axis, k]
        for k in range(1, STRETCHES - 1):
            bends[axis, k] = weights[k] * (trace[axis, k - 1] - 2 * trace[axis, k] + trace[axis, k + 1])
        shrinking = _dot(bends[axis], places) / (_dot(places, places) + 1e-30)  # which the pose has taken up
        for k in range(STRETCHES):
            bends[axis, k] -= shrinking * places[k]
        bb, br = bb + _dot(bends[axis], bends[axis]), br + _dot(bends[axis], errors[axis])
    lasting = left = 0.0
    for axis in range(3):
        for k in range(STRETCHES):
            errors[axis, k] -= br / bb * bends[axis, k]
        for k in range(1, STRETCHES):
            lasting += errors[axis, k] * errors[axis, k - 1]
        left += _dot(errors[axis], errors[axis])
    return np.sqrt(max(lasting, _LEAST_LASTING * left) / size)


@inner
def regress(rows: Floats, pose: Floats) -> float:
    """Take the first four rows out of the rest, and give the trace's size. `pose` gets the map to it."""
    shares, size = np.zeros((4, len(rows))), 0.0
    for first in range(4):
        norm = _dot(rows[first], rows[first]) + 1e-6  # a flat track has an axis of rounding errors
        for later in range(first + 1, len(rows)):
            share = shares[first, later] = _dot(rows[first], rows[later]) / norm
            for k in range(STRETCHES):
                rows[later, k] -= share * rows[first, k]
        if first == 0:
            size = _dot(rows[4], rows[4]) + _dot(rows[5], rows[5]) + _dot(rows[6], rows[6])
    for first in (2, 1, 0):
        for later in range(first + 1, 4):
            for axis in range(4, 7):
                shares[first, axis] -= shares[first, later] * shares[later, axis]
    for source in range(4):
        for axis in range(3):
            pose[source, axis] = shares[source, TRACE + axis]
    return size


@inner
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for k in range(STRETCHES):
        total += first[k] * second[k]
    return total
