"""The checks of `airsig doctor` for one webcam."""

import time

import cv2
import numpy as np

from airsig_sdk.capture.diagnostics import MIN_SEEN_SHARE, Finding, check_rate
from airsig_sdk.capture.frames import Image
from airsig_sdk.capture.hand.landmarks import Landmarks
from airsig_sdk.capture.hand.webcam import Webcam
from airsig_sdk.errors import CameraError
from airsig_sdk.hand_joints import PALM_M

MIN_WEBCAM_FPS = 14.0  # a camera at 15 passes
MIN_BRIGHTNESS = 40  # grey levels
MIN_PALM_PX = 30


def diagnose_webcam(webcam: Webcam, seconds: float) -> tuple[list[Finding], Image]:
    """Watch for `seconds` of the camera's own clock. The picture is the last one seen."""
    times, costs, brightness, hands = [], [], [], []
    started = time.thread_time()
    for t, _, _ in webcam:
        assert webcam.picture
        costs.append(time.thread_time() - started)
        image = webcam.picture.image
        times.append(t)
        hands.append(webcam.hand)
        brightness.append(_brightness(image, webcam.hand))
        if t >= times[0] + seconds and len(times) > 2:
            break
        started = time.thread_time()
    if len(times) < 3:
        raise CameraError("the camera gave too few frames to check")
    # The median, as loading the model and the compiler hold up a frame or two.
    fps = 1 / float(np.median(np.diff(times)))
    seen = [hand for hand in hands if hand]
    return [
        Finding("camera", True, "{}x{}".format(*image.shape[1::-1])),
        check_rate(fps, float(np.median(costs)), None, MIN_WEBCAM_FPS),
        _light(float(np.median(brightness))),
        _hand(len(seen) / len(hands)),
        _hand_size(seen),
    ], image


def _brightness(image: Image, hand: Landmarks | None) -> float:
    """Of the brighter parts around the hand, so that neither dark skin nor a dark room decides."""
    part = hand.region().crop(image, 32) if hand else image[::8, ::8]
    return float(np.quantile(cv2.cvtColor(part, cv2.COLOR_BGR2GRAY), 0.85))


def _light(level: float) -> Finding:
    detail = f"brightness {level:.0f} of 255"
    if level < MIN_BRIGHTNESS:
        return Finding("light", False, f"{detail}: too dark: add light from the front, and uncover the lens")
    return Finding("light", True, detail)


def _hand(share: float) -> Finding:
    detail = f"seen in {share:.0%} of frames"
    if share < MIN_SEEN_SHARE:
        return Finding("hand", False, f"{detail}: hold up your index finger, with the whole hand in view")
    return Finding("hand", True, detail)


def _hand_size(hands: list[Landmarks]) -> Finding:
    if not hands:
        return Finding("hand size", None, "it can be checked only with a hand in view")
    pixels = PALM_M / np.median([hand.metres_per_pixel for hand in hands])
    detail = f"the palm is {pixels:.0f} pixels long"
    if pixels < MIN_PALM_PX:
        return Finding("hand size", False, f"{detail}: too small: come closer, or set up a larger --size")
    return Finding("hand size", True, detail)
