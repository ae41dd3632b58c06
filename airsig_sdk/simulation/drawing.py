"""Figures drawn in the air, tidily or sloppily."""

import numpy as np
from numpy.random import Generator

from airsig_sdk.arrays import Floats, interpolate
from airsig_sdk.errors import UsageError
from airsig_sdk.simulation.curves import smooth, wander, whole
from airsig_sdk.simulation.outlines import COMMANDS, Outline

ROWS = 96  # of a drawn figure, at equal steps of time


def draw_command(
    name: str,
    seed: int = 0,
    *,
    size: float = 0.2,
    seconds: float = 1.5,
    rate: float = 60.0,
    sloppiness: float = 0.3,
) -> tuple[Floats, Floats]:
    """A command as `(t, points)`: seconds from 0, and (n, 3) metres from the origin, `size` across.

    `seed` picks the direction, the stroke order and the slips. `sloppiness` runs from 0 (geometry) to 1.
    """
    if name not in COMMANDS:
        raise UsageError(f"{name!r} is not a command: choose from {', '.join(COMMANDS)}")
    if not (size > 0 and seconds > 0 and rate > 0 and sloppiness >= 0):
        raise UsageError("size, seconds and rate must be above 0, and sloppiness 0 or above")
    rng = np.random.default_rng(whole("seed", seed))
    path = draw(rng, COMMANDS[name](rng, sloppiness), sloppiness)
    t = np.arange(round(seconds * rate) + 1) / rate
    return t, size * stretched(path - path[0], len(t))


def stretched(path: Floats, rows: int) -> Floats:
    """Resample `path` to `rows` rows at equal steps of time."""
    return interpolate(np.linspace(0, len(path) - 1, rows), np.arange(len(path)), path)


def draw(rng: Generator, outline: Outline, sloppiness: float) -> Floats:
    """(ROWS, 3) points along `outline`, one unit across. The hand slows down at the end of each stroke."""
    lengths = np.array([abs(np.diff(stroke)).sum() for stroke in outline]) + 1e-6
    beats = lengths ** rng.uniform(0.3, 1) * np.exp(0.25 * sloppiness * rng.standard_normal(len(lengths)))
    ends = np.append(0, np.cumsum(beats)) / beats.sum()
    clock = np.linspace(0, 1, ROWS)
    slips, drift = wander(rng, rng.uniform(3, 9) * clock), wander(rng, 2 * clock)
    pace = np.cumsum(np.exp(0.3 * sloppiness * drift.imag))
    progress = np.interp((pace - pace[0]) / (pace[-1] - pace[0]), ends, np.arange(len(ends)))
    progress -= np.clip(rng.uniform(-0.3, 1.3), 0, 1) * np.sin(2 * np.pi * progress) / (2 * np.pi)
    knots = np.concatenate([row + np.linspace(0, 1, len(stroke)) for row, stroke in enumerate(outline)])
    if rng.random() < 0.3 * sloppiness:  # lingers at the corners
        progress -= np.sin(2 * np.pi * progress) / (2 * np.pi)
    flat = np.interp(progress, knots, np.concatenate(outline))
    flat = smooth(flat, sloppiness * rng.uniform(0, 0.2) * ROWS / max(len(outline), 3))
    flat /= max(np.ptp(flat.real), np.ptp(flat.imag), 1e-6)
    flat += 0.03 * sloppiness * slips
    flat += 0.15 * sloppiness * rng.standard_normal() * flat.imag
    flat *= np.exp(0.16j * sloppiness * rng.standard_normal())
    return np.column_stack([flat.real, flat.imag, 0.12 * sloppiness * drift.real])
