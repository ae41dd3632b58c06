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
from airsig_sdk.gestures.default import own
from airsig_sdk.gestures.default.deciding import Decider, Sighting
from airsig_sdk.gestures.default.network import NAMES, SHIPPED, read_weights
from airsig_sdk.gestures.default.path_history import extend_all, new_trail
from airsig_sdk.gestures.default.spotting import new_spotting, spot
from airsig_sdk.sample import Sample

THRESHOLD = 0.7  # on the mean logit of two looks; chosen on the validation streams
LOOK_SECONDS = 1 / 15
LOST = np.full(3, np.nan)
BATCH = 16  # frames, at most, that wait for the next look
LATEST_TIME = 1e11  # seconds; beyond, a float cannot tell frames apart well, and the unit is likely wrong


class GestureDetector:
    """Spots the five commands in an endless stream of one point. One detector serves one stream."""

    joints = 1

    def __init__(self, *, weights: str | PathLike[str] = SHIPPED) -> None:
        self._weights = read_weights(Path(weights))
        self._knots, self._seen = new_trail()
        self._times, self._points = np.empty(BATCH), np.empty((BATCH, 3))
        self._own: list[own.OwnGesture] = []
        self.reset()

    @property
    def names(self) -> tuple[str, ...]:
        return (*NAMES, *(gesture.name for gesture in self._own))

    def reset(self) -> None:
        """Forget the stream so far, but no gesture that was learnt."""
        self._count = self._waiting = 0
        self._now, self._next_look, self._fired = -LATEST_TIME, -inf, -inf
        self._logits, self._waits = new_spotting()
        self._decider = Decider()

    def push(self, t: float, point: ArrayLike | None) -> Gesture | None:
        """`t` in seconds, never running backwards; `point` is (3,) in metres, NaN or None where lost."""
        waiting = self._waiting
        try:
            t = float(t)
            self._points[waiting] = point if type(point) is np.ndarray and point.size == 3 else _three(point)
        except (TypeError, ValueError, OverflowError):
            raise UsageError("a frame is a time in seconds and a point of three numbers") from None
        if not self._now <= t < LATEST_TIME:
            if abs(t) < LATEST_TIME:
                raise UsageError(f"time ran backwards, from {self._now} to {t}: reset() starts a new stream")
            raise UsageError(f"a frame's time must be finite and in seconds, not {t}")
        self._times[waiting] = self._now = t
        self._waiting = waiting = waiting + 1
        return self._look(t) if t >= self._next_look or waiting == BATCH else None

    def learn(self, name: str, examples: Iterable[Sample]) -> None:
        """Add a gesture from three or more recordings of it alone, in metres and with their times."""
        if not isinstance(name, str) or not name.strip() or name in self.names:
            raise UsageError(f"a new gesture needs a name other than {', '.join(self.names)}")
        examples = own.checked(examples)
        trial = deepcopy(self)  # so that a stream under way is left alone
        taken = [found for example in examples if (found := trial._reading(example))]
        if 2 * len(taken) > len(examples):
            raise UsageError(
                f"{name} is too like {max(taken, key=taken.count)}, or begins with it: choose another figure"
            )
        self._own.append(own.OwnGesture.of(name, examples))

    def _reading(self, example: Sample) -> str | None:
        self.reset()
        return next((found.name for t, tip in own.frames(example) if (found := self.push(t, tip))), None)

    def _look(self, t: float) -> Gesture | None:
        self._count = extend_all(
            self._knots, self._seen, self._count, self._times, self._points, self._waiting
        )
        self._waiting = 0
        if t < self._next_look:
            return None
        self._next_look = max(self._next_look + LOOK_SECONDS, t + LOOK_SECONDS / 2)
        trail, decider = self._knots[: self._count], self._decider
        if self._count:
            strength, command, start = spot(self._weights, trail, self._fired, self._logits, self._waits)
            if strength > THRESHOLD:
                decider.consider(Sighting(strength, NAMES[command], start, t))
            for gesture in self._own:
                if sighting := gesture.sight(trail, self._fired, t):
                    decider.consider(sighting)
        if not (decided := decider.held and decider.decide(t, trail)):
            return None
        self._fired = decided.seen_at
        self._logits, self._waits = new_spotting()
        return Gesture(decided.name, decided.start, t)


def _three(point: ArrayLike | None) -> Floats:
    place = LOST if point is None else np.asarray(point, np.float64)
    if place.size != 3:
        raise ValueError
    return place
