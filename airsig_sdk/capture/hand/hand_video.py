"""Tracks a hand through a video. It is also followed backwards from wherever it was found."""

from collections import deque
from os import PathLike

import numpy as np

from airsig_sdk.capture.cameras.video import VideoReader
from airsig_sdk.capture.frames import Picture
from airsig_sdk.capture.hand.fingertip_filter import NO_CORRECTION, Correction, HandTrack
from airsig_sdk.capture.hand.hand_model import HandModel
from airsig_sdk.capture.hand.hand_tracker import HandTracker
from airsig_sdk.capture.hand.landmarks import Landmarks, in_view
from airsig_sdk.capture.hand.signer_plane import from_middle
from airsig_sdk.errors import CameraError
from airsig_sdk.modality import Kind
from airsig_sdk.sample import MAX_POINTS, Sample

LOOK_BACK_S, LOOK_BACK_BYTES = 1.5, 128 * 2**20


def track_hand(path: str | PathLike[str]) -> Sample:
    """An unmirrored video of a hand as one in-air sample: a row a frame, and NaN where the hand is lost.

    The index fingertip is in metres from the middle of the picture, in the signer's axes.
    """
    with VideoReader(path) as video:
        t, hands = follow_hand(video)
    tips = np.array([hand.tip if hand else (np.nan, np.nan) for hand in hands])
    scales = [hand.metres_per_pixel for hand in hands if hand] or [np.nan]
    return Sample(from_middle(tips, video.first.image) * np.median(scales), t=t, kind=Kind.AIR)


def follow_hand(video: VideoReader) -> tuple[list[float], list[Landmarks | None]]:
    """The time of each picture of an open video, and the hand in it."""
    too_long = CameraError(f"{video.path}: the video is too long: the limit is {MAX_POINTS:,} frames")
    if video.listed_frames > MAX_POINTS:
        raise too_long
    model = HandModel()
    tracker = HandTracker(model, handover=False)
    missed: deque[Picture] = deque(maxlen=LOOK_BACK_BYTES // video.first.image.nbytes)
    t: list[float] = []
    hands: list[Landmarks | None] = []
    corrections: list[Correction] = []
    for picture in video:
        if len(t) == MAX_POINTS:
            raise too_long
        if (hand := tracker.push(picture)) is None:
            missed.append(picture)
            while missed and picture.t - missed[0].t > LOOK_BACK_S:
                missed.popleft()
        elif missed:
            backwards = HandTrack(model, picture, hand)
            for back, earlier in enumerate(reversed(missed), 1):
                if (found := backwards.follow(earlier)) is None:
                    break
                hands[-back] = in_view(found, earlier.image)
            missed.clear()
        t.append(picture.t)
        hands.append(hand)
        corrections.append(tracker.track.correction if tracker.track else NO_CORRECTION)
    return t, _smoothed(hands, corrections)


def _smoothed(hands: list[Landmarks | None], corrections: list[Correction]) -> list[Landmarks | None]:
    """Spread each correction back over the pictures in which the error grew: a Rauch-Tung-Striebel pass."""
    smoothed, shift = [], np.zeros(2)
    for hand, correction in zip(reversed(hands), reversed(corrections), strict=True):
        smoothed.append(hand.at(hand.points + shift) if hand else None)
        shift = correction.inherited * (shift + correction.pixels)
    return smoothed[::-1]
