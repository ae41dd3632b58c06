"""Separates a sample's motion from its sensor's noise, timing and rounding, and applies those to new motion.

A forgery must look as if the same sensor recorded it. Otherwise a network learns to spot the simulator.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats, interpolate
from airsig_sdk.errors import SampleError
from airsig_sdk.sample import MAX_POINTS, Sample
from airsig_sdk.simulation.curves import Flags, Points, smooth, unit
from airsig_sdk.simulation.hand import Motion
from airsig_sdk.simulation.sensors import from_angles, in_space, shaken, to_angles
from airsig_sdk.simulation.writing_styles import STYLES

MIN_POINTS = 8
LIFT_STEPS = 3  # a gap this long on a pad is a pen lift
LONGEST_GAP_STEPS = 100


class Recording:
    """A sample's motion, a row every `step_s`. What the sensor did not record is None."""

    def __init__(self, sample: Sample) -> None:
        self._sample, seen = sample, sample.seen
        tip = sample.tip[seen]
        if len(tip) < MIN_POINTS or (tip[:, :2] == tip[0, :2]).all():
            raise SampleError(
                f"nothing to forge: a signature moves, and has {MIN_POINTS} tracked points or more"
            )
        self.step_s, steps = _clock(sample)
        self._jitter = steps[abs(steps - 1) < 0.5]
        # Stamps jitter more than frames do, so steps count as whole frames.
        frames = steps.round().clip(1, LONGEST_GAP_STEPS).astype(np.intp)
        rows = np.append(0, np.cumsum(frames))
        if rows[-1] > 4 * MAX_POINTS:
            raise SampleError("nothing to forge: the sample is mostly gaps in time")
        self.touching: Flags = np.append(
            np.repeat((frames < LIFT_STEPS) | (not sample.modality.contact), frames), True
        )
        self.touching[rows] = True
        x, y, *z = _fill_gaps(sample.tip, rows).T
        # Blurring takes the noise off, and blurring what that removed gives the corners back.
        blurred = smooth(x + 1j * y, 1.1)
        self.path: Points = blurred + smooth(x + 1j * y - blurred, 1.1)
        self.depth: Floats | None = z[0] if z else None
        self.direction: Floats | None = None
        self.force: Floats | None = None
        if sample.tail is not None and sample.has_tail:
            self.direction = unit(_fill_gaps(sample.tail - in_space(sample.tip), rows))
        if sample.pressure is not None and sample.layout.pressure:
            pressure = _fill_gaps(sample.pressure[:, None], rows)[:, 0]
            self.force = -np.log1p(-(pressure / _full_scale(pressure)).clip(0.01, 0.99))

    def rerecord(
        self,
        rng: Generator,
        motion: Motion,
        direction: Floats,
        depth: Floats | None = None,
        force: Floats | None = None,
    ) -> Sample:
        """New motion as this sample's sensor would have given it."""
        sample, kept = self._sample, np.flatnonzero(motion.touching)[:MAX_POINTS]
        exact = np.column_stack([motion.path.real, motion.path.imag, *([] if depth is None else [depth])])
        tip = _rounded_like(shaken(rng, exact, _noise(sample.tip).mean() * 0.75)[kept], sample.tip)
        tail = t = pressure = None
        if sample.tail is not None and sample.has_tail:
            tail = in_space(tip) + self._pen_axis(rng, sample.tail - in_space(sample.tip), direction[kept])
        if sample.t is not None and sample.layout.clock:
            steps = np.diff(kept) - 1 + rng.choice(self._jitter, len(kept) - 1)
            t = sample.t[0] + np.append(0, np.cumsum(steps)) * self.step_s
        if sample.pressure is not None and sample.layout.pressure and force is not None:
            pressure = _pressure_like(rng, force[kept], sample.pressure)
        return Sample(tip, tail, t, pressure, sample.user, sample.kind)

    def _pen_axis(self, rng: Generator, original: Floats, direction: Floats) -> Floats:
        """From tip to tail, with the original pen's length."""
        original = original[~np.isnan(original.sum(axis=1))]
        length = _upper_median(np.linalg.norm(original, axis=1))
        if self._sample.modality.contact:
            return length * from_angles(_rounded_like(to_angles(direction), to_angles(original)))
        return shaken(rng, length * direction, 0.75 * _noise(original))


def _clock(sample: Sample) -> tuple[float, Floats]:
    """The sensor's usual step in seconds, and each step as a multiple of it."""
    steps = np.diff(sample.t) if sample.t is not None else np.zeros(0)
    if not (steps > 0).any():
        return 1 / STYLES[sample.kind].rate_hz, np.ones(len(sample) - 1)
    usual = float(_upper_median(steps[steps > 0]))
    return usual, steps / usual


def _fill_gaps(values: Floats, rows: NDArray[np.intp]) -> Floats:
    """`values`, which lie at `rows`, on every row, with straight lines across gaps and lost points."""
    known = ~np.isnan(values.sum(axis=1))
    return interpolate(np.arange(rows[-1] + 1), rows[known], values[known])


def _full_scale(pressure: Floats) -> float:
    """A sensor is taken to report up to 1, or up to one less than a power of two."""
    return 1.0 if pressure.max() <= 1 else 2 ** np.ceil(np.log2(pressure.max() + 1)) - 1


def _pressure_like(rng: Generator, force: Floats, original: Floats) -> Floats:
    """The pressure that the original's sensor would report for `force`. It saturates."""
    original = original[~np.isnan(original)]
    full = _full_scale(original)
    pressure = -full * np.expm1(-force) + _noise(original[:, None]) * rng.standard_normal(len(force))
    return _rounded_like(pressure.clip(0, full), original)


def _noise(values: Floats) -> Floats:
    """The deviation of each column's noise, judged by fourth differences, in which motion is faint."""
    rough = abs(np.diff(values[~np.isnan(values.sum(axis=1))], 4, axis=0))
    return _upper_median(rough) / (0.6745 * np.sqrt(70)) if len(rough) else np.zeros(values.shape[1])


def _upper_median(values: Floats) -> Floats:
    """The median, or the upper of the two middle values, so that it is one of them."""
    return np.sort(values, axis=0)[len(values) // 2]


def _rounded_like(values: Floats, original: Floats) -> Floats:
    return values if (abs(original - original.round()) > 1e-6).any() else values.round()
