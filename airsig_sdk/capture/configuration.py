"""The camera, calibration and ball colours that `airsig setup` keeps for `AirSig()`."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from airsig_sdk.capture.cameras.live import PAPER_FPS
from airsig_sdk.capture.colours import BallColours
from airsig_sdk.capture.frames import Camera
from airsig_sdk.errors import CameraError, FormatError, UsageError
from airsig_sdk.files import home, read_small_text, replace_file
from airsig_sdk.stereo.calibration_file import format_rigs, parse_rigs
from airsig_sdk.stereo.stereo_calibration import StereoCalibration

if TYPE_CHECKING:
    from airsig_sdk.capture.hand.webcam import Webcam

HOW_TO_SET_UP = (
    "no camera is set up: run `airsig setup webcam` to sign with a finger before any webcam, or "
    "`airsig setup zed` for a pen (`airsig setup --help` lists other cameras); "
    "or pass AirSig(source=...) a camera or any iterable of (t, tip, tail)"
)
MAX_SIDE = 8192  # pixels


class CameraKind(StrEnum):
    WEBCAM = "webcam"
    ZED = "zed"
    ZED_USB = "zed-usb"
    SIDE_BY_SIDE = "side-by-side"
    WEBCAMS = "webcams"
    VIDEO = "video"
    SVO = "svo"


# What each kind takes for its devices: the counts allowed, and the same in words.
_DEVICES = {
    CameraKind.WEBCAM: ((0, 1), "at most one device or video"),
    CameraKind.ZED: ((0, 1), "at most one serial number"),
    CameraKind.ZED_USB: ((0, 1), "at most one device"),
    CameraKind.SIDE_BY_SIDE: ((0, 1), "at most one device"),
    CameraKind.WEBCAMS: ((0, 2), "two devices, the left one first"),
    CameraKind.VIDEO: ((1,), "one file"),
    CameraKind.SVO: ((1,), "one file"),
}


@dataclass(frozen=True)
class Setup:
    kind: CameraKind
    devices: tuple[str, ...] = ()
    calibration: StereoCalibration | None = None
    size: tuple[int, int] | None = None
    fps: float = PAPER_FPS
    colours: BallColours = field(default_factory=BallColours)

    def __post_init__(self) -> None:
        counts, expected = _DEVICES[self.kind]
        bad_serial = self.kind == CameraKind.ZED and not all(map(str.isdecimal, self.devices))
        if len(self.devices) not in counts or bad_serial:
            raise UsageError(f"{self.kind} takes {expected}")
        if not 1 <= self.fps <= 1000:
            raise UsageError("the frame rate must be 1 to 1000")
        if self.kind in (CameraKind.ZED, CameraKind.SVO):
            if self.calibration or self.size:
                raise UsageError(f"{self.kind} gets its calibration and size from the ZED SDK: see zed-usb")
        elif self.is_webcam:
            if self.calibration:
                raise UsageError("one webcam needs no calibration: for a stereo pair, set up webcams")
            if self.size and not (len(self.size) == 2 and all(0 < side <= MAX_SIDE for side in self.size)):
                raise UsageError(f"a picture's width and height must be 1 to {MAX_SIDE}")
        elif self.calibration is None:
            raise UsageError(f"{self.kind} needs --calibration: a ZED's SN*.conf, or from airsig calibrate")
        elif self.size:
            self.calibration.rig(*self.size)

    @property
    def is_webcam(self) -> bool:
        """Whether this is one ordinary camera, which follows a bare hand and not a pen."""
        return self.kind == CameraKind.WEBCAM

    @staticmethod
    def path() -> Path:
        return home() / "camera.json"

    @classmethod
    def saved(cls) -> Setup | None:
        return cls.load() if cls.path().is_file() else None

    @classmethod
    def load(cls) -> Setup:
        if not cls.path().is_file():
            raise CameraError(HOW_TO_SET_UP)
        try:
            saved = json.loads(read_small_text(cls.path()))
            if not isinstance(saved["devices"], list):
                raise FormatError("devices must be a list")
            return cls(
                CameraKind(saved["kind"]),
                tuple(map(str, saved["devices"])),
                StereoCalibration(parse_rigs("\n".join(saved["calibration"])))
                if saved["calibration"]
                else None,
                tuple(saved["size"]) if saved["size"] else None,
                saved["fps"],
                BallColours.from_json(saved["colours"]),
            )
        except (OSError, KeyError, TypeError, ValueError, RecursionError, CameraError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise FormatError(f"{cls.path()}: cannot be read ({cause}): run airsig setup again") from None

    def save(self) -> None:
        """Write one file that includes the calibration, so that the original can be moved or deleted."""
        from airsig_sdk.capture.cameras.video import is_video

        stands_in = self.is_webcam and any(map(is_video, self.devices))
        is_file = stands_in or self.kind in (CameraKind.VIDEO, CameraKind.SVO)
        if is_file and not Path(self.devices[0]).is_file():
            raise UsageError(f"{self.devices[0]}: no such file")
        saved = {
            "kind": self.kind,
            "devices": [str(Path(device).absolute()) if is_file else device for device in self.devices],
            "size": self.size,
            "fps": self.fps,
            "colours": self.colours.to_json(),
            "calibration": format_rigs(self.calibration.rigs).splitlines() if self.calibration else None,
        }
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(self.path(), json.dumps(saved, indent=2).encode())

    def webcam(self) -> Webcam:
        """The `Webcam` source, not yet open. Only for a setup that `is_webcam`."""
        from airsig_sdk.capture.hand.webcam import Webcam

        return Webcam(*self.devices, size=self.size, fps=self.fps)

    def camera(self) -> Camera:
        """The stereo camera, not yet open."""
        from airsig_sdk.capture.cameras import usb, video, zed

        if self.is_webcam:
            raise CameraError("this needs a stereo camera, and one webcam is set up")
        if self.kind == CameraKind.SVO:
            return zed.SvoFile(*self.devices)
        if self.calibration is None:
            return zed.ZedCamera(*map(int, self.devices), fps=self.fps)
        if self.kind == CameraKind.VIDEO:
            return video.VideoFile(self.devices[0], self.calibration)
        if self.kind == CameraKind.WEBCAMS:
            return usb.WebcamPair(self.calibration, *self.devices, size=self.size, fps=self.fps)
        single = usb.ZedUsbCamera if self.kind == CameraKind.ZED_USB else usb.SideBySideCamera
        return single(self.calibration, *self.devices, size=self.size, fps=self.fps)
