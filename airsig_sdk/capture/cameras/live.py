"""What every live camera does alike."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from typing import Self

from airsig_sdk.capture.cameras.frame_reader import Feed, Frame
from airsig_sdk.capture.frames import StereoFrame
from airsig_sdk.errors import CameraError
from airsig_sdk.stereo.rig import Rig

PAPER_FPS = 100


class LiveCamera(ABC):
    """Entering waits for the first frame. It can be entered again after it was left."""

    def __init__(self) -> None:
        self._rig: Rig | None = None
        self._feeds = ExitStack()
        self._frames: Iterator[StereoFrame] | None = None

    @property
    def rig(self) -> Rig:
        if self._rig is None:
            raise CameraError("the camera is not open, or has no calibration: make one with airsig calibrate")
        return self._rig

    def __enter__(self) -> Self:
        if self._frames is not None:
            raise CameraError("the camera is open already")
        try:
            self._frames = self._start()
            self._rig = self._rig_for(next(self._frames).size)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._frames = None
        self._feeds.close()

    def __iter__(self) -> Iterator[StereoFrame]:
        if self._frames is None:
            raise CameraError("the camera is not open: use it in a with block")
        return self._frames

    def _feed(self, name: str, device: Callable[[], Generator[Frame | None]]) -> Feed[Frame]:
        feed = Feed(name, device)
        self._feeds.callback(feed.close)
        return feed

    @abstractmethod
    def _start(self) -> Iterator[StereoFrame]:
        """Endless frames. Not a generator, which would be finished for good by one error or Ctrl-C."""

    @abstractmethod
    def _rig_for(self, size: tuple[int, int]) -> Rig | None: ...
