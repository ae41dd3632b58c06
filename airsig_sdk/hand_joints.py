"""The joints of a tracked hand as a pen: its tip is the index fingertip, and it points through the palm."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import SampleError
from airsig_sdk.limits import MAX_MAGNITUDE, MAX_POINTS

PEN_M = 0.15
PALM_M = 0.09  # from the wrist to the middle knuckle of an adult
_MAX_REACH_M = 0.5  # from the fingertip to the palm: a longer one is not in metres


@dataclass(frozen=True)
class JointLayout:
    """Where a tracker lists the joints. The palm's centre is midway between the two `palm` joints."""

    count: int
    index_tip: int
    palm: tuple[int, int]


LAYOUTS = {
    "mediapipe": JointLayout(21, 8, (0, 9)),  # the wrist and the middle knuckle
    "openxr": JointLayout(26, 10, (0, 0)),  # its own joint, in the middle of the middle metacarpal
    "webxr": JointLayout(25, 9, (10, 11)),  # the two ends of that bone
}


def tip_and_tail(
    joints: Any, layout: str, image_size: tuple[int, int] | None, mirrored: bool
) -> tuple[Floats, Floats]:
    """In the signer's axes, NaN where lost. MediaPipe's tip is (n, 2), as its z is relative to the wrist."""
    if not isinstance(layout, str) or layout not in LAYOUTS:
        raise SampleError(f"layout must be one of {', '.join(LAYOUTS)}")
    points = _joint_array(joints, layout)
    # A tracker that has lost the hand often leaves every joint at zero.
    points[(points == points[:, :1]).all(axis=(1, 2))] = np.nan
    if layout == "mediapipe":
        return _from_picture(points, image_size, mirrored)
    if image_size is not None or mirrored:
        raise SampleError('image_size and mirrored are only for layout="mediapipe"')
    tip, to_palm = _tip_and_reach(points, LAYOUTS[layout])
    if _typical_length(to_palm) > _MAX_REACH_M:
        raise SampleError(f"{layout} joints must be in metres: this hand is too large")
    return tip, tip + PEN_M * _directions(to_palm)


def _from_picture(
    points: Floats, image_size: tuple[int, int] | None, mirrored: bool
) -> tuple[Floats, Floats]:
    """The tip is in picture widths and lies at z = 0. The size of the palm gives the pen's length."""
    seen = points[~np.isnan(points).any(axis=(1, 2)), :, :2]
    if len(seen) and ((seen.min(axis=1) <= 0) & (seen.max(axis=1) >= 0)).all():
        raise SampleError(
            "these are world landmarks, which are centred on the hand and hold no path: "
            "pass hand_landmarks, not hand_world_landmarks"
        )
    # The camera faces the signer, so its right is their left. Its y runs down, and its z towards them.
    points = points * [1 if mirrored else -1, -_height_in_widths(image_size), 1]
    layout = LAYOUTS["mediapipe"]
    tip, to_palm = _tip_and_reach(points, layout)
    wrist, knuckle = layout.palm
    length = PEN_M / PALM_M * _typical_length(points[:, knuckle] - points[:, wrist])
    return tip[:, :2], tip * [1, 1, 0] + length * _directions(to_palm)


def _height_in_widths(image_size: tuple[int, int] | None) -> float:
    try:
        width, height = (1, 1) if image_size is None else image_size
        if 0 < width < np.inf and 0 < height < np.inf:
            return height / width
    except (TypeError, ValueError):
        pass
    raise SampleError("image_size must be the picture's (width, height)")


def _tip_and_reach(points: Floats, layout: JointLayout) -> tuple[Floats, Floats]:
    tip = points[:, layout.index_tip]
    return tip, points[:, layout.palm].mean(axis=1) - tip


def _directions(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, np.nan)


def _typical_length(vectors: Floats) -> float:
    lengths = np.linalg.norm(vectors, axis=1)
    return float(np.median(lengths[lengths > 0])) if (lengths > 0).any() else np.nan


def _joint_array(frames: Any, layout: str) -> Floats:
    """(n, joints, 3). A frame that is None or empty has no hand."""
    count = LAYOUTS[layout].count
    try:
        if len(frames) > MAX_POINTS:
            raise SampleError(f"joints is too long: {len(frames):,} frames, and the limit is {MAX_POINTS:,}")
        points = np.full((len(frames), count, 3), np.nan)
        for row, frame in zip(points, frames, strict=True):
            if frame is None or len(frame) == 0:
                continue
            if len(frame) != count:
                raise SampleError(f"each frame of a {layout} hand has {count} joints, not {len(frame)}")
            is_array = isinstance(frame, np.ndarray) and frame.shape == row.shape
            row[:] = frame if is_array else [_position(joint) for joint in frame]
    except SampleError:
        raise
    except (TypeError, ValueError, KeyError, AttributeError, OverflowError):
        raise SampleError(
            f"joints must have shape (n, {count}, 3): x, y and z of each joint in each frame"
        ) from None
    if (np.abs(points) > MAX_MAGNITUDE).any():
        raise SampleError("joints holds a value that is infinite or too large: mark a lost joint with NaN")
    return points


def _position(joint: Any) -> list[float]:
    """Three numbers, or an object or a mapping with x, y and z, as trackers and their JSON have it."""
    if joint is None:
        x = y = z = None
    elif isinstance(joint, Mapping):
        x, y, z = joint["x"], joint["y"], joint["z"]
    else:
        x, y, z = (joint.x, joint.y, joint.z) if hasattr(joint, "x") else joint
    return [np.nan if value is None else value + 0.0 for value in (x, y, z)]
