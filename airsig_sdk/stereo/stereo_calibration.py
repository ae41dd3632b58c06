"""A stereo camera's calibration, at each picture size that it covers."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike

from airsig_sdk.errors import CameraError, UsageError
from airsig_sdk.files import replace_file
from airsig_sdk.stereo.calibration_file import format_rigs, read_rigs
from airsig_sdk.stereo.rig import Rig


class StereoCalibration:
    def __init__(self, rigs: Iterable[Rig]) -> None:
        self._rigs = {rig.size: rig for rig in rigs}
        if not self._rigs:
            raise UsageError("a calibration needs at least one rig")

    @classmethod
    def read(cls, path: str | PathLike[str]) -> StereoCalibration:
        """Read a ZED's SN*.conf, or a file from `airsig calibrate`."""
        return cls(read_rigs(path))

    @classmethod
    def of(cls, calibration: CalibrationLike) -> StereoCalibration:
        """A calibration from itself, from one rig or from its file."""
        if isinstance(calibration, StereoCalibration):
            return calibration
        return cls([calibration]) if isinstance(calibration, Rig) else cls.read(calibration)

    def write(self, path: str | PathLike[str]) -> None:
        replace_file(path, format_rigs(self.rigs).encode())

    @property
    def sizes(self) -> list[tuple[int, int]]:
        """One eye's width and height in each mode, the smallest, which is the fastest, first."""
        return sorted(self._rigs)

    @property
    def rigs(self) -> list[Rig]:
        return [self._rigs[size] for size in self.sizes]

    def rig(self, eye_width: int, eye_height: int) -> Rig:
        # Never scaled from another size: a camera's modes crop its sensor differently.
        if (eye_width, eye_height) not in self._rigs:
            covered = ", ".join(f"{width}x{height}" for width, height in self.sizes)
            raise CameraError(
                f"the calibration does not cover a size of {eye_width}x{eye_height} an eye, only {covered}: "
                "record at one of those sizes, or run airsig calibrate at this one"
            )
        return self._rigs[eye_width, eye_height]


CalibrationLike = StereoCalibration | Rig | str | PathLike[str]
