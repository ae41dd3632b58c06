"""Stereo cameras on USB: one with both eyes side by side, a ZED without its SDK, and two webcams."""

from collections.abc import Iterator

import numpy as np

from airsig_sdk.capture.cameras.device import Address, UsbDevice
from airsig_sdk.capture.cameras.frame_reader import FrameReader
from airsig_sdk.capture.cameras.live import PAPER_FPS, LiveStereoCamera
from airsig_sdk.capture.frames import Picture, StereoFrame
from airsig_sdk.errors import CameraError, UsageError
from airsig_sdk.stereo.stereo_calibration import CalibrationLike, StereoCalibration

# The nearest of a camera's frames is at most half a step away; the rest allows for jitter.
MAX_OFFSET_STEPS = 0.6
MAX_STEP_S = 0.2


class _UsbStereoCamera(LiveStereoCamera):
    def __init__(self, calibration: CalibrationLike | None, size: tuple[int, int] | None) -> None:
        super().__init__()
        self._calibration = None if calibration is None else StereoCalibration.of(calibration)
        if self._calibration:
            size = self._calibration.rig(*(size or self._calibration.sizes[0])).size
        self._size = size

    def _check_first(self, frame: StereoFrame) -> None:
        size = frame.size
        if self._size and size != tuple(self._size):
            raise CameraError(
                "the camera gives {}x{} an eye, not {}x{}: ".format(*size, *self._size)
                + "is it the right device, and on a USB 3 port?"
            )
        self._rig = self._calibration.rig(*size) if self._calibration else None


class SideBySideCamera(_UsbStereoCamera):
    """One device, the left eye in its left half. `size` is one eye's, by default the smallest calibrated."""

    compressed = True

    def __init__(
        self,
        calibration: CalibrationLike | None,
        device: Address = 0,
        *,
        size: tuple[int, int] | None = None,
        fps: float = PAPER_FPS,
    ) -> None:
        super().__init__(calibration, size)
        both_eyes = (2 * self._size[0], self._size[1]) if self._size else None
        self._device = UsbDevice(device, both_eyes, fps, compressed=self.compressed)

    def _start(self) -> Iterator[StereoFrame]:
        self._readers.append(reader := self._device.open())
        return iter(lambda: StereoFrame.side_by_side(*reader.read()), None)


class ZedUsbCamera(SideBySideCamera):
    """A ZED with its SN*.conf, and neither CUDA nor the ZED SDK."""

    compressed = False  # it has only YUYV


class WebcamPair(_UsbStereoCamera):
    """Two devices that are not in step. Left and right are as the cameras see it, not the signer."""

    def __init__(
        self,
        calibration: CalibrationLike | None,
        left: Address = 0,
        right: Address = 1,
        *,
        size: tuple[int, int] | None = None,
        fps: float = PAPER_FPS,
    ) -> None:
        super().__init__(calibration, size)
        self._devices = UsbDevice(left, self._size, fps), UsbDevice(right, self._size, fps)
        if self._devices[0].address == self._devices[1].address:
            raise UsageError(f"two webcams need two devices, not {left} twice")

    def _start(self) -> Iterator[StereoFrame]:
        for device in self._devices:
            self._readers.append(device.open())
        return iter(_Pairing(*self._readers).read, None)


class _Pairing:
    """Joins each left picture to the right one nearest in time. None is used twice."""

    def __init__(self, left: FrameReader[Picture], right: FrameReader[Picture]) -> None:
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
