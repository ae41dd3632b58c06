from dataclasses import replace

import numpy as np
import pytest

from airsig_sdk.arrays import interpolate
from airsig_sdk.capture import Webcam, track_hand
from airsig_sdk.capture.frames import Picture
from airsig_sdk.capture.hand.hand_model import HandModel
from airsig_sdk.capture.hand.hand_search import LostHand
from airsig_sdk.capture.hand.hand_tracker import HANDOVER_S, HandTracker
from airsig_sdk.capture.hand.landmarks import Landmarks
from airsig_sdk.capture.hand.signer_plane import SignerPlane
from airsig_sdk.errors import CameraError
from airsig_sdk.modality import FLAT
from airsig_sdk.simulation.performance import CENTRE

from ...hand_footage import background, cutout


def true_tips(stream, times):
    t, tips, _ = map(np.array, zip(*stream, strict=True))
    return interpolate(times, t, tips)


def errors_mm(camera, stream, pictures):
    """NaN where the tracker gave no hand, and infinite where it gave one that is not there."""
    tracker = HandTracker()
    hands = [tracker.push(picture) for picture in pictures]
    pixels, scale = camera.project(true_tips(stream, [picture.t for picture in pictures]))
    found = np.array([hand.tip if hand else (np.nan, np.nan) for hand in hands])
    errors = 1000 * np.linalg.norm(found - pixels, axis=1) / scale
    return np.where(np.isnan(scale) & ~np.isnan(found[:, 0]), np.inf, errors)


@pytest.mark.parametrize(
    ("pose", "mirrored", "room", "options"),
    [
        ("pointing", False, "face", {"distance_m": 0.35}),
        ("pointing, from the side", True, "person", {"distance_m": 1.2, "fps": 60}),
        ("open", True, "clutter", {"fps": 15, "lean": 1.4}),
        ("open, palm forward", False, "person", {"lean": -2.5}),
    ],
)
def test_a_video_gives_the_path_in_the_signers_metres(
    real_data, camera, loops, tmp_path, pose, mirrored, room, options
):
    hand = cutout(real_data, pose)
    camera = replace(
        camera, hand=hand.mirrored() if mirrored else hand, background=background(room), **options
    )
    camera.write(tmp_path / "hand.avi", camera.pictures(stream := loops(1)))
    sample = track_hand(tmp_path / "hand.avi")
    assert sample.modality is FLAT and sample.seen.all()
    assert sample.t == pytest.approx(np.arange(camera.fps) / camera.fps, abs=1e-3)
    truth, found = (tips - tips.mean(axis=0) for tips in (true_tips(stream, sample.t)[:, :2], sample.tip))
    scale = np.sum(truth * found) / np.sum(truth**2)
    assert 0.8 < scale < 1.25
    assert np.median(np.linalg.norm(found / scale - truth, axis=1)) < 0.0015


def test_a_hidden_hand_is_lost_and_then_found_somewhere_else(camera, loops, tmp_path):
    stream = loops(0.9, hidden=(0.4, 1)) + loops(1.6, around=(0.15, 0, 0))[108:]
    pictures = list(camera.pictures(stream))
    errors = errors_mm(camera, stream, pictures)
    assert (errors[:12] < 8).all() and np.isnan(errors[12:27]).all() and (errors[33:] < 8).all()
    camera.write(tmp_path / "hand.avi", pictures)
    assert np.flatnonzero(~track_hand(tmp_path / "hand.avi").seen).tolist() == list(range(12, 28))


@pytest.mark.parametrize("distance_m", [0.6, 0.7])
def test_a_hand_that_darts_across_a_face_is_kept(real_data, camera, distance_m):
    hand = cutout(real_data, "pointing, half bent")
    camera = replace(camera, hand=hand, background=background("face"), fps=15, distance_m=distance_m)
    t = np.arange(0, 1, 1 / 120)
    tips = CENTRE + np.outer(t < 0.3, [0.11, 0, 0])
    stream = list(zip(t, tips, tips + np.array([0, -0.1, 0.1]), strict=True))
    assert (errors_mm(camera, stream, list(camera.pictures(stream))) < 10).all()


def test_a_far_smaller_hand_in_the_same_place_is_not_the_lost_one():
    hand = Landmarks(np.zeros((21, 2)), 0.001, 1, 1)
    lost = LostHand(None, Picture(0, None), hand)
    assert lost.resembles(replace(hand, rightness=0))
    assert not lost.resembles(replace(hand, metres_per_pixel=0.002))


