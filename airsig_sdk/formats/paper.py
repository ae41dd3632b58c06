"""Writes the CSV files of the SliT-CNN paper, which `serialisation.t3aas` describes and reads."""

from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import SampleError
from airsig_sdk.sample import Sample
from airsig_sdk.serialisation.t3aas import HIDDEN, RAW_WIDTH, STEPS_PER_PIXEL, WIDTH
from airsig_sdk.serialisation.writing import write_text


def write_raw(path: str | PathLike[str], tip: ArrayLike, tail: ArrayLike, size: tuple[int, int]) -> None:
    """`tip` and `tail` are (n, 2, 3): x, y and radius in the left and right eye's pixels, NaN if hidden."""
    width, height = size
    steps = np.round(np.stack([tail, tip], axis=2) * STEPS_PER_PIXEL)
    balls = steps / STEPS_PER_PIXEL / (width, height, height)
    hidden = np.isnan(balls).any(axis=(1, 3), keepdims=True)  # from one eye is from both, as in the paper
    _write(path, np.where(hidden, HIDDEN, balls).reshape(-1, RAW_WIDTH))


def write_tip_tail(path: str | PathLike[str], points: Sample | Floats) -> None:
    """A sample, or (n, 6) such as its spline. As in the paper, rows with a hidden ball are left out."""
    if isinstance(points, Sample):
        points = points.tip if points.tail is None else np.hstack([points.tip, points.tail])
    if points.shape[1] != WIDTH or np.isnan(points).any(axis=1).all():
        raise SampleError("the tip-tail form needs a row in which both balls were seen in the air")
    _write(path, points[~np.isnan(points).any(axis=1)])


def _write(path: str | PathLike[str], rows: Floats) -> None:
    cells = ((repr(value).removesuffix(".0") for value in row) for row in rows.tolist())
    write_text(path, "".join(",".join(row) + "\n" for row in cells))
