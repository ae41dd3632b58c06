from dataclasses import replace

import cv2
import numpy as np
import pytest
from skimage import data

from airsig_sdk.capture import BallColours, Eye, PenTracker, StereoFrame, track_video
from airsig_sdk.capture.tracking import ball_mask, offline, track_recording
from airsig_sdk.errors import CameraError, UsageError
from airsig_sdk.simulation.camera import SimulatedCamera
from airsig_sdk.simulation.scene import DEFAULT_RIG, Scene

AWAY = np.full((2, 3), np.nan)


def pose(t, axis=(0.6, -0.3, 0.74), distance=0.6):
    tip = np.array([-0.06 + 0.1 * np.sin(5 * t), 0.05 * np.sin(8 * t), distance + 0.02 * np.sin(3 * t)])
    return np.array([tip, tip + 0.15 * np.array(axis) / np.linalg.norm(axis)])


def film(motion=pose, scene=None, seconds=1.0, fps=50, rig=DEFAULT_RIG):
    stream = [(t, *motion(t)) for t in np.arange(0, seconds, 1 / fps).tolist()]
    return SimulatedCamera(stream, scene, rig), np.array([row[1:] for row in stream])


def errors_mm(poses, truth):
    return 1000 * np.linalg.norm(np.array([one.points for one in poses]) - truth, axis=2)


def live(frames, colours=None):
    tracker = PenTracker(DEFAULT_RIG, colours)
    return [tracker.push(frame) for frame in frames]


def fruit(spots, wall_m=1.0, radius=11):
    wall = np.full((760, 1344, 3), 170, np.uint8)
    for index, spot in enumerate(spots):
        cv2.circle(wall, spot, radius, ((10, 130, 240), (50, 180, 60))[index % 2], -1, cv2.LINE_AA)
    return Scene(wall, wall_m)


# Of a ball's size and a pen's length apart: only their stillness gives them away.
ORCHARD = fruit([(x, y) for y in range(60, 760, 80) for x in range(60, 1344, 80)])


@pytest.mark.parametrize(
    ("scene", "fps", "median_mm"),
    [
        (Scene(), 100, 1.0),
        (Scene(wall=(220, 225, 230), hand=True, exposure_s=0.015, flicker=0.12), 30, 1.0),
        (Scene(tip=(0, 165, 255), tail=(0, 200, 0), shading=0, highlight=0, stick=False, edge_px=0), 50, 1.5),
        (Scene(tip=(0, 90, 255), tail=(40, 220, 140), shading=0.8, highlight=0.7), 50, 2.5),
        (Scene(ball_m=0.02), 50, 3.0),
        (ORCHARD, 50, 2.0),
    ],
)
def test_a_video_gives_every_frame(tmp_path, scene, fps, median_mm):
    camera, truth = film(scene=scene, fps=fps)
    camera.write(tmp_path / "pen.avi", fps)
    sample = track_video(tmp_path / "pen.avi", DEFAULT_RIG)
    errors = 1000 * np.linalg.norm(np.stack([sample.tip, sample.tail], axis=1) - truth, axis=2)
    assert sample.t == pytest.approx(np.arange(fps) / fps)
    assert (errors < 20).mean() >= 0.97
    assert (errors[0] < 20).all()
    assert np.nanmedian(errors) < median_mm


def test_hd_pictures():
    left, right = (
        Eye(np.diag([2, 2, 1]) @ eye.matrix, eye.distortion) for eye in (DEFAULT_RIG.left, DEFAULT_RIG.right)
    )
    rig = replace(DEFAULT_RIG, left=left, right=right, size=(1280, 720))
    camera, truth = film(lambda t: pose(t, distance=0.4), Scene(ball_m=0.05), seconds=0.3, rig=rig)
    assert errors_mm(track_recording(camera), truth).max() < 1.5


def test_discs_are_where_the_balls_project():
    camera, truth = film(seconds=0.2)
    discs = live(camera)[-1].discs
    pixels = np.stack(DEFAULT_RIG.project(truth[-1] * [-1, -1, 1]), axis=1)
    assert discs[..., :2] == pytest.approx(pixels, abs=0.4)
    assert discs[:, 0, 2] == pytest.approx(264 * 0.02 / truth[-1, :, 2], abs=0.4)


def test_still_look_alikes_are_not_a_pen():
    camera, _ = film(lambda t: AWAY, replace(ORCHARD, flicker=0.3))
    assert not any(any(one.seen) for one in live(camera))


def test_a_still_pen_is_found_where_nothing_else_could_be_it():
    camera, truth = film(lambda t: pose(0), seconds=0.2)
    assert errors_mm(live(camera), truth).max() < 3


