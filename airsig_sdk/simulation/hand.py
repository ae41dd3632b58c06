"""What a hand adds to a path without meaning to: pen direction, depth and pressure."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator, default_rng

from airsig_sdk.arrays import Floats
from airsig_sdk.simulation.curves import Flags, Points, smooth, spread, unit, wander
from airsig_sdk.simulation.writing_styles import WritingStyle


@dataclass(frozen=True)
class Motion:
    """A path at a steady rate."""

    path: Points
    step_s: float
    progress: Floats  # strokes done, which ties a quirk to its place in the signature
    touching: Flags


@dataclass(frozen=True)
class Hand:
    style: WritingStyle
    habits: dict[str, Floats]
    quirks: int  # seeds what this hand does at each place of this signature

    @classmethod
    def draw(cls, rng: Generator, style: WritingStyle) -> Hand:
        typical = {name: np.array(mean) for name, (mean, _) in style.habits.items()}
        return cls(style, typical, int(rng.integers(2**63))).varied(rng, 1)

    def varied(self, rng: Generator, amount: float) -> Hand:
        """With each habit moved by `amount` times its deviation between people."""
        habits = {
            name: self.habits[name] + amount * rng.standard_normal(len(deviation)) * deviation
            for name, (_, deviation) in self.style.habits.items()
        }
        return Hand(self.style, habits, self.quirks)

    def practised(self, rng: Generator) -> Hand:
        """The same hand, settled into another signature."""
        return Hand(self.style, self.varied(rng, 0.3).habits, int(rng.integers(2**63)))

    def direction(self, rng: Generator, motion: Motion) -> Floats:
        """Unit vectors from tip to tail. The pen turns about the arm and the wrist, so it trails the tip."""
        rows = np.arange(len(motion.path))
        path = np.interp(rows - self.style.tilt_lag_s / motion.step_s, rows, motion.path)
        travel = smooth(path, self.style.wrist_s / motion.step_s)
        drawing = smooth(path - travel, 0.02 / motion.step_s)
        lean = (
            self.habits["rest"]
            + _xy((travel - travel.mean()) / spread(motion.path)) @ self.habits["arm"].reshape(2, 2).T
            + _xy(drawing / spread(drawing)) @ self.habits["wrist"].reshape(2, 2).T
            + np.exp(self.habits["quirk"]) * _xy(self._quirk(rng, motion, channel=0, strokes=1.7))
        )
        return unit(np.column_stack([lean, np.ones(len(lean))]))

    def depth(self, rng: Generator, motion: Motion) -> Floats:
        """z in the air, where nobody writes on a flat, upright plane."""
        size = spread(motion.path)
        place = (motion.path - motion.path.mean()) / size
        surface = np.column_stack([place.real, place.imag, abs(place) ** 2]) @ self.habits["surface"]
        slow, quick = (self._quirk(rng, motion, channel=n, strokes=n).real for n in (8, 1))
        return size * (surface + 0.11 * slow + 0.035 * quick)

    def force(self, rng: Generator, motion: Motion) -> Floats:
        """On a pad; a sensor reads 1 - exp(-force) of its range."""
        level, rise, along_x, along_y, with_speed, settle = self.habits["press"]
        velocity = smooth(np.gradient(motion.path), 0.025 / motion.step_s)
        velocity /= spread(velocity)
        effort = (
            rise * np.linspace(-0.5, 0.5, len(velocity))
            + along_x * velocity.real
            + along_y * velocity.imag
            + with_speed * abs(velocity)
            + 0.2 * self._quirk(rng, motion, channel=2, strokes=1).real
        )
        # Force builds slowly after the pen lands, and is gone in an instant when it leaves.
        landed_s, leaving_s = (motion.step_s * _run_lengths(motion.touching[::way])[::way] for way in (1, -1))
        contact = -np.expm1(-(landed_s + 0.01) / np.exp(settle)) * -np.expm1(-leaving_s / 0.028)
        return np.exp(level + effort) * contact

    def _quirk(self, rng: Generator, motion: Motion, channel: int, strokes: float) -> Points:
        """Motion that changes over `strokes`: half the same in every take, half new."""
        at = motion.progress / strokes
        return 0.7 * wander(default_rng([self.quirks, channel]), at) + 0.7 * wander(rng, at)


def _run_lengths(flags: Flags) -> Floats:
    """For how many rows each flag has been set."""
    rows = np.arange(1.0, len(flags) + 1)
    return rows - np.maximum.accumulate(rows * ~flags)


def _xy(points: Points) -> Floats:
    return points.view(np.float64).reshape(-1, 2)
