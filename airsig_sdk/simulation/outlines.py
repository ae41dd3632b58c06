"""The tidy outlines of the five commands. A point of the plane is the complex number x + iy."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from airsig_sdk.simulation.curves import Points, scatter

Outline = list[Points]  # strokes, each starting where the last one ended
ALONG = np.linspace(0, 1, 12)


def lines(rng: Generator, corners: ArrayLike, sloppiness: float, bends: ArrayLike = 0.0) -> Outline:
    """From corner to corner. A bend is how far the stroke bows to its left, in lengths of the stroke."""
    aims = np.asarray(corners, complex)
    aims = aims + 0.07 * sloppiness * scatter(rng, len(aims))
    bows = np.asarray(bends) + 0.05 * sloppiness * rng.standard_normal(len(aims) - 1)
    return [
        start + (end - start) * (ALONG + 4j * bow * ALONG * (1 - ALONG))
        for (start, end), bow in zip(pairwise(aims), bows, strict=True)
    ]


def arc(rng: Generator, turns: float, sloppiness: float) -> Outline:
    along = np.linspace(0, 1, 64)
    way = rng.choice([-1, 1])
    ring = np.exp(2j * np.pi * (rng.random() + way * turns * along) + 0.2 * sloppiness * rng.normal() * along)
    oval = ring + 0.12 * sloppiness * scatter(rng, 1) * ring.conj()
    return [0.5 * oval + 0.07 * sloppiness * scatter(rng, 1) * along]


def widened(outline: Outline, aspect: float) -> Outline:
    return [aspect * stroke.real + 1j * stroke.imag for stroke in outline]


def cross(rng: Generator, sloppiness: float) -> Outline:
    """Two diagonals, and the way from one to the other, which may be any side."""
    corners = np.array([-1 + 1j, 1 - 1j, 1 + 1j, -1 - 1j]) / 2
    corners = (corners.conj() if rng.random() < 0.5 else corners) * 1j ** rng.integers(4)
    outwards = -np.sign(((corners[1] + corners[2]) / (corners[2] - corners[1])).imag)
    bends = [0, -outwards * sloppiness * rng.uniform(-0.1, 0.5), 0]
    return widened(lines(rng, corners, sloppiness, bends), np.exp(rng.uniform(-0.4, 0.3)))


def v(rng: Generator, sloppiness: float) -> Outline:
    corners = np.array([-0.5 + 1j, 0, 0.5 + 1j])[:: rng.choice([-1, 1])]
    return widened(lines(rng, corners, sloppiness), np.exp(rng.uniform(-0.55, 0.65)))


def caret(rng: Generator, sloppiness: float) -> Outline:
    return [stroke.conj() for stroke in v(rng, sloppiness)]


def square(rng: Generator, sloppiness: float) -> Outline:
    corners = (1 + 1j) / 2 * 1j ** (rng.integers(4) + rng.choice([-1, 1]) * np.arange(5))
    if rng.random() < 0.1:  # from the middle of a side
        corners = np.concatenate([[corners[:2].mean()], corners[1:], [corners[:2].mean()]])
    else:
        corners[-1] += sloppiness * rng.uniform(-0.2, 0.3) * (corners[-2] - corners[-1])
    return widened(lines(rng, corners, 0.8 * sloppiness), np.exp(rng.uniform(-0.3, 0.45)))


def circle(rng: Generator, sloppiness: float) -> Outline:
    return arc(rng, 1 + sloppiness * rng.uniform(-0.12, 0.25), sloppiness)


COMMANDS: dict[str, Callable[[Generator, float], Outline]] = {
    shape.__name__: shape for shape in (cross, v, caret, square, circle)
}
