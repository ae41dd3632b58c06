"""Changes in-air takes to simulate another position, another camera or a webcam."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.random import Generator

from airsig_sdk.arrays import Floats, interpolate
from airsig_sdk.evaluation.writers import Writer
from airsig_sdk.modality import Kind
from airsig_sdk.preprocessing.timing import GAP_STEPS
from airsig_sdk.sample import Sample

MAX_TURN_DEGREES = 25
SIZES = (0.75, 1.3)
MAX_PACE_CHANGE = 0.12
RATES_HZ = (30, 100)
DEPTH_NOISE_M = 0.002
WEBCAM_RATES_HZ, WEBCAM_NOISE_M = (15, 30), (0.001, 0.003)
_LOST_SECONDS = 0.5  # a hand that was out of view this long stays out of view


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


def before_webcams(writers: Sequence[Writer], rng: Generator) -> list[Writer]:
    """Flatten every take. Each writer has a simulated webcam of their own, which their forgers use too."""
    return [writer.changed(webcam(rng)) for writer in writers]


def webcam(rng: Generator) -> Callable[[Sample], Sample]:
    """A camera of some frame rate and noise, as a function that flattens a take."""
    rate_hz, noise_m = rng.uniform(*WEBCAM_RATES_HZ), rng.uniform(*WEBCAM_NOISE_M)
    return partial(flattened, rate_hz=rate_hz, noise_m=noise_m, rng=rng)


def flattened(sample: Sample, rate_hz: float, noise_m: float, rng: Generator) -> Sample:
    """As a webcam would see it: without depth or tail, at its rate, and with noise of this RMS length."""
    flat = resampled(Sample(sample.tip[:, :2], t=sample.t, kind=Kind.AIR), rate_hz)
    tip = flat.tip + rng.normal(0, noise_m / np.sqrt(2), flat.tip.shape)
    if sample.t is not None and flat.t is not None:
        for gap in np.flatnonzero(np.diff(sample.t) > _LOST_SECONDS):
            tip[(sample.t[gap] < flat.t) & (flat.t < sample.t[gap + 1])] = np.nan
    return Sample(tip, t=flat.t, kind=Kind.AIR)


def resampled(sample: Sample, rate_hz: float) -> Sample:
    """On an even clock, by straight lines between the points. A pad's pen lifts stay gaps."""
    if sample.t is None or not sample.layout.clock:
        return sample
    known, t = np.maximum.accumulate(sample.t), np.arange(sample.t[0], sample.t.max(), 1 / rate_hz)
    if sample.modality.contact:
        steps = np.diff(known)
        t = t[steps[np.searchsorted(known[1:-1], t, "right")] <= GAP_STEPS * np.median(steps[steps > 0])]

    def read(points: Floats) -> Floats:
        return interpolate(t, known, points)

    pressure = None if sample.pressure is None else np.interp(t, known, sample.pressure)
    return Sample(
        read(sample.tip), None if sample.tail is None else read(sample.tail), t, pressure, kind=sample.kind
    )


def rotation(vector: Floats) -> Floats:
    """The matrix that turns about `vector` by its length in radians."""
    from scipy.spatial.transform import Rotation

    return Rotation.from_rotvec(vector).as_matrix()
