"""Frames to points: cameras and their calibration, and the trackers of a pen and of a bare hand."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from airsig_sdk.capture.frames import Camera, StereoFrame
from airsig_sdk.capture.headset import from_openxr, from_unity
from airsig_sdk.stereo.rig import Eye, Rig, to_signer
from airsig_sdk.stereo.stereo_calibration import StereoCalibration

if TYPE_CHECKING:
    from airsig_sdk.capture.cameras.usb import SideBySideCamera, WebcamPair, ZedUsbCamera
    from airsig_sdk.capture.cameras.video import VideoFile
    from airsig_sdk.capture.cameras.zed import SvoFile, ZedCamera
    from airsig_sdk.capture.colours import BallColours
    from airsig_sdk.capture.hand.hand_video import track_hand
    from airsig_sdk.capture.hand.webcam import Webcam
    from airsig_sdk.capture.source import PenSource
    from airsig_sdk.capture.tracking import PenTracker, track_video

__all__ = [
    "BallColours",
    "Camera",
    "Eye",
    "PenSource",
    "PenTracker",
    "Rig",
    "SideBySideCamera",
    "StereoCalibration",
    "StereoFrame",
    "SvoFile",
    "VideoFile",
    "Webcam",
    "WebcamPair",
    "ZedCamera",
    "ZedUsbCamera",
    "from_openxr",
    "from_unity",
    "to_signer",
    "track_hand",
    "track_video",
]

# Otherwise Windows takes seconds over each camera setting. It has to be set before OpenCV is imported.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")

# Most of these bring in OpenCV or the compiler.
_IMPORTED_LATE = {
    "BallColours": "colours",
    "PenSource": "source",
    "PenTracker": "tracking",
    "SideBySideCamera": "cameras.usb",
    "SvoFile": "cameras.zed",
    "VideoFile": "cameras.video",
    "Webcam": "hand.webcam",
    "WebcamPair": "cameras.usb",
    "ZedCamera": "cameras.zed",
    "ZedUsbCamera": "cameras.usb",
    "track_hand": "hand.hand_video",
    "track_video": "tracking",
}


def __getattr__(name: str) -> Any:
    if name not in _IMPORTED_LATE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_IMPORTED_LATE[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_IMPORTED_LATE})
