"""A buffer of the pen's latest points, which gives them raw or as a smoothed, evenly timed path."""

from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from airsig_sdk.arrays import Floats, interpolate
from airsig_sdk.errors import SampleError
from airsig_sdk.modality import Kind
from airsig_sdk.sample import MAX_MAGNITUDE, Sample

PATH_HZ = 50
# Depth is a sensor's noisiest axis, and a signature has the least to say in it.
_AXIS_WEIGHTS = np.array([1.0, 1.0, 0.4])
_SMOOTHING = np.array([1, 2, 3, 3, 3, 2, 1]) / 15
_BRIDGED_S = 0.25
T, TIP, TAIL, IS_FLAT = 0, slice(1, 4), slice(4, 7), 7


def as_row(t: float, tip: ArrayLike | None, tail: ArrayLike | None) -> Floats:
    """One frame as `t`, tip and tail, with NaN for a point that is not given.

    A tip of two numbers lies at z = 0, and is marked as flat.
    """
    row = np.full(8, np.nan)
    try:
        row[IS_FLAT] = flat = tip is not None and np.size(tip) == 2
        if flat:
            tip = np.append(cast("ArrayLike", tip), 0.0)
        row[T] = t
        for columns, point in ((TIP, tip), (TAIL, tail)):
            if point is not None:
                row[columns] = np.reshape(point, 3)
    except (TypeError, ValueError, OverflowError):
        raise SampleError(
            "a frame must be (t, tip, tail or None), with three numbers to a point, or two to a flat tip"
        ) from None
    if MAX_MAGNITUDE < abs(row[T]) < np.inf:
        raise SampleError("a frame's time is too large: give t in seconds, not in micro- or nanoseconds")
    if np.isnan(row[T]) or (np.abs(row) > MAX_MAGNITUDE).any():
        raise SampleError("a frame needs a finite time and finite points: mark a lost point with NaN")
    return row


class PointBuffer:
    """Rows from `as_row`, in order of time."""

    def __init__(self) -> None:
        self._rows = np.empty((256, 8))
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def append(self, row: Floats) -> None:
        if self._count == len(self._rows):
            self._rows = np.vstack([self._rows, self._rows])
        self._rows[self._count] = row
        self._count += 1

    def forget(self, before: float) -> None:
        kept = self._between(before, np.inf)
        self._count = len(kept)
        self._rows[: self._count] = kept

    def path(self, until: float) -> tuple[Floats, Floats]:
        """Times and smooth points at `PATH_HZ`. A lost pen stays where it was until it is seen again."""
        rows = self._rows[: self._count]
        rows = rows[~np.isnan(rows[:, TIP]).any(axis=1)]
        if len(rows) == 0:
            return np.array([until]), np.zeros((1, 3))
        tip = rows[:, TIP] * _AXIS_WEIGHTS
        a, b, c = tip[:-2], tip[1:-1], tip[2:]
        tip[1:-1] = np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))  # a median, for glitches
        t = rows[:, T]
        gaps = np.flatnonzero(np.diff(t) > 2 * _BRIDGED_S) + 1
        t, tip = np.insert(t, gaps, t[gaps] - _BRIDGED_S), np.insert(tip, gaps, tip[gaps - 1], axis=0)
        reach = len(_SMOOTHING) // 2
        frames = int(max(until - t[0], 0) * PATH_HZ) + 1
        times = t[0] + np.arange(-reach, frames + reach) / PATH_HZ
        axes = [np.convolve(axis, _SMOOTHING, "valid") for axis in interpolate(times, t, tip).T]
        return times[reach:-reach], np.column_stack(axes)

    def sample(self, start: float, end: float) -> Sample | None:
        """The points as they came, from the first to the last in which the tip was seen."""
        rows = self._between(start, end)
        seen = np.flatnonzero(~np.isnan(rows[:, TIP]).any(axis=1))
        if len(seen) == 0:
            return None
        flat, rows = rows[seen, IS_FLAT].any(), rows[seen[0] : seen[-1] + 1]
        if flat:
            return Sample(rows[:, TIP][:, :2], t=rows[:, T], kind=Kind.AIR)
        return Sample(rows[:, TIP], None if np.isnan(rows[:, TAIL]).all() else rows[:, TAIL], rows[:, T])

    def _between(self, start: float, end: float) -> Floats:
        rows = self._rows[: self._count]
        return rows[(rows[:, T] >= start) & (rows[:, T] <= end)]
