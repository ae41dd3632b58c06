"""Sliding-window 3-cent (Caputo and Giachetti), the SHREC 2019 baseline: nearest example, no network."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled, inner
from airsig_sdk.errors import UsageError
from airsig_sdk.gestures.fixed_rate import RATE, FixedRateDetector
from airsig_sdk.gestures.motion import Clip, interpolate, wandering

POINTS = 24
WINDOWS = np.array([4, 5, 6, 7, 8]) / 6  # of the examples' mean length
# Windows under this share of the smallest example's size are ignored, or a tremor would match.
SMALLEST = 0.25
NON_GESTURES_PER_EXAMPLE = 10
# Frames in which a closer match may replace the first: two strokes of a cross already match a v.
WAIT = 20
LONGEST_WINDOW = 1200  # frames: a minute


class ThreeCent(FixedRateDetector):
    """Reports the closest match under its threshold. Build one with `ThreeCent.learn(clips)`."""

    def __init__(
        self, labels: Sequence[str], templates: Floats, window: float, threshold: float, least_size: float
    ) -> None:
        if templates.shape != (len(labels), 3 * POINTS) or not 0 < window <= LONGEST_WINDOW:
            raise UsageError("3-cent needs a template for each label, and examples under a minute long")
        self.labels, self.templates = [str(label) for label in labels], templates
        self.window, self.threshold, self.least_size = float(window), float(threshold), float(least_size)
        self._lengths = _window_lengths(self.window)
        self._history = np.zeros((self._lengths[-1], 3))
        super().__init__(tuple(dict.fromkeys(self.labels)), joints=1)

    @classmethod
    def learn(cls, examples: Sequence[Clip], background: Sequence[Clip] = (), seed: int = 0) -> Self:
        """`background` is motion with no gesture in it; without any, simulated idling stands in."""
        labels = np.array([clip.name for clip in examples])
        if not examples or np.unique(labels, return_counts=True)[1].min() < 2:
            raise UsageError("3-cent needs at least two examples of each gesture")
        paths = [_at_contest_rate(clip) for clip in examples]
        sizes = [np.ptp(path, axis=0).max() for path in paths]
        if min(sizes) == 0:
            raise UsageError(f"example {np.argmin(sizes) + 1} does not move")
        rng = np.random.default_rng(seed)
        window = float(np.mean([len(path) for path in paths]))
        templates = np.concatenate([_template(path) for path in paths])
        idle = [_at_contest_rate(clip) for clip in background or [wandering(rng, 120, float(np.mean(sizes)))]]
        least_size = SMALLEST * min(sizes)
        others = _non_gestures(idle, window, least_size, NON_GESTURES_PER_EXAMPLE * len(paths), rng)
        threshold = _threshold(labels, templates, np.concatenate([templates[:0], *others]))
        return cls(labels.tolist(), templates, window, threshold, least_size)

    def _clear(self) -> None:
        self._frames = 0
        self._closest, self._matched_at = self.threshold, 0
        self._match: tuple[str, int] | None = None  # its label, and the frame at which it began

    def _step(self, frame: Floats) -> tuple[str, int] | None:
        self._frames += 1
        distance, template, length = _advance(
            self._history, frame, self._frames, self._lengths, self.templates, self.least_size
        )
        if distance < self._closest:
            self._closest, self._matched_at = distance, self._frames
            self._match = self.labels[template], self._frames - length + 1
        if self._frames < self._matched_at + WAIT or not (decision := self._pending()):
            return None
        self._clear()
        return decision

    def _pending(self) -> tuple[str, int] | None:
        return (self._match[0], self._frames - self._match[1]) if self._match else None


def _window_lengths(window: float) -> np.ndarray:
    return np.maximum(np.round(window * WINDOWS), 2).astype(np.int64)


def _at_contest_rate(clip: Clip) -> Floats:
    points = clip.fingertip().points
    if not np.isfinite(points).all(axis=1).any():
        raise UsageError("a clip has no point that was seen")
    return interpolate(np.arange(clip.t[0], clip.t[-1] + 1e-6, 1 / RATE), clip.t, points)


def _non_gestures(
    paths: list[Floats], window: float, least_size: float, count: int, rng: np.random.Generator
) -> list[Floats]:
    lengths = _window_lengths(window)
    ends = [(path, end) for path in paths for end in range(lengths[0], len(path) + 1)]
    chosen = [ends[index] for index in rng.permutation(len(ends))[:count]]
    return [_shapes(path[:end], lengths[lengths <= end], least_size) for path, end in chosen]


def _template(path: Floats) -> Floats:
    return _shapes(path, np.array([len(path)]), 0.0)


def _threshold(labels: np.ndarray, templates: Floats, others: Floats) -> float:
    """The threshold with the fewest same-class distances above it and other distances below it.

    Distances are to the nearest template, since that is what the threshold is applied to.
    """
    others = others[np.isfinite(others[:, 0])]
    among = _distances(templates, templates)
    np.fill_diagonal(among, np.inf)
    alike = labels[:, None] == labels
    same = np.sort(np.where(alike, among, np.inf).min(axis=1))
    other = np.sort([*np.where(alike, np.inf, among).min(axis=1), *_distances(others, templates).min(axis=1)])
    edges = np.unique([0, *same, *other[np.isfinite(other)]])
    cuts = np.append((edges[:-1] + edges[1:]) / 2, edges[-1])
    return float(cuts[np.argmin(np.searchsorted(other, cuts) - np.searchsorted(same, cuts))])


def _distances(first: Floats, second: Floats) -> Floats:
    return np.maximum((first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T, 0)


@compiled
def _advance(
    history: Floats, frame: Floats, frames: int, lengths: np.ndarray, templates: Floats, least_size: float
) -> tuple[float, int, int]:
    """Add a frame and find the closest window and template. Returns distance, template, window length."""
    for row in range(len(history)):
        for axis in range(3):
            history[row, axis] = history[row + 1, axis] if row + 1 < len(history) else frame[axis]
    shapes = _shapes(history, lengths[lengths <= frames], least_size)
    best = (np.inf, 0, 0)
    for window in range(len(shapes)):
        for template in range(len(templates)):
            distance = 0.0
            for index in range(3 * POINTS):
                distance += (shapes[window, index] - templates[template, index]) ** 2
            if distance < best[0]:
                best = (distance, template, lengths[window])
    return best


@compiled
def _shapes(path: Floats, lengths: np.ndarray, least_size: float) -> Floats:
    """The path's last `lengths` frames, each resampled, centred and scaled; NaN where too small."""
    travelled = np.zeros(len(path))
    for row in range(1, len(path)):
        step = 0.0
        for axis in range(3):
            step += (path[row, axis] - path[row - 1, axis]) ** 2
        travelled[row] = travelled[row - 1] + np.sqrt(step)
    shapes = np.empty((len(lengths), POINTS, 3))
    for window, length in enumerate(lengths):
        shape = shapes[window]
        _resample(path[-length:], travelled[-length:], shape)
        size = 0.0
        for axis in range(3):
            column = shape[:, axis]
            column -= column.mean()
            size = max(size, column.max() - column.min())
        shape *= 1 / size if size > least_size else np.nan
    return shapes.reshape(len(lengths), 3 * POINTS)


@inner
def _resample(path: Floats, travelled: Floats, out: Floats) -> None:
    """Points evenly spaced along a Catmull-Rom spline through the path.

    It runs for every window of every frame, where SciPy's spline would take a hundred times as long.
    """
    row, last = 0, len(path) - 1
    for index in range(POINTS):
        goal = travelled[0] + (travelled[last] - travelled[0]) * index / (POINTS - 1)
        while row < last - 1 and travelled[row + 1] < goal:
            row += 1
        u = min((goal - travelled[row]) / max(travelled[row + 1] - travelled[row], 1e-12), 1.0)
        for axis in range(3):
            a, b = path[max(row - 1, 0), axis], path[row, axis]
            c, d = path[row + 1, axis], path[min(row + 2, last), axis]
            out[index, axis] = b + u / 2 * (
                c - a + u * (2 * a - 5 * b + 4 * c - d + u * (3 * (b - c) + d - a))
            )
