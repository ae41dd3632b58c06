"""A webcam's video, made by moving a photographed hand along a stream of points before a background."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import repeat
from os import PathLike
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats, interpolate
from airsig_sdk.capture.frames import Image, Picture
from airsig_sdk.capture.hand.landmarks import INDEX_TIP, PALM_JOINTS, WRIST, Landmarks, transform
from airsig_sdk.errors import FormatError
from airsig_sdk.simulation.performance import CENTRE, Frame

FOCAL_IN_WIDTHS = 0.85  # a laptop's camera sees about 60 degrees across
_FINGERS = [[WRIST, *range(first, first + 4)] for first in range(1, 21, 4)]
_BLUR_STEP_PX, _MAX_BLUR_STEPS = 1.5, 12


@dataclass(frozen=True, eq=False)
class HandCutout:
    """A hand with its fingers up. `layer` is BGR multiplied by its opacity, then that opacity."""

    layer: NDArray[np.float32]
    tip: Floats
    metres_per_pixel: float

    @classmethod
    def from_picture(cls, image: Image, hand: Landmarks, pixels: int = 256) -> Self:
        region = hand.region()
        region = region._replace(side=1.2 * region.side)
        crop, points = region.crop(image, pixels), transform(region.from_picture(pixels), hand.points)
        metres = hand.metres_per_pixel * region.side / pixels
        opacity = cv2.GaussianBlur(_outline(crop, points, 1 / metres).astype(np.float32), (0, 0), 0.8)
        opacity *= np.minimum(np.arange(pixels)[::-1] / 12, 1)[:, None]  # the forearm fades out
        layer = np.dstack([crop, np.ones_like(opacity)]) * opacity[..., None]
        return cls(layer.astype(np.float32), points[INDEX_TIP], metres)

    def mirrored(self) -> Self:
        """The other hand."""
        tip = np.array([self.layer.shape[1] - 1 - self.tip[0], self.tip[1]])
        return replace(self, layer=np.ascontiguousarray(self.layer[:, ::-1]), tip=tip)


def _outline(crop: Image, points: Floats, pixels_per_metre: float) -> NDArray[np.bool_]:
    """GrabCut, told that the bones are hand and that nothing far from them is."""
    labels = np.full(crop.shape[:2], cv2.GC_BGD, np.uint8)
    joints = np.round(points).astype(np.int32)
    bones = [joints[finger] for finger in _FINGERS]
    forearm = np.array([joints[WRIST], [joints[WRIST, 0], len(crop)]])
    for label, finger_m, arm_m in (cv2.GC_PR_BGD, 0.05, 0.12), (cv2.GC_PR_FGD, 0.014, 0.04):
        cv2.polylines(labels, bones, False, label, round(finger_m * pixels_per_metre))
        cv2.polylines(labels, [forearm], False, label, round(arm_m * pixels_per_metre))
    cv2.polylines(labels, [bones[1]], False, cv2.GC_FGD, round(0.005 * pixels_per_metre))
    cv2.fillConvexPoly(labels, cv2.convexHull(joints[PALM_JOINTS]), cv2.GC_FGD)
    cv2.setRNGSeed(0)
    cv2.grabCut(crop, labels, (0, 0, 1, 1), np.zeros((1, 65)), np.zeros((1, 65)), 3, cv2.GC_INIT_WITH_MASK)
    parts = cv2.connectedComponents(labels & 1)[1]
    return parts == parts[joints[9, 1], joints[9, 0]]


@dataclass(frozen=True, eq=False)
class Compositor:
    """A stream's `CENTRE` lies `distance_m` before the camera, a little above its axis.

    The hand leans by `lean` radians, and turns with the stream's tail. `exposure_s` blurs it, and `noise` is
    in grey levels. The hand is a flat picture: its fingers never bend.
    """

    hand: HandCutout
    background: Image
    fps: float = 30.0
    distance_m: float = 0.55
    lean: float = 0.0
    exposure_s: float = 0.012
    noise: float = 3.0
    seed: int = 0

    def project(self, tips: Floats) -> tuple[Floats, Floats]:
        """Where the fingertip is in the picture, and how many pixels a metre is there."""
        height, width = self.background.shape[:2]
        offsets = tips - CENTRE
        scale = FOCAL_IN_WIDTHS * width / np.maximum(self.distance_m + offsets[:, 2], 0.1)
        return [width / 2, 0.38 * height] - offsets[:, :2] * scale[:, None], scale

    def pictures(self, stream: Iterable[Frame], over: Iterable[Picture] | None = None) -> Iterator[Picture]:
        """One for every `1 / fps` seconds from the stream's start. The hand is absent where it is lost.

        For a second hand, give the first one's pictures as `over`.
        """
        t, tips, tails = map(np.array, zip(*stream, strict=True))
        pixels, scale = self.project(tips)
        sideways = (tails - tips)[:, 0] / np.linalg.norm(tails - tips, axis=1)
        poses = np.column_stack([pixels, scale, self.lean + sideways - np.nanmedian(sideways)])
        rng, height = np.random.default_rng(self.seed), len(self.background)
        grain = rng.normal(0, self.noise, (2 * height, *self.background.shape[1:])).round().astype(np.int16)
        behind = repeat(self.background) if over is None else (picture.image for picture in over)
        for now, scene in zip(np.arange(t[0], t[-1], 1 / self.fps), behind, strict=False):
            image, shutter = scene.copy(), now + self.exposure_s * np.array([-0.5, 0.5])
            if not np.isnan(ends := interpolate(shutter, t, poses)).any():
                steps = min(int(np.linalg.norm((ends[1] - ends[0])[:2]) / _BLUR_STEP_PX) + 1, _MAX_BLUR_STEPS)
                shares = (np.arange(steps)[:, None] + 0.5) / steps
                self._paint(image, ends[0] + shares * (ends[1] - ends[0]))
            row = rng.integers(height)
            yield Picture(now - t[0], np.asarray(cv2.add(image, grain[row : row + height], dtype=cv2.CV_8U)))

    def write(self, path: str | PathLike[str], pictures: Iterable[Picture]) -> None:
        """As Motion JPEG in an AVI file, which is how most webcams compress."""
        size = self.background.shape[1::-1]
        writer = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"MJPG"), self.fps, size)
        if not writer.isOpened():
            raise FormatError(f"{path}: cannot be written as a video")
        for picture in pictures:
            writer.write(picture.image)
        writer.release()

    def _paint(self, image: Image, poses: Floats) -> None:
        maps = []
        for x, y, scale, angle in poses:
            cos, sin = np.array([np.cos(angle), np.sin(angle)]) * scale * self.hand.metres_per_pixel
            turn = np.array([[cos, -sin], [sin, cos]])
            maps.append(np.column_stack([turn, [x, y] - turn @ self.hand.tip]))
        left, top, width, height = cv2.boundingRect((self.hand.layer[::4, ::4, 3] > 0).view(np.uint8))
        box = [[4 * x, 4 * y, 1] for x in (left - 1, left + width) for y in (top - 1, top + height)]
        corners = np.vstack([box @ matrix.T for matrix in maps])
        low, high = np.clip([corners.min(axis=0), corners.max(axis=0)], 0, image.shape[1::-1]).astype(int)
        if (high <= low).any():
            return
        layer = np.zeros((*(high - low)[::-1], 4), np.float32)
        for matrix in maps:
            matrix[:, 2] -= low
            layer += cv2.warpAffine(self.hand.layer, matrix, layer.shape[1::-1])
        layer /= len(maps)
        patch = image[low[1] : high[1], low[0] : high[0]]
        patch[:] = (patch * (1 - layer[..., 3:]) + layer[..., :3]).clip(0, 255)
