"""The sigma-lognormal motor model: circular arcs that overlap in time, each with a lognormal speed."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from airsig_sdk.arrays import Floats
from airsig_sdk.simulation.curves import Flags, Points, scatter, wander

SKEW = 0.25  # the lognormal's sigma
TAILS = 3.2  # deviations after which a stroke counts as over


@dataclass(frozen=True)
class Strokes:
    """What the hand means to do, a row a stroke."""

    moves: Points  # from one aim to the next; overlap rounds the corners, so the pen seldom gets there
    bends: Floats  # radians turned on the way, anticlockwise
    beats: Floats  # seconds
    overlaps: Floats  # the deviation of the speed's bell, in beats
    pauses: Floats  # seconds of waiting before the stroke
    lifted: Flags  # drawn off the pad
    places: Floats  # the stroke's number in the signature as learnt, which slips leave alone

    def varied(self, rng: Generator, amount: float) -> Strokes:
        """The same strokes done a little differently; 1 is the scatter of a steady writer on a pad."""
        count = len(self.moves)
        bend, beat, overlap, pause = amount * rng.standard_normal((4, count))
        swell = amount * wander(rng, np.arange(count) / 4)
        miss = 0.07 * amount * scatter(rng, count) * np.sqrt(abs(self.moves) * abs(self.moves).mean())
        # The next stroke makes up for most of a miss, since the eye keeps the writing on its line.
        miss[1:] -= 0.6 * miss[:-1]
        return replace(
            self,
            moves=self.moves * np.exp(0.07 * swell.real) + miss,
            bends=self.bends + 0.22 * bend,
            beats=self.beats * np.exp(0.085 * beat + 0.04 * swell.imag + 0.02 * swell.real),
            overlaps=self.overlaps * np.exp(0.08 * overlap),
            pauses=self.pauses * np.exp(0.3 * pause),
        )

    def slipped(self, rng: Generator, chance: float) -> Strokes:
        """With `chance` a stroke: a pair dropped or doubled, a hesitation, a lift added or left out."""
        count = len(self.moves)
        drop, double, hesitate, toggle = rng.random((4, count)) < chance * np.array([[1], [1], [2], [10]])
        hesitant = replace(
            self,
            pauses=self.pauses + hesitate * rng.exponential(1.5, count) * self.beats,
            lifted=self.lifted ^ (toggle & (self.lifted | (self.moves.real > abs(self.moves.imag)))),
        )
        rows = list(range(count))
        for row in np.flatnonzero((drop | double)[2:-2])[-1:] + 2:
            rows[row : row + 2] = [] if drop[row] else rows[row : row + 2] * 2
        return Strokes(*(getattr(hesitant, name)[rows] for name in self.__dataclass_fields__))

    @cached_property
    def ends(self) -> Floats:
        return np.cumsum(self.pauses + self.beats)

    def path(self, t: Floats) -> Points:
        """Where the pen is at the rising times `t`."""
        delay = (self.overlaps * self.beats / SKEW)[:, None]
        onset = (self.ends - self.beats / 2)[:, None] - delay
        first, last = np.searchsorted(t, onset + delay * np.exp([-TAILS * SKEW, TAILS * SKEW])).T
        # Each stroke is worked out only on the rows where it moves the pen.
        rows = np.minimum(first[:, None] + np.arange((last - first).max() + 1), len(t) - 1)
        score = np.log(np.maximum((t[rows] - onset) / delay, 1e-3)) / SKEW
        done = 0.5 + 0.5 * np.tanh(score * (0.7979 + 0.0357 * score**2))  # the normal distribution, closely
        bends = np.where(abs(self.bends) < 0.01, 0.01, self.bends.clip(-4.5, 4.5))[:, None]
        arcs = self.moves[:, None] * (np.exp(1j * bends * done) - 1) / (np.exp(1j * bends) - 1)
        steps = np.diff(arcs, prepend=0).ravel()
        x, y = (np.bincount(rows.ravel(), part, len(t)) for part in (steps.real, steps.imag))
        return np.cumsum(x + 1j * y)

    def touching(self, rng: Generator, t: Floats) -> Flags:
        """Whether the pen is on the pad at `t`. It lands and leaves a little early or late."""
        ends = np.sort(self.ends + 0.15 * self.beats * rng.standard_normal(len(self.beats)))
        touching = ~self.lifted[np.searchsorted(ends[:-1], t)]
        return touching if touching.mean() > 0.2 else np.ones_like(touching)

    def progress(self, t: Floats) -> Floats:
        """How far through the signature as learnt the pen is at `t`, in strokes."""
        return np.interp(t, np.append(0, self.ends), np.append(0, np.maximum.accumulate(self.places) + 1))
