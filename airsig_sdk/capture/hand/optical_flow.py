"""Measures how a hand moved between two pictures, by aligning the pixels that lie on it.

This is steadier than the landmark network, at a tenth of its cost, but it drifts and cannot follow a change
of pose. Only pixels well inside the hand count, so that the background does not hold it back.
"""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.frames import Image
from airsig_sdk.capture.hand.landmarks import INDEX_TIP, Landmarks, transform
from airsig_sdk.compiled import compiled, inner

PIXELS, SIDE_M = 160, 0.32
REACH, STEP = 24, 2  # of the coarse search, in the patch's pixels
FINGER_HALF_WIDTH = 0.005 * PIXELS / SIDE_M
OUTLIER = 5.0  # grey levels
# What holds each unknown near zero: x, y, scale, turn, stretch, shear and brightness.
STIFFNESS = np.array([1e-3, 1e-3, 3e3, 3e3, 1e5, 1e5, 1e4])
_PALM_TRIANGLES = [(0, 5, 17)] * 3 + [
    (5, 6, 10),
    (5, 9, 10),
    (9, 10, 14),
    (9, 13, 17),
    (13, 14, 17),
    (0, 1, 5),
]


def _spots() -> tuple[Floats, Floats, Floats]:
    """The pixels to align, as mixtures of the landmarks: a grid on the index finger, then the palm.

    Each also has the bone that it lies on, and how far to the side of that bone it is.
    """
    joints, rng = np.eye(21), np.random.default_rng(0)
    finger = [
        (start + share * (end - start), end - start, side)
        for start, end in pairwise(joints[5:9])
        for share in np.linspace(0.1, 1, 10)
        for side in np.linspace(-1, 1, 5)
    ]
    palm = [
        (place, joints[9] - joints[0], 0.0)
        for corners in _PALM_TRIANGLES
        for place in rng.dirichlet(np.ones(3), 25) @ joints[list(corners)]
    ]
    places, bones, sides = map(np.array, zip(*finger, *palm, strict=True))
    return places, bones, sides[:, None]


_PLACES, _BONES, _SIDES = _spots()
_NEAR_TIP = (75, 150)  # the spots that count most in the mismatch


class Flow(NamedTuple):
    """The landmarks' new places, and how many grey levels the aligned pixels still differ by."""

    points: Floats
    mismatch: float


class Patch:
    """The part of a picture around a hand, upright and at one scale."""

    def __init__(self, image: Image, hand: Landmarks) -> None:
        region = hand.region()._replace(side=SIDE_M / hand.metres_per_pixel)
        self.pixels = cv2.GaussianBlur(region.crop(image, PIXELS), (5, 5), 0)
        self.to_picture = region.to_picture(PIXELS)
        self.from_picture = region.from_picture(PIXELS)


def measure_flow(before: Patch, points: Floats, after: Patch, expected_tip: Floats) -> Flow:
    """Where the landmarks that were at `points` have gone."""
    joints = transform(before.from_picture, points)
    bones = _BONES @ joints
    across = bones[:, ::-1] * [1, -1] / (np.hypot(*bones.T)[:, None] + 1e-9)
    spots = _PLACES @ joints + across * _SIDES * FINGER_HALF_WIDTH
    colours = _colours(before.pixels, spots)
    onward = (after.from_picture[:, :2] @ before.to_picture[:, :2]).T
    offsets, tip = (spots - joints[INDEX_TIP]) @ onward, transform(after.from_picture, expected_tip)
    tip += _search(after.pixels, np.rint(offsets[::4] + tip).astype(np.int64), colours[::4].copy())
    change = np.zeros(7)
    for _ in range(8):
        system, mismatch = _normal_equations(after.pixels, _warp(tip, change), offsets, colours, change)
        step = cv2.solve(system[:, :7], system[:, 7:], flags=cv2.DECOMP_CHOLESKY)[1].ravel()
        change += step
        if abs(step[0]) + abs(step[1]) < 0.03:
            break
    moved = transform(_warp(tip, change), (joints - joints[INDEX_TIP]) @ onward)
    return Flow(transform(after.to_picture, moved), mismatch)


