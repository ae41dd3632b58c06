"""Lens distortion and triangulation in plain arithmetic, for NumPy arrays and for compiled loops alike.

A `lens` is fx fy cx cy, then OpenCV's k1 k2 p1 p2 k3 k4 k5 k6.
"""

from typing import Any

from airsig_sdk.arrays import Floats

Values = Any  # a number, or an array of them
Vector = Any  # x, y and z along the first axis


def distortion(lens: Floats, x: Values, y: Values) -> tuple[Values, Values, Values]:
    """The radial factor and the tangential shift in x and y, for a point at z = 1."""
    r2 = x * x + y * y
    above = 1 + r2 * (lens[4] + r2 * (lens[5] + r2 * lens[8]))
    below = 1 + r2 * (lens[9] + r2 * (lens[10] + r2 * lens[11]))
    dx = 2 * lens[6] * x * y + lens[7] * (r2 + 2 * x * x)
    dy = 2 * lens[7] * x * y + lens[6] * (r2 + 2 * y * y)
    return above / below, dx, dy


def to_pixel(lens: Floats, x: Values, y: Values) -> tuple[Values, Values, Values]:
    """The column and row of a point at z = 1, and the lens's radial factor there."""
    radial, dx, dy = distortion(lens, x, y)
    return (x * radial + dx) * lens[0] + lens[2], (y * radial + dy) * lens[1] + lens[3], radial


def closest_approach(left: Vector, right: Vector, origin: Vector) -> tuple[Values, Values]:
    """How far along each of two rays they pass closest. The left starts at zero, the right at `origin`."""
    ll, lr, rr = dot(left, left), dot(left, right), dot(right, right)
    lo, ro = dot(left, origin), dot(right, origin)
    determinant = ll * rr - lr * lr
    return (lo * rr - ro * lr) / determinant, (lo * lr - ro * ll) / determinant


def dot(one: Vector, other: Vector) -> Values:
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2]
