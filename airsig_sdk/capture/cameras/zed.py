"""A ZED through Stereolabs' SDK, 4 or 5: live, and replayed from an SVO file. Its pictures are rectified."""

import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, suppress
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np

from airsig_sdk.capture.cameras.frame_reader import FrameReader
from airsig_sdk.capture.cameras.live import PAPER_FPS, LiveStereoCamera
from airsig_sdk.capture.frames import Image, StereoFrame
from airsig_sdk.errors import CameraError
from airsig_sdk.stereo.rig import Eye, Rig

_WITHOUT_SDK = "without the SDK, use it as a USB camera: airsig setup zed-usb --calibration SN<serial>.conf"
ADVICE = {
    "CAMERA_NOT_DETECTED": "it is unplugged, or another program has it",
    "CANNOT_START_CAMERA_STREAM": "close other programs that use it, and plug it in again",
    "CAMERA_FAILED_TO_SETUP": "plug it into another USB 3 port, and check that its UVC driver is installed",
    "CAMERA_DETECTION_ISSUE": "plug it into another port, or turn its USB-C plug over",
    "INVALID_FIRMWARE": "update its firmware with ZED Explorer",
    "NVIDIA_DRIVER_OUT_OF_DATE": f"update the NVIDIA driver to suit the SDK's CUDA; {_WITHOUT_SDK}",
    "CORRUPTED_SDK_INSTALLATION": "install the ZED SDK again",
    "INCOMPATIBLE_SDK_VERSION": "run the ZED SDK's get_python_api.py again",
    "LOW_USB_BANDWIDTH": "plug it straight into a USB 3 port",
    "INVALID_RESOLUTION": "it has no VGA mode on this port",
    "NO_GPU_DETECTED": f"the ZED SDK needs an NVIDIA GPU; {_WITHOUT_SDK}",
    "NO_GPU_COMPATIBLE": f"the ZED SDK needs a newer NVIDIA GPU; {_WITHOUT_SDK}",
    "CALIBRATION_FILE_NOT_AVAILABLE": "go online once, or put its SN*.conf in the SDK's settings folder",
    "INVALID_CALIBRATION_FILE": "download its SN<serial>.conf again",
    "INVALID_SVO_FILE": "the file is cut off, damaged or not an SVO",
    "SVO_UNSUPPORTED_COMPRESSION": "this GPU does not have the SVO's codec",
    "SVO_RECORDING_ERROR": "check that the folder can be written and the disk is not full",
}
SKIPPED = ("CORRUPTED_FRAME", "CAMERA_REBOOTING")
MAX_UNSAVED_FRAMES = 50


class ZedCamera(LiveStereoCamera):
    """Live at VGA. `record` names a new SVO file, which takes every frame while the camera is open."""

    def __init__(
        self, serial: int | None = None, *, fps: float = PAPER_FPS, record: str | PathLike[str] | None = None
    ) -> None:
        super().__init__()
        self._serial, self._fps, self._record = serial, fps, record

    def _start(self) -> Iterator[StereoFrame]:
        self._readers.append(reader := FrameReader("the ZED", self._device))
        return iter(reader.read, None)

    def _device(self, reader: FrameReader[StereoFrame]) -> Generator[StereoFrame | None]:
        with closing(_Zed("the ZED")) as zed:
            zed.options.camera_resolution = zed.sl.RESOLUTION.VGA
            zed.options.camera_fps = round(self._fps)
            if self._serial is not None:
                zed.options.set_from_serial_number(self._serial)
            self._rig = zed.open()
            if self._record is not None:
                zed.record(Path(self._record))
            for frame in zed.frames(start=time.perf_counter()):
                zed.expose(reader.exposure)
                yield frame


