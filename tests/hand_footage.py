"""Real hands from the recordings, and backgrounds to move them before. For tests and benchmarks."""

from functools import cache
from itertools import islice
from unittest.mock import patch

import cv2
import numpy as np
from skimage import data

from airsig_sdk.capture.cameras.video import VideoReader
from airsig_sdk.capture.hand import hand_model
from airsig_sdk.capture.hand.hand_search import whole
from airsig_sdk.simulation.compositing import HandCutout

# The camera and frame of each.
POSES = {
    "pointing": (0, 132),
    "pointing, from the side": (1, 188),
    "pointing, half bent": (1, 48),
    "open": (1, 222),
    "open, palm forward": (0, 340),
}
BACKGROUNDS = ("person", "face", "clutter")


@cache
def cutout(folder, pose="pointing"):
    camera, frame = POSES[pose]
    with VideoReader(folder / f"hand-video/cam{camera}.mp4") as video:
        image = next(islice(video, frame, None)).image
    # The true fingertip is the plain network's answer, so that it does not move with the tracker.
    model = hand_model.HandModel()
    with patch.object(hand_model, "DIM", 0):
        rough = model.place_landmarks(image, model.find_palms(image, whole(image))[0])
        return HandCutout.from_picture(image, model.place_landmarks(image, rough.region()))


@cache
def background(name="person", size=(640, 480)):
    person = data.astronaut()
    picture = {"person": person[:384], "face": person[:240, 60:380], "clutter": data.stereo_motorcycle()[0]}
    return np.ascontiguousarray(cv2.resize(picture[name], size)[..., ::-1])
