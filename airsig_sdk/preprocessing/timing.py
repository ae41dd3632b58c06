"""A sample's clock in frames, and the duration that its shape would ordinarily take."""

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled
from airsig_sdk.errors import SampleError
from airsig_sdk.modality import Modality
from airsig_sdk.preprocessing.cleaning import LIFTED

SLOWEST_STEP_SECONDS = 0.5
LONGEST_GAP_FRAMES = 15
_USUAL_WRITING_SLOWNESS, _MOST_GAP_STRETCH = 0.85, 8.0
GAP_STEPS = 2.5  # a step this many times the usual one is a gap
# At an ordinary speed, a signature has this many frames for each of its own radii that the tip travels.
_FRAMES_PER_RADIUS = 14.0
_OUTLINE_POINTS = 256


def frame_times(t: Floats, points: Floats, modality: Modality) -> Floats:
    """Rising times in frames, from 0. On a pad, this also marks the pen lifts in `points`."""
    steps = (t[1:] - t[:-1]) * modality.pace.rate_hz
    forward = steps[steps > 0]
    if len(forward) == 0:
        return np.arange(len(t), dtype=np.float64)
    usual, share = np.partition(forward, len(forward) // 2)[len(forward) // 2], len(forward) / len(steps)
    if (seconds := usual / modality.pace.rate_hz) > SLOWEST_STEP_SECONDS:
        raise SampleError(
            f"t must be in seconds, but its points are {seconds:g} apart: is it in milliseconds?"
        )
    longest = float(LONGEST_GAP_FRAMES)
    if modality.contact:
        points[LIFTED, :-1] = steps > GAP_STEPS * usual
        # A pen lift keeps its proportion to the writing, however fast or slow the pad's users are.
        writing = _increasing(steps, usual, share, 0.0)
        longest *= min(slowness_of(points, writing) / _USUAL_WRITING_SLOWNESS, _MOST_GAP_STRETCH)
    return _increasing(steps, usual, share, longest)


def slowness_of(points: Floats, times: Floats) -> float:
    """A signature's duration over that at an ordinary speed."""
    return times[-1] / ordinary_frames(points, times / times[-1]) if times[-1] > 0 else 1.0


@compiled
def _increasing(steps: Floats, usual: float, forward_share: float, longest: float) -> Floats:
    """Long gaps are shortened; repeated and backward times are spread out without shifting the rest."""
    longest = max(longest, 2 * usual)
    least = usual * forward_share * (0.3 if forward_share > 0.9 else 0.9)
    times = np.empty(len(steps) + 1)
    times[0] = clock = 0.0
    for i in range(len(steps)):
        clock += min(steps[i], longest) if steps[i] > -longest else usual
        times[i + 1] = max(clock, times[i] + least)
    return times


def ordinary_frames(points: Floats, progress: Floats) -> float:
    """How many frames the signature would take at an ordinary speed.

    Its length is measured between the means of short stretches, so that noise adds little.
    """
    return _FRAMES_PER_RADIUS * (1 + _length_in_radii(points, progress, np.zeros((3, _OUTLINE_POINTS + 1))))


@compiled
def _length_in_radii(points: Floats, progress: Floats, sums: Floats) -> float:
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
    return travelled / (np.sqrt(variance) + 1e-30)
