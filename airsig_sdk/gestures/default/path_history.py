"""The last seconds of the point's path, steadied, with the distance travelled along it."""

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled

T, X, Y, Z, TRAVELLED = range(5)  # a knot's columns
MEMORY = 7.5  # seconds
KNOT_SECONDS = 0.008  # frames closer together than this add nothing
KEPT = 1024  # knots: enough for MEMORY at any frame rate
LAG = 0.015  # seconds of smoothing
SLACK = 0.0025  # metres that the point may shake without dragging the trail along
DEPTH_WEIGHT = 0.5  # depth is the noisiest axis, and the one that commands use least
HELD_AFTER = 0.3  # seconds: a point lost for longer counts as resting where it was last seen
LONGEST_GAP = 1.0  # seconds without a point, after which a new trail begins
FARTHEST = 1e6  # metres: a point beyond is a tracker's way of saying lost


@compiled
def new_trail() -> tuple[Floats, Floats]:
    """Room for the knots, and the smoothed point with the time at which it was last seen."""
    return np.zeros((2 * KEPT, 5)), np.zeros(4)


@compiled
def extend(knots: Floats, seen: Floats, count: int, t: float, point: Floats) -> int:
    """Add a frame to the first `count` knots, and return their new number."""
    lost = not abs(point[0]) + abs(point[1]) + abs(point[2]) < FARTHEST
    unseen = t - seen[T]
    if count == 0 or unseen > LONGEST_GAP:
        if lost:
            return 0
        seen[T], seen[X], seen[Y], seen[Z] = t, point[0], point[1], DEPTH_WEIGHT * point[2]
        for column in range(4):
            knots[0, column] = seen[column]
        knots[0, TRAVELLED] = 0
        return 1
    if not lost:
        pull = 1 - np.exp(-unseen / LAG)
        seen[T] = t
        seen[X] += pull * (point[0] - seen[X])
        seen[Y] += pull * (point[1] - seen[Y])
        seen[Z] += pull * (DEPTH_WEIGHT * point[2] - seen[Z])
    if (lost and unseen < HELD_AFTER) or t - knots[count - 1, T] < KNOT_SECONDS:
        return count
    if count == len(knots):
        for row in range(KEPT):
            for column in range(5):
                knots[row, column] = knots[KEPT + row, column]
        count = KEPT
    last, knot = knots[count - 1], knots[count]
    away = np.sqrt((seen[X] - last[X]) ** 2 + (seen[Y] - last[Y]) ** 2 + (seen[Z] - last[Z]) ** 2)
    step = max(away - SLACK, 0.0)
    for axis in (X, Y, Z):
        knot[axis] = last[axis] + (seen[axis] - last[axis]) * step / max(away, SLACK)
    knot[T], knot[TRAVELLED] = t, last[TRAVELLED] + step
    return count + 1


@compiled
def extend_all(knots: Floats, seen: Floats, count: int, times: Floats, points: Floats, frames: int) -> int:
    """Add the first `frames`, thinned to about 60 a second, which keeps the trail quick to read."""
    for frame in range(frames):
        if count == 0 or times[frame] - knots[count - 1, T] > 2 * KNOT_SECONDS:
            count = extend(knots, seen, count, times[frame], points[frame])
    return count


@compiled
def row_at(trail: Floats, column: int, value: float) -> int:
    """The last knot whose time or distance is at most `value`, or else the first."""
    low, high = 0, len(trail)
    while high - low > 1:
        middle = (low + high) // 2
        if trail[middle, column] <= value:
            low = middle
        else:
            high = middle
    return low


@compiled
def read_back(trail: Floats, column: int, back: Floats, unit: float, out: Floats) -> None:
    """Fill `out` with the trail at the rising times or distances `back * unit` before its end."""
    last = row = len(trail) - 1
    for index in range(len(back)):
        value = trail[last, column] - back[index] * unit
        while row > 6 and trail[np.uint64(row - 6), column] > value:
            row -= 6
        while row > 0 and trail[np.uint64(row), column] > value:
            row -= 1
        a, b = np.uint64(row), np.uint64(min(row + 1, last))  # unsigned indices are quicker
        part = max(value - trail[a, column], 0.0) / max(trail[b, column] - trail[a, column], 1e-12)
        for each in range(5):
            out[index, each] = trail[a, each] + part * (trail[b, each] - trail[a, each])