def before_a_photograph(name):
    return Scene(np.ascontiguousarray(getattr(data, name)()[..., ::-1]), 2.5)


@pytest.mark.parametrize("room", ["astronaut", "coffee"])
def test_a_still_pen_is_found_in_a_room_full_of_its_colour(room):
    camera, truth = film(lambda t: pose(0), before_a_photograph(room), seconds=0.1)
    assert errors_mm(live(camera), truth).max() < 10


def test_a_slow_pen_that_is_twice_hidden_is_given_whenever_it_shows():
    scene = replace(before_a_photograph("astronaut"), tail_covered_s=(0.2, 0.4))
    camera, truth = film(lambda t: AWAY if 0.5 < t < 0.7 else pose(t / 20), scene, fps=20)
    errors = errors_mm(track_recording(camera), truth)
    assert (errors[[*range(4), 8, 9, *range(15, 20)]] < 20).all()
    assert np.isnan(errors[11:14]).all()


def test_a_still_pair_is_taken_back_once_the_pen_comes():
    camera, truth = film(lambda t: pose(t) if t > 0.3 else AWAY, fruit([(300, 150), (380, 150)]))
    errors = errors_mm(track_recording(camera), np.nan_to_num(truth))
    absent = np.isnan(truth[:, 0, 0])
    assert np.isnan(errors[absent]).all()
    assert errors[~absent].max() < 5


def test_a_long_wait_before_signing_is_recovered(monkeypatch):
    monkeypatch.setattr(offline, "HINDSIGHT_BYTES", 20 * 6 * 672 * 376)
    camera, truth = film(lambda t: pose(max(t - 0.8, 0)), ORCHARD, seconds=1.3)
    assert not any(live(camera)[30].seen)
    assert errors_mm(track_recording(camera), truth).max() < 10


@pytest.mark.parametrize("covered_s", [(0.3, 0.7), (0.0, 0.8), (0.0, 9.0)])
def test_a_covered_tail_is_nan_and_the_tip_goes_on(covered_s):
    camera, truth = film(scene=Scene(tail_covered_s=covered_s), seconds=1.2)
    poses = track_recording(camera)
    errors = errors_mm(poses, truth)
    covered = np.array([covered_s[0] <= one.t < covered_s[1] for one in poses])
    assert errors[:, 0].max() < 5
    assert np.isnan(errors[covered, 1]).all()
    assert (errors[~covered, 1] < 5).all()


def test_the_pen_leaves_and_comes_back():
    camera, truth = film(lambda t: pose(t) + np.array([0, 0.8, 0]) * np.sin(np.pi * t / 2) ** 2, seconds=2)
    errors = errors_mm(track_recording(camera), truth)
    slope = truth[..., 1] / truth[..., 2]
    assert np.isnan(errors[slope > 0.8]).all()
    assert errors[slope < 0.6].max() < 5
    assert np.nanmax(errors) < 20


def test_a_tail_behind_the_tip_is_right_or_nan():
    camera, truth = film(lambda t: pose(t / 3, axis=(0.7 - t, 0.03, 1)), seconds=1.4)
    errors = errors_mm(track_recording(camera), truth)
    assert errors[:, 0].max() < 5
    assert np.nanmax(errors[:, 1]) < 10
    assert np.isnan(errors[:, 1]).mean() < 0.2


def test_dropped_green_and_torn_frames():
    camera, truth = film()
    frames = list(camera)
    green = np.full_like(frames[0].left, (0, 135, 0))
    frames[20] = StereoFrame(frames[20].t, green, green)
    frames[25] = StereoFrame(
        frames[25].t, np.roll(frames[25].left, 200, 1), np.roll(frames[25].right, 200, 1)
    )
    frames[30].left[120:], frames[30].right[120:] = (0, 135, 0), (0, 135, 0)
    kept = [index for index in range(len(frames)) if not 36 <= index < 41]
    errors = errors_mm(live(frames[index] for index in kept), truth[kept])
    assert np.isnan(errors[[20, 25, 30]]).all()
    assert np.delete(errors, [20, 25, 30], axis=0).max() < 5


def tear(image, row, right, down=0):
    image[row:] = np.roll(image, (down, right), (0, 1))[row:]


