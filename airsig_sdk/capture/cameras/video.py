"""A side-by-side video file as a camera."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from airsig_sdk.capture.frames import StereoFrame
from airsig_sdk.errors import CameraError
from airsig_sdk.stereo.rig import Rig
from airsig_sdk.stereo.stereo_calibration import CalibrationLike, StereoCalibration

# Only AVI states its length exactly. Elsewhere a longer sound track adds a few of its packets.
LENGTH_SLACK_S = 0.1


class VideoFile:
    """Frames with the file's own times, from 0. A file that ends early raises after its last frame."""

    def __init__(self, path: str | PathLike[str], calibration: CalibrationLike) -> None:
        if not isinstance(path, str | PathLike):
            raise CameraError(f"expected the path of a video, not {type(path).__name__}")
        self.path = Path(path)
        self._calibration = StereoCalibration.of(calibration)
        self._video = cv2.VideoCapture()
        self._frames: Iterator[StereoFrame] = iter(())

    @property
    def rig(self) -> Rig:
        return self._rig

    @property
    def listed_frames(self) -> int:
        """How many frames the open file lists, or 0 for a kind whose count is a guess from its duration."""
        lists = self.path.suffix.lower() in (".avi", ".mp4", ".mov")
        return int(self._video.get(cv2.CAP_PROP_FRAME_COUNT)) if lists else 0

    def __enter__(self) -> Self:
        # OpenCV would also take a URL, a pipe or a pattern of names.
        if not self.path.is_file():
            raise CameraError(f"{self.path}: no such video file")
        try:
            self._video.open(str(self.path.absolute()), cv2.CAP_FFMPEG)
            first = self._read()
            if first is None:
                raise CameraError("cannot be read as a video: it is cut off, damaged or of another kind")
            self._rig = self._calibration.rig(*first.size)
        except CameraError as error:
            self._video.release()
            raise CameraError(f"{self.path}: {error}") from None
        self._frames = self._play(first)
        return self

    def __exit__(self, *_: object) -> None:
        self._frames = iter(())
        self._video.release()

    def __iter__(self) -> Iterator[StereoFrame]:
        if not self._video.isOpened():
            raise CameraError(f"{self.path}: the video is not open: use it in a with block")
        return self._frames

    def _read(self) -> StereoFrame | None:
        found, picture = self._video.read()
        t = self._video.get(cv2.CAP_PROP_POS_MSEC) / 1000
        return StereoFrame.side_by_side(t, np.asarray(picture, np.uint8)) if found else None

    def _play(self, first: StereoFrame) -> Iterator[StereoFrame]:
        promised = self._video.get(cv2.CAP_PROP_FRAME_COUNT)
        step = 1 / max(self._video.get(cv2.CAP_PROP_FPS), 1)
        frame: StereoFrame | None = first
        count, t = 0, -step
        while frame:
            # A bare stream has no times, and some decoders give none for their last frames.
            t = frame.t - first.t if frame.t - first.t > t else t + step
            count += 1
            yield StereoFrame(t, frame.left, frame.right)
            frame = self._read()
        slack = step / 2 if self.path.suffix.lower() == ".avi" else LENGTH_SLACK_S
        # Dropped frames lower the count too, but then the clock still reaches the end.
        if count < promised and t + step + slack < promised * step:
            raise CameraError(
                f"{self.path}: the video is cut off or damaged: it ends at {count} of {promised:.0f} frames"
            )
