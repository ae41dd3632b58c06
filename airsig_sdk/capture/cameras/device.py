"""One camera that OpenCV opens, as timed pictures. The differences between operating systems are here."""

import math
import sys
import time
from collections.abc import Generator
from pathlib import Path

import cv2
import numpy as np

from airsig_sdk.capture.cameras import frame_reader
from airsig_sdk.capture.cameras.frame_reader import FrameReader
from airsig_sdk.capture.frames import Picture
from airsig_sdk.errors import CameraError

Address = int | str
PERMISSION_RETRY_S = 0.5
V4L2_MANUAL_EXPOSURE, V4L2_AUTO_EXPOSURE = 1, 3


class UsbDevice:
    """A camera by its number, or by a path such as /dev/video0. `size` is the whole picture's.

    Most webcams are slow unless `compressed`, and two uncompressed ones do not fit on one USB 2 bus.
    """

    def __init__(
        self, address: Address, size: tuple[int, int] | None, fps: float, *, compressed: bool = True
    ) -> None:
        self.address = int(address) if str(address).isdecimal() and len(str(address)) < 5 else str(address)
        self._size, self._fps, self._compressed = size, fps, compressed

    def open(self) -> FrameReader[Picture]:
        """Start reading on a thread. The caller closes the reader."""
        # OpenCV would also take a URL, a pipeline or a recording.
        if isinstance(self.address, str) and not Path(self.address).is_char_device():
            raise CameraError(
                f"there is no camera at {self.address}: give its number, or a path such as /dev/video0"
            )
        if sys.platform == "darwin":
            self._wait_for_permission()
        return FrameReader(f"camera {self.address}", self._pictures)

    def _wait_for_permission(self) -> None:
        """On macOS the first open only asks the user, and fails. The question needs the main thread."""
        deadline = time.monotonic() + frame_reader.OPENING_S
        while not (capture := cv2.VideoCapture(self.address)).isOpened():
            if time.monotonic() > deadline:
                raise CameraError(
                    f"camera {self.address} cannot be opened: if it is plugged in, run `airsig doctor` to be "
                    "asked for permission, or give it in System Settings, under Privacy & Security, Camera"
                )
            time.sleep(PERMISSION_RETRY_S)
        capture.release()

    def _pictures(self, reader: FrameReader[Picture]) -> Generator[Picture | None]:
        capture, exposure = cv2.VideoCapture(self.address), None
        try:
            if not capture.isOpened():
                raise CameraError(
                    f"camera {self.address} cannot be opened: is it unplugged, in use, or not permitted?"
                )
            for setting, value in self._settings().items():
                capture.set(setting, value)
            stamped, last = None, -math.inf
            while True:
                if exposure != reader.exposure:
                    self._expose(capture, exposure := reader.exposure)
                found, image = capture.read()
                # Not time.monotonic(), which ticks only 64 times a second on Windows before Python 3.13.
                now, stamp = time.perf_counter(), capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                if found and stamped is None:
                    # V4L2 stamps each frame on that same clock. Other drivers' clocks cannot be compared.
                    stamped = abs(now - stamp) < 2
                t = stamp if stamped else now
                # After a time-out, V4L2 has been known to report success and give its last frame again.
                if found and t > last:
                    last = t
                    yield Picture(t, np.asarray(image, np.uint8))
                else:
                    yield None
        finally:
            if exposure:  # a camera keeps its settings for the next program
                self._expose(capture, None)
            capture.release()

    def _settings(self) -> dict[int, float]:
        settings: dict[int, float] = {}
        # Windows picks the format by itself, and would only restart the stream for this.
        if self._compressed and sys.platform != "win32":
            settings[cv2.CAP_PROP_FOURCC] = cv2.VideoWriter.fourcc(*"MJPG")
        if self._size:
            settings[cv2.CAP_PROP_FRAME_WIDTH], settings[cv2.CAP_PROP_FRAME_HEIGHT] = self._size
        # The rate comes after the size, which limits it. Focusing would change the calibrated focal length.
        return settings | {cv2.CAP_PROP_FPS: self._fps, cv2.CAP_PROP_AUTOFOCUS: 0}

    def _expose(self, capture: cv2.VideoCapture, share: float | None) -> None:
        """Windows counts in powers of two of a second, and V4L2 in tenths of a millisecond. macOS refuses."""
        windows = sys.platform == "win32"
        if share is None:
            capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, 1 if windows else V4L2_AUTO_EXPOSURE)
            return
        fps = capture.get(cv2.CAP_PROP_FPS)
        seconds = share / (fps if fps > 0 else self._fps)
        if windows:
            capture.set(cv2.CAP_PROP_EXPOSURE, round(math.log2(seconds)))
        else:
            capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, V4L2_MANUAL_EXPOSURE)
            capture.set(cv2.CAP_PROP_EXPOSURE, max(1, round(seconds * 10_000)))
