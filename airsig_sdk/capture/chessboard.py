"""Calibrates a stereo camera from views of a chessboard."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from airsig_sdk.capture.frames import Image
from airsig_sdk.errors import CameraError, UsageError
from airsig_sdk.stereo.calibration_file import BASELINE_MM
from airsig_sdk.stereo.rig import Eye, Rig

Corners = NDArray[np.float32]

MIN_VIEWS = 6
MAX_VIEWS = 60  # the fit's time grows with the cube of this, and more views add little
MAX_ERROR_PX = 1.0  # for each 640 pixels of width
OUTLIER_RATIO = 3.0
# Boards that all face one way fit well at any focal length, so a small error alone proves nothing.
MIN_TILT_DEGREES = 15.0


@dataclass(frozen=True)
class BoardView:
    """The board's corners in both eyes, (n, 2) each, in pictures of `size`."""

    name: str
    left: Corners
    right: Corners
    size: tuple[int, int]


@dataclass(frozen=True)
class ChessboardFit:
    """`error_px` is the RMS reprojection error over both eyes of the views that were used."""

    rig: Rig
    error_px: float
    used: list[str]
    left_out: list[str]


@dataclass(frozen=True)
class Chessboard:
    """`columns` and `rows` count inner corners; `square` is a square's side in metres."""

    columns: int
    rows: int
    square: float

    def __post_init__(self) -> None:
        if not 3 <= min(self.columns, self.rows) < max(self.columns, self.rows) <= 50:
            raise UsageError("a board needs 3 to 50 inner corners each way, and more one way than the other")
        if not 0.002 <= self.square <= 0.5:
            raise UsageError("a square of the board must be 2 to 500 mm wide")

    def find(self, name: str, left: Image, right: Image) -> BoardView | None:
        if left.shape != right.shape:
            raise CameraError(f"{name}: the left and right pictures differ in size")
        if (first := self._corners(left)) is None or (second := self._corners(right)) is None:
            return None
        # The two eyes may count the corners from opposite ends.
        if (first[-1] - first[0]) @ (second[-1] - second[0]) < 0:
            second = second[::-1].copy()
        return BoardView(name, first, second, (left.shape[1], left.shape[0]))

    def calibrate(self, views: Sequence[BoardView]) -> ChessboardFit:
        """Fit a rig, leaving out views that fit far worse than the rest, as when the board moved."""
        if len({view.size for view in views}) > 1:
            raise CameraError("the pictures differ in size: calibrate one size at a time")
        kept = [
            views[i] for i in np.linspace(0, len(views) - 1, min(len(views), MAX_VIEWS)).round().astype(int)
        ]
        while True:
            if len(kept) < MIN_VIEWS:
                raise CameraError(
                    f"only {len(kept)} good pairs show a whole board of {self.columns}x{self.rows} inner "
                    f"corners in both eyes, and {MIN_VIEWS} are needed"
                )
            rig, errors, tilt = self._fit(kept)
            limit = MAX_ERROR_PX * max(1, rig.size[0] / 640)
            if errors.max() <= max(OUTLIER_RATIO * np.median(errors), limit / 2):
                break
            del kept[errors.argmax()]
        error = float(np.sqrt(np.mean(errors**2)))
        _check(rig, error, limit, tilt)
        used = [view.name for view in kept]
        return ChessboardFit(rig, error, used, [view.name for view in views if view.name not in used])

    def _corners(self, image: Image) -> Corners | None:
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        flags = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_NORMALIZE_IMAGE | cv2.CALIB_CB_FAST_CHECK
        found, corners = cv2.findChessboardCorners(grey, (self.columns, self.rows), flags=flags)
        if not found:
            return None
        grid = corners.reshape(self.rows, self.columns, 2)
        spacing = min(np.linalg.norm(np.diff(grid, axis=axis), axis=2).min() for axis in (0, 1))
        # A window that reaches the next corner, or the board's edge, is pulled towards it.
        reach = max(2, round(spacing / 4))
        until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-3)
        refined = cv2.cornerSubPix(grey, corners, (reach, reach), (-1, -1), until)
        return np.asarray(refined, np.float32).reshape(-1, 2)

    def _fit(self, views: Sequence[BoardView]) -> tuple[Rig, NDArray[np.float64], float]:
        """The rig, each view's error, and the widest angle between two boards."""
        grid = np.zeros((self.columns * self.rows, 3), np.float32)
        grid[:, :2] = np.mgrid[: self.columns, : self.rows].T.reshape(-1, 2) * self.square
        boards, size = [grid] * len(views), views[0].size
        lefts, rights = [view.left for view in views], [view.right for view in views]
        try:
            _, left, left_lens, turns, _ = cv2.calibrateCamera(boards, lefts, size, np.eye(3), np.zeros(5))
            _, right, right_lens, *_ = cv2.calibrateCamera(boards, rights, size, np.eye(3), np.zeros(5))
            start = (left, left_lens, right, right_lens, size, np.eye(3), np.zeros((3, 1)))
            _, left, left_lens, right, right_lens, rotation, translation, *_, errors = (
                cv2.stereoCalibrateExtended(
                    boards, lefts, rights, *start, flags=cv2.CALIB_USE_INTRINSIC_GUESS
                )
            )
        except cv2.error:
            raise CameraError("no calibration fits: show the board at more angles and places") from None
        eyes = Eye(np.asarray(left), np.asarray(left_lens)), Eye(np.asarray(right), np.asarray(right_lens))
        rig = Rig(*eyes, np.asarray(rotation), np.asarray(translation), size)
        normals = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in turns])
        tilt = np.degrees(np.arccos(min(1, np.abs(normals @ normals.T).min())))
        return rig, np.sqrt(np.mean(np.square(errors), axis=1)), float(tilt)


def _check(rig: Rig, error: float, limit: float, tilt: float) -> None:
    if not error <= limit:
        raise CameraError(
            f"the calibration is off by {error:.2f} px, and the limit is {limit:.2f}: keep the board "
            "flat and still, and the cameras fixed"
        )
    if tilt < MIN_TILT_DEGREES:
        raise CameraError("the board faces the same way in every pair: tilt it up, down, left and right")
    if rig.translation[0] > 0:
        raise CameraError("left and right are swapped: the left eye is on the left as the cameras see it")
    if -1000 * rig.translation[0] < max(BASELINE_MM[0], 500 * rig.baseline):
        raise CameraError("the eyes are not side by side: check the pairs, and the size of a square")
