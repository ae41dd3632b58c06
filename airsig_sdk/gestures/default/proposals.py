"""From the proposals of many scans to one detection of each gesture."""

from math import inf
from typing import NamedTuple

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.gestures.commands import Command
from airsig_sdk.gestures.default.path_history import TRAVELLED, T, X, Y, row_at

SETTLE = 0.045  # seconds in which a better proposal may come
OPEN_ENDED = (Command.V, Command.CARET)  # a cross can begin as either
LONGEST_WAIT = 0.9  # seconds for which the stroke after one of those is followed
LATELY, SLOWEST = 0.2, 0.03  # seconds over which that stroke is measured, and its least share of the pace
STALE = 2.0  # seconds: a stream that went silent for longer must not fire an old command on its return
# A circle is the last one's next turn if it begins within NO_PAUSE seconds, and ends within RUN_ON durations.
NO_PAUSE, RUN_ON = 0.15, 1.4


class Proposal(NamedTuple):
    score: float
    name: str
    start: float
    seen_at: float


class ProposalSelector:
    """Holds the best proposal until it is clear that no better one is coming."""

    def __init__(self) -> None:
        self.held: Proposal | None = None
        self._circled_at = self._circling_until = -inf

    def consider(self, new: Proposal) -> None:
        held = self.held
        runs_on = new.start < self._circled_at + NO_PAUSE and new.seen_at < self._circling_until
        if runs_on and new.name == Command.CIRCLE:
            return
        if held is None:
            self.held = new
        elif new.name == held.name and new.start < (held.start + held.seen_at) / 2:  # the same one again
            self.held = max(held, Proposal(new.score, new.name, new.start, held.seen_at))
        elif new.score > held.score or (held.name in OPEN_ENDED and new.name not in OPEN_ENDED):
            self.held = new

    def decide(self, t: float, history: Floats) -> Proposal | None:
        """Release the held proposal, unless it is too soon or the hand may be finishing a cross."""
        held = self.held
        if held is None or t - held.seen_at < SETTLE:
            return None
        wait = min(held.seen_at - held.start, LONGEST_WAIT) if held.name in OPEN_ENDED else 0
        if t - held.seen_at < wait and len(history) and _crossing_back(history, held, t):
            return None
        self.held = None
        if held.name == Command.CIRCLE:
            self._circled_at = held.seen_at
            self._circling_until = held.seen_at + RUN_ON * (held.seen_at - held.start)
        return held if t - held.seen_at < STALE else None


def _crossing_back(history: Floats, held: Proposal, t: float) -> bool:
    """Whether the hand is heading back over the figure's first stroke, as the last stroke of a cross does."""
    start, seen, lately, now = (
        history[row_at(history, T, time)] for time in (held.start, held.seen_at, t - LATELY, t)
    )
    pace = (seen[TRAVELLED] - start[TRAVELLED]) / (held.seen_at - held.start)
    back = (lately[X] - now[X]) * np.sign(seen[X] - start[X])
    inwards = (lately[Y] - now[Y]) * (1 if held.name == Command.V else -1)
    return bool(min(back, inwards) > SLOWEST * pace * LATELY)
