import json
from dataclasses import replace
from itertools import islice
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose
from typer.testing import CliRunner

from airsig_sdk import AirSig, CameraError, FormatError, UsageError
from airsig_sdk.capture import PenSource, SideBySideCamera, StereoFrame, VideoFile, to_signer
from airsig_sdk.capture.configuration import Setup
from airsig_sdk.capture.diagnostics import check_calibration
from airsig_sdk.capture.exposure import has_clipped_ball
from airsig_sdk.capture.lazy_source import LazySource
from airsig_sdk.cli import app

ORANGE, GREEN, BLUE = (20, 120, 240), (60, 190, 50), (230, 70, 30)


def airsig(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"])
    return result.exit_code, json.loads(result.stdout)


def pen(n):
    return np.array([[0.0, 0.04, 0.55], [0.08, -0.06, 0.62]]) + 0.03 * np.sin(n / 6)


def picture(rig, n, tip=ORANGE, wall=130):
    eyes = [np.full((240, 320, 3), wall, np.uint8) for _ in "lr"]
    for eye, pixels in zip(eyes, rig.project(pen(n)), strict=True):
        for centre, depth, colour in zip(pixels, pen(n)[:, 2], (tip, GREEN), strict=True):
            at = tuple(np.round(centre * 16).astype(int).tolist())
            cv2.circle(eye, at, round(16 * 260 * 0.02 / depth), colour, -1, cv2.LINE_AA, 4)
    return np.hstack(eyes)


def test_with_nothing_saved_the_error_says_how_to_set_up():
    with AirSig() as sdk, pytest.raises(CameraError, match="airsig setup"):
        sdk._source.points()
    with pytest.raises(UsageError, match="source must be"):
        AirSig(source="film.avi")


def test_a_list_is_read_on_from_one_capture_to_the_next():
    source = LazySource([(t, (0, 0, 1), None) for t in range(3)])
    assert [next(source.points())[0] for _ in range(3)] == [0, 1, 2]


def test_the_saved_camera_is_found_without_its_calibration_file(small_rig, film, conf):
    video = film(picture(small_rig, n) for n in range(40))
    assert airsig("setup", "video", video, "--calibration", conf)[0] == 0
    conf.unlink()
    source = LazySource(None)
    *_, (t, tip, tail) = source.points()
    assert t == pytest.approx(39 / 50)
    assert_allclose([tip, tail], to_signer(pen(39)), atol=0.01)
    assert list(source.points()) == []


def test_doctor_misses_a_blue_tip_until_its_colour_is_learned(small_rig, film, conf, tmp_path):
    video = film(picture(small_rig, n, BLUE) for n in range(100))
    airsig("setup", "video", video, "--calibration", conf)
    code, answer = airsig("doctor", "--snapshot", tmp_path / "pen.png")
    assert (code, answer["findings"][3]["ok"]) == (1, False)
    x, y = small_rig.project(pen(99)[0])[0]
    assert airsig("setup", "--picture", tmp_path / "pen.png", "--tip", f"{x:.0f},{y:.0f}")[0] == 0
    code, answer = airsig("doctor")
    assert code == 0
    assert answer["findings"][1]["detail"].startswith("50.0 frames a second")


def lit(image, stops):
    return cv2.convertScaleAbs(image, alpha=2 ** (stops / 2.2))


@pytest.mark.parametrize(("stops", "cause"), [(2.6, "overexposed"), (9, "overexposed"), (-8, "too dark")])
def test_doctor_names_a_wrong_exposure(small_rig, film, conf, stops, cause):
    video = film(lit(picture(small_rig, n, wall=50), stops) for n in range(10))
    airsig("setup", "video", video, "--calibration", conf)
    code, answer = airsig("doctor")
    assert (code, answer["findings"][-1]["ok"]) == (1, False)
    assert cause in answer["findings"][-1]["detail"]


@pytest.mark.parametrize(
    ("platform", "seconds", "automatic"), [("linux", lambda x: x / 1e4, 3), ("win32", lambda x: 2.0**x, 1)]
)
def test_a_live_camera_is_darkened_until_the_pen_shows(
    small_rig, plug, conf, monkeypatch, platform, seconds, automatic
):
    def exposed(n):
        asked = device.settings.get(cv2.CAP_PROP_EXPOSURE)
        share = 1 if asked is None else 100 * seconds(asked)
        return lit(picture(small_rig, 0, wall=50), 3.6 + np.log2(share))

    device, source = plug(0, exposed), PenSource(SideBySideCamera(conf))
    monkeypatch.setattr("airsig_sdk.capture.cameras.device.sys", SimpleNamespace(platform=platform))
    with source:
        assert np.isnan(next(source)[1]).all()
        assert any(np.isfinite([tip, tail]).all() for _, tip, tail in islice(source, 6000))
    assert device.settings[cv2.CAP_PROP_AUTO_EXPOSURE] == automatic


def test_a_white_lamp_or_a_well_lit_pen_does_not_darken_the_camera(small_rig):
    assert not has_clipped_ball(picture(small_rig, 0, tip=(255, 255, 255)))
    assert not has_clipped_ball(picture(small_rig, 0))


def test_doctor_tells_a_calibration_that_no_longer_fits(small_rig):
    wall = cv2.resize(np.random.default_rng(0).integers(0, 255, (40, 50, 3), np.uint8), (320, 240))
    rays = small_rig.right.rays(np.mgrid[:320, :240].T)
    behind = small_rig.left.project((2 * rays - small_rig.translation) @ small_rig.rotation)
    frame = StereoFrame(0, wall, cv2.remap(wall, behind.astype(np.float32), None, cv2.INTER_LINEAR))
    knocked = replace(small_rig, rotation=cv2.Rodrigues(np.array([0.015, -0.01, 0.003]))[0])
    assert check_calibration(small_rig, frame).ok
    assert check_calibration(knocked, frame).ok is False
    assert check_calibration(small_rig, StereoFrame(0, 0 * wall, 0 * wall)).ok is None


def test_a_bad_choice_leaves_the_saved_one(conf):
    airsig("setup", "webcams", 2, 4, "--calibration", conf, "--fps", 30)
    for bad in (
        ["zed-usb"],
        ["zed", "a"],
        ["svo", "x"],
        ["webcams", 1, 1, "--calibration", conf],
        ["--size", "9x9"],
    ):
        assert airsig("setup", *bad)[0] == 2
    assert (Setup.load().devices, Setup.load().fps) == (("2", "4"), 30)
    Setup.path().write_text("{}")
    with pytest.raises(FormatError, match="run airsig setup again"):
        Setup.load()
    assert airsig("setup", "zed")[0] == 0


def test_a_live_source_recovers_when_plugged_in_again(small_rig, plug, conf, impatient, monkeypatch):
    view = picture(small_rig, 0)
    device = plug(0, lambda n: view if n < 3 else None)
    with PenSource(SideBySideCamera(conf)) as source:
        with pytest.raises(CameraError, match="unplugged"):
            list(islice(source, 10))
        device.picture = lambda n: view
        monkeypatch.setattr("airsig_sdk.capture.cameras.frame_reader.SILENCE_S", 120)
        assert len(list(islice(source, 10))) == 10
    assert not device.open


def test_a_recording_never_plays_twice(small_rig, film, conf):
    source = PenSource(VideoFile(film([picture(small_rig, 0)] * 3), conf))
    assert next(source)[0] == 0
    source.close()
    assert list(source) == []
