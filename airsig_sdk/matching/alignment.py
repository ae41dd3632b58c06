"""Dynamic time warping of one feature sequence against another."""

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.compiled import compiled, inner
from airsig_sdk.errors import UsageError

Frames = NDArray[np.float32]
Path = NDArray[np.int32]
Starts = NDArray[np.int64]

# A path stays this near the diagonal. The cap keeps time and memory linear in long signatures.
BAND_SHARE = 0.25
MAX_BAND_FRAMES = 96
# Parts of one length, not of one number, or short signatures would gain more from having several references.
PART_FRAMES = 3
_FEATURE_BLOCK = 4  # the distance loop takes this many features a pass
# Rows are filled this many at a time: they share loads, and their chains of minima overlap in the processor.
_ROWS = 4


def parts(probe: Frames, reference: Frames) -> Frames:
    """Two rows, with a column for each part of the probe: its mean distance, and its share of the path."""
    return align(probe, reference)[2]


def whole(parts: Frames) -> float:
    """The distance that `parts` add up to: the mean over the moments that the cheapest path pairs."""
    return float(parts[0] @ parts[1])


def align(probe: Frames, reference: Frames) -> tuple[Path, Frames, Frames]:
    """The cheapest path through two (features, frames) arrays.

    Gives its (steps, 2) pairs of frames, the distance within each pair, and the `parts`.
    """
    (features, rows), columns = probe.shape, reference.shape[1]
    if features != len(reference) or not rows or not columns:  # compiled code checks no bounds
        raise UsageError(f"features of shapes {probe.shape} and {reference.shape} cannot be aligned")
    reach = min(int(BAND_SHARE * columns), MAX_BAND_FRAMES) + columns // rows + 1
    band = min((2 * reach + 16) // 16 * 16, columns)
    # A window of columns holds the bands of _ROWS rows, in whole vectors.
    drift = (_ROWS - 1) * (columns - 1) // max(rows - 1, 1) + 1
    shape = (rows + _ROWS - 1) // _ROWS * _ROWS, min((band + drift + 7) // 8 * 8, columns)
    # Allocated here, since each kind of array that compiled code makes is slow to compile.
    local, total, starts = (
        np.empty(shape, np.float32),
        np.empty(shape, np.float32),
        np.empty(shape[0], np.int64),
    )
    path, distances = np.empty((rows + columns + 1, 2), np.int32), np.empty(rows + columns + 1, np.float32)
    parts = np.zeros((2, (rows - 1) // PART_FRAMES + 1), np.float32)
    _fill(probe, reference, band, distances, local, total, starts)
    first = _trace_back(local, total, starts, rows, path, distances, parts)
    return path[first:], distances[first:], parts


@compiled
def _fill(
    probe: Frames, reference: Frames, band: int, above: Frames, local: Frames, total: Frames, starts: Starts
) -> None:
    """Each cell's own distance and its cheapest total, and the column at which each row's window starts.

    `above` is spare room for the previous row of totals, by column + 1 so that column -1 is no special case.
    """
    rows, columns, (padded, window) = probe.shape[1], reference.shape[1], local.shape
    for column in range(columns + 1):
        above[column] = np.inf if column else 0.0
    for first in range(0, padded, _ROWS):
        start = min(_band_start(first, rows, columns, band), columns - window)
        for row in range(first, first + _ROWS, 2):
            _distances(probe, row, reference, start, local)
        for row in range(first, first + _ROWS):
            starts[row] = start
            before = _band_start(row, rows, columns, band) - start
            for k in range(window - band):
                local[row, k if k < before else k + band] = np.inf
        _extend(above, start, first, local, total)


@inner
def _band_start(row: int, rows: int, columns: int, band: int) -> int:
    return min(max(min(row, rows - 1) * (columns - 1) // max(rows - 1, 1) - band // 2, 0), columns - band)


@inner
def _distances(probe: Frames, row: int, reference: Frames, start: int, out: Frames) -> None:
    """Of two rows. Rows past the probe's end repeat its last."""
    # Unsigned indices need no wrap-around test, which lets the loops vectorise.
    first, window = np.uint64(start), np.uint64(out.shape[1])
    a, b = min(row, probe.shape[1] - 1), min(row + 1, probe.shape[1] - 1)
    for k in range(window):
        out[row, k] = out[row + 1, k] = 0
    blocked = len(probe) // _FEATURE_BLOCK * _FEATURE_BLOCK
    for f in range(blocked, len(probe)):
        for k in range(window):
            out[row, k] += (reference[f, first + k] - probe[f, a]) ** 2
            out[row + 1, k] += (reference[f, first + k] - probe[f, b]) ** 2
    for f in range(0, blocked, _FEATURE_BLOCK):
        a0, a1, a2, a3 = probe[f, a], probe[f + 1, a], probe[f + 2, a], probe[f + 3, a]
        b0, b1, b2, b3 = probe[f, b], probe[f + 1, b], probe[f + 2, b], probe[f + 3, b]
        for k in range(window):
            j = first + k
            r0, r1, r2, r3 = reference[f, j], reference[f + 1, j], reference[f + 2, j], reference[f + 3, j]
            out[row, k] += (r0 - a0) ** 2 + (r1 - a1) ** 2 + (r2 - a2) ** 2 + (r3 - a3) ** 2
            out[row + 1, k] += (r0 - b0) ** 2 + (r1 - b1) ** 2 + (r2 - b2) ** 2 + (r3 - b3) ** 2
    for k in range(window):
        out[row, k], out[row + 1, k] = np.sqrt(out[row, k]), np.sqrt(out[row + 1, k])


@inner
def _extend(above: Frames, start: int, row: int, local: Frames, total: Frames) -> None:
    """The totals of _ROWS rows from `row` on, a column at a time."""
    corner, first = above[start], np.uint64(start + 1)
    above[start] = a = b = c = d = np.float32(np.inf)
    for k in range(np.uint64(local.shape[1])):
        up = above[first + k]
        next_a = _cheapest(corner, up, a, local[row, k])
        next_b = _cheapest(a, next_a, b, local[row + 1, k])
        next_c = _cheapest(b, next_b, c, local[row + 2, k])
        d = above[first + k] = _cheapest(c, next_c, d, local[row + 3, k])
        corner, a, b, c = up, next_a, next_b, next_c
        total[row, k], total[row + 1, k], total[row + 2, k], total[row + 3, k] = a, b, c, d


@inner
def _cheapest(diagonal: np.float32, up: np.float32, left: np.float32, here: np.float32) -> np.float32:
    """A diagonal step uses up a frame of both sequences, so it counts twice."""
    return min(min(diagonal + here, up), left) + here


@compiled
def _trace_back(
    local: Frames, total: Frames, starts: Starts, rows: int, path: Path, distances: Frames, parts: Frames
) -> int:
    """Fill `path` and `distances` from their ends backwards, and give the index of the first step."""
    width = total.shape[1]
    row, column = rows - 1, starts[-1] + width - 1
    step, frames = len(path), row + column + 2
    while row >= 0:
        step -= 1
        here = local[row, column - starts[row]]
        path[step, 0], path[step, 1], distances[step] = row, column, here
        left = total[row, column - starts[row] - 1] if column > starts[row] else np.inf
        k = column - starts[row - 1]
        up = total[row - 1, k] if row and k < width else np.inf
        diagonal = total[row - 1, k - 1] + here if row and 0 < k <= width else np.inf
        goes_up = column == starts[row] or (row > 0 and (diagonal <= left or up <= left))
        goes_left = row == 0 or not goes_up or (column > 0 and diagonal <= up)
        # A step weighs as much as the frames of either sequence that it uses up.
        share = (goes_up + goes_left) / frames
        parts[0, row // PART_FRAMES] += here * share
        parts[1, row // PART_FRAMES] += share
        row, column = row - goes_up, column - goes_left
    for part in range(parts.shape[1]):
        parts[0, part] /= parts[1, part]
    return step
