"""Each tracker's joints are listed here by name, in the order of its specification."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from airsig_sdk import Sample, SampleError

FINGERS = ("index", "middle", "ring", "little")
THUMB = ["thumb metacarpal", "thumb proximal", "thumb distal", "thumb tip"]
BONES = ("metacarpal", "proximal", "intermediate", "distal", "tip")
WEBXR = ["wrist", *THUMB, *(f"{finger} {bone}" for finger in FINGERS for bone in BONES)]
ORDERS = {
    "webxr": WEBXR,
    "openxr": ["palm", *WEBXR],
    "mediapipe": ["wrist", *THUMB, *(f"{finger} {bone}" for finger in FINGERS for bone in BONES[1:])],
}
# From the fingertip, in the signer's axes. The palm is 10 cm away along (0, -0.6, 0.8).
HAND = {
    "index tip": (0, 0, 0),
    "palm": (0, -0.06, 0.08),
    "wrist": (0, -0.105, 0.08),
    "middle metacarpal": (0, -0.105, 0.08),
    "middle proximal": (0, -0.015, 0.08),
}
T = np.arange(6) / 30
PATH = np.column_stack([T, 0.2 - T**2, T / 2 - 0.4])


def joints(layout):
    return PATH[:, None] + [HAND.get(name, (0.03, -0.04, 0.05)) for name in ORDERS[layout]]


def filmed(mirrored=False):
    """MediaPipe's landmarks from a 16:9 camera that faces the signer and sees a metre across."""
    x, y, z = joints("mediapipe").T
    return np.array([0.5 + (x if mirrored else -x), 0.5 - y * 16 / 9, z - z[:1]]).T


@pytest.mark.parametrize("layout", ["openxr", "webxr"])
def test_a_headsets_hand_becomes_a_pen_through_the_palm(layout):
    sample = Sample.from_hand(joints(layout), T, layout=layout, user="ada")
    assert (sample.kind, sample.has_tail, sample.layout.clock, sample.user) == ("air", True, True, "ada")
    assert_allclose(sample.tip, PATH)
    assert_allclose(sample.tail - sample.tip, [[0, -0.09, 0.12]] * 6, atol=1e-12)


@pytest.mark.parametrize("mirrored", [False, True])
def test_mediapipe_gives_a_flat_sample_in_the_signers_axes(mirrored):
    sample = Sample.from_hand(filmed(mirrored), T, "mediapipe", image_size=(1280, 720), mirrored=mirrored)
    assert sample.kind == "air" and sample.layout.flat
    assert_allclose(sample.tip - sample.tip[0], (PATH - PATH[0])[:, :2], atol=1e-12)
    assert_allclose(sample.tail - np.c_[sample.tip, np.zeros(6)], [[0, -0.09, 0.12]] * 6, atol=1e-12)


@pytest.mark.parametrize("point", [dict, SimpleNamespace])
def test_joints_may_be_objects_as_trackers_give_them(point):
    frames = [[point(x=x, y=y, z=z) for x, y, z in frame] for frame in joints("webxr").tolist()]
    assert_allclose(Sample.from_hand(frames, T, "webxr").tip, PATH)


def test_what_the_tracker_lost_stays_lost():
    frames = joints("openxr").tolist()
    frames[:3] = None, [], np.zeros((26, 3))
    frames[3][10] = frames[4][0] = frames[5][25] = None  # the fingertip, the palm, the little finger
    sample = Sample.from_hand(frames, T, "openxr")
    assert sample.seen.tolist() == [False] * 4 + [True] * 2
    assert np.isnan(sample.tail[:, 0]).tolist() == [True] * 5 + [False]


@pytest.mark.parametrize(
    ("frames", "layout", "options", "cause"),
    [
        (joints("webxr"), "openxr", {}, "26 joints, not 25"),
        (joints("webxr"), "leap", {}, "layout must be one of"),
        (joints("webxr") * 1000, "webxr", {}, "in metres"),
        (joints("webxr") + np.inf, "webxr", {}, "infinite"),
        (joints("webxr")[..., :2], "webxr", {}, r"shape \(n, 25, 3\)"),
        ([[["1", "2", "3"]] * 25] * 6, "webxr", {}, "shape"),
        (joints("webxr"), "webxr", {"mirrored": True}, "only for"),
        (joints("webxr")[:5], "webxr", {}, "t must have shape"),
        (filmed() - filmed().mean(axis=1, keepdims=True), "mediapipe", {}, "world landmarks"),
        (filmed(), "mediapipe", {"image_size": (0, 480)}, "image_size"),
        (range(10**9), "webxr", {}, "too long"),
        ([], "webxr", {}, "empty"),
    ],
)
def test_misuse_is_named(frames, layout, options, cause):
    with pytest.raises(SampleError, match=cause):
        Sample.from_hand(frames, T, layout, **options)
