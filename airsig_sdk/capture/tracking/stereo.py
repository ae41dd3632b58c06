"""A rig's geometry for one point at a time, where NumPy's overhead would outweigh the whole search."""

import math

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.tracking.outline import Disc
from airsig_sdk.compiled import compiled, inner
from airsig_sdk.stereo.rig import Eye, Rig

LEFT, RIGHT = 0, 1


class Stereo:
    """Points are in the left eye's OpenCV frame, in metres."""

    def __init__(self, rig: Rig) -> None:
        self.size = rig.size
        self.baseline = rig.baseline
        self.focal = float(rig.left.focal[0])
        self.origins = np.zeros(3), -rig.translation @ rig.rotation
        self._lenses = _lens(rig.left), _lens(rig.right)
        self._turns = np.eye(3), np.ascontiguousarray(rig.rotation)

    def disc(self, eye: int, point: Floats, radius_m: float) -> Disc:
        """How a ball at this point looks."""
        return _disc(self._lenses[eye], self._turns[eye], self.origins[eye], point, radius_m)

    def ray(self, eye: int, x: float, y: float) -> Floats:
        """The unit direction in which a pixel looks."""
        return _ray(self._lenses[eye], self._turns[eye], x, y)

    def triangulate(self, left: tuple[float, float], right: tuple[float, float]) -> tuple[Floats, float]:
        """The point, and by how many pixels the two rays miss each other: NaN unless they meet in front."""
        point, miss = _meet(self.ray(LEFT, *left), self.ray(RIGHT, *right), self.origins[RIGHT])
        return point, miss * self.focal

    def slant(self, eye: int, x: float, y: float) -> tuple[float, float, float]:
        """The direction in which a sphere at this pixel looks stretched, and by what share."""
        return _slant(self._lenses[eye], x, y)

    def depth_per_pixel(self, depth: float) -> float:
        return depth * depth / (self.focal * self.baseline)

    def length_slack(self, depth: float) -> float:
        """How far one frame's measure of the pen's length may stray."""
        return 0.008 + self.depth_per_pixel(depth)


def _lens(eye: Eye) -> Floats:
    return np.concatenate([eye.focal, eye.centre, eye.distortion])


@inner
def _distortion(lens: Floats, x: float, y: float) -> tuple[float, float, float]:
    """The radial factor and the tangential shift."""
    r2 = x * x + y * y
    above = 1 + r2 * (lens[4] + r2 * (lens[5] + r2 * lens[8]))
    below = 1 + r2 * (lens[9] + r2 * (lens[10] + r2 * lens[11]))
    return (
        above / below,
        2 * lens[6] * x * y + lens[7] * (r2 + 2 * x * x),
        2 * lens[7] * x * y + lens[6] * (r2 + 2 * y * y),
    )


@compiled
def _disc(lens: Floats, turn: Floats, origin: Floats, point: Floats, radius_m: float) -> Disc:
    x = y = z = 0.0
    for axis in range(3):
        away = point[axis] - origin[axis]
        x, y, z = x + turn[0, axis] * away, y + turn[1, axis] * away, z + turn[2, axis] * away
    z = max(z, 0.05)
    radial, dx, dy = _distortion(lens, x / z, y / z)
    u, v = x / z * radial + dx, y / z * radial + dy
    return u * lens[0] + lens[2], v * lens[1] + lens[3], abs(radial) * lens[0] * radius_m / z


@compiled
def _ray(lens: Floats, turn: Floats, column: float, row: float) -> Floats:
    u, v = (column - lens[2]) / lens[0], (row - lens[3]) / lens[1]
    x, y = u, v
    for _ in range(20):
        radial, dx, dy = _distortion(lens, x, y)
        x, y = (u - dx) / radial, (v - dy) / radial
    ray = np.empty(3)
    for axis in range(3):
        ray[axis] = (x * turn[0, axis] + y * turn[1, axis] + turn[2, axis]) / math.sqrt(x * x + y * y + 1)
    return ray


@compiled
def _meet(left: Floats, right: Floats, origin: Floats) -> tuple[Floats, float]:
    both = on_left = on_right = gap = 0.0
    for axis in range(3):
        both += left[axis] * right[axis]
        on_left += left[axis] * origin[axis]
        on_right += right[axis] * origin[axis]
    near, far = (on_left - on_right * both) / (1 - both**2), (on_left * both - on_right) / (1 - both**2)
    point = np.empty(3)
    for axis in range(3):
        one, other = near * left[axis], origin[axis] + far * right[axis]
        point[axis], gap = (one + other) / 2, gap + (one - other) ** 2
    return point, math.sqrt(gap) / point[2] if near > 0 and far > 0 else math.nan


@compiled
def _slant(lens: Floats, column: float, row: float) -> tuple[float, float, float]:
    x, y = (column - lens[2]) / lens[0] + 1e-9, (row - lens[3]) / lens[1]
    r2 = x * x + y * y
    squeeze = 1 + 2 * (lens[4] - lens[9]) * r2  # a barrel lens undoes some of it
    return x / math.sqrt(r2), y / math.sqrt(r2), max(math.sqrt(1 + r2) * squeeze - 1, 0.0)
