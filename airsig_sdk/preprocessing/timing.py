"""A sample's clock in frames, and the duration that its shape would ordinarily take."""

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled
from airsig_sdk.errors import SampleError

SLOWEST_STEP_SECONDS = 0.5
LONGEST_GAP_FRAMES = 15
GAP_STEPS = 2.5  # a step this many times the usual one is a gap
# At an ordinary speed, a signature has this many frames for each of its own radii that the tip travels.
_FRAMES_PER_RADIUS = 14.0
_OUTLINE_POINTS = 256


def frame_times(t: Floats, rate_hz: float) -> tuple[Floats, NDArray[np.bool_]]:
    """Rising times in frames, from 0, and which of the steps between them were gaps."""
    steps = t[1:] - t[:-1]
    forward = steps[steps > 0]
    if len(forward) == 0:
        return np.arange(len(t), dtype=np.float64), steps > 0
    usual = np.partition(forward, len(forward) // 2)[len(forward) // 2]
    if usual > SLOWEST_STEP_SECONDS:
        raise SampleError(f"t must be in seconds, but its points are {usual:g} apart: is it in milliseconds?")
    return _increasing(steps * rate_hz, usual * rate_hz, len(forward) / len(steps)), steps > GAP_STEPS * usual


@compiled
def _increasing(steps: Floats, usual: float, forward_share: float) -> Floats:
    """Long gaps are shortened; repeated and backward times are spread out without shifting the rest."""
    longest = max(float(LONGEST_GAP_FRAMES), 2 * usual)
    least = usual * forward_share * (0.3 if forward_share > 0.9 else 0.9)
    times = np.empty(len(steps) + 1)
    times[0] = clock = 0.0
    for i in range(len(steps)):
        clock += min(steps[i], longest) if steps[i] > -longest else usual
        times[i + 1] = max(clock, times[i] + least)
    return times


@compiled
def ordinary_frames(points: Floats, progress: Floats) -> float:
    """How many frames the signature would take at an ordinary speed.

    Its length is measured between the means of short stretches, so that noise adds little.
    """
    sums = np.zeros((3, _OUTLINE_POINTS + 1))
    for i in range(len(progress)):
        stretch = int(progress[i] * _OUTLINE_POINTS)
        sums[0, stretch] += points[0, i] - points[0, 0]
        sums[1, stretch] += points[1, i] - points[1, 0]
        sums[2, stretch] += 1
    count = travelled = x = y = sum_x = sum_y = squares = 0.0
    for stretch in range(_OUTLINE_POINTS + 1):
        if sums[2, stretch]:
            next_x, next_y = sums[0, stretch] / sums[2, stretch], sums[1, stretch] / sums[2, stretch]
            travelled += np.sqrt((next_x - x) ** 2 + (next_y - y) ** 2) if count else 0.0
            x, y = next_x, next_y
            count, sum_x, sum_y, squares = count + 1, sum_x + x, sum_y + y, squares + x * x + y * y
    variance = max(squares / count - (sum_x / count) ** 2 - (sum_y / count) ** 2, 0.0)
    return _FRAMES_PER_RADIUS * (1 + travelled / (np.sqrt(variance) + 1e-30))
