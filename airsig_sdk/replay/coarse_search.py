"""Finds the trace of which a window lies best on the probe, and where: cheaply, and in any pose."""

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled, inner
from airsig_sdk.replay.fingerprint import STRETCHES, TABLE_STEPS, integral_at

Singles = NDArray[np.float32]

_PARTS = 12
WINDOW = 2 * _PARTS  # stretches
# The window is tried with its centre at _PLACES places, and with parts of _LENGTHS lengths, in table rows.
_PLACES, _PLACE_ROWS = 21, 8
_LENGTHS, _LEAST_ROWS = 12, 16
_CELLS = 256  # the next power of two; spare cells are empty
_MARGIN_ROWS = 50  # how far past the probe's ends a window can reach
_SHORTLIST, _REFINING_STEPS, _NUDGE = 8, 2, 0.001
_PADDING = 8  # rows whose length is a power of two would crowd each other out of the cache


@compiled
def search(
    table: Floats, traces: NDArray[np.int8], ruler: int, first: int
) -> tuple[float, int, float, float]:
    """The best window from stretch `first`: how ill, which trace, its start, a stretch's width."""
    middle = first + WINDOW // 2
    least_centre = middle * TABLE_STEPS // STRETCHES - (_PLACES - 1) * _PLACE_ROWS // 2
    grid = _profiles(_probe_parts(table, least_centre))
    parts = np.zeros((3, _PARTS, len(traces) + _PADDING), np.float32)
    for number in range(len(traces)):
        for axis in range(3):
            for k in range(_PARTS):
                at = np.uint64(first + 2 * k)
                pair = traces[number, ruler, axis, at] + traces[number, ruler, axis, at + np.uint64(1)]
                parts[axis, k, number] = pair
    profiles, profile = _profiles(parts), np.empty(_PARTS, np.float32)
    found, fits = np.empty((3, len(traces))), np.empty(_CELLS, np.int32)
    for number in range(len(traces)):
        for k in range(_PARTS):
            profile[k] = profiles[k, number]
        found[0, number], place, length = _between_cells(grid, _best_cell(grid, profile, fits), profile)
        found[1, number] = (least_centre + place * _PLACE_ROWS) / TABLE_STEPS
        found[2, number] = (_LEAST_ROWS + length) / TABLE_STEPS
    best = np.inf, 0, 0.0, 1 / STRETCHES
    for _ in range(min(_SHORTLIST, 1 + len(traces) // 3)):
        chosen, least = 0, np.inf
        for number in range(len(traces)):
            if found[0, number] < least:
                chosen, least = number, found[0, number]
        found[0, chosen] = np.inf
        apart, centre, part = _refined(table, profiles[:, chosen], found[1, chosen], found[2, chosen])
        if apart < best[0]:
            best = apart, chosen, centre - middle * part / 2, part / 2
    return best


@inner
def _refined(table: Floats, profile: Singles, centre: float, part: float) -> tuple[float, float, float]:
    """Gauss-Newton steps off the grid, whose coarseness can hide a copy of an intricate signature."""
    apart, here, later, longer = np.inf, np.empty(_PARTS), np.empty(_PARTS), np.empty(_PARTS)
    for _ in range(_REFINING_STEPS):
        _profile_at(table, centre, part, here)
        _profile_at(table, centre + _NUDGE, part, later)
        _profile_at(table, centre, part + _NUDGE / 4, longer)
        aa = ab = bb = ar = br = rr = 0.0
        for k in range(_PARTS):
            a, b, r = later[k] - here[k], longer[k] - here[k], profile[k] - here[k]
            aa, ab, bb, ar, br, rr = aa + a * a, ab + a * b, bb + b * b, ar + a * r, br + b * r, rr + r * r
        x, y = solved(aa, ab, bb, ar, br, 8.0)
        apart = rr - 2 * (x * ar + y * br) + x * x * aa + 2 * x * y * ab + y * y * bb
        centre, part = centre + x * _NUDGE, part + y * _NUDGE / 4
    return apart, centre, part


@inner
def _profile_at(table: Floats, centre: float, part: float, out: Floats) -> None:
    before = first = integral_at(table, centre - _PARTS / 2 * part)
    last, total = integral_at(table, centre + _PARTS / 2 * part), 1e-30
    for k in range(_PARTS):
        after, square = integral_at(table, centre + (k + 1 - _PARTS / 2) * part), 0.0
        for axis in range(3):
            square += (after[axis] - before[axis] - (last[axis] - first[axis]) / _PARTS) ** 2
        out[k], total, before = square, total + square, after
    for k in range(_PARTS):
        out[k] = np.sqrt(out[k] / total)


@inner
def _probe_parts(table: Floats, least_centre: int) -> Singles:
    sums = np.empty((3, TABLE_STEPS + 1 + 2 * _MARGIN_ROWS), np.float32)
    for row in range(sums.shape[1]):
        step = row - _MARGIN_ROWS
        i = min(max(step, 0), TABLE_STEPS - 1)
        for axis in range(3):
            sums[axis, row] = table[i, axis] + (step - i) * (table[i + 1, axis] - table[i, axis])
    parts = np.zeros((3, _PARTS, _CELLS + _PADDING), np.float32)
    for place in range(_PLACES):
        centre = _MARGIN_ROWS + least_centre + place * _PLACE_ROWS
        for k in range(_PARTS):
            for length in range(_LENGTHS):
                rows, cell = _LEAST_ROWS + length, np.uint64(place * _LENGTHS + length)
                start = centre + (k - _PARTS // 2) * rows
                for axis in range(3):
                    parts[axis, k, cell] = sums[axis, np.uint64(start + rows)] - sums[axis, np.uint64(start)]
    return parts


@inner
def _profiles(parts: Singles) -> Singles:
    """(3, parts, n) to (parts, n): each part's distance from their centre, to a norm of 1, in any pose."""
    count = parts.shape[2]
    squares, totals = np.zeros((_PARTS, count), np.float32), np.zeros(count, np.float32)
    for axis in range(3):
        centres = np.zeros(count, np.float32)
        for k in range(_PARTS):
            for n in range(count):
                centres[n] += parts[axis, k, n] * np.float32(1 / _PARTS)
        for k in range(_PARTS):
            for n in range(count):
                square = (parts[axis, k, n] - centres[n]) ** 2
                squares[k, n] += square
                totals[n] += square
    for k in range(_PARTS):
        for n in range(count):
            squares[k, n] = np.sqrt(squares[k, n] / (totals[n] + np.float32(1e-30)))
    return squares


@inner
def _best_cell(grid: Singles, profile: Singles, fits: NDArray[np.int32]) -> int:
    # Each fit carries its cell in its low bits, as the maximum of integers vectorises and an argmax does not.
    for cell in range(_CELLS):
        fit = np.float32(0)
        for k in range(_PARTS):
            fit += grid[k, cell] * profile[k]
        fits[cell] = np.int32(fit * np.float32(2**22)) * _CELLS + cell
    best = fits[0]
    for cell in range(_CELLS):
        best = max(best, fits[cell])
    return int(best % _CELLS)


@inner
def _between_cells(grid: Singles, cell: int, profile: Singles) -> tuple[float, float, float]:
    """One Gauss-Newton step from a cell, with slopes taken from its neighbours."""
    row, column = min(cell // _LENGTHS, _PLACES - 1), cell % _LENGTHS
    up, down = min(row, 1), min(_PLACES - 1 - row, 1)
    left, right = min(column, 1), min(_LENGTHS - 1 - column, 1)
    aa = ab = bb = ar = br = rr = np.float32(0)
    above, below = np.uint64(cell - up * _LENGTHS), np.uint64(cell + down * _LENGTHS)
    before, here, after = np.uint64(cell - left), np.uint64(cell), np.uint64(cell + right)
    for k in range(_PARTS):
        a = (grid[k, below] - grid[k, above]) / np.float32(up + down)
        b = (grid[k, after] - grid[k, before]) / np.float32(left + right)
        r = profile[k] - grid[k, here]
        aa, ab, bb, ar, br, rr = aa + a * a, ab + a * b, bb + b * b, ar + a * r, br + b * r, rr + r * r
    x, y = solved(float(aa), float(ab), float(bb), float(ar), float(br), 1.0)
    apart = rr - 2 * (x * ar + y * br) + x * x * aa + 2 * x * y * ab + y * y * bb
    return float(apart), row + x, column + y


@inner
def solved(aa: float, ab: float, bb: float, ar: float, br: float, most: float) -> tuple[float, float]:
    """Least squares in two unknowns, each kept within `most` of 0."""
    determinant = abs(aa * bb - ab * ab) + 1e-30
    first, second = (bb * ar - ab * br) / determinant, (aa * br - ab * ar) / determinant
    return min(max(first, -most), most), min(max(second, -most), most)
