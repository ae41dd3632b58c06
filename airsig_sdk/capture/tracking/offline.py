"""Tracks a recording. The pen is also followed backwards, to recover the frames from before it was found."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from os import PathLike

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.cameras.video import VideoFile
from airsig_sdk.capture.colours import BallColours
from airsig_sdk.capture.frames import Camera, StereoFrame
from airsig_sdk.capture.tracking.ball import STALE_S
from airsig_sdk.capture.tracking.pen import PenPose, TrackedPen
from airsig_sdk.capture.tracking.tracker import PenTracker
from airsig_sdk.errors import CameraError
from airsig_sdk.sample import MAX_POINTS, Sample
from airsig_sdk.stereo.stereo_calibration import CalibrationLike

HINDSIGHT_BYTES = 128 * 2**20
GIVE_UP_S = 0.6
STILL_M = 0.03  # something passing in front can make a still ball seem to move this far
SMOOTHING_S, SMOOTHING_ROWS = 0.025, 8  # tuned on video rendered from air-signatures w01-w30


@dataclass
class _Gap:
    """The rows before `end`, which the backward pass did not reach, and the pen as it was at `end`."""

    end: int
    pen: TrackedPen


def track_video(
    path: str | PathLike[str], calibration: CalibrationLike, colours: BallColours | None = None
) -> Sample:
    """A side-by-side video as one sample, a row a frame, in metres from the left eye. NaN where unseen."""
    return to_sample(track_recording(VideoFile(path, calibration), colours))


def to_sample(poses: list[PenPose]) -> Sample:
    t = np.array([pose.t for pose in poses])
    points = np.array([pose.points for pose in poses])
    return Sample(_smooth_range(t, points[:, 0]), _smooth_range(t, points[:, 1]), t)


def _smooth_range(t: Floats, points: Floats) -> Floats:
    """Smooth the distance from the camera, the noisiest axis, with a local parabola. Directions are kept."""
    seen = np.flatnonzero(~np.isnan(points[:, 0]))
    times, ranges = t[seen], np.linalg.norm(points[seen], axis=1)
    near = np.arange(len(seen))[:, None] + np.arange(-SMOOTHING_ROWS, SMOOTHING_ROWS + 1)
    clipped = np.clip(near, 0, len(seen) - 1)
    lags = (times[clipped] - times[:, None]) / SMOOTHING_S
    powers = lags[..., None] ** np.arange(3)
    weighted = (powers * (np.exp(-(lags**2) / 2) * (near == clipped))[..., None]).mT
    changes = (ranges[clipped] - ranges[:, None])[..., None]
    shifts = np.linalg.solve(weighted @ powers + 1e-6 * np.eye(3), weighted @ changes)[:, 0]
    smoothed = points.copy()
    smoothed[seen] *= 1 + shifts / ranges[:, None]
    return smoothed


def track_recording(camera: Camera, colours: BallColours | None = None) -> list[PenPose]:
    """A pose for each frame of a camera that plays the same frames each time that it is opened."""
    rows: list[PenPose] = []
    gaps: list[_Gap] = []
    with camera:
        tracker = PenTracker(camera.rig, colours)
        width, height = camera.rig.size
        recent: deque[StereoFrame] = deque(maxlen=max(8, HINDSIGHT_BYTES // (6 * width * height)))
        too_long = isinstance(camera, VideoFile) and camera.reader.listed_frames > MAX_POINTS
        for frame in camera:
            if too_long or len(rows) == MAX_POINTS:
                raise CameraError(f"the recording is too long: the limit is {MAX_POINTS:,} frames")
            before = tracker.pen
            row = tracker.push(frame)
            if before and tracker.pen is not before and all(ball.travel_m < STILL_M for ball in before.balls):
                _retract(rows, before, tracker.pen)
            if rows and tracker.pen and _adds(row, rows[-1]):
                pen = tracker.pen.reversed()
                if _look_back(pen, rows, recent) and len(rows) > len(recent):
                    gaps.append(_Gap(len(rows) - len(recent), pen))
            rows.append(row)
            recent.append(frame)
    if gaps:
        with camera:
            _fill_gaps(camera, rows, gaps)
    return rows


def _adds(row: PenPose, to: PenPose) -> bool:
    """Whether `row` has a ball that `to` lacks."""
    return any(new and not old for new, old in zip(row.seen, to.seen, strict=True))


def _retract(rows: list[PenPose], still: TrackedPen, moving: TrackedPen | None) -> None:
    """Erase the rows of a pair that never moved, once a moving pen is found somewhere else."""
    if moving is None or math.dist(still.balls[0].point, moving.balls[0].point) < STILL_M:
        return
    for index in reversed(range(len(rows))):
        if rows[index].t < still.balls[0].first_seen_at:
            break
        rows[index] = PenPose.empty(rows[index].t)


def _look_back(pen: TrackedPen, rows: list[PenPose], recent: deque[StereoFrame]) -> bool:
    """Follow the pen backwards to fill in the last rows. True if it ran out of frames before it was done."""
    gained_at = rows[-1].t
    for back, frame in enumerate(reversed(recent), 1):
        if all(rows[-back].seen) or gained_at - frame.t > GIVE_UP_S:
            return False
        if rows[-back].torn:
            continue
        right_t = None if frame.right_t is None else -frame.right_t
        row = pen.follow(StereoFrame(-frame.t, frame.left, frame.right, right_t))
        if _adds(row, rows[-back]):
            rows[-back], gained_at = _merged(rows[-back], row), frame.t
    return gained_at == recent[0].t


def _fill_gaps(frames: Iterable[StereoFrame], rows: list[PenPose], gaps: list[_Gap]) -> None:
    """Fill in long gaps. A pen that went undetected so long was at rest, so look where it was later found."""
    pending = deque(gaps)
    for index, frame in enumerate(islice(frames, max(gap.end for gap in gaps))):
        while index >= pending[0].end:
            pending.popleft()
        if not (all(rows[index].seen) or rows[index].torn):
            pen = pending[0].pen.reversed()
            for ball in pen.balls:
                ball.seen_at, ball.velocity = frame.t - STALE_S / 4, np.zeros(3)
            row = pen.follow(frame)
            if all(row.seen):
                rows[index] = _merged(rows[index], row)


def _merged(old: PenPose, new: PenPose) -> PenPose:
    keep = np.array(old.seen)
    points = np.where(keep[:, None], old.points, new.points)
    return PenPose(old.t, points, np.where(keep[:, None, None], old.discs, new.discs))
