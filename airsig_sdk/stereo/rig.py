"""The geometry of two eyes: points in space to pixels, and back."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from airsig_sdk.arrays import Floats
from airsig_sdk.stereo.geometry import closest_approach, to_pixel

MAX_DEPTH_M = 1e5
_SIGNER_AXES = np.array([-1.0, -1.0, 1.0])


def to_signer(points: ArrayLike) -> Floats:
    """The left camera's OpenCV axes to the signer's: (-x, -y, z). It is its own inverse."""
    return np.asarray(points, float) * _SIGNER_AXES


@dataclass(frozen=True, eq=False)
class Eye:
    """OpenCV's 3 x 3 camera matrix and its distortion, padded to k1 k2 p1 p2 k3 k4 k5 k6."""

    matrix: Floats
    distortion: Floats = field(default_factory=lambda: np.zeros(8))

    def __post_init__(self) -> None:
        given = np.asarray(self.distortion, float).ravel()
        vars(self).update(matrix=np.array(self.matrix, float), distortion=np.pad(given, (0, 8 - len(given))))

    @property
    def focal(self) -> Floats:
        return self.matrix.diagonal()[:2]

    @property
    def centre(self) -> Floats:
        return self.matrix[:2, 2]

    @property
    def lens(self) -> Floats:
        """Every parameter in one row, as `geometry` takes them."""
        return np.concatenate([self.focal, self.centre, self.distortion])

    def project(self, points: ArrayLike) -> Floats:
        """Points (..., 3) in this eye's own frame to pixels (..., 2); NaN for those behind it."""
        x, y, z = np.moveaxis(np.asarray(points, float), -1, 0)
        z = np.where(z > 0, z, np.nan)
        return np.stack(to_pixel(self.lens, x / z, y / z)[:2], axis=-1)

    def rays(self, pixels: ArrayLike) -> Floats:
        """Pixels (..., 2) to the points (..., 3) that they show at z = 1 in this eye's own frame."""
        import cv2

        given = np.asarray(pixels, float)
        flat = given.reshape(-1, 2)
        rays = np.ones((len(flat), 3))
        if len(flat):
            # OpenCV's default of five rounds stops short near the corners of a wide lens.
            until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-6)
            ideal = cv2.undistortImagePoints(flat[:, None].copy(), self.matrix, self.distortion, None, until)
            rays[:, :2] = (ideal.reshape(-1, 2) - self.centre) / self.focal
        return rays.reshape(*given.shape[:-1], 3)


@dataclass(frozen=True, eq=False)
class Rig:
    """Two eyes at one picture size. A point p of the left eye is `rotation @ p + translation` for the right.

    `rotation` is 3 x 3, `translation` is in metres, and `size` is one eye's width and height in pixels.
    """

    left: Eye
    right: Eye
    rotation: Floats
    translation: Floats
    size: tuple[int, int]

    def __post_init__(self) -> None:
        vars(self).update(
            rotation=np.array(self.rotation, float), translation=np.array(self.translation, float).reshape(3)
        )

    @property
    def baseline(self) -> float:
        return float(np.linalg.norm(self.translation))

    @property
    def right_origin(self) -> Floats:
        """Where the right eye is, in the left eye's frame."""
        return -self.translation @ self.rotation

    def project(self, points: ArrayLike) -> tuple[Floats, Floats]:
        """Points (..., 3) in the left eye's unrectified OpenCV frame to each eye's pixels (..., 2)."""
        points = np.asarray(points, float)
        return self.left.project(points), self.right.project(points @ self.rotation.T + self.translation)

    def triangulate(self, left_pixels: ArrayLike, right_pixels: ArrayLike) -> Floats:
        """Where the two rays pass closest. NaN for a NaN pixel, and for rays that do not meet in front."""
        left = self.left.rays(left_pixels)
        right = self.right.rays(right_pixels) @ self.rotation
        origin = self.right_origin
        with np.errstate(divide="ignore", invalid="ignore"):  # parallel rays
            depths = np.stack(closest_approach(np.moveaxis(left, -1, 0), np.moveaxis(right, -1, 0), origin))
        along_left, along_right = np.where((depths > 0) & (depths < MAX_DEPTH_M), depths, np.nan)[..., None]
        return (along_left * left + origin + along_right * right) / 2
