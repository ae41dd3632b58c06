"""Cameras that OpenCV opens: one with both eyes side by side, a ZED without its SDK, and two webcams."""

import time
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from airsig_sdk.capture.cameras.frame_reader import Feed
from airsig_sdk.capture.cameras.live import PAPER_FPS, LiveCamera
from airsig_sdk.capture.frames import Image, StereoFrame
from airsig_sdk.errors import CameraError, UsageError
from airsig_sdk.stereo.rig import Rig
from airsig_sdk.stereo.stereo_calibration import CalibrationLike, StereoCalibration

Device = int | str

# The nearest of a camera's frames is at most half a step away; the rest allows for jitter.
MAX_OFFSET_STEPS = 0.6
MAX_STEP_S = 0.2


class Picture(NamedTuple):
    t: float
    image: Image


class _UsbCamera(LiveCamera):
    compressed = True  # uncompressed, most webcams are slow, and two do not fit on one USB 2 bus

    def __init__(self, calibration: CalibrationLike | None, size: tuple[int, int] | None, fps: float) -> None:
        super().__init__()
        self._calibration = None if calibration is None else StereoCalibration.of(calibration)
        if self._calibration:
            size = self._calibration.rig(*(size or self._calibration.sizes[0])).size
        self._size, self._fps = size, fps

    def _rig_for(self, size: tuple[int, int]) -> Rig | None:
        if self._size and size != tuple(self._size):
            raise CameraError(
                "the camera gives {}x{} an eye, not {}x{}: ".format(*size, *self._size)
                + "is it the right device, and on a USB 3 port?"
            )
        return self._calibration.rig(*size) if self._calibration else None

    def _open(self, device: Device, eyes: int) -> Feed[Picture]:
        settings: dict[int, float] = {}
        if self.compressed:
            settings[cv2.CAP_PROP_FOURCC] = cv2.VideoWriter.fourcc(*"MJPG")
        if self._size:
            settings[cv2.CAP_PROP_FRAME_WIDTH] = eyes * self._size[0]
            settings[cv2.CAP_PROP_FRAME_HEIGHT] = self._size[1]
        # The rate comes after the size, which limits it. Focusing would change the calibrated focal length.
        settings |= {cv2.CAP_PROP_FPS: self._fps, cv2.CAP_PROP_AUTOFOCUS: 0}
        return self._feed(f"camera {device}", lambda: _pictures(device, settings))


class SideBySideCamera(_UsbCamera):
    """One device, the left eye in its left half. `size` is one eye's, by default the smallest calibrated."""

    def __init__(
        self,
        calibration: CalibrationLike | None,
        device: Device = 0,
        *,
        size: tuple[int, int] | None = None,
        fps: float = PAPER_FPS,
    ) -> None:
        super().__init__(calibration, size, fps)
        self._device = _device(device)

    def _start(self) -> Iterator[StereoFrame]:
        feed = self._open(self._device, eyes=2)
        return iter(lambda: StereoFrame.side_by_side(*feed.read()), None)


class ZedUsbCamera(SideBySideCamera):
    """A ZED with its SN*.conf, and neither CUDA nor the ZED SDK."""

    compressed = False  # it has only YUYV


class WebcamPair(_UsbCamera):
    """Two devices that are not in step. Left and right are as the cameras see it, not the signer."""

    def __init__(
        self,
        calibration: CalibrationLike | None,
        left: Device = 0,
        right: Device = 1,
        *,
        size: tuple[int, int] | None = None,
        fps: float = PAPER_FPS,
    ) -> None:
        super().__init__(calibration, size, fps)
        self._devices = _device(left), _device(right)
        if self._devices[0] == self._devices[1]:
            raise UsageError(f"two webcams need two devices, not {left} twice")

    def _start(self) -> Iterator[StereoFrame]:
        left, right = (self._open(device, eyes=1) for device in self._devices)
        return iter(_Pairing(left, right).read, None)


class _Pairing:
    """Joins each left picture to the right one nearest in time. None is used twice."""

    def __init__(self, left: Feed[Picture], right: Feed[Picture]) -> None:
        self._left, self._right = left, right
        self._recent: list[Picture] = []
        self._used = -np.inf

    def read(self) -> StereoFrame:
        while True:
            t, left = self._left.read()
            while len(self._recent) < 2 or self._recent[-1].t <= max(t, self._used):
                self._recent = [*self._recent[-1:], self._right.read()]
            step = min(self._recent[1].t - self._recent[0].t, MAX_STEP_S)
            unused = [picture for picture in self._recent if picture.t > self._used]
            right_t, right = unused[np.argmin([abs(picture.t - t) for picture in unused])]
            if left.shape != right.shape:
                raise CameraError(
                    "the two webcams give pictures of different sizes: choose one that both have"
                )
            if abs(right_t - t) <= MAX_OFFSET_STEPS * step:
                self._used = right_t
                return StereoFrame(t, left, right, right_t)


def _device(device: Device) -> Device:
    return int(device) if str(device).isdecimal() and len(str(device)) < 5 else str(device)


def _pictures(device: Device, settings: dict[int, float]) -> Generator[Picture | None]:
    # OpenCV would also take a URL, a pipeline or a recording.
    if isinstance(device, str) and not Path(device).is_char_device():
        raise CameraError(f"there is no camera at {device}: give its number, or a path such as /dev/video0")
    capture = cv2.VideoCapture(device)
    try:
        if not capture.isOpened():
            raise CameraError(f"camera {device} cannot be opened: is it unplugged, in use, or not permitted?")
        for setting, value in settings.items():
            capture.set(setting, value)
        stamped, last = None, -np.inf
        while True:
            found, image = capture.read()
            now, stamp = time.monotonic(), capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            if found and stamped is None:
                # V4L2 stamps each frame on the monotonic clock. Other drivers' clocks cannot be compared.
                stamped = abs(now - stamp) < 2
            t = stamp if stamped else now
            # After a time-out, V4L2 has been known to report success and give its last frame again.
            if found and t > last:
                last = t
                yield Picture(t, np.asarray(image, np.uint8))
            else:
                yield None
    finally:
        capture.release()
