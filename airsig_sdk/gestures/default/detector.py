"""The default detector of command gestures."""

from collections.abc import Iterable
from copy import deepcopy
from math import inf
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import UsageError
from airsig_sdk.gestures.commands import Gesture
from airsig_sdk.gestures.default import custom_gestures
from airsig_sdk.gestures.default.path_history import extend_all, new_history
from airsig_sdk.gestures.default.perceptrons import NAMES, SHIPPED, read_weights
from airsig_sdk.gestures.default.proposals import Proposal, ProposalSelector
from airsig_sdk.gestures.default.spotting import new_spotting, spot
from airsig_sdk.sample import Sample

# On the mean logit of two scans; chosen by cross-validation.
THRESHOLDS = {"cross": 2.3, "v": 2.0, "caret": 1.3, "square": 2.6, "circle": 1.5}
SCAN_SECONDS = 1 / 15
LOST = np.full(3, np.nan)
BATCH = 16  # frames, at most, that wait for the next scan
LATEST_TIME = 1e11  # seconds; beyond, a float cannot tell frames apart well, and the unit is likely wrong


class GestureDetector:
    """Spots the five commands in an endless stream of one point. One detector serves one stream."""

    joints = 1

    def __init__(self, *, weights: str | PathLike[str] = SHIPPED) -> None:
        self._weights = read_weights(Path(weights))
        self._rows, self._seen = new_history()
        self._times, self._points = np.empty(BATCH), np.empty((BATCH, 3))
        self._custom: list[custom_gestures.CustomGesture] = []
        self.reset()

    @property
    def names(self) -> tuple[str, ...]:
        return (*NAMES, *(gesture.name for gesture in self._custom))

    def reset(self) -> None:
        """Forget the stream so far, but no gesture that was learnt."""
        self._count = self._waiting = 0
        self._now, self._next_scan, self._fired = -LATEST_TIME, -inf, -inf
        self._logits, self._waits = new_spotting()
        self._selector, self._mirrored = ProposalSelector(), False

    def push(self, t: float, point: ArrayLike | None) -> Gesture | None:
        """`t` in seconds, never running backwards; `point` is (3,) in metres, NaN or None where lost."""
        waiting = self._waiting
        try:
            t = float(t)
            self._points[waiting] = (
                point if type(point) is np.ndarray and point.size == 3 else _as_point(point)
            )
        except (TypeError, ValueError, OverflowError):
            raise UsageError("a frame is a time in seconds and a point of three numbers") from None
        if not self._now <= t < LATEST_TIME:
            if abs(t) < LATEST_TIME:
                raise UsageError(f"time ran backwards, from {self._now} to {t}: reset() starts a new stream")
            raise UsageError(f"a frame's time must be finite and in seconds, not {t}")
        self._times[waiting] = self._now = t
        self._waiting = waiting = waiting + 1
        return self._scan(t) if t >= self._next_scan or waiting == BATCH else None

    def learn(self, name: str, examples: Iterable[Sample]) -> None:
        """Add a gesture from three or more recordings of it alone, in metres and with their times."""
        if not isinstance(name, str) or not name.strip() or name in self.names:
            raise UsageError(f"a new gesture needs a name other than {', '.join(self.names)}")
        examples = custom_gestures.checked(examples)
        trial = deepcopy(self)  # so that a stream under way is left alone
        taken = [found for example in examples if (found := trial._recognised_as(example))]
        if 2 * len(taken) > len(examples):
            raise UsageError(
                f"{name} is too like {max(taken, key=taken.count)}, or begins with it: choose another figure"
            )
        self._custom.append(custom_gestures.CustomGesture.of(name, examples))

    def _recognised_as(self, example: Sample) -> str | None:
        """The first gesture that `example` fires. It resets the stream."""
        self.reset()
        return next(
            (found.name for t, tip in custom_gestures.frames(example) if (found := self.push(t, tip))), None
        )

    def _scan(self, t: float) -> Gesture | None:
        """Add the waiting frames to the history and, if a scan is due, look for a gesture."""
        self._count = extend_all(
            self._rows, self._seen, self._count, self._times, self._points, self._waiting
        )
        self._waiting = 0
        if t < self._next_scan:
            return None
        self._next_scan = max(self._next_scan + SCAN_SECONDS, t + SCAN_SECONDS / 2)
        history, selector = self._rows[: self._count], self._selector
        if self._count:
            self._mirrored = not self._mirrored
            score, command, start = spot(
                self._weights, history, self._fired, self._logits, self._waits, self._mirrored
            )
            if score > THRESHOLDS[NAMES[command]]:
                selector.consider(Proposal(score, NAMES[command], start, t))
            for gesture in self._custom:
                if proposal := gesture.propose(history, self._fired, t):
                    selector.consider(proposal)
        if not (decided := selector.held and selector.decide(t, history)):
            return None
        self._fired = decided.seen_at
        self._logits, self._waits = new_spotting()
        return Gesture(decided.name, decided.start, t)


def _as_point(point: ArrayLike | None) -> Floats:
    place = LOST if point is None else np.asarray(point, np.float64)
    if place.size != 3:
        raise ValueError
    return place