@pytest.mark.parametrize("fps", [30, 100])
@pytest.mark.parametrize(
    "shifts",
    [[(0, 40)] * 8, [(0, 0, -70)] * 3, [(60, 200)] * 12, [(0, 50), (0, -60), (0, 0, 70), (0, 110)]],
    ids=["right", "up", "torn far", "each anew"],
)
def test_a_burst_of_shifted_frames_is_lost_live_and_in_a_recording(fps, shifts):
    camera, truth = film(seconds=40 / fps, fps=fps)
    frames, burst = list(camera), list(range(20, 20 + len(shifts)))
    for index, shift in zip(burst, shifts, strict=True):
        tear(frames[index].left, *shift), tear(frames[index].right, *shift)
    camera.pictures = lambda: ((frame.t, np.hstack([frame.left, frame.right])) for frame in frames)
    for poses in (live(frames), track_recording(camera)):
        errors = errors_mm(poses, truth)
        assert np.isnan(errors[burst]).all()
        assert np.nanmax(errors) < 5
        assert np.isfinite(errors[burst[-1] + 3 :]).all()


@pytest.mark.parametrize("pixels", [8, -10])
def test_a_shift_of_one_eye_is_not_taken_for_depth(pixels):
    camera, truth = film(seconds=0.8)
    frames = list(camera)
    for frame in frames[15:25]:
        tear(frame.right, 0, pixels)
    errors = errors_mm(live(frames), truth)
    assert np.isnan(errors[15:25]).all()
    assert errors[30:].max() < 5


def test_a_camera_that_was_knocked_is_followed_again():
    camera, truth = film(lambda t: pose(t) + np.array([0.1 * (t > 0.2), 0, 0]), seconds=1.5, fps=30)
    assert errors_mm(live(camera), truth)[39:].max() < 5


@pytest.mark.parametrize("motion", [pose, lambda t: pose(0)], ids=["moving", "still"])
@pytest.mark.parametrize("gains", [(0.15, 0.5, 1.1), (2.2, 1, 0.5), (0.2, 0.2, 0.2)])
def test_a_sudden_change_of_light_loses_neither_ball(motion, gains):
    camera, truth = film(motion, seconds=0.5)
    frames, gain = list(camera), np.array(gains) ** (1 / 2.2)
    for frame in frames[12:]:
        for image in (frame.left, frame.right):
            image[:] = np.minimum(image * gain, 255)
    assert errors_mm(live(frames), truth)[12:].max() < 5


def test_eyes_out_of_step():
    (left, truth), (right, _) = film(fps=30), film(lambda t: pose(t + 0.012), fps=30)
    pairs = list(zip(left, right, strict=True))
    told = errors_mm(live(StereoFrame(a.t, a.left, b.right, a.t + 0.012) for a, b in pairs), truth)
    untold = errors_mm(live(StereoFrame(a.t, a.left, b.right) for a, b in pairs), truth)
    assert told[10:].max() < 5
    assert np.nanmedian(untold) > 10


def test_other_colours_are_learned_from_a_pixel():
    camera, truth = film(scene=Scene(tip=(60, 20, 220), tail=(230, 90, 20)), seconds=0.3)
    frames = list(camera)
    tip, tail = map(tuple, DEFAULT_RIG.project(truth[0] * [-1, -1, 1])[0])
    colours = BallColours.from_json(BallColours().learn(frames[0].left, tip=tip, tail=tail).to_json())
    assert np.isnan(errors_mm(live(frames), truth)).all()
    assert errors_mm(live(frames, colours), truth).max() < 3
    rows, columns = np.nonzero(ball_mask(frames[0].left, colours.tip))
    assert (columns.mean(), rows.mean()) == pytest.approx(tip, abs=1)
    for pixels, cause in [
        ({"tip": (5, 5)}, "grey"),
        ({"tip": (900, 5)}, "outside"),
        ({"tail": tip}, "alike"),
    ]:
        with pytest.raises(UsageError, match=cause):
            colours.learn(frames[0].left, **pixels)


@pytest.mark.parametrize("order", [("tip", "tail"), ("tail", "tip")])
def test_a_green_tip_and_an_orange_tail_are_learned_in_either_order(order):
    camera, truth = film(scene=Scene(tip=Scene.tail, tail=Scene.tip), seconds=0.2)
    frames, colours = list(camera), BallColours()
    pixels = dict(zip(("tip", "tail"), DEFAULT_RIG.project(truth[0] * [-1, -1, 1])[0].tolist(), strict=True))
    for ball in order:
        colours = BallColours.from_json(colours.learn(frames[0].left, **{ball: pixels[ball]}).to_json())
    assert errors_mm(live(frames, colours), truth).max() < 3


@pytest.mark.parametrize(
    ("t", "shape", "kind"),
    [
        (0, (376, 672), "u1"),
        (0, (100, 672, 3), "u1"),
        (0, (376, 672, 3), "f4"),
        (np.nan, (376, 672, 3), "u1"),
    ],
)
def test_a_malformed_frame_is_refused(t, shape, kind):
    with pytest.raises(CameraError):
        live([StereoFrame(t, np.zeros(shape, kind), np.zeros(shape, kind))])
