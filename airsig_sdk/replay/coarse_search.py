"""Shortlists the fingerprints that a probe might be a copy of, and says roughly where each lies on it.

A window of each fingerprint is compared with the probe at a grid of positions and speeds. What is compared is
a profile: the distance of each part of the window from the window's centre, which no turn or shift changes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled
from airsig_sdk.replay.fingerprint import (
    DISTANCE,
    ROWS,
    STEPS,
    STEPS_PER_SEGMENT,
    TIME,
    Fingerprints,
    Indices,
)

Singles = NDArray[np.float32]

_PARTS = 12
WINDOW = 2 * _PARTS  # segments
# Each window's measure and first segment. Damage in one place leaves an early window whole, or a late one.
WINDOWS = np.array([(TIME, 6), (TIME, 34), (ROWS, 12), (DISTANCE, 28)])
# The grid, in steps of the running sums: how far the window's centre is shifted, and the length of a part.
_SHIFTS, _SHIFT_STEPS = 20, 8
_LENGTHS, _SHORTEST = 12, 16
_CELLS = _SHIFTS * _LENGTHS  # even, and under 256
_COSINE_UNIT = np.float32(2**22)
_SHORTLIST = 5  # for each window


class Candidates(NamedTuple):
    """Runs of a fingerprint's segments, and where each lies on the probe. Each array has an item for each."""

    numbers: Indices  # of the fingerprints
    measures: Indices
    firsts: Indices  # the run's first segment
    starts: Floats  # where the fingerprint's segment 0 would lie, in the probe's segments
    widths: Floats  # of the fingerprint's segments, in the probe's

    def places(self, count: int) -> Floats:
        """Where the first `count` segments of each run lie on the probe, at an even speed."""
        return self.starts[:, None] + self.widths[:, None] * (self.firsts[:, None] + np.arange(count))


