"""What a hand tracker or a webcam makes of a true path."""

import numpy as np
from numpy.random import Generator

from airsig_sdk.arrays import Floats, interpolate
from airsig_sdk.simulation.curves import wander
from airsig_sdk.simulation.idle_motion import RATE, log_uniform

FEWEST_FRAMES = 7  # of a figure: with fewer, a circle and a square look alike
WEBCAM_SHARE = 0.2


def tracked(rng: Generator, path: Floats, size: float, seconds: float) -> tuple[Floats, Floats]:
    """Times and points at some frame rate, with noise, sway, glitches and lost points.

    The faults are kept small enough to leave a figure of this `size` and duration readable.
    """
    webcam = rng.random() < WEBCAM_SHARE
    rate = rng.uniform(14, 31) if webcam else (20, 30, 50, 60, log_uniform(rng, 16, 110))[rng.integers(5)]
    rate = max(rate, FEWEST_FRAMES / seconds)
    t = np.arange(rng.random() / rate, len(path) / RATE, 1 / rate)
    # A frame's time stamp is not quite the moment at which it was seen.
    lateness = rng.normal(0, 0.25 * rng.random() ** 2 / rate, len(t))
    points = interpolate((t + lateness) * RATE, np.arange(len(path)), path)
    if webcam or rng.random() < 0.75:
        noise = min(log_uniform(rng, 0.0007 if webcam else 0.0002, 0.005), 0.04 * size)
        points += noise * rng.standard_normal(points.shape) * [1, 1, rng.uniform(1, 3)]
    if rng.random() < 0.5:
        sway = wander(rng, t * rng.uniform(1, 8)) * min(0.008, 0.03 * size) * rng.random()
        points[:, :2] += np.column_stack([sway.real, sway.imag])
    if rng.random() < 0.25:
        for first in rng.integers(len(t), size=rng.integers(1, 6)):
            frames = 1 + int(min(rng.uniform(0, 0.15), seconds / 10) * rate)
            points[first : first + frames] += rng.normal(0, 0.08 * size, 3)
    if rng.random() < 0.1:  # a busy tracker repeats its last point
        points = points[np.maximum.accumulate(np.arange(len(t)) * (rng.random(len(t)) > 0.25))]
    if webcam:
        points[:, 2] = 0
    if rng.random() < 0.2:
        points[rng.random(len(t)) < rng.uniform(0, min(0.25, rate / 200))] = np.nan
    if rng.random() < 0.15:
        for first in rng.integers(len(t), size=rng.integers(1, 4)):
            points[first : first + int(min(rng.uniform(0.05, 0.25), seconds / 6) * rate)] = np.nan
    return t, points
