"""How a copy differs from the motion that was watched: in shape, in rhythm and in where the pen lifts.

Every constant was fitted to how the forgeries of SVC 2004 U1-U20 differ from the genuine takes.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from airsig_sdk.arrays import Floats
from airsig_sdk.simulation.curves import Flags, Points, read_between, scatter, smooth, spread, wander


@dataclass(frozen=True)
class ImitationErrors:
    """A forger's errors, of deviation `size`. Practice fixes most of them in place."""

    size: float
    habit: Generator  # the same for whatever this person copies
    learnt: Generator  # the same in every attempt at this signature
    attempt: Generator

    def overall(self, *deviations: float) -> Floats:
        habit, learnt, attempt = (
            rng.standard_normal(len(deviations)) for rng in (self.habit, self.learnt, self.attempt)
        )
        return self.size * np.array(deviations) * (0.6 * habit + 0.7 * learnt + 0.39 * attempt)

    def each(self, count: int) -> Points:
        return self.size * (0.85 * scatter(self.learnt, count) + 0.53 * scatter(self.attempt, count))

    def along(self, at: Floats) -> Points:
        return self.size * (0.85 * wander(self.learnt, at) + 0.53 * wander(self.attempt, at))


class Imitation:
    """One attempt at a path that was watched at a steady rate."""

    def __init__(self, watched: Points, touching: Flags, errors: ImitationErrors) -> None:
        self._watched, self._touching, self._errors = watched, touching, errors
        self._velocity = np.gradient(smooth(watched, 1))
        self._speed = abs(self._velocity) / spread(self._velocity)
        # Rows in a stroke, taken as half a swing of the velocity, so that no clock or unit is needed.
        swing = spread(self._velocity) / spread(np.gradient(self._velocity))
        self.beat = float(np.clip(np.pi * swing, 3, max(3, len(watched) / 4)))
        self._progress = np.arange(len(watched)) / self.beat
        speed = smooth(self._speed, self.beat / 12)
        # A stroke runs from one dip in speed to the next, and a lift is a stroke of its own.
        dips = (speed[1:-1] < speed[:-2]) & (speed[1:-1] <= speed[2:]) & touching[1:-1]
        self._starts = np.concatenate([[False], dips, [False]]) | np.diff(touching, prepend=touching[0])
        self._stroke = np.cumsum(self._starts)

    def rows(self) -> Floats:
        """The watched row that the forger has reached at each of their own rows."""
        errors, size, lifted = self._errors, self._errors.size, ~self._touching
        pace, contrast, isochrony, hovering, doubt = errors.overall(0.15, 0.11, 0.15, 0.3, 0.6)
        strokes = errors.each(self._stroke[-1] + 1)[self._stroke]
        vigour = np.log(smooth(self._speed, self.beat) + 0.2)
        ripple = np.log(self._speed + 0.2) - vigour
        # Log time spent on each row. A forger has their own law of how far to slow down for a corner,
        # and of how much longer a long stroke takes.
        dwell = (
            (0.09 * size + pace).clip(-0.25, 0.9)
            - (0.03 * size + contrast) * ripple
            + isochrony * (vigour - vigour.mean())
            + 0.17 * errors.along(self._progress * 2).real
            + 0.09 * errors.along(self._progress / 3).real
            + lifted * (0.2 * size + hovering + 0.35 * strokes.real)
        )
        # Between strokes they sometimes stop to think what comes next.
        waits = self._starts * np.maximum(strokes.imag + doubt - 1.2, 0) * 0.5 * self.beat
        dwell = smooth(np.exp(dwell.clip(-1.5, 2.5)), self.beat / 15) + smooth(waits, self.beat / 12)
        arrival = np.cumsum(dwell) - dwell[0]
        # Entry and exit flicks are hard to see, and often cut short.
        first, last = np.minimum(0.12 * self.beat * np.maximum(errors.overall(1, 1), 0), arrival[-1] / 8)
        return np.interp(np.arange(first, arrival[-1] - last), arrival, np.arange(len(arrival)))

    def path(self, at: Floats) -> Points:
        """Where the forger's pen is at the watched rows `at`."""
        errors, progress = self._errors, self._progress
        size, turn, width, slant, roundness = errors.overall(0.13, 0.035, 0.13, 0.08, 0.035)
        # Each stroke is a little too long or short, and a little off its direction.
        fine, broad = errors.along(progress * 1.5), errors.along(progress / 2.5)
        miss = np.expm1(0.15 * fine.real + 0.11 * broad.real + 1j * (0.1 * fine.imag + 0.04 * broad.imag))
        miss += ~self._touching * 0.12 * errors.each(self._stroke[-1] + 1)[self._stroke]
        drift = np.cumsum(np.diff(self._watched, prepend=self._watched[0]) * miss)
        # The eye keeps the writing on its line, so misses do not pile up.
        path = self._watched + drift - 0.8 * smooth(drift, 2 * self.beat)
        # With x running ahead of y or behind it, loops open or close and cusps turn into loops.
        lead = self.beat * (roundness + 0.04 * errors.along(progress / 1.5).real)
        path = read_between(path + lead * self._velocity.real, at) - self._watched.mean()
        path = (path.real * np.exp(width) + (slant + 1j) * path.imag) * np.exp(size - width / 2 + 1j * turn)
        # Small corrections come at the forger's own pace, and so show most in a slow copy.
        corrections = wander(errors.attempt, np.arange(len(at)) / (0.45 * self.beat))
        return self._watched.mean() + path + 0.02 * self.beat * spread(self._velocity) * corrections

    def touching(self, at: Floats) -> Flags:
        """Whether the pen is on the pad: lifts come early or late, joins are broken and short lifts drawn."""
        errors, stroke = self._errors, self._stroke
        rows = np.bincount(stroke)
        rightward = (
            np.bincount(stroke, self._velocity.real) > abs(np.bincount(stroke, self._velocity.imag)) / 2
        )
        urge = errors.each(len(rows)).real + errors.overall(0.5)
        broken, joined = rightward & (urge > 1.4) & (rows < 2 * self.beat), (urge < -0.8) & (rows < self.beat)
        touching = np.where(self._touching, ~broken[stroke], joined[stroke])
        shift = 0.08 * self.beat * errors.along(at / self.beat).real
        touching = touching[(at + shift).round().clip(0, len(stroke) - 1).astype(np.intp)]
        return touching if touching.sum() >= max(2, len(at) / 10) else np.ones_like(touching)
