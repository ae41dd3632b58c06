"""Video files: any video as timed pictures, and a side-by-side one as a stereo camera."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from airsig_sdk.capture.frames import Picture, StereoFrame
from airsig_sdk.errors import CameraError
from airsig_sdk.stereo.rig import Rig
from airsig_sdk.stereo.stereo_calibration import CalibrationLike, StereoCalibration

# Only AVI states its length exactly. Elsewhere a longer sound track adds a few of its packets.
LENGTH_TOLERANCE_S = 0.1


def is_video(device: str) -> bool:
    """Whether this names a file, which may be missing, and not a camera."""
    path = Path(device)
    return not device.isdecimal() and not path.is_char_device() and (path.is_file() or bool(path.suffix))


class VideoReader:
    """Pictures with the file's own times, from 0. A file that ends early raises after its last picture."""

    def __init__(self, path: str | PathLike[str]) -> None:
        if not isinstance(path, str | PathLike):
            raise CameraError(f"expected the path of a video, not {type(path).__name__}")
        self.path = Path(path)
        self._video = cv2.VideoCapture()

    @property
    def listed_frames(self) -> int:
        """How many frames the open file lists, or 0 for a kind whose count is a guess from its duration."""
        lists = self.path.suffix.lower() in (".avi", ".mp4", ".mov")
        return int(self._video.get(cv2.CAP_PROP_FRAME_COUNT)) if lists else 0

    def __enter__(self) -> Self:
        # OpenCV would also take a URL, a pipe or a pattern of names.
        if not self.path.is_file():
            raise CameraError(f"{self.path}: no such video file")
        self._video.open(str(self.path.absolute()), cv2.CAP_FFMPEG)
        if (first := self._read()) is None:
            self._video.release()
            raise CameraError(
                f"{self.path}: cannot be read as a video: it is cut off, damaged or of another kind"
            )
        self.first, self._pictures = first, self._play(first)
        return self

    def __exit__(self, *_: object) -> None:
        self._video.release()

    def __iter__(self) -> Iterator[Picture]:
        if not self._video.isOpened():
            raise CameraError(f"{self.path}: the video is not open: use it in a with block")
        return self._pictures

    def _read(self) -> Picture | None:
        found, image = self._video.read()
        t = self._video.get(cv2.CAP_PROP_POS_MSEC) / 1000
        return Picture(t, np.asarray(image, np.uint8)) if found else None

    def _play(self, first: Picture) -> Iterator[Picture]:
        promised = self._video.get(cv2.CAP_PROP_FRAME_COUNT)
        step = 1 / max(self._video.get(cv2.CAP_PROP_FPS), 1)
        picture: Picture | None = first
        count, t = 0, -step
        while picture:
            # A bare stream has no times, and some decoders give none for their last frames.
            t = picture.t - first.t if picture.t - first.t > t else t + step
            count += 1
            yield Picture(t, picture.image)
            picture = self._read()
        tolerance = step / 2 if self.path.suffix.lower() == ".avi" else LENGTH_TOLERANCE_S
        # Dropped frames lower the count too, but then the clock still reaches the end.
        if count < promised and t + step + tolerance < promised * step:
            raise CameraError(
                f"{self.path}: the video is cut off or damaged: it ends at {count} of {promised:.0f} frames"
            )


class VideoFile:
    """A video with both eyes side by side, the left one first."""

    def __init__(self, path: str | PathLike[str], calibration: CalibrationLike) -> None:
        self.reader = VideoReader(path)
        self._calibration = StereoCalibration.of(calibration)

    @property
    def rig(self) -> Rig:
        return self._rig

    def __enter__(self) -> Self:
        first = self.reader.__enter__().first
        try:
            self._rig = self._calibration.rig(*StereoFrame.side_by_side(*first).size)
        except CameraError as error:
            self.__exit__()
            raise CameraError(f"{self.reader.path}: {error}") from None
        return self

    def __exit__(self, *_: object) -> None:
        self.reader.__exit__()

    def __iter__(self) -> Iterator[StereoFrame]:
        return (StereoFrame.side_by_side(*picture) for picture in self.reader)
