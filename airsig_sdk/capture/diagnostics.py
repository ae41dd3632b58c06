"""The checks of `airsig doctor`."""

import time
from dataclasses import dataclass

import cv2
import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.colours import BallColours
from airsig_sdk.capture.exposure import CLIPPED, ExposureControl, has_clipped_ball
from airsig_sdk.capture.frames import Camera, StereoFrame
from airsig_sdk.capture.tracking import PenTracker
from airsig_sdk.errors import CameraError
from airsig_sdk.stereo.rig import Rig

MIN_FPS = 24.0
MIN_SHARE_OF_RATE = 0.8
MIN_SEEN_SHARE = 0.7
MIN_DETAILS = 20
MIN_BRIGHTEST = 30  # grey levels
MAX_RESTARTS = 6
MAX_ROW_ERROR = 1.0 / 376  # as a share of the picture's height


@dataclass(frozen=True)
class Finding:
    """`ok` is None for what could not be checked."""

    check: str
    ok: bool | None
    detail: str


def diagnose(
    camera: Camera, colours: BallColours, seconds: float, expected_fps: float | None = None
) -> tuple[list[Finding], StereoFrame]:
    """Watch an open camera for `seconds` of its own clock. The frame is the last one seen."""
    tracker, frames = PenTracker(camera.rig, colours), iter(camera)
    if (frame := next(frames, None)) is None:
        raise CameraError("the recording has no frames")
    tracker.push(frame)  # the first frame may wait for the compiler
    exposure, poses, spent = ExposureControl(camera), [], 0.0
    darkened = 0
    for frame in frames:
        started = time.perf_counter()
        poses.append(tracker.push(frame))
        spent += time.perf_counter() - started
        if exposure.update(frame, poses[-1].seen) and darkened < MAX_RESTARTS:
            poses, spent, darkened = [], 0.0, darkened + 1  # judge the camera at its new exposure
        elif frame.t >= poses[0].t + seconds:
            break
    if len(poses) < 2:
        raise CameraError("the camera gave too few frames to check")
    balls = [
        _ball("tip", np.array([pose.tip for pose in poses])),
        _ball("tail", np.array([pose.tail for pose in poses])),
    ]
    findings = [
        Finding("camera", True, "{}x{} an eye".format(*frame.size)),
        check_rate((len(poses) - 1) / (poses[-1].t - poses[0].t), spent / len(poses), expected_fps),
        check_calibration(camera.rig, frame),
        *balls,
        _exposure(frame, tracked=all(ball.ok for ball in balls)),
    ]
    return findings, frame


def check_calibration(rig: Rig, frame: StereoFrame) -> Finding:
    """Check that details seen by both eyes lie on the epipolar lines of the calibration."""
    left, right = _shared_details(frame)
    if len(left) < MIN_DETAILS:
        return Finding("calibration", None, "the view is too plain to check it: put more things in sight")
    rays = rig.left.rays(left) @ rig.rotation.T, rig.right.rays(right)
    lines = np.cross(rig.translation, rays[0])
    off = np.abs(np.vecdot(lines, rays[1])) / np.linalg.norm(lines[:, :2], axis=1)
    # Not the median: on tiles or a chessboard, most details can be matched to the wrong copy.
    error = float(np.quantile(off, 0.25) * rig.right.focal[1])
    detail = (
        f"baseline {rig.baseline * 1000:.1f} mm; a quarter of {len(left)} details agree to {error:.2f} px"
    )
    if error > MAX_ROW_ERROR * rig.size[1]:
        return Finding(
            "calibration", False, f"{detail}: it is another camera's, or the eyes moved or swapped"
        )
    return Finding("calibration", True, detail)


def _exposure(frame: StereoFrame, *, tracked: bool) -> Finding:
    if tracked:
        return Finding("exposure", True, "both balls keep their colour")
    if has_clipped_ball(frame.left, white=True) or np.median(frame.left[::4, ::4]) >= CLIPPED:
        advice = "light the room behind the pen, take direct light off it, or shorten the camera's exposure"
        return Finding("exposure", False, f"the pen looks overexposed, which changes its colours: {advice}")
    if np.quantile(frame.left, 0.999) < MIN_BRIGHTEST:
        return Finding("exposure", False, "the picture is too dark: add light, and uncover the lens")
    return Finding("exposure", None, "it can be checked only with the pen in view")


def check_rate(fps: float, tracking_s: float, expected: float | None, least: float = MIN_FPS) -> Finding:
    detail = f"{fps:.1f} frames a second, each tracked in {tracking_s * 1000:.1f} ms"
    if fps >= max(least, MIN_SHARE_OF_RATE * (expected or 0)):
        return Finding("frame rate", True, detail)
    wanted = max(least, expected or 0)
    return Finding(
        "frame rate", False, f"{detail}; too slow, expected {wanted:g}: try more light, and a USB 3 port"
    )


def _ball(name: str, points: Floats) -> Finding:
    seen = points[~np.isnan(points).any(axis=1)]
    detail = f"seen in {len(seen) / len(points):.0%} of frames"
    if len(seen) < MIN_SEEN_SHARE * len(points):
        advice = f"hold the pen in view of both eyes, or teach its colour with airsig setup --{name}"
        return Finding(name, False, f"{detail}: {advice}")
    return Finding(name, True, f"{detail}, {np.median(seen[:, 2]):.2f} m away")


def _shared_details(frame: StereoFrame) -> tuple[Floats, Floats]:
    detector = cv2.SIFT.create(1000)
    (left, left_descriptors), (right, right_descriptors) = (
        detector.detectAndCompute(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), None)
        for image in (frame.left, frame.right)
    )
    candidates = (
        cv2.BFMatcher().knnMatch(left_descriptors, right_descriptors, 2) if len(left) > 1 < len(right) else []
    )
    # A detail counts only if nothing else looks nearly as much like it.
    sure = [best for best, second in candidates if best.distance < 0.6 * second.distance]
    return np.array([left[m.queryIdx].pt for m in sure]), np.array([right[m.trainIdx].pt for m in sure])
