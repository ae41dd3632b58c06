import json
from itertools import count

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from airsig_sdk import CameraError, FormatError
from airsig_sdk.capture import Eye, Rig, StereoCalibration, StereoFrame
from airsig_sdk.capture.chessboard import BoardView, Chessboard
from airsig_sdk.capture.chessboard_views import folder_pairs, still_views
from airsig_sdk.cli import app

BOARD = Chessboard(9, 6, 0.03)
GRID = np.c_[np.mgrid[:9, :6].T.reshape(-1, 2) - (4, 2.5), np.zeros(54)] * BOARD.square
EYE = Eye([[300, 0, 160], [0, 300, 120], [0, 0, 1]])
PINHOLES = Rig(EYE, EYE, np.eye(3), [-0.06, 0, 0], (320, 240))


def views(rig, tilt=0.5):
    random = np.random.default_rng(1)
    for n in range(8):
        turn = cv2.Rodrigues(random.uniform(-tilt, tilt, 3))[0]
        pixels = rig.project(GRID @ turn.T + random.uniform([-0.02, -0.04, 0.5], [0.1, 0.04, 0.6]))
        yield BoardView(str(n), *(pixels + random.normal(0, 0.05, (2, 54, 2))).astype(np.float32), rig.size)


@pytest.fixture(scope="module")
def photographs():
    squares = np.pad(np.kron(np.indices((7, 10)).sum(axis=0) % 2, np.ones((16, 16))), 16, constant_values=1)
    paper = cv2.cvtColor((squares * 220).astype(np.uint8), cv2.COLOR_GRAY2BGR)
    inner = np.mgrid[:9, :6].T.reshape(-1, 2) * 16 + 31.5

    def seen(corners):
        return cv2.warpPerspective(paper, cv2.findHomography(inner, corners)[0], (320, 240))

    return [np.hstack([seen(view.left), seen(view.right)]) for view in views(PINHOLES)]


def calibrate(*arguments):
    result = CliRunner().invoke(app, ["calibrate", "--square-mm", "30", "--json", *map(str, arguments)])
    return json.loads(result.stdout)


def test_the_fit_measures_space_and_leaves_out_a_pair_that_moved(small_rig):
    first, *rest = views(small_rig)
    fit = BOARD.calibrate([BoardView("moved", first.left, first.right + 5, first.size), *rest])
    assert fit.left_out == ["moved"]
    measured = fit.rig.triangulate(*small_rig.project([[0, 0, 0.6], [0.1, 0.05, 0.5]]))
    assert np.linalg.norm(measured[0] - measured[1]) == pytest.approx(0.15, abs=0.001)


def test_views_that_cannot_give_a_true_calibration_are_refused(small_rig):
    good = list(views(small_rig))
    swapped = [BoardView(view.name, view.right, view.left, view.size) for view in good]
    for bad, cause in [(good[:3], "only 3"), (swapped, "swapped"), (list(views(small_rig, 0.02)), "tilt it")]:
        with pytest.raises(CameraError, match=cause):
            BOARD.calibrate(bad)


def test_only_new_poses_held_still_are_taken(photographs):
    shown = [photographs[n] for n in (0, 1, 2, 2, 2, 3, 2, 2)]
    frames = [StereoFrame.side_by_side(t, picture) for t, picture in enumerate(shown)]
    assert len(list(still_views(frames, BOARD, 60))) == 1


def test_calibrating_live(plug, no_drops, photographs, tmp_path, monkeypatch):
    monkeypatch.setattr("airsig_sdk.capture.chessboard_views.LOOK_EVERY_S", 0)
    plug(0, lambda n: photographs[n // 3 % 8], step=0.01)
    output = tmp_path / "new.conf"
    assert calibrate("--device", 0, "--views", 6, "--seconds", 300, "--output", output)["pairs"] == 6
    assert StereoCalibration.read(output).rig(320, 240).baseline == pytest.approx(0.06, rel=0.02)
    assert "exists already" in calibrate("--device", 0, "--output", output)["message"]


def test_pictures_pair_by_name_or_by_folder(tmp_path):
    for shade, name in zip(count(), ["Left/1.png", "Right/1.png", "a_left.png", "a_RIGHT.PNG"]):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        cv2.imwrite(str(tmp_path / name), np.full((4, 4), shade, np.uint8))
    assert [(left.max(), right.max()) for _, left, right in folder_pairs(tmp_path)] == [(0, 1), (2, 3)]
    (tmp_path / "a_left.png").unlink()
    with pytest.raises(FormatError, match=r"a_RIGHT\.PNG: the other eye"):
        list(folder_pairs(tmp_path))


def test_real_pairs_calibrate_to_a_quarter_of_a_pixel(real_data, tmp_path):
    answer = calibrate(real_data / "chessboards", "--output", tmp_path / "real.conf")
    assert answer["pairs"] == 13
    assert answer["error_px"] <= 0.25
    assert answer["baseline_m"] / BOARD.square == pytest.approx(3.328, abs=0.01)
