"""A hand's 21 landmarks in a picture, and the square around a hand that the networks are shown."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.frames import Image

WRIST, INDEX_TIP = 0, 8
PALM_JOINTS = [0, 1, 5, 9, 13, 17]
_PALM_WEIGHTS = np.eye(21)[PALM_JOINTS].mean(axis=0)
_STEADY_JOINTS = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]  # all but the ends of the fingers


class Region(NamedTuple):
    """A square of `side` pixels. `up` is the unit vector from the wrist to the fingers."""

    centre: Floats
    side: float
    up: Floats

    def to_picture(self, pixels: int) -> Floats:
        """The 2 x 3 map from an upright crop, `pixels` wide, to the picture."""
        (x, y), (left, top) = (self.up * self.side).tolist(), self.centre.tolist()
        return np.array([[-y, -x, left + (x + y) / 2], [x, -y, top + (y - x) / 2]]) / [pixels, pixels, 1]

    def from_picture(self, pixels: int) -> Floats:
        return np.asarray(cv2.invertAffineTransform(self.to_picture(pixels)), np.float64)

    def crop(self, image: Image, pixels: int) -> Image:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        matrix, size = self.to_picture(pixels), (pixels, pixels)
        return np.asarray(cv2.warpAffine(image, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))


@dataclass(frozen=True, eq=False)
class Landmarks:
    """`points` is (21, 2) in pixels, in MediaPipe's order. `rightness` is near 0 or 1 by the hand's side."""

    points: Floats
    metres_per_pixel: float
    rightness: float
    presence: float

    @property
    def tip(self) -> Floats:
        return self.points[INDEX_TIP]

    @property
    def palm(self) -> Floats:
        return _PALM_WEIGHTS @ self.points

    def metres_to(self, other: Self) -> float:
        """Between the two palms, across the picture."""
        return math.dist(self.palm, other.palm) * self.metres_per_pixel

    def size_ratio(self, other: Self) -> float:
        """The larger of the two in the picture over the smaller."""
        return max(ratio := self.metres_per_pixel / other.metres_per_pixel, 1 / ratio)

    def at(self, points: Floats) -> Self:
        return type(self)(points, self.metres_per_pixel, self.rightness, self.presence)

    def region(self) -> Region:
        """Framed as the landmark network's training pictures were."""
        up = direction([0.25, 0.5, 0.25] @ self.points[[5, 9, 13]] - self.points[WRIST])
        axes = np.array([[-up[1], up[0]], up])
        along = self.points[_STEADY_JOINTS] @ axes.T
        low, high = along.min(axis=0), along.max(axis=0)
        centre = ((low + high) / 2 + [0, 0.1 * (high - low)[1]]) @ axes
        return Region(centre, 2 * float((high - low).max()), up)


def in_view(hand: Landmarks, image: Image) -> Landmarks | None:
    """None if the fingertip is beyond the picture's edge, where the network only guesses."""
    x, y = hand.tip
    return hand if 0 <= x < image.shape[1] and 0 <= y < image.shape[0] else None


def direction(vector: Floats) -> Floats:
    angle = math.atan2(vector[1], vector[0])
    return np.array([math.cos(angle), math.sin(angle)])


def transform(matrix: Floats, points: Floats) -> Floats:
    """Apply a 2 x 3 affine map."""
    return points @ matrix[:, :2].T + matrix[:, 2]
