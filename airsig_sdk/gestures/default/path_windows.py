"""The networks' input: windows over the end of the path, resampled by distance and scaled.

In the window whose length fits it, a figure looks the same whatever its size, speed and frame rate.
"""

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled, inner
from airsig_sdk.gestures.default.path_history import MEMORY, TRAVELLED, T, X, Y, Z, read_back, row_at

Singles = NDArray[np.float32]
Flags = NDArray[np.bool_]
Counts = NDArray[np.int64]

STILL_SECONDS, STILL_METRES = 0.7, 0.004  # nothing new can be seen in a history that has moved less
LENGTHS = 0.09 * 1.27 ** np.arange(15)  # metres: from a v of 4 cm to a square of 60
STEPS = 24
# Coarser steps go on further back, to tell a figure from the end of a longer one.
BACK = np.concatenate([np.arange(STEPS + 1) / STEPS, 1 + np.cumsum(np.linspace(0.06, 0.2, 7))])
MOMENTS = np.array([0, 0.05, 0.11, 0.19, 0.3, 0.45])  # seconds back: whether the hand stops or goes on
FEATURES = 6 * (len(BACK) - 1) + 3 * (len(MOMENTS) - 1) + 2
CONTEXT = slice(6 * STEPS, 6 * (len(BACK) - 1))  # the features of those coarser steps
# What a window is multiplied by to mirror it left to right, or front to back.
MIRROR_X = np.array([-1, 1, 1, 1, -1, 1] * (len(BACK) - 1) + [-1, 1, 1] * (len(MOMENTS) - 1) + [1, 1])
MIRROR_Z = np.array([1, 1, -1, 1, 1, 1] * (len(BACK) - 1) + [1, 1, 1] * (len(MOMENTS) - 1) + [1, 1])
SMALLEST = 0.028  # metres across, once smoothed


@compiled
def fill_windows(rows: Floats, since: float, due: Flags, windows: Singles, scales: Counts) -> int:
    """Describe each window that is `due` and could hold a command begun after `since`.

    Writes their features to `windows` and their indices in LENGTHS to `scales`, and returns their number.
    """
    now, travelled = rows[-1, T], rows[-1, TRAVELLED]
    if travelled - rows[row_at(rows, T, now - STILL_SECONDS), TRAVELLED] < STILL_METRES:
        return 0
    history = rows[row_at(rows, T, now - MEMORY) :]
    fresh = travelled - history[row_at(history, T, since), TRAVELLED]
    places, moments = np.empty((len(BACK), 5)), np.empty((len(MOMENTS), 5))
    read_back(history, T, MOMENTS, 1.0, moments)
    count = 0
    for scale, length in enumerate(LENGTHS):
        if due[scale] and 0.75 * length <= fresh:
            read_back(history, TRAVELLED, BACK, length, places)
            if _describe(places, moments, length, windows[count]):
                scales[count] = scale
                count += 1
    return count


@inner
def _describe(places: Floats, moments: Floats, length: float, window: Singles) -> bool:
    """Write the features, or return False for a path too small, thin, straight or tangled for a command."""
    left, right = low, high = np.inf, -np.inf
    for row in range(STEPS + 1):
        left, right = min(left, places[row, X]), max(right, places[row, X])
        low, high = min(low, places[row, Y]), max(high, places[row, Y])
    size, breadth = max(right - left, high - low), min(right - left, high - low)
    if size < SMALLEST or breadth < 0.17 * size or not 1.25 < length / size < 7:
        return False
    seconds = places[0, T] - places[STEPS - 4, T] + 0.01
    at = 0
    for row in range(len(BACK) - 1):
        step = (BACK[row + 1] - BACK[row]) * length
        for axis in (X, Y, Z):
            window[at + axis - X] = (places[row, axis] - places[row + 1, axis]) / step
        # Before the history began, the hand is taken to have rested.
        slowness = (places[row, T] - places[row + 1, T]) / seconds * length / step
        slowness = slowness if places[row, TRAVELLED] - places[row + 1, TRAVELLED] > 0.99 * step else 10.0
        window[at + 3] = 3 * slowness / (slowness + 1.5) - 1.2
        window[at + 4] = 2 * (places[row + 1, X] - (left + right) / 2) / size
        window[at + 5] = 2 * (places[row + 1, Y] - (low + high) / 2) / size
        at += 6
    for row in range(1, len(MOMENTS)):
        window[at] = 2 * (moments[0, X] - moments[row, X]) / size
        window[at + 1] = 2 * (moments[0, Y] - moments[row, Y]) / size
        window[at + 2] = 3 * np.sqrt(max(moments[0, TRAVELLED] - moments[row, TRAVELLED], 0.0) / length) - 1
        at += 3
    window[at], window[at + 1] = np.log(size / 0.15), np.log(seconds)
    return True
