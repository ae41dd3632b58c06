"""Against a fake `pyzed.sl` with the SDK's documented quirks. No real camera or SDK is involved."""

import sys
import time
from enum import Enum
from itertools import chain, islice, repeat
from types import SimpleNamespace as Box

import numpy as np
import pytest

from airsig_sdk import CameraError
from airsig_sdk.capture import SvoFile, ZedCamera

WARNINGS = ["CONFIGURATION_FALLBACK", "SENSORS_DATA_REQUIRED", "CORRUPTED_FRAME", "CAMERA_REBOOTING"]
SETUP_ERRORS = ["CAMERA_FAILED_TO_SETUP", "NVIDIA_DRIVER_OUT_OF_DATE"]
ERRORS = ["FAILURE", "NO_GPU_DETECTED", "CAMERA_NOT_DETECTED", "INVALID_SVO_FILE", "END_OF_SVOFILE_REACHED"]


@pytest.fixture(params=[4, 5])
def sl(request, monkeypatch):
    warnings = ["POTENTIAL_CALIBRATION_ISSUE"] * (request.param == 5) + WARNINGS
    # A plain Enum, which cannot be ordered.
    code = Enum("ERROR_CODE", [*warnings, "SUCCESS", *ERRORS, *SETUP_ERRORS], start=-len(warnings))
    sl = Box(ERROR_CODE=code, opening="SUCCESS", grabs=repeat("SUCCESS"), stamped=True, saving=True, log=[])
    sl.RESOLUTION, sl.UNIT = Enum("RESOLUTION", "AUTO VGA"), Enum("UNIT", "MILLIMETER METER")
    sl.DEPTH_MODE, sl.VIEW = Enum("DEPTH_MODE", "NONE PERFORMANCE NEURAL"), Enum("VIEW", "LEFT RIGHT")
    sl.TIME_REFERENCE, sl.SVO_COMPRESSION_MODE = Enum("TIME", "IMAGE"), Enum("MODE", "H264 H265")
    sl.VIDEO_SETTINGS = Enum("VIDEO_SETTINGS", "EXPOSURE AEC_AGC")

    class InitParameters:
        sdk_verbose, enable_image_validity_check = 1, 0
        depth_mode = sl.DEPTH_MODE.NEURAL if request.param == 5 else sl.DEPTH_MODE.PERFORMANCE
        coordinate_units, camera_resolution, camera_fps = sl.UNIT.MILLIMETER, sl.RESOLUTION.AUTO, 0

        def set_from_svo_file(self, path):
            assert type(path) is str

        def set_from_serial_number(self, serial):
            self.serial = serial

    class Mat:
        def __init__(self):
            self.memory = np.zeros((376, 672, 4), np.uint8)

        def get_data(self):
            return self.memory  # shared, and BGRA

    class Camera:
        count = 0

        def open(self, options):
            sl.options = options
            return code[sl.opening]

        def get_camera_information(self):
            eye = Box(fx=264.0, fy=264.0, cx=330.0, cy=190.0)
            baseline = 0.12 if sl.options.coordinate_units is sl.UNIT.METER else 120
            rectified = Box(left_cam=eye, right_cam=eye, get_camera_baseline=lambda: baseline)
            size = Box(width=672, height=376)
            return Box(camera_configuration=Box(calibration_parameters=rectified, resolution=size, fps=100))

        def grab(self):
            time.sleep(0.001)
            self.count += 1
            name = next(sl.grabs, "END_OF_SVOFILE_REACHED")
            unnoticed = name == "CORRUPTED_FRAME" and not sl.options.enable_image_validity_check
            return code.SUCCESS if unnoticed else code[name]

        def set_camera_settings(self, setting, value):
            assert type(value) is int
            sl.log.append((setting.name, value))

        def get_timestamp(self, reference):
            return Box(get_nanoseconds=lambda: sl.stamped * (1_700_000_000 * 10**9 + self.count * 10**7))

        def retrieve_image(self, mat, view, /):
            mat.memory[:2] = (self.count % 256, view.value, 0, 255)
            return code.SUCCESS

        def enable_recording(self, options):
            sl.log.append((options.video_filename, options.compression_mode.name))
            return code.SUCCESS

        def get_recording_status(self):
            return Box(status=sl.saving)

        def disable_recording(self):
            sl.log.append("saved")

        def close(self):
            sl.log.append("closed")

    sl.InitParameters, sl.Mat, sl.Camera, sl.RecordingParameters = InitParameters, Mat, Camera, Box
    monkeypatch.setitem(sys.modules, "pyzed.sl", sl)
    return sl


