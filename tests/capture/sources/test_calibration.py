import re

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose

from airsig_sdk import CameraError, FormatError
from airsig_sdk.capture import StereoCalibration

EYE = "fx=270.5\nfy=271\ncx=330\ncy=190\nk1=-0.04\nk2=0.01\n"
STEREO = "[STEREO]\nBaseline=120.5\nTY=0.5\nRX_VGA=0.001\nCV_VGA=0.002\nRZ_VGA=0.003\n"
CONF = f"[LEFT_CAM_VGA]\n{EYE}[RIGHT_CAM_VGA]\n{EYE}{STEREO}"
POINTS = np.random.default_rng(0).uniform([-0.2, -0.15, 0.5], [0.25, 0.15, 1], (50, 3))


@pytest.fixture
def read(tmp_path):
    def vga(text):
        (tmp_path / "SN1.conf").write_bytes(text.encode())
        return StereoCalibration.read(tmp_path / "SN1.conf").rig(672, 376)

    return vga


@pytest.mark.parametrize(
    "text",
    [
        CONF,
        "\ufeff" + CONF.replace("\n", "\r\n"),
        CONF.lower(),
        CONF.replace(".", ",").replace("=", " = "),
        CONF.replace("CAM_VGA", "CAM_RESOLUTION_VGA").replace("TY", "TY_VGA"),
        "Front door\n" + CONF.replace("\n", " ; note\n\n"),
    ],
)
def test_a_conf_reads_alike_however_it_was_saved(read, text):
    rig = read(text)
    assert rig.right.matrix.tolist() == [[270.5, 0, 330], [0, 271, 190], [0, 0, 1]]
    assert rig.left.distortion.tolist() == [-0.04, 0.01, 0, 0, 0, 0, 0, 0]
    assert_allclose(rig.translation, [-0.1205, 0.0005, 0])
    assert_allclose(cv2.Rodrigues(rig.rotation)[0].ravel(), [0.001, 0.002, 0.003])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<html>Not found</html>", "not a stereo calibration"),
        (CONF.replace("fx=270.5\n", "", 1), "line 1: .* has no fx"),
        (CONF.replace("fy=271", "fy=nan"), "line 3: fy .* not a number"),
        (CONF.replace("fy=271", "fy=0"), "line 3: fy is 0, outside"),
        (CONF.replace("120.5", "0.12"), "line 16: Baseline .* millimetres"),
        (CONF.replace("k2=0.01", "k2=0.01\nk3=0.1\nk4=0.1"), "fisheye"),
        (CONF + "[LEFT_DISTO]\nk1=0.1\nk2=0.1\nk3=0.1\nk4=0.1\n", "line 21: .*LEFT_DISTO.*fisheye"),
        (CONF.replace(STEREO, ""), "STEREO.* missing"),
        (CONF.replace("RZ_VGA=0.003\n", ""), "has no RZ_VGA"),
        (CONF + "baseline=63\n", "line 21: .*another value on line 16"),
        (CONF * 2000, "too large"),
    ],
    ids=range(11),
)
def test_a_bad_conf_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(FormatError, match=f"SN1.conf: .*{cause}"):
        read(text)


def test_our_file_comes_back_and_covers_only_its_size(small_rig, conf):
    calibration = StereoCalibration.read(conf)
    assert_allclose(calibration.rig(320, 240).project(POINTS), small_rig.project(POINTS))
    with pytest.raises(CameraError, match=r"640x480.*only 320x240"):
        calibration.rig(640, 480)


def test_triangulation_undoes_opencvs_projection(small_rig):
    rig, zero = small_rig, np.zeros(3)
    left = cv2.projectPoints(POINTS, zero, zero, rig.left.matrix, rig.left.distortion)[0][:, 0]
    pose = cv2.Rodrigues(rig.rotation)[0], rig.translation
    right = cv2.projectPoints(POINTS, *pose, rig.right.matrix, rig.right.distortion)[0][:, 0]
    assert_allclose(rig.project(POINTS), [left, right])
    assert_allclose(rig.triangulate(left, right), POINTS, atol=1e-6)
    assert np.isnan(rig.triangulate([np.nan, np.nan], right[0])).all()
    assert np.isnan(rig.triangulate(right, left)).all()


def test_every_factory_file_reads_in_every_mode(real_data):
    paths = list((real_data / "zed").glob("SN*.conf"))
    assert len(paths) == 5
    for path in paths:
        calibration, text = StereoCalibration.read(path), path.read_text("utf-8-sig")
        assert calibration.sizes == [(672, 376), (1280, 720), (1920, 1080), (2208, 1242)]
        for rig in calibration.rigs:
            assert rig.translation[0] == -float(re.search(r"(?i)baseline *= *(\S+)", text)[1]) / 1000
            assert rig.left.distortion[5:].any() == ("LEFT_DISTO" in text)
            assert_allclose(rig.triangulate(*rig.project(POINTS)), POINTS, atol=1e-6)