def warm_up_flow() -> None:
    points = np.random.default_rng(0).uniform(0, PIXELS, (21, 2))
    patch = Patch(np.zeros((PIXELS, PIXELS, 3), np.uint8), Landmarks(points, SIDE_M / PIXELS, 1.0, 1.0))
    measure_flow(patch, points, patch, points[INDEX_TIP])


def _warp(tip: Floats, change: Floats) -> Floats:
    x, y, scale, turn, stretch, shear, _ = change.tolist()
    return np.array(
        [[1 + scale + stretch, shear - turn, tip[0] + x], [shear + turn, 1 + scale - stretch, tip[1] + y]]
    )


@inner
def _bilinear(image: Image, x: float, y: float, channel: int) -> tuple[float, float, float]:
    """The value between pixels, and its slopes across and down."""
    x, y = min(max(x, 0.0), PIXELS - 1.001), min(max(y, 0.0), PIXELS - 1.001)
    column, row = int(x), int(y)
    a, b = float(image[row, column, channel]), float(image[row, column + 1, channel])
    c, d = float(image[row + 1, column, channel]), float(image[row + 1, column + 1, channel])
    top, bottom = a + (x - column) * (b - a), c + (x - column) * (d - c)
    return top + (y - row) * (bottom - top), b - a + (y - row) * (d - c - b + a), bottom - top


@compiled
def _colours(image: Image, spots: Floats) -> Floats:
    colours = np.empty((len(spots), 3))
    for i in range(len(spots)):
        for channel in range(3):
            colours[i, channel] = _bilinear(image, spots[i, 0], spots[i, 1], channel)[0]
    return colours


@compiled
def _search(image: Image, spots: Floats, colours: Floats) -> tuple[int, int]:
    """The shift at which the colours fit best. It goes outwards, so most shifts are ruled out early."""
    least, shift = np.inf, (0, 0)
    for ring in range(0, REACH + 1, STEP):
        for dy in range(-ring, ring + 1, STEP):
            for dx in range(-ring, ring + 1, STEP if abs(dy) == ring else 2 * ring):
                cost = 0.0
                for i in range(len(spots)):
                    column = min(max(spots[i, 0] + dx, 0), PIXELS - 1)
                    row = min(max(spots[i, 1] + dy, 0), PIXELS - 1)
                    for channel in range(3):
                        cost += abs(image[row, column, channel] - colours[i, channel])
                    if cost > least:
                        break
                if cost < least:
                    least, shift = cost, (dx, dy)
    return shift


@compiled
def _normal_equations(
    image: Image, warp: Floats, offsets: Floats, colours: Floats, change: Floats
) -> tuple[Floats, float]:
    """A Gauss-Newton step's 7 x 8 system, in which ill-matched spots count less; and the mismatch."""
    system, terms, mismatch = np.zeros((7, 8)), np.empty(8), 0.0
    for a in range(7):
        system[a, a], system[a, 7] = STIFFNESS[a], -STIFFNESS[a] * change[a]
    for i in range(len(offsets)):
        x, y = offsets[i, 0], offsets[i, 1]
        column = warp[0, 0] * x + warp[0, 1] * y + warp[0, 2]
        row = warp[1, 0] * x + warp[1, 1] * y + warp[1, 2]
        grey = across = down = error = miss = 0.0
        for channel in range(3):
            value, dx, dy = _bilinear(image, column, row, channel)
            grey, across, down = grey + value / 3, across + dx / 3, down + dy / 3
            difference = colours[i, channel] * (1 + change[6]) - value
            error, miss = error + difference / 3, miss + difference**2 / 3
        terms[0], terms[1], terms[6], terms[7] = across, down, -grey, error
        terms[2], terms[3] = across * x + down * y, down * x - across * y
        terms[4], terms[5] = across * x - down * y, across * y + down * x
        weight = 1 / (1 + miss / OUTLIER**2) ** 2
        for a in range(7):
            for b in range(8):
                system[a, b] += weight * terms[a] * terms[b]
        near_tip = 1 / (_NEAR_TIP[1] - _NEAR_TIP[0]) if _NEAR_TIP[0] <= i < _NEAR_TIP[1] else 0.0
        mismatch += np.sqrt(miss) * (1 / len(offsets) + near_tip) / 2
    return system, mismatch
