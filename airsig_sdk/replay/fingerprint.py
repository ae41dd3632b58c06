"""A take's fingerprint: the little that is kept of it, so that a copy can be told from a real repeat.

The track is cut into 64 equal segments, and the fingerprint is the tip's mean position in each. That is done
three times, for three measures of progress along the track. Time finds a copy that lost points or changed its
frame rate, the row number finds one that was given a new clock, and distance finds one that had both.

It is made from the preprocessed take, so that nothing which the matcher discards can disguise a copy.
Fingerprints are stored and cannot be made anew: they must stay comparable with those of earlier releases.
"""

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled
from airsig_sdk.preprocessing import Preprocessed
from airsig_sdk.preprocessing.cleaning import TIP

Fingerprints = NDArray[np.int8]
Indices = NDArray[np.intp]

MEASURES, SEGMENTS = 3, 64
TIME, DISTANCE, ROWS = range(MEASURES)
FINGERPRINT_SHAPE = (MEASURES, 3, SEGMENTS)
STEPS_PER_SEGMENT = 10
STEPS = SEGMENTS * STEPS_PER_SEGMENT

_ALL_AXES = np.ones(3)
_DEAD_ZONE_RADII = 0.1
# A gap may be lost tracking or a wait. It counts for no longer than a pen this slow needs to cross it.
_SLOWEST_SPEED = 0.12  # of the mean speed
_GAP_SHARE = 0.02  # of the duration; a shorter step is no gap


def running_sums(take: Preprocessed) -> Floats:
    """(MEASURES, STEPS + 1, 3): the cumulative sum of the tip's position, at even steps of each measure.

    Two rows give the mean position between them. Positions are centred, and in radii of the signature.
    """
    tip, moving = take.points[TIP], take.moving_shares()
    rows, t = take.rows.astype(np.float64), take.sample.t
    clock = t[take.rows] if take.layout.clock and t is not None else rows
    steps = np.sqrt(_ALL_AXES @ np.square(tip[:, 1:] - tip[:, :-1]))
    longest = np.maximum(steps / (_SLOWEST_SPEED * (steps @ moving) + 1e-300), _GAP_SHARE)
    sums, progress = np.zeros((MEASURES, STEPS + 1, 3)), np.zeros(len(rows))
    _elapsed(clock, moving, longest, progress)
    radius = _accumulate(tip, progress, sums[TIME])
    _elapsed(rows, moving, longest, progress)
    _accumulate(tip, progress, sums[ROWS])
    _travelled(tip, moving, _DEAD_ZONE_RADII * radius, progress)
    _accumulate(tip, progress, sums[DISTANCE])
    return sums


def fingerprint(sums: Floats) -> Fingerprints:
    """The mean position in each segment, scaled to fill a byte."""
    edges = sums[:, ::STEPS_PER_SEGMENT].transpose(0, 2, 1)
    means = edges[..., 1:] - edges[..., :-1]
    largest = np.abs(means).max(axis=(1, 2), keepdims=True)
    return np.rint(means * (127 / (largest + 1e-300))).astype(np.int8, order="C")


@compiled
def _elapsed(clock: Floats, moving: Floats, longest: Floats, out: Floats) -> None:
    """The time at each point, less rests and waits. No step exceeds its `longest` share of the whole."""
    total = 1e300
    for _ in range(5):  # a long wait swells the total that it is judged by
        latest, so_far = clock[0], 0.0
        for i in range(len(moving)):
            so_far += min(moving[i] * max(clock[i + 1] - latest, 0.0), total * longest[i])
            out[i + 1], latest = so_far, max(clock[i + 1], latest)
        total = so_far


@compiled
def _travelled(tip: Floats, moving: Floats, dead_zone: float, out: Floats) -> None:
    """The distance covered by a point that follows the tip, but ignores jitter within `dead_zone` of it."""
    x, y, z = tip[0, 0], tip[1, 0], tip[2, 0]
    for i in range(1, len(out)):
        dx, dy, dz = tip[0, i] - x, tip[1, i] - y, tip[2, i] - z
        step = max((dx * dx + dy * dy + dz * dz) ** 0.5 - dead_zone, 0.0)
        out[i] = out[i - 1] + step * moving[i - 1]
        share = step / (step + dead_zone + 1e-300)
        x, y, z = x + dx * share, y + dy * share, z + dz * share


@compiled
def _accumulate(tip: Floats, progress: Floats, out: Floats) -> float:
    """Fill in one measure's running sum. Returns the track's radius."""
    squares, i, last = 0.0, 0, len(progress) - 1
    for step in range(STEPS):
        place = (step + 0.5) / STEPS * progress[last]
        while i < last - 1 and progress[i + 1] <= place:
            i += 1
        j = i + (i < last)
        share = (place - progress[i]) / (progress[j] - progress[i] + 1e-300)
        for axis in range(3):
            value = tip[axis, i] - tip[axis, last // 2] + share * (tip[axis, j] - tip[axis, i])
            out[step + 1, axis] = out[step, axis] + value
            squares += value * value
    x, y, z = out[STEPS, 0] / STEPS, out[STEPS, 1] / STEPS, out[STEPS, 2] / STEPS
    radius = max(squares / STEPS - x * x - y * y - z * z, 0.0) ** 0.5 + 1e-300
    for step in range(STEPS + 1):
        out[step, 0] = (out[step, 0] - step * x) / radius
        out[step, 1] = (out[step, 1] - step * y) / radius
        out[step, 2] = (out[step, 2] - step * z) / radius
    return radius
