"""The ZED's SN*.conf. Our own file is the same, with sizes such as 640x480 for the names of its modes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import numpy as np

from airsig_sdk.errors import FormatError
from airsig_sdk.files import read_small_text
from airsig_sdk.stereo.rig import Eye, Rig

ZED_MODES = {
    "VGA": (672, 376),
    "SVGA": (960, 600),
    "HD": (1280, 720),
    "FHD": (1920, 1080),
    "FHD1200": (1920, 1200),
    "2K": (2208, 1242),
}
BASELINE_MM = (5.0, 5000.0)
PINHOLE = ("fx", "fy", "cx", "cy")
DISTORTION = ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6")
SHIFT = ("Baseline", "TY", "TZ")
TURN = ("RX", "CV", "RZ")

_EYE = re.compile(r"(?:LEFT|RIGHT)_CAM_(\w+)")
_SIZE = re.compile(r"([1-9]\d{0,4})X([1-9]\d{0,4})")
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d{1,3})?", re.IGNORECASE)


@dataclass
class _Section:
    """An INI section that keeps each value's line number for error messages, which configparser does not."""

    name: str
    line: int
    entries: dict[str, tuple[int, str]] = field(default_factory=dict)

    def __contains__(self, key: str) -> bool:
        return key.upper() in self.entries

    def number(self, key: str, low: float = -1e6, high: float = 1e6, default: float | None = None) -> float:
        if key not in self:
            if default is None:
                raise FormatError(f"line {self.line}: [{self.name}] has no {key}")
            return default
        line, text = self.entries[key.upper()]
        plain = text.strip("\"'").replace(",", ".").replace("\N{MINUS SIGN}", "-")
        if not _NUMBER.fullmatch(plain):
            raise FormatError(f"line {line}: {key} is {text[:24]!r}, which is not a number")
        if not low <= float(plain) <= high:
            unit = " millimetres" if key.startswith(SHIFT) else ""
            raise FormatError(f"line {line}: {key} is {text[:24]}, outside {low:g} to {high:g}{unit}")
        return float(plain)


def read_rigs(path: str | PathLike[str]) -> list[Rig]:
    if not isinstance(path, str | PathLike):
        raise FormatError(f"expected the path of a calibration file, not {type(path).__name__}")
    try:
        return parse_rigs(read_small_text(Path(path)))
    except OSError as error:
        raise FormatError(f"{path}: cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise FormatError(f"{path}: {error}") from None


def parse_rigs(text: str) -> list[Rig]:
    sections = _sections(text)
    modes = {found[1] for name in sections if (found := _EYE.fullmatch(name))}
    rigs = [_rig(sections, mode, size) for mode in sorted(modes) if (size := _size(mode))]
    if not rigs:
        raise FormatError("not a stereo calibration: it has no section such as [LEFT_CAM_VGA]")
    return rigs


def format_rigs(rigs: Iterable[Rig]) -> str:
    import cv2

    lines = ["# Stereo calibration. Eyes in pixels; [STEREO] in millimetres and radians."]
    stereo = ["", "[STEREO]"]
    for rig in rigs:
        mode = "{}x{}".format(*rig.size)
        for side, eye in (("LEFT", rig.left), ("RIGHT", rig.right)):
            values = zip(PINHOLE + DISTORTION, [*eye.focal, *eye.centre, *eye.distortion], strict=True)
            lines += ["", f"[{side}_CAM_{mode}]", *(f"{key}={value}" for key, value in values)]
        pose = [*rig.translation * (-1000, 1000, 1000), *cv2.Rodrigues(rig.rotation)[0].ravel()]
        stereo += [f"{key}_{mode}={value}" for key, value in zip(SHIFT + TURN, pose, strict=True)]
    return "\n".join([*lines, *stereo, ""])


def _sections(text: str) -> dict[str, _Section]:
    sections: dict[str, _Section] = {}
    section = None
    for line, whole in enumerate(text.split("\n"), 1):
        content = re.split("[#;]", whole, maxsplit=1)[0].strip()
        if content.startswith("[") and content.endswith("]"):
            name = _name(content[1:-1])
            section = sections.setdefault(name, _Section(name, line))
        elif content and section:  # a title above the first section does no harm
            key, *value = re.split("[=:]", content, maxsplit=1)
            if not value:
                raise FormatError(f"line {line}: expected key=value or [SECTION], found {content[:24]!r}")
            first, earlier = section.entries.setdefault(_name(key), (line, value[0].strip()))
            if earlier != value[0].strip():
                raise FormatError(f"line {line}: {key.strip()[:24]} has another value on line {first}")
    return sections


def _name(text: str) -> str:
    return text.strip().upper().replace("RESOLUTION_", "")


def _size(mode: str) -> tuple[int, int] | None:
    if found := _SIZE.fullmatch(mode):
        return int(found[1]), int(found[2])
    return ZED_MODES.get({"HD720": "HD", "HD1080": "FHD", "HD2K": "2K"}.get(mode, mode))


def _rig(sections: dict[str, _Section], mode: str, size: tuple[int, int]) -> Rig:
    import cv2

    for name in (f"LEFT_CAM_{mode}", f"RIGHT_CAM_{mode}", "STEREO"):
        if name not in sections:
            raise FormatError(f"the section [{name}] is missing: is the file cut off?")
    left, right = (
        _eye(sections[f"{side}_CAM_{mode}"], sections.get(f"{side}_DISTO"), size)
        for side in ("LEFT", "RIGHT")
    )
    stereo = sections["STEREO"]
    baseline, *offsets = (f"{key}_{mode}" if f"{key}_{mode}" in stereo else key for key in SHIFT)
    shift = [-stereo.number(baseline, *BASELINE_MM), *(stereo.number(key, default=0) for key in offsets)]
    turn = [stereo.number(f"{key}_{mode}", -np.pi, np.pi) for key in TURN]
    return Rig(left, right, np.asarray(cv2.Rodrigues(np.array(turn))[0]), np.array(shift) / 1000, size)


def _eye(section: _Section, rational: _Section | None, size: tuple[int, int]) -> Eye:
    width, height = size
    fx, fy = (section.number(key, width / 20, width * 20) for key in ("fx", "fy"))
    cx, cy = section.number("cx", 0, width), section.number("cy", 0, height)
    for terms in filter(None, (rational, section)):
        if "k4" in terms and "p1" not in terms:
            raise FormatError(
                f"line {terms.line}: [{terms.name}] has k4 and no p1, which is a fisheye model that AirSig "
                "does not have: make a calibration with airsig calibrate"
            )
        # The ZED SDK is reported to use the eight rational terms where a file has them.
        optional = () if terms is rational else DISTORTION[2:]
        distortion = [terms.number(key, default=0 if key in optional else None) for key in DISTORTION]
        if any(distortion):
            break
    return Eye(np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), np.array(distortion))