def test_a_hand_is_found_in_poor_light(camera, loops):
    stream = loops(0.5)
    pictures = [Picture(t, image // 6) for t, image in camera.pictures(stream)]
    assert (errors_mm(camera, stream, pictures) < 8).all()


def test_the_mirrored_view_gives_the_same_hand(camera, loops):
    model, image = HandModel(), next(camera.pictures(loops(0.1))).image
    hand = HandTracker(model).push(Picture(0, image))
    mirrored = model.place_landmarks(image, hand.region(), mirrored=True)
    assert np.linalg.norm(mirrored.tip - hand.tip) * hand.metres_per_pixel < 0.004
    assert mirrored.rightness == pytest.approx(hand.rightness, abs=0.3)


@pytest.mark.parametrize("same_side", [True, False])
def test_a_second_hand_is_not_taken_even_while_the_first_is_hidden(camera, loops, same_side):
    own, other = loops(2, (0.12, 0, 0), hidden=(0.8, 1.4)), loops(2, (-0.1, 0.02, -0.1), hidden=(0, 0.3))
    second = replace(camera, hand=camera.hand if same_side else camera.hand.mirrored())
    errors = errors_mm(camera, own, list(second.pictures(other, over=camera.pictures(own))))
    assert (errors[:24] < 8).all() and np.isnan(errors[24:42]).all() and (errors[50:] < 8).all()


def test_a_hand_that_passes_behind_does_not_steal_the_track(camera, loops):
    own = loops(1.5)
    other = [
        (t, tip + np.array([0.3 - 0.4 * t, -0.02, 0.15]), tail)
        for t, tip, tail in loops(1.5, hidden=(0, 0.1))
    ]
    behind = replace(camera, hand=camera.hand.mirrored()).pictures(other)
    assert (errors_mm(camera, own, list(camera.pictures(own, over=behind))) < 12).all()


def test_another_hand_is_taken_once_the_first_has_gone_for_good(camera, loops):
    camera = replace(camera, fps=10)
    own, other = loops(4.2, (0.12, 0, 0), hidden=(0.4, 5)), loops(4.2, (-0.12, 0, 0), hidden=(0, 0.2))
    pictures = list(camera.pictures(other, over=camera.pictures(own)))
    errors = errors_mm(camera, other, pictures)
    assert np.isnan(errors[4 : round(10 * HANDOVER_S) + 3]).all() and (errors[-3:] < 8).all()


def test_a_fingertip_beyond_the_edge_is_lost(camera, loops):
    stream = [(t, tip + np.array([0, 0.25 * t, 0]), tail) for t, tip, tail in loops(1)]
    pictures = list(camera.pictures(stream))
    rows = camera.project(true_tips(stream, [picture.t for picture in pictures]))[0][:, 1]
    errors = errors_mm(camera, stream, pictures)
    assert (rows < -10).sum() > 1 and np.isnan(errors[rows < -10]).all() and (errors[rows > 20] < 8).all()


@pytest.mark.parametrize("room", ["person", "face", "clutter"])
def test_there_is_no_hand_in_an_empty_room(room):
    tracker = HandTracker()
    assert not any(tracker.push(Picture(t / 10, background(room))) for t in range(3))


def test_a_real_hand_is_followed_through_blur_and_changes_of_pose(real_data):
    with Webcam(real_data / "hand-video/cam0.mp4") as webcam:
        tips = np.array([tip for _, tip, _ in webcam])
    seen = ~np.isnan(tips[:, 0])
    assert not seen[:8].any() and seen[16:368].all() and not seen[374:].any()
    # It traces the edge of a mouse mat, first on the right of the picture, which is the signer's left.
    assert tips[36, 0] < tips[60, 0] - 0.2 and tips[36, 1] < tips[24, 1] - 0.05


def test_the_live_scale_holds_through_wobble_and_follows_a_new_distance():
    plane, image = SignerPlane(), np.zeros((480, 640, 3), np.uint8)
    t = np.arange(300) / 30
    scales = np.where(t < 3, 0.001 * (1 + 0.1 * np.sin(9 * t)), 0.002)
    hands = [Landmarks(np.full((21, 2), float(x)), scale, 1, 1) for x, scale in enumerate(scales)]
    steps = -np.diff([plane.place(now, hand, image) for now, hand in zip(t, hands, strict=True)], axis=0)
    assert np.ptp(steps[20:88]) < 1e-12 and steps[20] == pytest.approx(0.001, rel=0.05)
    assert steps[-1] == pytest.approx(0.002, rel=0.2) and steps.max() < 0.002


def test_a_file_that_is_no_video_is_named(tmp_path):
    (tmp_path / "notes.mp4").write_text("no video")
    for name in "notes.mp4", "missing.mp4":
        with pytest.raises(CameraError, match=name):
            track_hand(tmp_path / name)
