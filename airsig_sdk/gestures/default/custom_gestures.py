"""A user's own gestures, matched against a few examples by dynamic time warping at several lengths."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled
from airsig_sdk.errors import UsageError
from airsig_sdk.gestures.default.path_history import (
    MEMORY,
    TRAVELLED,
    T,
    X,
    Y,
    Z,
    extend,
    new_history,
    read_back,
    row_at,
)
from airsig_sdk.gestures.default.proposals import Proposal
from airsig_sdk.modality import Kind
from airsig_sdk.sample import Sample

FEWEST, MOST = 3, 20  # examples
REST = 0.5  # seconds
BACK = np.linspace(0, 1, 33)
SIZES = 1.06 ** np.arange(-12, 13)  # half to twice the examples' length
WARP = 3  # steps by which two figures may be out of step
# The least path length, in sizes of the figure and in metres. Simpler or smaller figures happen by chance.
SIMPLEST, SHORTEST = 1.7, 0.08
# A match may be this many times the examples' spread away, within limits. Chosen on air-symbols w01-w05.
TOLERANCE, TIGHTEST, LOOSEST = 2.0, 0.1, 0.16


@dataclass(frozen=True, eq=False)
class CustomGesture:
    name: str
    shapes: Floats
    length: float
    limit: float

    @classmethod
    def of(cls, name: str, examples: Sequence[Sample]) -> "CustomGesture":
        """Learn a gesture. The more its examples differ, the further from them a match may be."""
        histories = [_history(example) for example in examples]
        lengths = [history[-1, TRAVELLED] for history in histories]
        for number, (history, length) in enumerate(zip(histories, lengths, strict=True), 1):
            if length < max(SHORTEST, SIMPLEST * np.ptp(history[:, X : Z + 1], axis=0).max()):
                raise UsageError(f"example {number} is too small or too plain to tell from chance movement")
        shapes = np.array(
            [_shape(history, length) for history, length in zip(histories, lengths, strict=True)]
        )
        nearest = [
            min(_distance(shape, other) for other in np.delete(shapes, row, axis=0))
            for row, shape in enumerate(shapes)
        ]
        spread = float(np.median(nearest))
        if spread > 2 * LOOSEST:
            raise UsageError("the examples differ too much: draw each the same way, with nothing around it")
        return cls(name, shapes, float(np.median(lengths)), min(max(TOLERANCE * spread, TIGHTEST), LOOSEST))

    def propose(self, history: Floats, since: float, t: float) -> Proposal | None:
        """The gesture, if the history ends with it and it began after `since`."""
        distance, start = _nearest(history, since, self.shapes, self.length)
        # The score is on the scale of the classifier's logits, and below that of a clear command.
        return Proposal(3 - 2 * distance / self.limit, self.name, start, t) if distance < self.limit else None


def checked(examples: Iterable[Sample]) -> list[Sample]:
    """The examples as a list, or a UsageError that says what is wrong with them."""
    taken = list(islice(examples, MOST + 1)) if isinstance(examples, Iterable) else []
    if not FEWEST <= len(taken) <= MOST:
        raise UsageError(f"a new gesture needs {FEWEST} to {MOST} examples")
    for number, example in enumerate(taken, 1):
        if not isinstance(example, Sample) or example.t is None or example.kind is not Kind.AIR:
            raise UsageError(f"example {number} must be a Sample drawn in the air, with its times")
        if np.ptp(example.t) > MEMORY - REST:
            raise UsageError(f"example {number} lasts over {MEMORY - REST:g} s")
    return taken


def frames(example: Sample) -> list[tuple[float, Floats]]:
    """The example as a stream from time 0, with a rest after it."""
    assert example.t is not None
    t = np.maximum.accumulate(example.t) - example.t[0]
    tip = np.pad(example.tip, ((0, 0), (0, 3 - example.tip.shape[1])))  # one camera gives no depth
    rest = [(t[-1] + later, tip[-1]) for later in np.arange(0.02, REST, 0.02)]
    return [*zip(t, tip, strict=True), *rest]


def _history(example: Sample) -> Floats:
    (rows, seen), count = new_history(), 0
    for t, tip in frames(example):
        count = extend(rows, seen, count, t, tip.astype(np.float64))
    return rows[: max(count, 1)]


@compiled
def _nearest(history: Floats, since: float, shapes: Floats, usual: float) -> tuple[float, float]:
    travelled = history[-1, TRAVELLED]
    fresh = travelled - history[row_at(history, T, max(since, history[-1, T] - MEMORY)), TRAVELLED]
    best, fitting = np.inf, 0.0
    for size in SIZES:
        length = usual * size
        if length <= 1.06 * fresh:
            shape = _shape(history, length)
            for example in range(len(shapes)):
                distance = _distance(shape, shapes[example])
                if distance < best:
                    best, fitting = distance, length
    return best, history[row_at(history, TRAVELLED, travelled - 0.97 * fitting), T]


@compiled
def _shape(history: Floats, length: float) -> Floats:
    """For each step of the last `length` metres, its direction and its place in the figure."""
    places, shape = np.empty((len(BACK), 5)), np.empty((len(BACK) - 1, 6))
    read_back(history, TRAVELLED, BACK, length, places)
    for axis in (X, Y, Z):
        centre = places[:, axis].mean()
        for row in range(len(shape)):
            shape[row, axis - X] = 0.7 * (places[row, axis] - places[row + 1, axis]) * len(shape) / length
            shape[row, axis - X + 3] = 5 * (places[row, axis] - centre) / length
    return shape


@compiled
def _distance(first: Floats, second: Floats) -> float:
    """The mean squared difference along the best alignment."""
    steps = len(first)
    costs = np.full(steps + 1, np.inf)
    for row in range(steps):
        low = max(row - WARP, 0)
        diagonal, left = costs[low] if row else 0.0, np.inf
        for column in range(low, min(row + WARP + 1, steps)):
            cost = 0.0
            for each in range(6):
                cost += (first[row, each] - second[column, each]) ** 2
            left = cost + min(diagonal, left, costs[column + 1])
            diagonal, costs[column + 1] = costs[column + 1], left
    return costs[steps] / steps