def shortlist(sums: Floats, fingerprints: Fingerprints) -> Candidates:
    """The best few fingerprints for each window."""
    count = len(fingerprints)
    # The probe's cells and the fingerprints share a row. An odd multiple of 16 spreads rows over the cache.
    columns = (_CELLS + count + 15) // 32 * 32 + 16
    parts, profiles = np.zeros((3, _PARTS, columns), np.float32), np.empty((_PARTS, columns), np.float32)
    scratch = np.empty((4, columns), np.float32)
    best = np.zeros((len(WINDOWS), count), np.int32)
    errors, starts, widths = found = np.empty((3, len(WINDOWS), count))
    for window, (measure, first) in enumerate(WINDOWS.tolist()):
        _cut_parts(sums, fingerprints, measure, first, parts)
        _profiles(parts, scratch, profiles)
        _best_cells(profiles, best[window])
        _refine(profiles, best, window, first, found)
    kept = min(_SHORTLIST, 1 + count // 3)
    numbers = errors.argpartition(kept - 1)[:, :kept]
    chosen = (numbers + np.arange(0, errors.size, count)[:, None]).ravel()
    measures, firsts = WINDOWS.T.repeat(kept, axis=1)
    return Candidates(numbers.ravel(), measures, firsts, starts.take(chosen), widths.take(chosen))


@compiled
def _cut_parts(sums: Floats, fingerprints: Fingerprints, measure: int, first: int, out: Singles) -> None:
    """The window's parts as (3, _PARTS, columns): the probe's for each cell, then each fingerprint's."""
    table = sums[measure]
    for cell in range(_CELLS):
        length = _SHORTEST + cell % _LENGTHS
        centre = (first + _PARTS) * STEPS_PER_SEGMENT + (cell // _LENGTHS - _SHIFTS // 2) * _SHIFT_STEPS
        for part in range(out.shape[1]):
            start = np.uint64(min(max(centre + (part - _PARTS // 2) * length, 0), STEPS - length))
            for axis in range(3):
                out[axis, part, cell] = table[start + np.uint64(length), axis] - table[start, axis]
    for number in range(len(fingerprints)):
        for part in range(out.shape[1]):
            left, right = np.uint64(first + 2 * part), np.uint64(first + 2 * part + 1)
            for axis in range(3):
                pair = fingerprints[number, measure, axis, left] + fingerprints[number, measure, axis, right]
                out[axis, part, _CELLS + number] = pair


@compiled
def _profiles(parts: Singles, scratch: Singles, out: Singles) -> None:
    """Each part's distance from the centre of its column's parts, scaled so that a column has a norm of 1."""
    count, columns = out.shape
    for n in range(columns):
        scratch[0, n] = scratch[1, n] = scratch[2, n] = scratch[3, n] = 1e-12
    for part in range(count):
        for n in range(columns):
            for axis in range(3):
                scratch[axis, n] += parts[axis, part, n] * np.float32(1 / _PARTS)
    for part in range(count):
        for n in range(columns):
            x, y = parts[0, part, n] - scratch[0, n], parts[1, part, n] - scratch[1, n]
            z = parts[2, part, n] - scratch[2, n]
            out[part, n] = square = x * x + y * y + z * z
            scratch[3, n] += square
    for part in range(count):
        for n in range(columns):
            out[part, n] = np.sqrt(out[part, n] / scratch[3, n])


@compiled
def _best_cells(profiles: Singles, best: NDArray[np.int32]) -> None:
    """For each fingerprint, the greatest cosine with a cell's profile, as an integer that ends in that cell.

    A maximum of integers vectorises, where an argmax does not. Two cells a pass share their loads.
    """
    for cell in range(0, _CELLS, 2):
        for n in range(len(best)):
            a = b = np.float32(0)
            for part in range(_PARTS):
                value = profiles[part, _CELLS + n]
                a, b = a + value * profiles[part, cell], b + value * profiles[part, cell + 1]
            first = np.int32(np.int32(a * _COSINE_UNIT) << 8 | cell)
            second = np.int32(np.int32(b * _COSINE_UNIT) << 8 | cell + 1)
            best[n] = max(first, second, best[n])


@compiled
def _refine(profiles: Singles, best: NDArray[np.int32], window: int, first: int, out: Floats) -> None:
    """One Gauss-Newton step from each best cell. `out` gets the errors, the starts and the widths."""
    for n in range(best.shape[1]):
        cell = best[window, n] & 255
        row, column = cell // _LENGTHS, cell % _LENGTHS
        up, down, left, right = row > 0, row < _SHIFTS - 1, column > 0, column < _LENGTHS - 1
        above, below = np.uint64(cell - up * _LENGTHS), np.uint64(cell + down * _LENGTHS)
        before, here, after = np.uint64(cell - left), np.uint64(cell), np.uint64(cell + right)
        aa = ab = bb = ar = br = rr = np.float32(0)
        for part in range(_PARTS):
            a = profiles[part, below] - profiles[part, above]
            b = profiles[part, after] - profiles[part, before]
            r = profiles[part, _CELLS + n] - profiles[part, here]
            aa, ab, bb, ar, br, rr = aa + a * a, ab + a * b, bb + b * b, ar + a * r, br + b * r, rr + r * r
        determinant = float(abs(aa * bb - ab * ab)) + 1e-30
        x = min(max(float(bb * ar - ab * br) / determinant, -0.5), 0.5)
        y = min(max(float(aa * br - ab * ar) / determinant, -0.5), 0.5)
        shift = (row + x * (up + down) - _SHIFTS // 2) * _SHIFT_STEPS / STEPS_PER_SEGMENT
        width = (_SHORTEST + column + y * (left + right)) / (2 * STEPS_PER_SEGMENT)
        out[0, window, n] = rr - 2 * (x * ar + y * br) + x * x * aa + 2 * x * y * ab + y * y * bb
        out[1, window, n] = first + _PARTS + shift - width * (first + _PARTS - 0.5)
        out[2, window, n] = width
