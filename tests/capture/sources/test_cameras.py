import os
import threading
import time
from itertools import count, islice
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from airsig_sdk import CameraError
from airsig_sdk.capture import SideBySideCamera, VideoFile, WebcamPair, ZedUsbCamera
from airsig_sdk.capture.cameras import device as usb_device
from airsig_sdk.capture.cameras import frame_reader
from airsig_sdk.capture.cameras.usb import _Pairing
from airsig_sdk.capture.frames import Picture

DARK, LIGHT = (np.full((240, 320, 3), shade, np.uint8) for shade in (40, 200))
BOTH = np.hstack([DARK, LIGHT])


@pytest.mark.parametrize(("name", "codec"), [("a.avi", "MJPG"), ("a.mp4", "mp4v"), ("a.mkv", "MJPG")])
def test_a_video_plays_on_its_own_clock_unless_it_is_cut_off(film, conf, name, codec):
    path = film([BOTH] * 30, name, codec)
    with VideoFile(path, conf) as video:
        frames = list(video)
    assert [frame.t for frame in frames] == pytest.approx(np.arange(30) / 50)
    assert frames[0].left.mean() < 50 < 190 < frames[0].right.mean()
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(CameraError, match=f"{name}: .*cut off"), VideoFile(path, conf) as video:
        list(video)


def test_a_zed_on_usb_is_asked_for_both_eyes_at_100_fps(plug, conf):
    device = plug(2, lambda n: BOTH)
    with ZedUsbCamera(conf, "2") as camera:
        frame = next(iter(camera))
        assert camera.rig.size == frame.size == (320, 240)
    assert (frame.left[0, 0, 0], frame.right[0, 0, 0]) == (40, 200)
    assert (device.settings[cv2.CAP_PROP_FRAME_WIDTH], device.settings[cv2.CAP_PROP_FPS]) == (640, 100)
    assert not device.open


def test_the_wrong_device_is_named_and_released(plug, conf):
    device = plug(0, lambda n: DARK)
    for name, cause in [
        (0, "160x240 an eye, not 320x240"),
        (1, "cannot be opened"),
        (str(conf), "no camera at"),
    ]:
        with pytest.raises(CameraError, match=cause), SideBySideCamera(conf, name):
            pass
    assert not device.open


@pytest.mark.parametrize("fault", ["fails", "blocks", "repeats"])
def test_a_camera_that_goes_silent_is_an_error(plug, conf, impatient, monkeypatch, fault):
    released = threading.Event()

    def picture(n):
        if n == 3 and fault == "blocks":
            released.wait()
        if n == 3 and fault == "repeats":
            device.clock = lambda stamp=time.monotonic(): stamp  # noqa: B008
        return None if n >= 3 and fault == "fails" else BOTH

    device = plug(0, picture)
    monkeypatch.setattr(frame_reader, "CLOSING_S", 0.2)
    with pytest.raises(CameraError, match="camera 0 sent no picture"), SideBySideCamera(conf) as camera:
        list(islice(camera, 20))
    released.set()


@pytest.mark.parametrize("clock", [time.perf_counter, lambda: 0])
def test_after_a_pause_no_buffered_frame_is_handed_over(plug, conf, clock):
    filmed_at = []
    plug(0, lambda n: filmed_at.append(time.perf_counter()) or BOTH, clock=clock)
    with SideBySideCamera(conf) as camera:
        frames = iter(camera)
        next(frames)
        time.sleep(frame_reader.MAX_LAG_S + 0.05)
        newest = filmed_at[-1]
        assert next(frames).t >= newest


def test_a_coarse_monotonic_clock_loses_no_frames(plug, conf, no_drops, monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: time.perf_counter() // (1 / 64) / 64)
    plug(0, lambda n: np.full_like(BOTH, n % 256), step=0.004, clock=lambda: 0)
    with SideBySideCamera(conf) as camera:
        numbers = [int(frame.left[0, 0, 0]) for frame in islice(camera, 20)]
    assert numbers == list(range(1, 21))


def test_windows_is_spared_its_slow_settings(plug, conf, monkeypatch):
    monkeypatch.setattr(usb_device, "sys", SimpleNamespace(platform="win32"))
    device = plug(0, lambda n: BOTH)
    with SideBySideCamera(conf):
        assert cv2.CAP_PROP_FOURCC not in device.settings
    assert os.environ["OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS"] == "0"


def test_macos_asks_on_the_calling_thread_and_waits_for_the_answer(plug, conf, monkeypatch):
    monkeypatch.setattr(usb_device, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(usb_device, "PERMISSION_RETRY_S", 0.01)
    threading.Timer(0.1, plug, (0, lambda n: BOTH)).start()
    with SideBySideCamera(conf) as camera:
        assert next(iter(camera)).size == (320, 240)
    assert plug.openers[0] is threading.current_thread()
    monkeypatch.setattr(frame_reader, "OPENING_S", 0.05)
    with pytest.raises(CameraError, match="Privacy & Security"), SideBySideCamera(conf, 1):
        pass


def test_two_webcams_give_each_eye_its_own_time(plug, conf):
    plug(0, lambda n: DARK, step=0.01), plug(1, lambda n: LIGHT, step=0.012)
    with WebcamPair(conf) as camera:
        frame = next(iter(camera))
    assert (frame.left[0, 0, 0], frame.right[0, 0, 0]) == (40, 200)
    assert 0 < abs(frame.t - frame.right_t) <= 0.12


@pytest.mark.parametrize(("left_fps", "right_fps"), [(30, 30), (30, 29.5), (60, 30), (30, 60)])
@pytest.mark.parametrize("offset", [0.004, 1 / 60, 0.5])
def test_pairing_keeps_the_slower_rate_and_uses_no_picture_twice(left_fps, right_fps, offset):
    def steady(start, fps):
        return SimpleNamespace(read=(Picture(start + n / fps, DARK) for n in count()).__next__)

    pairing = _Pairing(steady(0, left_fps), steady(offset, right_fps))
    left, right = np.array([(frame.t, frame.right_t) for frame in islice(iter(pairing.read, None), 200)]).T
    assert np.abs(left - right).max() <= 0.6 / right_fps + 1e-9
    assert np.diff(right).min() > 0
    assert 1 / np.diff(left).mean() == pytest.approx(min(left_fps, right_fps), rel=0.02)
