"""A rig's geometry for one point at a time, where NumPy's overhead would outweigh the whole search."""

import math

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.tracking.outline import Disc
from airsig_sdk.compiled import compiled, inner
from airsig_sdk.stereo.geometry import closest_approach, distortion, dot, to_pixel
from airsig_sdk.stereo.rig import Rig

LEFT, RIGHT = 0, 1
Pixel = tuple[float, float]

for _shared in (closest_approach, distortion, dot, to_pixel):
    inner(_shared)


class Projection:
    """Converts between pixels and points. Points are in the left eye's OpenCV frame, in metres."""

    def __init__(self, rig: Rig) -> None:
        self.size = rig.size
        self.baseline = rig.baseline
        self.focal = float(rig.left.focal[0])
        self.origins = np.zeros(3), rig.right_origin
        self.midpoint = (rig.right_origin / 2).tolist()
        self._lenses = rig.left.lens, rig.right.lens
        self._rotations = np.eye(3), np.ascontiguousarray(rig.rotation)

    def disc(self, eye: int, point: Floats, radius_m: float) -> Disc:
        """The centre and radius in pixels of a ball at this point."""
        return _disc(self._lenses[eye], self._rotations[eye], self.origins[eye], point, radius_m)

    def ray(self, eye: int, x: float, y: float) -> Floats:
        """The unit direction in which a pixel looks."""
        return _ray(self._lenses[eye], self._rotations[eye], x, y)

    def triangulate(self, left: Pixel, right: Pixel) -> tuple[Floats, float]:
        """The point, and by how many pixels the two rays miss each other: NaN unless they meet in front."""
        point, miss = _triangulate(self._lenses, self._rotations, self.origins[RIGHT], left, right)
        return point, miss * self.focal

    def slant(self, eye: int, x: float, y: float) -> tuple[float, float, float]:
        """The direction in which a sphere at this pixel looks stretched, and by what share."""
        return _slant(self._lenses[eye], x, y)

    def depth_per_pixel(self, depth: float) -> float:
        return depth * depth / (self.focal * self.baseline)

    def length_tolerance(self, depth: float) -> float:
        """The largest error to expect in one frame's measurement of the pen's length."""
        return 0.008 + self.depth_per_pixel(depth)


@compiled
def _disc(lens: Floats, rotation: Floats, origin: Floats, point: Floats, radius_m: float) -> Disc:
    x = y = z = 0.0
    for axis in range(3):
        away = point[axis] - origin[axis]
        x, y, z = x + rotation[0, axis] * away, y + rotation[1, axis] * away, z + rotation[2, axis] * away
    z = max(z, 0.05)
    column, row, radial = to_pixel(lens, x / z, y / z)
    return column, row, abs(radial) * lens[0] * radius_m / z


@compiled
def _ray(lens: Floats, rotation: Floats, column: float, row: float) -> Floats:
    u, v = (column - lens[2]) / lens[0], (row - lens[3]) / lens[1]
    x, y = u, v
    for _ in range(20):
        radial, dx, dy = distortion(lens, x, y)
        last_x, last_y, x, y = x, y, (u - dx) / radial, (v - dy) / radial
        if abs(x - last_x) + abs(y - last_y) < 1e-9:
            break
    ray = np.empty(3)
    for axis in range(3):
        ray[axis] = (x * rotation[0, axis] + y * rotation[1, axis] + rotation[2, axis]) / math.sqrt(
            x * x + y * y + 1
        )
    return ray


@compiled
def _triangulate(
    lenses: tuple[Floats, Floats],
    rotations: tuple[Floats, Floats],
    origin: Floats,
    in_left: Pixel,
    in_right: Pixel,
) -> tuple[Floats, float]:
    left = _ray(lenses[LEFT], rotations[LEFT], in_left[0], in_left[1])
    right = _ray(lenses[RIGHT], rotations[RIGHT], in_right[0], in_right[1])
    near, far = closest_approach(left, right, origin)
    gap = 0.0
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
