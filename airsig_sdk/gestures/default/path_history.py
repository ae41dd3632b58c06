"""The last seconds of the point's path, smoothed, with the distance travelled along it."""

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled

T, X, Y, Z, TRAVELLED = range(5)  # the columns of a row
MEMORY = 7.5  # seconds
ROW_SECONDS = 0.008  # frames closer together than this add nothing
KEPT = 1024  # rows: enough for MEMORY at any frame rate
LAG = 0.015  # seconds of smoothing
DEAD_ZONE = 0.004  # metres that the point may shake without adding to the path
DEPTH_WEIGHT = 0.5  # depth is the noisiest axis, and the one that commands use least
HELD_AFTER = 0.3  # seconds: a point lost for longer counts as resting where it was last seen
LONGEST_GAP = 1.0  # seconds without a point, after which a new history begins
FARTHEST = 1e6  # metres: some trackers mark a lost point with a huge number


@compiled
def new_history() -> tuple[Floats, Floats]:
    """Empty rows for a history, and the smoother's state: when the point was last seen, and where."""
    return np.zeros((2 * KEPT, 5)), np.zeros(4)


@compiled
def extend(rows: Floats, seen: Floats, count: int, t: float, point: Floats) -> int:
    """Add a frame to the first `count` rows, and return their new number."""
    lost = not abs(point[0]) + abs(point[1]) + abs(point[2]) < FARTHEST
    unseen = t - seen[T]
    if count == 0 or unseen > LONGEST_GAP:
        if lost:
            return 0
        seen[T], seen[X], seen[Y], seen[Z] = t, point[0], point[1], DEPTH_WEIGHT * point[2]
        for column in range(4):
            rows[0, column] = seen[column]
        rows[0, TRAVELLED] = 0
        return 1
    if not lost:
        pull = 1 - np.exp(-unseen / LAG)
        seen[T] = t
        seen[X] += pull * (point[0] - seen[X])
        seen[Y] += pull * (point[1] - seen[Y])
        seen[Z] += pull * (DEPTH_WEIGHT * point[2] - seen[Z])
    if (lost and unseen < HELD_AFTER) or t - rows[count - 1, T] < ROW_SECONDS:
        return count
    if count == len(rows):
        for row in range(KEPT):
            for column in range(5):
                rows[row, column] = rows[KEPT + row, column]
        count = KEPT
    last, new = rows[count - 1], rows[count]
    away = np.sqrt((seen[X] - last[X]) ** 2 + (seen[Y] - last[Y]) ** 2 + (seen[Z] - last[Z]) ** 2)
    step = max(away - DEAD_ZONE, 0.0)
    for axis in (X, Y, Z):
        new[axis] = last[axis] + (seen[axis] - last[axis]) * step / max(away, DEAD_ZONE)
    new[T], new[TRAVELLED] = t, last[TRAVELLED] + step
    return count + 1


@compiled
def extend_all(rows: Floats, seen: Floats, count: int, times: Floats, points: Floats, frames: int) -> int:
    """Add the first `frames` frames, at most about 60 a second so that the history is quick to read."""
    for frame in range(frames):
        if count == 0 or times[frame] - rows[count - 1, T] > 2 * ROW_SECONDS:
            count = extend(rows, seen, count, times[frame], points[frame])
    return count


@compiled
def row_at(history: Floats, column: int, value: float) -> int:
    """The last row whose time or distance is at most `value`, or else the first."""
    low, high = 0, len(history)
    while high - low > 1:
        middle = (low + high) // 2
        if history[middle, column] <= value:
            low = middle
        else:
            high = middle
    return low


@compiled
def read_back(history: Floats, column: int, back: Floats, unit: float, out: Floats) -> None:
    """Fill `out` with the history at the rising times or distances `back * unit` before its end."""
    last = row = len(history) - 1
    for index in range(len(back)):
        value = history[last, column] - back[index] * unit
        while row > 6 and history[np.uint64(row - 6), column] > value:
            row -= 6
        while row > 0 and history[np.uint64(row), column] > value:
            row -= 1
        a, b = np.uint64(row), np.uint64(min(row + 1, last))  # unsigned indices are quicker
        part = max(value - history[a, column], 0.0) / max(history[b, column] - history[a, column], 1e-12)
        for each in range(5):
            out[index, each] = history[a, each] + part * (history[b, each] - history[a, each])
