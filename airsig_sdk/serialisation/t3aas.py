"""Reads the CSV files of the SliT-CNN paper (T3AAS-v1), which have no header and no clock.

Six columns are tip XYZ, then tail XYZ. Twelve are the raw form: (x, y, radius) of the tail and of the tip
in the left picture, then in the right, as shares of its width, height and height; -1 for a hidden ball.
"""

from dataclasses import replace

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import FormatError
from airsig_sdk.serialisation.channels import Channels
from airsig_sdk.serialisation.column_names import TAIL, TIP
from airsig_sdk.serialisation.table import Table
from airsig_sdk.stereo.rig import Eye, Rig, to_signer
from airsig_sdk.stereo.stereo_calibration import StereoCalibration

WIDTH = 6
RAW_WIDTH = 12
RAW_NAMES = [
    f"{eye}_{ball}_{part}" for eye in ("left", "right") for ball in ("tail", "tip") for part in "xyr"
]
HIDDEN = -1

# The paper's pictures were rectified by the SDK of a ZED 2 at VGA, whose own calibration is not published.
_NOMINAL_EYE = Eye(np.array([[264.0, 0, 336], [0, 264, 188], [0, 0, 1]]))
NOMINAL_RIG = Rig(_NOMINAL_EYE, _NOMINAL_EYE, np.eye(3), np.array([-0.12, 0, 0]), (672, 376))
# How far the eyes may disagree, as a share of the height, before the calibration must be another camera's.
MAX_MISFIT = 2 / 376
# A raw file has no place for its picture size. Pixels written in whole steps show it: only the true size
# turns the shares back into whole steps.
STEPS_PER_PIXEL = 10_000


def read_t3aas(table: Table, first_row: list[str], calibration: StereoCalibration | None) -> Channels:
    # pandas heads unnamed columns with their numbers, and its index with an empty cell.
    index = int(first_row[0] == "")
    if first_row[index:] == [str(column) for column in range(len(first_row) - index)]:
        table, width = replace(table, start=table.start + 1), len(first_row) - index
    else:
        index, width = 0, table.width
        if width in (WIDTH + 1, RAW_WIDTH + 1) and not first_row[-1]:
            table, width = replace(table, width=width - 1), width - 1
    if width == RAW_WIDTH:
        return _triangulated(_balls(table, index), calibration)
    if width != WIDTH:
        raise FormatError(
            f"line {table.start + 1}: {width} columns of numbers, with no header that names tip_x and tip_y "
            "(or x and y) and no SVC 2004 count of points above them"
        )
    values = table.numbers({name: column for column, name in enumerate(TIP + TAIL, index)})
    return Channels(tip=values[:, :3], tail=values[:, 3:])


def _balls(table: Table, index: int) -> Floats:
    """(row, eye, ball, x y), NaN where hidden."""
    values = table.numbers({name: column for column, name in enumerate(RAW_NAMES, index)})
    balls = values.reshape(-1, 2, 2, 3)
    balls = np.where((balls[..., :2] == HIDDEN).all(axis=3, keepdims=True), np.nan, balls)
    # The centre of a ball at the edge can lie a little outside the picture.
    if len(outside := np.argwhere(np.abs(balls.reshape(-1, RAW_WIDTH) - 0.5) > 0.75)):
        row, column = outside[0]
        raise FormatError(
            f"line {table.rows(keep_bare=True)[row][0]}, column {RAW_NAMES[column]}: 12 columns are the raw "
            "form of T3AAS-v1, whose values are 0 to 1, or -1 for all three of a hidden ball"
        )
    return balls[..., :2]


def _triangulated(balls: Floats, calibration: StereoCalibration | None) -> Channels:
    rig = _fitting_rig(balls, calibration) if calibration else NOMINAL_RIG
    points = to_signer(rig.triangulate(balls[:, 0] * rig.size, balls[:, 1] * rig.size))
    if np.isnan(points).all() and not np.isnan(balls).any(axis=(1, 3)).all():
        raise FormatError("read as the raw form of T3AAS-v1, no ball is in front: are the eyes swapped?")
    return Channels(tip=points[:, 1], tail=points[:, 0])


def _fitting_rig(balls: Floats, calibration: StereoCalibration) -> Rig:
    """The rig for the picture size that the file's rounding reveals, or else for the smallest size."""
    shares = balls[~np.isnan(balls).any(axis=3)] * STEPS_PER_PIXEL
    rig = next((rig for rig in calibration.rigs if _whole(shares * rig.size)), calibration.rigs[0])
    if _misfit(balls, rig) > MAX_MISFIT:
        raise FormatError(
            "the balls' positions do not fit this calibration: it is another camera's, or the pictures were "
            "rectified, and then the file reads without one"
        )
    return rig


def _whole(steps: Floats) -> bool:
    return np.allclose(steps, steps.round(), rtol=0, atol=0.01)


def _misfit(balls: Floats, rig: Rig) -> float:
    left, right = balls[:, 0] * rig.size, balls[:, 1] * rig.size
    errors = np.linalg.norm(rig.project(rig.triangulate(left, right))[0] - left, axis=-1)
    errors = np.nan_to_num(errors, nan=np.inf)[~np.isnan(left + right).any(axis=-1)]
    return float(np.median(errors)) / rig.size[1] if len(errors) else 0.0
