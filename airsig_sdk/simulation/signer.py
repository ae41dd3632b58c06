"""A simulated person with one signature."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator, default_rng

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import UsageError
from airsig_sdk.modality import Kind
from airsig_sdk.sample import Sample
from airsig_sdk.simulation.curves import Points, spread, wander, whole
from airsig_sdk.simulation.hand import Hand, Motion
from airsig_sdk.simulation.handwriting import invent
from airsig_sdk.simulation.sensors import record_on_pad, track_in_air
from airsig_sdk.simulation.strokes import Strokes
from airsig_sdk.simulation.writing_styles import STYLES

# Fitted to SVC 2004 U1-U20 and air-signatures w01-w30.
DAY_VARIATION = 0.55  # beside that of a take; from the pad alone, as each in-air writer sat once
SLIP_CHANCE = 0.003


class Signer:
    """The same seed and kind give the same person, and the same takes in the same order.

    `variation` scales how much their takes differ; 1 is as real people do.
    """

    def __init__(self, seed: int, kind: Kind | str = Kind.AIR, *, variation: float = 1.0) -> None:
        if kind not in list(Kind):
            raise UsageError(f"kind must be 'air' or 'pad', not {kind!r}")
        self.kind = Kind(kind)
        self._style = style = STYLES[self.kind]
        self._rng = rng = default_rng([whole("seed", seed), list(Kind).index(self.kind)])
        strokes = invent(rng, style)
        scale = style.size_m * rng.lognormal(0, 0.25) / spread(np.cumsum(strokes.moves))
        self._strokes = replace(strokes, moves=strokes.moves * scale)
        self._hand = Hand.draw(rng, style)
        self._variation = variation * style.variation * rng.lognormal(0, 0.13)
        self._seed = int(rng.integers(2**63))
        self._days: dict[int, tuple[Strokes, Hand]] = {}

    def sign(self, day: int = 0) -> Sample:
        """A new take. Takes of one day share that day's form, and distant days differ more than near ones."""
        rng = self._rng
        strokes, hand = self._on_day(whole("day", day))
        strokes, hand = _varied(rng, strokes, self._variation), hand.varied(rng, 0.22 * self._variation)
        strokes = strokes.slipped(rng, SLIP_CHANCE * self._variation**2)
        step_s = 1 / self._style.rate_hz
        if self._style.contact:
            t = np.arange(rng.uniform(-0.02, 0.02), strokes.ends[-1] - rng.uniform(0, 0.04), step_s)
            record, touching = record_on_pad, strokes.touching(rng, t)
        else:
            # In the air nothing marks the ends, so a take has a moment of hovering around it.
            before, after = rng.exponential(0.15, 2)
            t = np.arange(-before, strokes.ends[-1] + after, step_s)
            record, touching = track_in_air, np.ones(len(t), bool)
        path = strokes.path(t) + _tremor(rng, strokes, t)
        return record(rng, hand, Motion(path, step_s, strokes.progress(t), touching))

    def _on_day(self, day: int) -> tuple[Strokes, Hand]:
        """The signature after a slow drift in one direction, in that day's mood and posture."""
        if day not in self._days:
            strokes, hand = self._strokes, self._hand
            drift = default_rng(self._seed), day / (day + 30)
            mood = default_rng([self._seed, day + 1]), DAY_VARIATION * self._variation
            for rng, amount in (drift, mood):
                strokes, hand = _varied(rng, strokes, amount), hand.varied(rng, 0.5 * amount)
            self._days[day] = strokes, hand
        return self._days[day]


def _varied(rng: Generator, strokes: Strokes, amount: float) -> Strokes:
    """Varied stroke by stroke, and as a whole."""
    size, turn, width, slant, pace = amount * rng.normal(0, [0.05, 0.018, 0.045, 0.035, 0.04])
    strokes = strokes.varied(rng, amount)
    x, y = strokes.moves.real, strokes.moves.imag
    moves = (x * np.exp(width) + (slant + 1j) * y) * np.exp(size + 1j * turn)
    return replace(strokes, moves=moves, beats=strokes.beats * np.exp(pace))


def _tremor(rng: Generator, strokes: Strokes, t: Floats) -> Points:
    return 0.01 * abs(strokes.moves).mean() * wander(rng, (t - t[0]) / (0.5 * strokes.beats.mean()))
