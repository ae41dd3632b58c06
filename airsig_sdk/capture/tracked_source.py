"""The base of sources that open a camera when first read, and track something in its frames."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, Generic, Self

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.cameras.frame_reader import Frame
from airsig_sdk.capture.cameras.live import LiveCamera
from airsig_sdk.errors import CameraError


class TrackedSource(ABC, Generic[Frame]):
    """The camera opens at the first read. A recording is read on from where it was left, and plays once.

    A live camera gives what it sees now, and opens again at the next read after an error or `close()`.
    """

    def __init__(self, camera: Any) -> None:
        self.camera = camera
        self._open = ExitStack()
        self._frames: Iterator[Frame] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> tuple[float, Floats, Floats | None]:
        try:
            if self._frames is None:
                self._frames = self._begin()
            frame = next(self._frames)
        except (CameraError, StopIteration):
            self.close()
            raise
        return self._track(frame)

    def close(self) -> None:
        if self._frames is not None:
            self._frames = None if isinstance(self.camera, LiveCamera) else iter(())
        self._open.close()

    def _begin(self) -> Iterator[Frame]:
        return iter(self._open.enter_context(self.camera))

    @abstractmethod
    def _track(self, frame: Frame) -> tuple[float, Floats, Floats | None]:
        """The frame's time, tip and tail."""