class SvoFile:
    """Every frame of a recording, with its own times from 0."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self._open = ExitStack()
        self._frames: Iterator[StereoFrame] | None = None

    @property
    def rig(self) -> Rig:
        return self._rig

    def __enter__(self) -> Self:
        if not self.path.is_file():
            raise CameraError(f"{self.path}: no such SVO file")
        with ExitStack() as stack:
            zed = stack.enter_context(closing(_Zed(str(self.path))))
            zed.options.set_from_svo_file(str(self.path))
            zed.options.svo_real_time_mode = False
            self._rig = zed.open()
            self._frames = filter(None, stack.enter_context(closing(zed.frames(start=0.0))))
            self._open = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._frames = None
        self._open.close()

    def __iter__(self) -> Iterator[StereoFrame]:
        if self._frames is None:
            raise CameraError(f"{self.path}: the recording is not open: use it in a with block")
        return self._frames


class _Zed:
    """The calls that SDK 4 and 5 share."""

    def __init__(self, name: str) -> None:
        try:
            self.sl = import_module("pyzed.sl")
        except (ImportError, ValueError) as error:  # a ValueError is a wheel built for another NumPy
            raise CameraError(
                f"pyzed.sl cannot be imported ({error}). Install the ZED SDK, then run its get_python_api.py "
                f"in this environment: do not install pyzed from PyPI. Or, {_WITHOUT_SDK}"
            ) from None
        self.options = self.sl.InitParameters()
        self.options.depth_mode = self.sl.DEPTH_MODE.NONE
        self.options.coordinate_units = self.sl.UNIT.METER
        self.options.sdk_verbose = 0  # it would print into the output of --json
        # Without this there is no CORRUPTED_FRAME. The first releases of SDK 4 do not have it.
        with suppress(AttributeError):
            self.options.enable_image_validity_check = 1
        self._name = name
        self._exposure: float | None = None
        self._camera = self.sl.Camera()
        self._picture = self.sl.Mat()
        self._recording = False

    def open(self) -> Rig:
        self._check(self._camera.open(self.options), "cannot be opened")
        configuration = self._camera.get_camera_information().camera_configuration
        rectified, size = configuration.calibration_parameters, configuration.resolution
        left, right = (
            Eye(np.array([[eye.fx, 0, eye.cx], [0, eye.fy, eye.cy], [0, 0, 1]]))
            for eye in (rectified.left_cam, rectified.right_cam)
        )
        self._step = 1 / (configuration.fps or PAPER_FPS)
        shift = np.array([-abs(rectified.get_camera_baseline()), 0, 0])
        return Rig(left, right, np.eye(3), shift, (size.width, size.height))

    def record(self, path: Path) -> None:
        # The SDK may save it under the newer ending.
        if path.exists() or path.with_suffix(".svo2").exists():
            raise CameraError(f"{path} exists already: record to a new name")
        options = self.sl.RecordingParameters()
        options.video_filename = str(path)
        options.compression_mode = self.sl.SVO_COMPRESSION_MODE.H264  # the default differs between SDKs
        self._check(self._camera.enable_recording(options), f"cannot record to {path}")
        self._recording = True

    def frames(self, start: float) -> Generator[StereoFrame | None]:
        t, last, unsaved = start - self._step, 0, 0
        while (code := self._camera.grab()).name != "END_OF_SVOFILE_REACHED":
            if code.name in SKIPPED:
                yield None
                continue
            self._check(code, "stopped")
            if self._recording:
                unsaved = 0 if self._camera.get_recording_status().status else unsaved + 1
                if unsaved > MAX_UNSAVED_FRAMES:
                    raise CameraError(f"the recording has stopped: {ADVICE['SVO_RECORDING_ERROR']}")
            # Unix time, which can be set back, or 0 when there is none.
            stamp = self._camera.get_timestamp(self.sl.TIME_REFERENCE.IMAGE).get_nanoseconds()
            t += (stamp - last) / 1e9 if 0 < last < stamp else self._step
            last = stamp
            yield StereoFrame(t, self._view(self.sl.VIEW.LEFT), self._view(self.sl.VIEW.RIGHT))

    def expose(self, share: float | None) -> None:
        """Set the exposure to a share of the frame's time, or with None back to automatic."""
        if share == self._exposure:
            return
        self._exposure, settings = share, self.sl.VIDEO_SETTINGS
        if share is None:
            self._camera.set_camera_settings(settings.AEC_AGC, 1)
        else:
            self._camera.set_camera_settings(settings.EXPOSURE, round(100 * share))

    def close(self) -> None:
        self.expose(None)  # the camera keeps its settings until it is unplugged
        if self._recording:
            self._camera.disable_recording()
        self._camera.close()

    def _view(self, view: Any) -> Image:
        self._check(self._camera.retrieve_image(self._picture, view), "gave no picture")
        # This also copies it out of the memory that the SDK fills again.
        return np.asarray(cv2.cvtColor(self._picture.get_data(), cv2.COLOR_BGRA2BGR), np.uint8)

    def _check(self, code: Any, failure: str) -> None:
        # Warnings lie below SUCCESS. The codes themselves cannot be ordered before SDK 5.0.5.
        if code.value > self.sl.ERROR_CODE.SUCCESS.value:
            advice = ADVICE.get(code.name, "see the ZED SDK's documentation")
            raise CameraError(f"{self._name} {failure} ({code.name}): {advice}")
