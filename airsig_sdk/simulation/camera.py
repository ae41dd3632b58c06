"""A stereo camera that films a simulated pen."""

import math
from collections.abc import Iterable, Iterator
from os import PathLike, fspath
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from airsig_sdk.capture.frames import Image, StereoFrame
from airsig_sdk.errors import FormatError
from airsig_sdk.simulation.painting import Painter
from airsig_sdk.simulation.scene import DEFAULT_RIG, Scene
from airsig_sdk.stereo.rig import Rig, to_signer

Stream = Iterable[tuple[float, ArrayLike, ArrayLike | None]]
MAX_BLUR_STEPS = 12


class SimulatedCamera:
    """A frame for each `(t, tip, tail)`: metres from the left eye, in the signer's axes. NaN is not drawn."""

    def __init__(
        self, stream: Stream, scene: Scene | None = None, rig: Rig = DEFAULT_RIG, seed: int = 0
    ) -> None:
        self.rig = rig
        self._stream = stream
        self._scene = scene or Scene()
        self._seed = seed
        self._painters = Painter(rig, False, self._scene), Painter(rig, True, self._scene)
        self._wall = np.hstack([painter.wall for painter in self._painters])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def __iter__(self) -> Iterator[StereoFrame]:
        return (StereoFrame.side_by_side(t, picture) for t, picture in self.pictures())

    def pictures(self) -> Iterator[tuple[float, Image]]:
        """Each frame's time, and both eyes side by side."""
        scene, rng = self._scene, np.random.default_rng(self._seed)
        # Noise is drawn once and offset for each frame, which is a hundred times faster than drawing it anew.
        grain = np.rint(scene.noise * rng.standard_normal(self._wall.size + 2**16, np.float32))
        lighter, darker = (np.clip(sign * grain, 0, 255).astype(np.uint8) for sign in (1, -1))
        last_t, last_pose = -math.inf, np.zeros((2, 3))
        for t, tip, tail in self._stream:
            pose = to_signer(np.array([tip, np.full(3, np.nan) if tail is None else tail]))
            blur = np.nan_to_num(pose - last_pose) * min(scene.exposure_s / max(t - last_t, 1e-9), 1.0)
            steps = min(1 + int(np.abs(blur).max() * self.rig.left.focal[0] / 0.4), MAX_BLUR_STEPS)
            poses = pose + blur * ((np.arange(steps) + 0.5) / steps - 0.5)[:, None, None]
            picture = self._wall.copy()
            for painter, half in zip(self._painters, np.hsplit(picture, 2), strict=True):
                painter.paint(half, poses, scene.tail_covered_s[0] <= t < scene.tail_covered_s[1])
            if scene.flicker:
                cv2.convertScaleAbs(picture, picture, 1 + scene.flicker * math.sin(3 * t))
            start = rng.integers(2**16)
            cv2.add(picture, lighter[start : start + picture.size].reshape(picture.shape), picture)
            cv2.subtract(picture, darker[start : start + picture.size].reshape(picture.shape), picture)
            last_t, last_pose = t, pose
            yield t, picture

    def write(self, path: str | PathLike[str], fps: float) -> None:
        """As side-by-side MJPG video, in an .avi file. `fps` should be the stream's rate."""
        width, height = self.rig.size
        video = cv2.VideoWriter(fspath(path), cv2.VideoWriter.fourcc(*"MJPG"), fps, (2 * width, height))
        if not video.isOpened():
            raise FormatError(f"{path}: cannot be written as MJPG video")
        try:
            for _, picture in self.pictures():
                video.write(picture)
        finally:
            video.release()
