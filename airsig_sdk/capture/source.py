"""A camera and the tracker, as a stream of pen points."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Self

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.cameras.live import LiveCamera
from airsig_sdk.capture.colours import BallColours
from airsig_sdk.capture.exposure import ExposureControl
from airsig_sdk.capture.frames import Camera, StereoFrame
from airsig_sdk.capture.tracking import PenTracker
from airsig_sdk.errors import CameraError


class PenSource:
    """Yields `(t, tip, tail)` for each frame, in metres and the signer's axes, NaN where a ball is unseen.

    The camera opens at the first read. A recording is read on from where it was left, and plays once.
    A live camera gives what it sees now, and opens again at the next read after an error or `close()`.
    """

    def __init__(self, camera: Camera, colours: BallColours | None = None) -> None:
        self.camera, self.colours = camera, colours
        self._open = ExitStack()
        self._frames: Iterator[StereoFrame] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> tuple[float, Floats, Floats]:
        try:
            if self._frames is None:
                camera = self._open.enter_context(self.camera)
                self._tracker, self._frames = PenTracker(camera.rig, self.colours), iter(camera)
                self._exposure = ExposureControl(camera)
            frame = next(self._frames)
        except (CameraError, StopIteration):
            self.close()
            raise
        pose = self._tracker.push(frame)
        self._exposure.update(frame, pose.seen)
        return pose.t, pose.tip, pose.tail

    def close(self) -> None:
        if self._frames is not None:
            self._frames = None if isinstance(self.camera, LiveCamera) else iter(())
        self._open.close()
