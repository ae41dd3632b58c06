import threading
import time
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from airsig_sdk.capture import Eye, Rig, StereoCalibration
from airsig_sdk.capture.cameras import frame_reader


@pytest.fixture(scope="session")
def small_rig():
    left = Eye([[260, 0, 162], [0, 261, 118], [0, 0, 1]], [-0.05, 0.01, 1e-3, -1e-3])
    right = Eye([[258, 0, 157], [0, 259, 124], [0, 0, 1]], [-0.04, 0.01])
    return Rig(left, right, cv2.Rodrigues(np.array([0.004, -0.01, 0.003]))[0], [-0.1, 1e-3, 0], (320, 240))


@pytest.fixture
def conf(small_rig, tmp_path):
    StereoCalibration([small_rig]).write(tmp_path / "stereo.conf")
    return tmp_path / "stereo.conf"


@pytest.fixture
def film(tmp_path):
    def write(pictures, name="film.avi", codec="MJPG", fps=50):
        writer = cv2.VideoWriter(str(tmp_path / name), cv2.VideoWriter.fourcc(*codec), fps, (640, 240))
        for picture in pictures:
            writer.write(picture)
        writer.release()
        return tmp_path / name

    return write


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A busy machine must not pass for a silent or stuck camera."""
    for name in ("OPENING_S", "SILENCE_S", "CLOSING_S"):
        monkeypatch.setattr(frame_reader, name, 120)


@pytest.fixture
def no_drops(monkeypatch):
    """Every frame reaches the test, however far behind a busy machine leaves it."""
    monkeypatch.setattr(frame_reader, "MAX_LAG_S", 120)


@pytest.fixture
def impatient(monkeypatch, no_drops):
    """For a camera that is meant to go silent after its first frames."""
    monkeypatch.setattr(frame_reader, "SILENCE_S", 0.2)


@pytest.fixture
def plug(monkeypatch):
    """`plug(number, picture)` puts a fake camera behind OpenCV. `picture(n)` is None for a failed read."""
    devices = {}

    class Capture:
        def __init__(self, number):
            self.device, self.count, self.stamp = devices.get(number), 0, 0.0
            add.openers.append(threading.current_thread())
            if self.device:
                self.device.open = True

        def isOpened(self):
            return self.device is not None

        def set(self, setting, value):
            self.device.settings[setting] = value

        def get(self, setting):
            return self.stamp * 1000 if setting == cv2.CAP_PROP_POS_MSEC else self.device.settings[setting]

        def read(self):
            time.sleep(self.device.step)
            picture, self.count = self.device.picture(self.count), self.count + 1
            self.stamp = self.device.clock()
            return picture is not None, picture

        def release(self):
            if self.device:
                self.device.open = False

    def add(number, picture, step=0.005, clock=time.monotonic):
        devices[number] = SimpleNamespace(picture=picture, step=step, clock=clock, settings={}, open=False)
        return devices[number]

    add.openers = []
    monkeypatch.setattr(cv2, "VideoCapture", Capture)
    return add
