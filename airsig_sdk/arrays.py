"""The array type and the array helper that every package shares."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def interpolate(at: ArrayLike, known: ArrayLike, rows: Floats) -> Floats:
    """`numpy.interp` for each column of `rows`, which has a row for each of the rising places in `known`."""
    places, wanted = np.asarray(known), np.asarray(at)
    return np.stack([np.interp(wanted, places, column) for column in rows.T], axis=-1)
