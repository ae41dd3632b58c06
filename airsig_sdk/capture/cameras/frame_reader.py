"""Reads a live device on a thread, keeping only its latest frames and timing out if it goes silent."""

from __future__ import annotations

import atexit
import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Generic, TypeVar

from airsig_sdk.errors import CameraError

Frame = TypeVar("Frame")

# A reader may fall this far behind. One that was away for longer starts again from the present.
MAX_LAG_S = 0.25
OPENING_S = 30.0  # the ZED SDK may fetch a calibration, and macOS waits for permission
SILENCE_S = 5.0  # long enough for a ZED to restart itself
CLOSING_S = 2.0


class FrameReader(Generic[Frame]):
    """Runs the generator `device(reader)`, which opens a device, yields its frames and closes it.

    It yields None when a read gives nothing, and applies `reader.exposure` whenever that changes.
    """

    def __init__(self, name: str, device: Callable[[FrameReader[Frame]], Generator[Frame | None]]) -> None:
        self._name = name
        self.exposure: float | None = None  # a share of the frame's time, or None for automatic
        self._frames: deque[tuple[float, Frame]] = deque()
        self._changed = threading.Condition()
        self._failure: Exception | None = None
        self._closed = False
        self._timeout_s = OPENING_S
        self._last_read = time.monotonic()
        # A daemon, since nothing can interrupt a driver that is stuck in a read.
        self._thread = threading.Thread(target=self._run, args=(device,), name="airsig-camera", daemon=True)
        self._thread.start()
        atexit.register(self.close)

    def read(self) -> Frame:
        with self._changed:
            if time.monotonic() - self._last_read > MAX_LAG_S:
                self._frames.clear()
            if not self._changed.wait_for(
                lambda: self._frames or self._failure or self._closed, self._timeout_s
            ):
                raise CameraError(
                    f"{self._name} sent no picture for {self._timeout_s:g} s: is it unplugged, or in use?"
                )
            if self._closed:
                raise CameraError(f"{self._name} was closed")
            if self._frames:
                self._timeout_s, self._last_read = SILENCE_S, time.monotonic()
                return self._frames.popleft()[1]
            if isinstance(self._failure, CameraError):
                raise self._failure
            raise CameraError(f"{self._name} failed: {self._failure}") from self._failure

    def close(self) -> None:
        atexit.unregister(self.close)
        with self._changed:
            self._closed = True
            self._frames.clear()
            self._changed.notify_all()
        self._thread.join(CLOSING_S)

    def _run(self, device: Callable[[FrameReader[Frame]], Generator[Frame | None]]) -> None:
        try:
            with closing(device(self)) as frames:
                for frame in frames:
                    if self._closed:
                        return
                    if frame is None:
                        time.sleep(0.005)  # an unplugged device fails at once, over and over
                    else:
                        self._keep(frame)
        except Exception as error:
            with self._changed:
                self._failure = error
                self._changed.notify_all()

    def _keep(self, frame: Frame) -> None:
        now = time.monotonic()
        with self._changed:
            self._frames.append((now, frame))
            while now - self._frames[0][0] > MAX_LAG_S:
                self._frames.popleft()
            self._changed.notify_all()
