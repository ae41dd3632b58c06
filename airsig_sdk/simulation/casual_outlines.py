"""The commands as people draw them in passing: lopsided, cut short or running on."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from airsig_sdk.simulation import outlines
from airsig_sdk.simulation.curves import scatter
from airsig_sdk.simulation.outlines import Outline, lines, widened


class CasualOutline(NamedTuple):
    """The command itself lies between the shares `first` and `last` of the outline's length."""

    outline: Outline
    first: float = 0.0
    last: float = 1.0


def cross(rng: Generator, sloppiness: float) -> CasualOutline:
    """One stroke may be three times the other, and they may meet far from their middles."""
    ratio = np.exp(rng.uniform(-1.15, 1.0) if rng.random() < 0.6 else rng.normal(0, 0.2))
    first, second = [ratio, 1] * np.exp(1j * rng.normal([-0.27 * np.pi, -0.75 * np.pi], 0.2))
    a, b = rng.normal([0.45, 0.5], 0.14).clip([0.12, 0.2], 0.72)
    corners = np.array([-a * first, (1 - a) * first, -b * second, (1 - b) * second]) / max(ratio, 1)
    if rng.random() < 0.5:  # the strokes are joined along the bottom, not the side
        corners = -1j * corners.conj()
    corners = corners * rng.choice([1, 1, 1, -1])
    outwards = -np.sign(((corners[1] + corners[2]) / (corners[2] - corners[1])).imag)
    bends = [rng.normal(0, 0.04), -outwards * sloppiness * rng.uniform(-0.1, 0.5), rng.normal(0, 0.04)]
    return CasualOutline(widened(lines(rng, corners, 0.3 * sloppiness, bends), rng.choice([-1, 1])))


def v(rng: Generator, sloppiness: float) -> CasualOutline:
    """It may be narrow, lean, or have a short arm like a tick."""
    opening = rng.uniform(0.42, 1.0) if rng.random() < 0.6 else rng.uniform(0.8, 1.75)
    low, high = ((0.75, 1.15), (0.75, 1.15), (0.5, 0.8), (0.33, 0.7), (1.0, 1.55))[rng.integers(5)]
    ratio = rng.uniform(low, high)
    # A wide tick would be a swipe that dips on its way.
    return CasualOutline(_two_arms(rng, sloppiness, min(opening, 0.8 + ratio), ratio))


def caret(rng: Generator, sloppiness: float) -> CasualOutline:
    """It is kept wider and more even than a v, because hands often rise and drop by chance."""
    arms = _two_arms(rng, 0.7 * sloppiness, rng.uniform(0.65, 1.6), rng.uniform(0.6, 1.2))
    return CasualOutline([stroke.conj() for stroke in arms])


def square(rng: Generator, sloppiness: float) -> CasualOutline:
    """It may be oblong, and start part of the way along its first side."""
    sides = outlines.square(rng, sloppiness)
    if len(sides) == 4:
        sides[0] = sides[0][rng.integers(8) :]
    return CasualOutline(widened(sides, rng.uniform(0.9, 1.5)))


def circle(rng: Generator, sloppiness: float) -> CasualOutline:
    """It may spiral out from the middle, and run on past its start, inwards or outwards."""
    before = rng.uniform(0.05, 0.6) * (rng.random() < 0.6)
    after = rng.choice([0, 0.5, 0.5, 1.2]) * rng.random()
    whole = rng.uniform(0.86, 1.05)
    turns = np.linspace(-before, whole + after, 96)
    radius = np.exp(0.2 * sloppiness * rng.normal() * turns.clip(0, 1))
    entry = ((0.15 - turns) / (0.15 + before)).clip(0) ** rng.uniform(1, 3)
    leaving = ((turns - whole + 0.15) / (0.15 + after)).clip(0) ** rng.uniform(1, 2)
    radius *= 1 - rng.uniform(0.2, 1) * entry * (before > 0)
    radius *= 1 - rng.uniform(-0.3, 0.9) * leaving * min(4 * after, 1)
    ring = radius * np.exp(2j * np.pi * (rng.random() + rng.choice([-1, 1]) * turns))
    oval, drift = sloppiness * scatter(rng, 2)
    path = ring + 0.12 * oval * ring.conj() + 0.16 * drift * turns
    along = np.append(0, np.cumsum(abs(np.diff(path))))
    first, last = np.interp([0, whole], turns, along / along[-1])
    return CasualOutline([path], first, last)


def _two_arms(rng: Generator, sloppiness: float, opening: float, ratio: float) -> Outline:
    """A v with `opening` radians between its arms, the first `ratio` times as long as the second."""
    most = min(opening / 2 + 0.05, 0.4)
    lean = np.clip(rng.normal(0.04, 0.08 + 0.12 * sloppiness), -most, most)
    first, second = [ratio, 1] * np.exp(1j * (np.pi / 2 - lean + np.array([opening, -opening]) / 2))
    bends = rng.normal(0, 0.03, 2) + sloppiness * rng.normal(0, 0.035)
    return widened(lines(rng, [first, 0, second], 0.2 * sloppiness, bends), rng.choice([-1, 1]))


CASUAL_COMMANDS: dict[str, Callable[[Generator, float], CasualOutline]] = {
    shape.__name__: shape for shape in (cross, v, caret, square, circle)
}