@pytest.fixture
def svo(tmp_path):
    (tmp_path / "take.svo2").touch()
    return tmp_path / "take.svo2"


def test_live_is_vga_at_100_fps_without_depth_and_can_record(sl, tmp_path):
    with ZedCamera(123, record=tmp_path / "new.svo2") as camera:
        assert camera.rig.translation.tolist() == [-0.12, 0, 0]
        assert next(iter(camera)).left.shape == (376, 672, 3)
    asked = sl.options
    assert (asked.camera_resolution.name, asked.camera_fps, asked.depth_mode.name) == ("VGA", 100, "NONE")
    assert (asked.serial, asked.sdk_verbose) == (123, 0)
    assert sl.log == [(str(tmp_path / "new.svo2"), "H264"), "saved", "closed"]


def test_the_exposure_is_set_and_left_automatic(sl):
    with ZedCamera() as camera:
        camera.set_exposure(0.25)
        while not sl.log:
            next(iter(camera))
    assert sl.log == [("EXPOSURE", 25), ("AEC_AGC", 1), "closed"]


def test_a_recording_is_neither_overwritten_nor_silently_lost(sl, svo):
    with pytest.raises(CameraError, match="exists already"), ZedCamera(record=svo):
        pass
    sl.saving = False
    with (
        pytest.raises(CameraError, match="recording has stopped"),
        ZedCamera(record=svo.with_stem("b")) as camera,
    ):
        list(islice(camera, 200))


@pytest.mark.parametrize(("stamped", "times"), [(True, [0, 0.02, 0.03]), (False, [0, 0.01, 0.02])])
def test_replay_skips_corrupted_frames_keeps_warned_ones_and_ends(sl, svo, stamped, times):
    sl.grabs, sl.stamped = iter(["SUCCESS", "CORRUPTED_FRAME", "CONFIGURATION_FALLBACK", "SUCCESS"]), stamped
    with SvoFile(svo) as replay:
        frames = list(replay)
    assert [frame.t for frame in frames] == pytest.approx(times)
    assert [frame.left[0, 0].tolist() for frame in frames] == [[1, 1, 0], [3, 1, 0], [4, 1, 0]]
    assert frames[0].right[0, 0, 1] == 2
    assert sl.log == ["closed"]


@pytest.mark.parametrize(
    ("opening", "then", "cause"),
    [
        ("NO_GPU_DETECTED", "SUCCESS", "setup zed-usb"),
        ("CAMERA_FAILED_TO_SETUP", "SUCCESS", "UVC driver"),
        ("NVIDIA_DRIVER_OUT_OF_DATE", "SUCCESS", "update the NVIDIA driver"),
        ("SUCCESS", "CAMERA_NOT_DETECTED", "stopped .*unplugged"),
        ("SUCCESS", "CAMERA_REBOOTING", "sent no picture"),
    ],
)
def test_faults_are_explained(sl, request, opening, then, cause):
    if cause == "sent no picture":
        request.getfixturevalue("impatient")
    sl.opening, sl.grabs = opening, chain(["SUCCESS"] * 3, repeat(then))
    with pytest.raises(CameraError, match=cause), ZedCamera() as camera:
        list(islice(camera, 20))
    assert sl.log == ["closed"]


def test_without_the_sdk_the_error_gives_both_routes(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyzed.sl", None)
    with pytest.raises(CameraError, match=r"get_python_api\.py.*zed-usb"), ZedCamera():
        pass
