"""An in-air take as if made on another day: standing elsewhere, before another camera."""

import numpy as np
from numpy.random import Generator

from airsig_sdk.arrays import Floats
from airsig_sdk.sample import Kind, Sample

MAX_TURN_DEGREES = 25
SIZES = (0.75, 1.3)
MAX_PACE_CHANGE = 0.12
RATES_HZ = (30, 100)
DEPTH_NOISE_M = 0.002
_LIFT_STEPS = 2.5  # a gap of this many usual steps is a pen lift


def moved(sample: Sample, rng: Generator) -> Sample:
    """Turned about any axis, at another size, pace and frame rate, with noise in depth. Needs a clock."""
    axis = rng.normal(size=3)
    turn = rotation(axis / np.linalg.norm(axis) * np.radians(rng.uniform(0, MAX_TURN_DEGREES)))
    size, pace = rng.uniform(*SIZES), 1 + rng.uniform(-MAX_PACE_CHANGE, MAX_PACE_CHANGE)
    t = None if sample.t is None else sample.t / pace
    sample = resampled(Sample(sample.tip, sample.tail, t), rng.choice(RATES_HZ))
    tip = (sample.tip - np.nanmean(sample.tip, axis=0)) * size

    def seen(points: Floats) -> Floats:
        return points @ turn.T + rng.normal(0, DEPTH_NOISE_M, (len(points), 1)) * [0, 0, 1]

    return Sample(seen(tip), None if sample.tail is None else seen(tip + sample.tail - sample.tip), sample.t)


def resampled(sample: Sample, rate_hz: float) -> Sample:
    """On an even clock, by straight lines between the points. A pad's pen lifts stay gaps."""
    if sample.t is None or not sample.layout.clock:
        return sample
    known, t = np.maximum.accumulate(sample.t), np.arange(sample.t[0], sample.t.max(), 1 / rate_hz)
    if sample.kind is Kind.PAD:
        steps = np.diff(known)
        t = t[steps[np.searchsorted(known[1:-1], t, "right")] <= _LIFT_STEPS * np.median(steps[steps > 0])]

    def read(points: Floats) -> Floats:
        return np.column_stack([np.interp(t, known, axis) for axis in points.T])

    pressure = None if sample.pressure is None else np.interp(t, known, sample.pressure)
    return Sample(read(sample.tip), None if sample.tail is None else read(sample.tail), t, pressure)


def rotation(vector: Floats) -> Floats:
    """The matrix that turns about `vector` by its length in radians."""
    import cv2

    return np.asarray(cv2.Rodrigues(vector)[0], np.float64)
