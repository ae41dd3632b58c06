"""From sightings to one decision. A v or a caret may yet turn out to be the beginning of something else."""

from typing import NamedTuple

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.gestures.commands import Command
from airsig_sdk.gestures.default.path_history import TRAVELLED, T, X, Y, row_at

# Chosen on the validation streams and on simulated commands.
SETTLE = 0.045  # seconds in which a better reading may come
OPEN_ENDED = (Command.V, Command.CARET)
LONGEST_WAIT = 0.9  # seconds for which the stroke after one of those is followed
LATELY, SLOWEST = 0.2, 0.03  # seconds over which that stroke is judged, and its least share of the pace
STALE = 2.0  # seconds: a stream that went silent for longer must not fire an old command on its return


class Sighting(NamedTuple):
    strength: float
    name: str
    start: float
    seen_at: float


class Decider:
    """Holds the best sighting until it is clear that no better one is coming."""

    def __init__(self) -> None:
        self.held: Sighting | None = None

    def consider(self, new: Sighting) -> None:
        held = self.held
        if held is None:
            self.held = new
        elif new.name == held.name and new.start < (held.start + held.seen_at) / 2:  # the same one again
            self.held = max(held, Sighting(new.strength, new.name, new.start, held.seen_at))
        elif new.strength > held.strength or (held.name in OPEN_ENDED and new.name not in OPEN_ENDED):
            self.held = new

    def decide(self, t: float, trail: Floats) -> Sighting | None:
        held = self.held
        if held is None or t - held.seen_at < SETTLE:
            return None
        patience = min(held.seen_at - held.start, LONGEST_WAIT) if held.name in OPEN_ENDED else 0
        if t - held.seen_at < patience and len(trail) and _crossing_back(trail, held, t):
            return None
        self.held = None
        return held if t - held.seen_at < STALE else None


def _crossing_back(trail: Floats, held: Sighting, t: float) -> bool:
    """Whether the hand is heading back over the figure's first stroke, as the last stroke of a cross does."""
    start, seen, lately, now = (
        trail[row_at(trail, T, time)] for time in (held.start, held.seen_at, t - LATELY, t)
    )
    pace = (seen[TRAVELLED] - start[TRAVELLED]) / (held.seen_at - held.start)
    back = (lately[X] - now[X]) * np.sign(seen[X] - start[X])
    inwards = (lately[Y] - now[Y]) * (1 if held.name == Command.V else -1)
    return bool(min(back, inwards) > SLOWEST * pace * LATELY)
