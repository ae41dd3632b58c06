"""The base classes of live cameras."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Generic, Self

from airsig_sdk.capture.cameras.frame_reader import Frame, FrameReader
from airsig_sdk.capture.frames import StereoFrame
from airsig_sdk.errors import CameraError
from airsig_sdk.stereo.rig import Rig

PAPER_FPS, WEBCAM_FPS = 100, 30


class LiveCamera(ABC, Generic[Frame]):
    """Opens in a `with` block, which waits for the first frame. It can be opened again after that."""

    def __init__(self) -> None:
        self._readers: list[FrameReader[Any]] = []
        self._frames: Iterator[Frame] | None = None

    def __enter__(self) -> Self:
        if self._frames is not None:
            raise CameraError("the camera is open already")
        try:
            self._frames = self._start()
            self._check_first(next(self._frames))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._frames = None
        while self._readers:
            self._readers.pop().close()

    def __iter__(self) -> Iterator[Frame]:
        if self._frames is None:
            raise CameraError("the camera is not open: use it in a with block")
        return self._frames

    def set_exposure(self, share: float | None) -> None:
        """Ask for this share of each frame's time, or with None for automatic. Not every camera obeys."""
        for reader in self._readers:
            reader.exposure = share

    @abstractmethod
    def _start(self) -> Iterator[Frame]:
        """Open the `_readers` and iterate their frames. A generator will not do, as one error ends it."""

    def _check_first(self, frame: Frame) -> None:
        """Raise if the camera's first frame shows that it cannot be used."""


class LiveStereoCamera(LiveCamera[StereoFrame]):
    _rig: Rig | None = None

    @property
    def rig(self) -> Rig:
        if self._rig is None:
            raise CameraError("the camera is not open, or has no calibration: make one with airsig calibrate")
        return self._rig
