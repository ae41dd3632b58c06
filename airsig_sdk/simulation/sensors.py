"""A tracker in the air and a pad: what each records of a hand at work."""

import numpy as np
from numpy.random import Generator

from airsig_sdk.arrays import Floats
from airsig_sdk.sample import Sample
from airsig_sdk.simulation.hand import Hand, Motion

PEN_M = 0.15
# The pad is SVC 2004's tablet: whole counts of 0.01 mm, whole degrees, 1024 levels of pressure.
PAD_COUNTS_PER_M = 100_000
PAD_FULL_PRESSURE = 1023


def track_in_air(rng: Generator, hand: Hand, motion: Motion) -> Sample:
    """In metres, wherever the signer happens to stand, with a frame dropped now and then."""
    rows = len(motion.path)
    tip = np.column_stack([motion.path.real, motion.path.imag, hand.depth(rng, motion)])
    tip += rng.normal([0, 0, -0.7], 0.05) - tip.mean(axis=0)
    tail = tip + PEN_M * hand.direction(rng, motion)
    noise_m = rng.lognormal(np.log(1.5e-4), 0.2)
    t = (np.arange(rows) + rng.uniform(0, 0.06, rows)) * motion.step_s
    kept = rng.random(rows) > 0.005
    tip, tail = (shaken(rng, points, noise_m)[kept] for points in (tip, tail))
    return Sample(tip, tail, t[kept] - t[kept][0])


def record_on_pad(rng: Generator, hand: Hand, motion: Motion) -> Sample:
    """In the tablet's counts, with no rows while the pen is lifted."""
    kept = np.flatnonzero(motion.touching)
    path = (motion.path - motion.path.mean()) * PAD_COUNTS_PER_M + 6000 + 5000j
    tip = shaken(rng, np.column_stack([path.real, path.imag]), 1.5)[kept].round()
    direction = from_angles(to_angles(hand.direction(rng, motion)[kept]).round())
    tail = in_space(tip) + PEN_M * PAD_COUNTS_PER_M * direction
    pressure = -PAD_FULL_PRESSURE * np.expm1(-hand.force(rng, motion)[kept]) + rng.normal(0, 4, len(kept))
    return Sample(tip, tail, (kept - kept[0]) * motion.step_s, pressure.round().clip(1, PAD_FULL_PRESSURE))


def shaken(rng: Generator, points: Floats, noise: float | Floats) -> Floats:
    """With a sensor's noise: heavy-tailed, and greater along a fast stroke, as readings come early or late.

    The proportions are those of SVC 2004's tablet.
    """
    steps = np.gradient(points, axis=0)
    lateness = (
        1.1 * rng.standard_normal((len(points), 1)) * steps / (np.linalg.norm(steps, axis=1).mean() or 1)
    )
    return points + noise * (rng.standard_normal(points.shape) + lateness) * rng.lognormal(
        -0.25, 0.6, (len(points), 1)
    )


def in_space(tip: Floats) -> Floats:
    return tip if tip.shape[1] == 3 else np.column_stack([tip, np.zeros(len(tip))])


def to_angles(direction: Floats) -> Floats:
    """Rows of azimuth and altitude, in degrees."""
    x, y, z = direction.T
    return np.degrees(np.column_stack([np.arctan2(x, y), np.arctan2(z, np.hypot(x, y))]))


def from_angles(angles: Floats) -> Floats:
    azimuth, altitude = np.radians(angles.T)
    flat = np.cos(altitude)
    return np.column_stack([flat * np.sin(azimuth), flat * np.cos(azimuth), np.sin(altitude)])
