"""Points at uneven times as frames on an even clock."""

from functools import cache

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled
from airsig_sdk.preprocessing.cleaning import CHANNELS, LIFTED

MIN_FRAMES = 16
_OVERSAMPLING = 3


@cache
def gaussian(smoothing_frames: float) -> Floats:
    reach = int(np.ceil(3 * smoothing_frames * _OVERSAMPLING))
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / (smoothing_frames * _OVERSAMPLING)) ** 2)
    return kernel / kernel.sum()


def resampled(points: Floats, times: Floats, kernel: Floats) -> Floats:
    """Cubic interpolation on a fine grid, then a Gaussian, so that fast sensors do not alias."""
    frames = max(int(times[-1]) + 1, MIN_FRAMES)
    fine, track = (
        np.empty(((frames - 1) * _OVERSAMPLING + len(kernel), CHANNELS)),
        np.empty((CHANNELS, frames)),
    )
    _interpolate(points, times, len(kernel) // 2, fine)
    _smooth(fine, kernel, track)
    return track


@compiled
def _interpolate(points: Floats, times: Floats, reach: int, fine: Floats) -> None:
    last = len(times) - 1
    i = 0
    for k in range(len(fine)):
        moment = min(max((k - reach) / _OVERSAMPLING, 0.0), times[-1])
        while i < last - 1 and times[i + 1] <= moment:
            i += 1
        before, after, beyond = max(i - 1, 0), min(i + 1, last), min(i + 2, last)
        span = times[after] - times[i] + 1e-12
        s = (moment - times[i]) / span
        arrived = s * s * (3 - 2 * s)
        leaving = s * (1 - s) ** 2 * span / (times[after] - times[before] + 1e-12)
        arriving = -s * s * (1 - s) * span / (times[beyond] - times[i] + 1e-12)
        for row in range(LIFTED):
            here, there = points[row, i], points[row, after]
            fine[k, row] = (
                here
                + arrived * (there - here)
                + leaving * (there - points[row, before])
                + arriving * (points[row, beyond] - here)
            )
        fine[k, LIFTED] = points[LIFTED, i]


@compiled
def _smooth(fine: Floats, kernel: Floats, track: Floats) -> None:
    for frame in range(track.shape[1]):
        for row in range(0, len(track), 4):
            a = b = c = d = 0.0
            for k in range(len(kernel)):
                j = np.uint64(frame * _OVERSAMPLING + k)
                a, b = a + kernel[k] * fine[j, row], b + kernel[k] * fine[j, row + 1]
                c, d = c + kernel[k] * fine[j, row + 2], d + kernel[k] * fine[j, row + 3]
            track[row, frame], track[row + 1, frame] = a, b
            track[row + 2, frame], track[row + 3, frame] = c, d
