"""Real signatures as composited webcam video: a real hand, moved along them before a photograph."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from airsig_sdk.arrays import interpolate
from airsig_sdk.simulation.compositing import Compositor
from airsig_sdk.simulation.performance import CENTRE

sys.path.append(str(Path(__file__).parents[1]))
from hand_footage import BACKGROUNDS, POSES, background, cutout

MAX_EXTENT_M = np.array([0.35, 0.25, 0.2])


def real_data():
    if "AIRSIG_DATA" not in os.environ:
        print("needs real recordings: set AIRSIG_DATA to their folder")
        sys.exit()
    return Path(os.environ["AIRSIG_DATA"])


def film(sample, video, rng, fps=30, distances=(0.4, 0.8)):
    """Each take has a hand, room and distance of its own, so none of these can tell who signed.

    Gives the fingertip's true pixels in each frame, and the pixels to a metre there.
    """
    t, tips = sample.t[sample.seen], sample.tip[sample.seen]
    pen = (
        np.array([0, -1, 0.5])
        if sample.tail is None
        else np.nan_to_num(sample.tail[sample.seen] - tips, nan=1)
    )
    tips = (tips - (tips.min(axis=0) + tips.max(axis=0)) / 2) * min(
        1, *MAX_EXTENT_M / np.ptp(tips, axis=0)
    ) + CENTRE
    hand = cutout(real_data(), rng.choice(list(POSES)))
    camera = Compositor(
        hand.mirrored() if rng.random() < 0.5 else hand,
        background(rng.choice(BACKGROUNDS)),
        fps,
        rng.uniform(*distances),
        lean=rng.uniform(-0.6, 0.6),
        seed=int(rng.integers(2**31)),
    )
    while not _fits(camera, tips):
        camera = replace(camera, distance_m=camera.distance_m + 0.05)
    camera.write(video, camera.pictures(zip(t, tips, tips + pen, strict=True)))
    truth = interpolate(np.arange(t[0], t[-1], 1 / fps), t, np.column_stack(camera.project(tips)))
    return truth[:, :2], truth[:, 2]


def _fits(camera, tips):
    """Whether the fingertip and most of the hand below it stay in the picture."""
    pixels, scale = camera.project(tips)
    low, high = pixels - scale[:, None] * [0.05, 0.02], pixels + scale[:, None] * [0.05, 0.13]
    return (low > 0).all() and (high < camera.background.shape[1::-1]).all()
