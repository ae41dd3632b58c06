"""Two of the paper's forms of a signature: a fixed number of points on a spline, and a picture."""

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import SampleError
from airsig_sdk.sample import Sample

POINTS = 512
IMAGE_SIZE = 224
_MARGIN = 0.04
_SUBPIXEL_BITS = 4


def spline(sample: Sample) -> Floats:
    """(POINTS, 6): tip, then tail, on a cubic B-spline through the rows in which both were tracked.

    It is (POINTS, 3) without a tail, and a pad lies at z = 0. Points are evenly spaced in rows, so they
    crowd where the pen is slow.
    """
    from scipy.interpolate import make_interp_spline

    rows = np.pad(sample.tip, ((0, 0), (0, 3 - sample.tip.shape[1])))
    if sample.has_tail and sample.tail is not None:
        rows = np.hstack([rows, sample.tail])
    rows = _tracked(rows)
    return make_interp_spline(np.linspace(0, 1, len(rows)), rows, min(3, len(rows) - 1))(
        np.linspace(0, 1, POINTS)
    )


def trace_image(points: Floats, size: int = IMAGE_SIZE) -> NDArray[np.uint8]:
    """(size, size): the first two columns as the signer sees them, black on white, filling the frame."""
    import cv2

    flat = _tracked(points[:, :2])
    low, high = flat.min(axis=0), flat.max(axis=0)
    centred = (flat - (low + high) / 2) / ((high - low).max() or 1.0)
    # Drawn large and shrunk, so that a small picture's line is thinner than its pixels.
    side = max(size, IMAGE_SIZE)
    pixels = (0.5 + centred * [1, -1] * (1 - 2 * _MARGIN)) * (side - 1)
    line = np.round(pixels * 2**_SUBPIXEL_BITS).astype(np.int32)
    image = np.full((side, side), 255, np.uint8)
    cv2.polylines(image, [line], False, (0,), 2 * side // IMAGE_SIZE, cv2.LINE_AA, _SUBPIXEL_BITS)
    return np.asarray(cv2.resize(image, (size, size), interpolation=cv2.INTER_AREA), np.uint8)


def _tracked(rows: Floats) -> Floats:
    rows = rows[~np.isnan(rows).any(axis=1)]
    if len(rows) < 2:
        raise SampleError("the sample has fewer than two tracked points, so no curve can be drawn")
    return rows
