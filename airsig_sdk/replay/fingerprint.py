"""A take's trace: the little that is kept of it, so that a copy can be told from a real repeat.

It is made of what the matcher keeps, so that no stray, glitch or rest can disguise a copy.
A track is cut into equal stretches along each of three rulers, and a trace is the tip's mean place in each.
The clock finds a copy that lost points or changed rate, the row number one that got a new clock, and the
distance travelled one that had both. Traces are stored, so a change here needs a new version of the store.
"""

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled, inner
from airsig_sdk.preprocessing import Preprocessed
from airsig_sdk.preprocessing.cleaning import TIP

RULERS, STRETCHES = 3, 64
CLOCK, DISTANCE, ROWS = range(RULERS)
TRACE_SHAPE = (RULERS, 3, STRETCHES)
TABLE_STEPS = 640
_LEASH_RADII = 0.1  # tuned on air-signatures w01-w30 and SVC 2004 U1-U20
# A gap may be a lost stretch or a wait. It lasts no longer than a pen this slow needs to cross it.
_CRAWL = 0.12  # of the mean speed
_GAP_SHARE = 0.02  # of the track; a shorter step is no gap


def integrals(take: Preprocessed) -> Floats:
    """(RULERS, steps + 1, 3): the running integral of the tip, which gives its mean over any stretch."""
    numbers, t = take.rows.astype(np.float64), take.sample.t
    clock = t[take.rows] if take.layout.clock and t is not None else numbers
    return _integrals(take.points[TIP], clock, numbers, take.moving_shares())


@compiled
def trace(tables: Floats) -> NDArray[np.int8]:
    out = np.empty(TRACE_SHAPE, np.int8)
    means = np.empty((3, STRETCHES))
    for ruler in range(RULERS):
        stretch_means(tables[ruler], 0.0, 1 / STRETCHES, means)
        reach = 1e-300
        for value in means.flat:
            reach = max(reach, abs(value))
        for axis in range(3):
            for k in range(STRETCHES):
                out[ruler, axis, k] = round(127 * means[axis, k] / reach)
    return out


@inner
def stretch_means(table: Floats, start: float, width: float, out: Floats) -> None:
    """The mean of each stretch from `start` on, where the track runs from 0 to 1 and rests beyond."""
    x, y, z = integral_at(table, start)
    for k in range(out.shape[1]):
        next_x, next_y, next_z = integral_at(table, start + (k + 1) * width)
        out[0, k], out[1, k], out[2, k] = (next_x - x) / width, (next_y - y) / width, (next_z - z) / width
        x, y, z = next_x, next_y, next_z


@inner
def integral_at(table: Floats, place: float) -> tuple[float, float, float]:
    row = place * TABLE_STEPS
    i = np.uint64(min(row, TABLE_STEPS - 1.0) if row > 0 else 0.0)
    j, share = i + np.uint64(1), row - i
    return (
        table[i, 0] + share * (table[j, 0] - table[i, 0]),
        table[i, 1] + share * (table[j, 1] - table[i, 1]),
        table[i, 2] + share * (table[j, 2] - table[i, 2]),
    )


@compiled
def _integrals(tip: Floats, clock: Floats, numbers: Floats, kept: Floats) -> Floats:
    tables = np.zeros((RULERS, TABLE_STEPS + 1, 3))
    steps, length = np.empty(len(kept)), 0.0
    for i in range(len(kept)):
        x, y, z = tip[0, i + 1] - tip[0, i], tip[1, i + 1] - tip[1, i], tip[2, i + 1] - tip[2, i]
        steps[i] = np.sqrt(x * x + y * y + z * z)
        length += kept[i] * steps[i]
    for i in range(len(kept)):
        steps[i] /= length + 1e-300
    radius = _integrate(tip, _elapsed(clock, kept, steps), tables[CLOCK])
    _integrate(tip, _travelled(tip, kept, _LEASH_RADII * radius), tables[DISTANCE])
    _integrate(tip, _elapsed(numbers, kept, steps), tables[ROWS])
    return tables


@inner
def _elapsed(clock: Floats, kept: Floats, steps: Floats) -> Floats:
    """The time that has passed, less rests and waits. `steps` are shares of the way."""
    spans, latest, total = np.empty(len(kept)), clock[0], 0.0
    for i in range(len(kept)):
        spans[i], latest = kept[i] * max(clock[i + 1] - latest, 0.0), max(clock[i + 1], latest)
        total += spans[i]
    for _ in range(4):  # a long wait swells the total that it is judged by
        before, total = total, 0.0
        for i in range(len(kept)):
            spans[i] = min(spans[i], before * max(steps[i] / _CRAWL, _GAP_SHARE))
            total += spans[i]
    elapsed = np.zeros(len(clock))
    for i in range(len(kept)):
        elapsed[i + 1] = elapsed[i] + spans[i]
    return elapsed


@inner
def _travelled(tip: Floats, kept: Floats, leash: float) -> Floats:
    """The way gone by a point that the tip drags on a leash, so that jitter adds nothing to it."""
    travelled, x, y, z = np.zeros(tip.shape[1]), tip[0, 0], tip[1, 0], tip[2, 0]
    for i in range(1, tip.shape[1]):
        dx, dy, dz = tip[0, i] - x, tip[1, i] - y, tip[2, i] - z
        pull = max(np.sqrt(dx * dx + dy * dy + dz * dz) - leash, 0.0)
        travelled[i] = travelled[i - 1] + pull * kept[i - 1]
        share = pull / (pull + leash + 1e-300)
        x, y, z = x + dx * share, y + dy * share, z + dz * share
    return travelled


@inner
def _integrate(tip: Floats, ruler: Floats, table: Floats) -> float:
    """Of the track less its mean, in units of its radius, which is returned."""
    squares, i, first = 0.0, 0, -1
    for step in range(TABLE_STEPS):
        place = (step + 0.5) / TABLE_STEPS * ruler[-1]
        while i < len(ruler) - 2 and ruler[i + 1] <= place:
            i += 1
        j, first = min(i + 1, len(ruler) - 1), i if first < 0 else first
        share = (place - ruler[i]) / (ruler[j] - ruler[i] + 1e-300)
        for axis in range(3):
            value = tip[axis, i] - tip[axis, first] + share * (tip[axis, j] - tip[axis, i])
            table[step + 1, axis] = table[step, axis] + value
            squares += value * value
    centre = table[-1, 0] ** 2 + table[-1, 1] ** 2 + table[-1, 2] ** 2
    radius = np.sqrt(max(squares - centre / TABLE_STEPS, 0.0) / TABLE_STEPS) + 1e-300
    for step in range(TABLE_STEPS + 1):
        for axis in range(3):
            table[step, axis] = (table[step, axis] - table[-1, axis] * (step / TABLE_STEPS)) / radius
    return radius
