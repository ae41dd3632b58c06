"""Finds the points before and after a signature that are no part of it."""

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.preprocessing.timing import GAP_STEPS

# A few points that lie this long before or after the rest are a hand passing the sensor.
_PASSING_GAP_SECONDS, _PASSING_SECONDS = 0.5, 0.25
_EVEN_SPEED = 1e-3  # the most that a filled-in step differs from the one before
# The rest are in radii of the signature. A step this long is a pen lift, even without a clock.
_JUMP_RADII = 1.0
_DOT_RADII = 0.05
# A stroke this small is a touch if it lies this far from the rest, or is brief and follows a pause.
# In nearly all real signatures, such a stroke lies within 0.55 radii.
_TOUCH_RADII, _OUTSIDE_RADII, _PAUSE_SECONDS = 0.5, 0.7, 0.25


def without_passing_hands(tip: Floats, t: Floats) -> slice:
    """Leave out a few points that a long loss of tracking parts from the rest.

    Software that resamples a track fills such a gap with a straight line, at a speed more even than a hand's.
    """
    steps = tip[1:, :2] - tip[:-1, :2]
    steps = steps[:, 0] + 1j * steps[:, 1]
    measured = np.ones(len(t), bool)
    measured[1:-1] = np.abs(steps[1:] - steps[:-1]) >= _EVEN_SPEED * np.abs(steps[1:])
    rows, times = measured.nonzero()[0], t[measured]
    cuts = (times[1:] - times[:-1] > _PASSING_GAP_SECONDS).nonzero()[0].tolist()
    first = max((rows[cut + 1] for cut in cuts if times[cut] - t[0] < _PASSING_SECONDS), default=0)
    end = min((rows[cut] + 1 for cut in cuts if t[-1] - times[cut + 1] < _PASSING_SECONDS), default=len(t))
    return slice(first, end) if measured[first:end].sum() > len(rows) // 2 else slice(None)


def without_taps(tip: Floats, t: Floats | None) -> slice:
    """Leave out the taps and touches at either end of a signature on a pad.

    A full stop cannot be told from a stray tap, so it goes too, from every take alike.
    """
    if len(tip) < 3:
        return slice(None)
    xy = tip[:, 0] + 1j * tip[:, 1]
    radius = xy[len(xy) // 8 : len(xy) - len(xy) // 8].std()  # of the middle, which no distant tap swells
    steps = np.zeros(len(xy) - 1) if t is None else t[1:] - t[:-1]
    usual = np.partition(steps, len(steps) // 2)[len(steps) // 2]
    lifts = (np.abs(xy[1:] - xy[:-1]) > _JUMP_RADII * radius) | (steps > GAP_STEPS * usual)
    first = _leading_taps(xy, steps, lifts, radius)
    end = len(xy) - _leading_taps(xy[first:][::-1], steps[first:][::-1], lifts[first:][::-1], radius)
    return slice(first, end) if end - first > len(xy) // 3 else slice(None)


def _leading_taps(xy: Floats, steps: Floats, lifts: NDArray[np.bool_], radius: float) -> int:
    """How many of the first points belong to taps."""
    first = 0
    for last in lifts.nonzero()[0].tolist():
        reach = np.abs(xy[first : last + 1] - xy[first]).max()
        if reach > _TOUCH_RADII * radius:
            break
        is_brief = steps[last] > _PAUSE_SECONDS and steps[first:last].sum() < _PASSING_SECONDS
        is_outside = np.abs(xy[last + 1 :] - xy[last]).min() > _OUTSIDE_RADII * radius
        if not (reach <= _DOT_RADII * radius or is_brief or is_outside):
            break
        first = last + 1
    return first
