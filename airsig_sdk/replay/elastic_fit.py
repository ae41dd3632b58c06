"""Lays a probe over a trace stretch by stretch, and measures what is left of the best three quarters.

This finds a copy whose timing was changed, or of which a part was lost, cut out or altered. It also brings
real repeats closer than the rigid fit does, so it has a limit of its own.
"""

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled, inner
from airsig_sdk.replay.coarse_search import WINDOW
from airsig_sdk.replay.fingerprint import STRETCHES, integral_at, stretch_means
from airsig_sdk.replay.rigid_fit import (
    NUDGE,
    PROBE,
    PROGRESS,
    SLOPE,
    TRACE,
    Trace,
    fit_rigidly,
    is_inside,
    lasting_size,
    regress,
)

_WINDOW_STEPS, _FITTING_STEPS = 2, 6
_REACH = 24  # half stretches, either way from the rigid place
_OFFSETS = 2 * _REACH
_SLIDE_COST, _JUMP_COST, _WORST_COST = 0.03, 0.4, 0.15  # in squared radii
_KEPT_SHARE = 0.75
_LEAST_INSIDE = 40  # stretches; fewer would fit by chance


@compiled
def elastic_misfit(table: Floats, trace: Trace, start: float, width: float, first: int) -> float:
    """Grows from the window at stretch `first`, so that damage elsewhere cannot lead it astray."""
    weights = np.zeros(STRETCHES)
    for k in range(first, first + WINDOW):
        weights[k] = 1.0
    _, start, width, pose = fit_rigidly(table, trace, start, width, weights, np.int64(_WINDOW_STEPS))
    places = _aligned(table, trace, start, width, pose)
    rows, errors = np.empty((SLOPE, STRETCHES)), np.empty((3, STRETCHES))
    squares, misfit = np.empty(STRETCHES), np.inf
    for _ in range(_FITTING_STEPS):
        if _slide(table, trace, width, pose, places, rows[PROBE:TRACE], errors, squares) < _LEAST_INSIDE:
            break
        _keep_best(squares, rows[0])
        for axis in range(3):
            for k in range(STRETCHES):
                errors[axis, k] *= rows[0, k]
                rows[PROBE + axis, k] *= rows[0, k]
                rows[TRACE + axis, k] = rows[0, k] * trace[axis, k]
        before, misfit = misfit, lasting_size(errors, rows[0], trace, regress(rows, pose))
        if misfit > PROGRESS * before:
            return min(before, misfit)
    return misfit


@inner
def _aligned(table: Floats, trace: Trace, start: float, width: float, pose: Floats) -> Floats:
    """Where each stretch starts on the probe, to half a stretch, by the cheapest path of slides and jumps."""
    halves = np.empty((3, 2 * STRETCHES + _OFFSETS + 1))
    stretch_means(table, start - _REACH * width / 2, width / 2, halves)
    posed, size = np.empty((3, 2 * STRETCHES + _OFFSETS), np.float32), 1e-30
    for axis in range(3):
        for j in range(posed.shape[1]):
            value = pose[0, axis]
            for source in range(3):
                value += pose[1 + source, axis] * (halves[source, j] + halves[source, j + 1]) / 2
            posed[axis, j] = value
        for k in range(STRETCHES):
            size += float(trace[axis, k]) ** 2 / STRETCHES
    slide, jump = np.float32(_SLIDE_COST * size), np.float32(_JUMP_COST * size)
    worst = np.float32(_WORST_COST * size)
    costs = np.zeros((STRETCHES + 1, _OFFSETS + 2), np.float32)
    cheapest = np.full(STRETCHES + 1, _REACH + 1)
    for k in range(STRETCHES):
        x, y, z = np.float32(trace[0, k]), np.float32(trace[1, k]), np.float32(trace[2, k])
        before, after = costs[k], costs[k + 1]
        leap = before[cheapest[k]] + jump
        for o in range(_OFFSETS):
            at = np.uint64(2 * k + o)
            square = (posed[0, at] - x) ** 2 + (posed[1, at] - y) ** 2 + (posed[2, at] - z) ** 2
            reached = min(min(before[o + 1], leap), min(before[o], before[o + 2]) + slide)
            after[o + 1] = reached + min(square, worst)
        after[0] = after[-1] = np.inf
        best, least = _REACH + 1, after[_REACH + 1]
        for o in range(1, _OFFSETS + 1):
            if after[o] < least:
                best, least = o, after[o]
        cheapest[k + 1] = best
    places, here = np.empty(STRETCHES), cheapest[-1]
    for k in range(STRETCHES - 1, -1, -1):
        places[k] = start + (k + (here - 1 - _REACH) / 2) * width
        near = here
        for o in range(here - 1, here + 2, 2):
            if costs[k, o] + slide < costs[k, near] + slide * (near != here):
                near = o
        leaps = costs[k, cheapest[k]] + jump < costs[k, near] + slide * (near != here)
        here = cheapest[k] if leaps else near
    return places


@inner
def _slide(
    table: Floats,
    trace: Trace,
    width: float,
    pose: Floats,
    places: Floats,
    means: Floats,
    errors: Floats,
    squares: Floats,
) -> int:
    """Move each stretch along the probe towards the trace's, and count those that lie on the probe."""
    slopes, inside = np.empty((3, STRETCHES)), 0
    for k in range(STRETCHES):
        start, end = integral_at(table, places[k]), integral_at(table, places[k] + width)
        next_start = integral_at(table, places[k] + NUDGE)
        next_end = integral_at(table, places[k] + NUDGE + width)
        for axis in range(3):
            means[axis, k] = (end[axis] - start[axis]) / width
            slopes[axis, k] = ((next_end[axis] - next_start[axis]) / width - means[axis, k]) / NUDGE
    for k in range(STRETCHES):
        aa = ar = rr = 1e-30
        for axis in range(3):
            a, r = 0.0, trace[axis, k] - pose[0, axis]
            for source in range(3):
                a += pose[1 + source, axis] * slopes[source, k]
                r -= pose[1 + source, axis] * means[source, k]
            aa, ar = aa + a * a, ar + a * r
        move = min(max(ar / aa, -width / 2), width / 2)
        places[k] += move
        for axis in range(3):
            means[axis, k] += move * slopes[axis, k]
        for axis in range(3):
            r = trace[axis, k] - pose[0, axis]
            for source in range(3):
                r -= pose[1 + source, axis] * means[source, k]
            errors[axis, k], rr = r, rr + r * r
        squares[k] = rr if is_inside(places[k], width) else np.inf
        inside += squares[k] < np.inf
    return inside


@inner
def _keep_best(squares: Floats, weights: Floats) -> None:
    inside = 0
    for k in range(STRETCHES):
        inside += squares[k] < np.inf
    for k in range(STRETCHES):
        better = 0
        for other in range(STRETCHES):
            better += squares[other] < squares[k]
        weights[k] = better < _KEPT_SHARE * inside
