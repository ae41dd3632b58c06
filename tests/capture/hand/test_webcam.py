import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from airsig_sdk import AirSig, Sample
from airsig_sdk.capture import Webcam
from airsig_sdk.capture.configuration import Setup
from airsig_sdk.capture.lazy_source import LazySource
from airsig_sdk.cli import app
from airsig_sdk.errors import CameraError, CaptureTimeoutError
from airsig_sdk.modality import FLAT
from airsig_sdk.simulation import hands_free_stream

from ...hand_footage import background


def airsig(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)


def test_from_video_the_owner_enrols_and_is_let_in_and_another_writer_is_not(
    real_data, camera, tmp_path, home
):
    takes = [Sample.read(path) for path in sorted(real_data.glob("air-signatures/w42/*.csv"))[:6]]
    stranger = Sample.read(real_data / "air-signatures/w35/01.csv")
    camera = replace(camera, background=background(size=(480, 360)), fps=15, distance_m=0.65)
    camera.write(tmp_path / "door.avi", camera.pictures(hands_free_stream([*takes, stranger], "square")))
    airsig("setup", "webcam", tmp_path / "door.avi")
    with AirSig() as sdk:
        sdk.enrol("ada")
        owner = sdk.capture("ada")
        assert owner.modality is FLAT and sdk.verify(owner)
        assert sdk.verify(sdk.capture("ada")).reason == "no_match"
    assert sum(file.stat().st_size for file in home.iterdir()) < 2**20  # no pictures


@pytest.mark.parametrize(
    ("failed", "options"),
    [
        ([], {}),
        (["frame rate"], {"fps": 10}),
        (["hand size"], {"background": background(size=(320, 240)), "distance_m": 1}),
    ],
)
def test_doctor_names_what_is_wrong(camera, loops, tmp_path, failed, options):
    camera = replace(camera, **options)
    camera.write(tmp_path / "hand.avi", camera.pictures(loops(0.5)))
    airsig("setup", "webcam", tmp_path / "hand.avi")
    result = airsig("doctor")
    assert [one["check"] for one in json.loads(result.stdout)["findings"] if not one["ok"]] == failed
    assert result.exit_code == len(failed)


def test_doctor_sees_that_a_live_webcam_is_covered(plug):
    device = plug(0, lambda _: np.full((480, 640, 3), 8, np.uint8))
    airsig("setup", "webcam")
    found = {one["check"]: one for one in json.loads(airsig("doctor", "--seconds", "0.2").stdout)["findings"]}
    assert "too dark" in found["light"]["detail"] and found["hand"]["ok"] is False and not device.open


def test_track_writes_a_flat_sample(camera, loops, tmp_path):
    camera.write(tmp_path / "hand.avi", camera.pictures(loops(0.5)))
    result = json.loads(airsig("track", tmp_path / "hand.avi").stdout)
    assert result["tip"] == result["frames"] == 15 and set(result["files"]) == {"trace", "sample"}
    assert Sample.read(result["files"]["sample"]).modality is FLAT


def test_a_live_webcam_opens_when_read_and_closes_with_the_sdk(camera, loops, plug, key, tmp_path):
    image = next(camera.pictures(loops(0.1))).image
    device = plug(2, lambda _: image)
    with AirSig(tmp_path / "store.db", key, webcam := Webcam(2), timeout=0.2) as sdk:
        assert not device.open
        with pytest.raises(CaptureTimeoutError):
            sdk.capture()
        assert device.open and webcam.hand and np.isfinite(next(webcam)[1]).all()
    assert not device.open and webcam.picture is None


def test_a_webcam_is_offered_and_takes_no_calibration(conf):
    with pytest.raises(CameraError, match="airsig setup webcam"):
        Setup.load()
    assert "no calibration" in airsig("setup", "webcam", "--calibration", conf).output
    assert "no such file" in airsig("setup", "webcam", "missing.mp4").output
    with pytest.raises(CameraError, match="no camera at"):
        next(Webcam(conf.parent))


def test_warming_up_opens_no_camera(plug):
    plug(0, lambda _: None)
    airsig("setup", "webcam")
    (source := LazySource(None)).warm_up()
    assert source.modality is FLAT and isinstance(source.points(), Webcam) and not plug.openers
