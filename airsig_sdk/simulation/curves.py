"""Smoothing and smooth randomness. A point of the writing plane is the complex number x + iy."""

from numbers import Integral

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import UsageError

Points = NDArray[np.complex128]
Flags = NDArray[np.bool_]


def whole(name: str, value: int) -> int:
    """Check that `value` is a whole number from 0 up, as a seed must be."""
    if not isinstance(value, Integral) or value < 0:
        raise UsageError(f"{name} must be a whole number from 0 up, not {value!r}")
    return int(value)


def scatter(rng: Generator, count: int) -> Points:
    """Independent points, standard normal on each axis."""
    return rng.standard_normal(2 * count).view(np.complex128)


def wander(rng: Generator, at: Floats) -> Points:
    """A smooth random curve, of unit variance on each axis, correlated over about one unit of `at`.

    `at` rises from 0 or above. A generator in the same state gives the same curve, wherever it is read.
    """
    at = at + rng.random()
    index = at.astype(np.intp)
    knots = scatter(rng, int(index[-1]) + 4) / np.sqrt(0.48)  # the variance left by a cubic B-spline
    return _spline(knots, index, at - index)


def read_between(values: NDArray, at: Floats) -> NDArray:
    """`values` at fractional rows, by a cubic: straight lines would leave corners for a verifier to find."""
    padded = _extended(values, 3)
    knots = (8 * padded[1:-1] - padded[:-2] - padded[2:])[1:] / 6  # undoes the spline's own smoothing
    index = at.astype(np.intp)
    return _spline(knots, index, at - index)


def smooth(values: NDArray, rows: float) -> NDArray:
    """A Gaussian blur with a deviation of `rows`."""
    rows = min(max(rows, 0.1), 200.0)  # the cap keeps the cost linear in the length
    reach = int(3 * rows) + 1
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / rows) ** 2)
    return np.convolve(_extended(values, reach), kernel / kernel.sum(), "valid")


def spread(values: NDArray) -> float:
    """The root mean square distance from the mean; never zero, so that it can divide."""
    centred = values - values.sum() / len(values)
    return float(np.sqrt(np.vdot(centred, centred).real / len(values))) or 1.0


def unit(vectors: Floats) -> Floats:
    """Each row at length one; a row of zeros stays."""
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-300)


def _extended(values: NDArray, reach: int) -> NDArray:
    return values.take(np.arange(-reach, len(values) + reach), mode="clip")


def _spline(knots: NDArray, index: NDArray[np.intp], part: Floats) -> NDArray:
    """A uniform cubic B-spline.

    SciPy's differs in the last bit. A forger is seeded by the bytes of the take that they copy, so that would
    change every simulated forgery that the shipped weights were trained on.
    """
    a, b, c, d = knots[:-3], knots[1:-2], knots[2:-1], knots[3:]
    cubic, square = (d - a) / 6 + (b - c) / 2, (a + c) / 2 - b
    linear, level = (c - a) / 2, (a + 4 * b + c) / 6
    return ((cubic[index] * part + square[index]) * part + linear[index]) * part + level[index]
