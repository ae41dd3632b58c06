"""What a hand does between commands: it rests, fidgets, swipes, or rises into a pose and drops.

A movement is an (n, 3) array of steps in metres, RATE to a second.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from airsig_sdk.arrays import Floats
from airsig_sdk.simulation.curves import wander

RATE = 100


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def chained(movements: Sequence[Floats], pauses: Sequence[float]) -> tuple[Floats, list[int]]:
    """Join movements with `pauses` seconds between them. Returns the steps, and where each movement begins.

    A negative pause overlaps two movements, which rounds the corner between them.
    """
    begins = [0]
    for steps, pause in zip(movements[:-1], pauses, strict=True):
        begins.append(begins[-1] + max(len(steps) + int(pause * RATE), len(steps) // 2))
    parts = list(zip(begins, movements, strict=True))
    total = np.zeros((max(begin + len(steps) for begin, steps in parts), 3))
    for begin, steps in parts:
        total[begin : begin + len(steps)] += steps
    return total, begins


def reach(rng: Generator, move: Floats, seconds: float, bend: float = 0.12) -> Floats:
    """A smooth move by `move`, bowed sideways by about `bend` of its length."""
    along = np.arange(rows := max(int(seconds * RATE), 4) + 1)[:, None] / (rows - 1)
    along = along**2 * (3 - 2 * along)
    path = along * (move + (1 - along) * (4 * bend * np.sqrt(move @ move)) * rng.standard_normal(3))
    return path[1:] - path[:-1]


def idle(rng: Generator, seconds: float) -> Floats:
    """Fidgeting or drifting about one place."""
    t = np.arange(int(seconds * RATE) + 2) / RATE
    slow, other = wander(rng, t * log_uniform(rng, 0.7, 5)), wander(rng, t * log_uniform(rng, 0.7, 3))
    path = np.column_stack([slow.real, slow.imag, other.real]) * rng.lognormal(0, 0.4, 3)
    path *= log_uniform(rng, 0.003, 0.06)
    if rng.random() < 0.5:
        swing = np.exp(1j * (2 * np.pi * log_uniform(rng, 0.5, 3.5) * t + other.imag) + 0.3 * other.real)
        axes = rng.standard_normal((2, 3)) * [[0.7, 1, 1], [0.35, 0.35, 0.5]] * log_uniform(rng, 0.008, 0.06)
        if rng.random() < 0.3:  # stirring round and round
            axes = (
                (np.eye(2, 3) + rng.normal(0, 0.3, (2, 3)))
                * rng.uniform(0.015, 0.07)
                * rng.choice([-1, 1], 3)
            )
        path += (
            np.column_stack([swing.real, swing.imag]) @ axes * np.minimum(t / rng.uniform(0.1, 2), 1)[:, None]
        )
    return path[1:] - path[:-1]


def other_gesture(rng: Generator) -> Floats:
    """The hand rises, holds a pose or does something in it, and drops. Or it drops first, and rises again."""
    height = log_uniform(rng, 0.06, 0.4)
    rise = height * rng.normal([0, 1, 0], [0.35, 0, 0.55])
    action = ACTIONS[rng.integers(len(ACTIONS))](rng)
    drop = height * rng.normal(0, [0.3, 0.2, 0.3]) - rise - action.sum(axis=0) * rng.uniform(0.5, 1)
    parts = [
        reach(rng, rise, log_uniform(rng, 0.25, 1.1)),
        action,
        reach(rng, drop, log_uniform(rng, 0.25, 1.3)),
    ]
    pauses = [_pause(rng), _pause(rng)]
    # A hand that first drops comes back up to about where it was: any wider, and it would draw a true v.
    if rng.random() < 0.3:  # the drop from an earlier pose, and a rest at the bottom
        earlier = reach(rng, height * rng.normal(0, [0.14, 0.2, 0.3]) - rise, log_uniform(rng, 0.3, 1.2))
        parts, pauses = [earlier, *parts], [log_uniform(rng, 0.03, 1), *pauses]
    elif rng.random() < 0.35:  # a dip to gather speed
        depth = rng.uniform(0.15, 1)
        dip = height * depth * rng.normal([0, -1, 0], [0.16, 0, 0.6]) - [depth**0.5 * rise[0], 0, 0]
        parts, pauses = [reach(rng, dip, log_uniform(rng, 0.25, 1)), *parts], [_pause(rng), *pauses]
    return chained(parts, pauses)[0]


def _pause(rng: Generator) -> float:
    return rng.uniform(-0.2, 0.05) if rng.random() < 0.55 else log_uniform(rng, 0.1, 1.2)


def _hold(rng: Generator) -> Floats:
    return reach(rng, rng.normal(0, 0.015, 3), log_uniform(rng, 0.1, 2), bend=0.3)


def _curl(rng: Generator) -> Floats:
    """The finger bends and may straighten again, as in a pinch, grab or tap."""
    move = log_uniform(rng, 0.03, 0.11) * rng.normal([0, -0.8, 0], [0.4, 0.3, 0.8])
    parts = [reach(rng, way, rng.uniform(0.15, 0.5), bend=0.2) for way in (move, rng.normal(-move, 0.015))]
    return chained(parts, [_pause(rng)])[0] if rng.random() < 0.6 else parts[0]


def _wag(rng: Generator) -> Floats:
    """From side to side about the wrist, as in waving or turning a knob."""
    t = np.arange(int(rng.uniform(0.6, 2.5) * RATE)) / RATE
    phase = 2 * np.pi * log_uniform(rng, 0.7, 3.5) * t
    angle = rng.normal(0, 0.4) + rng.uniform(0.2, 0.9) * np.sin(phase) * rng.choice([-1, 1])
    path = np.column_stack(
        [np.sin(angle), np.cos(angle) + rng.normal(0, 0.06) * np.cos(phase), rng.normal(0, 0.4) * angle]
    )
    return np.diff(path, axis=0) * rng.uniform(0.06, 0.22) + rng.normal(0, 0.015, 3) / RATE


def _swipe(rng: Generator) -> Floats:
    """A wind-up to one side, and a sweep to the other that sags or arches."""
    move = rng.uniform(0.15, 0.55) * rng.normal([rng.choice([-1, 1]), 0, 0], [0, 0.18, 0.3])
    wind_up = reach(rng, -move * rng.uniform(0, 0.7) + rng.normal(0, 0.04, 3), rng.uniform(0.25, 0.7))
    sweep = reach(rng, move, log_uniform(rng, 0.25, 1))
    sweep[:, 1] += (
        np.linalg.norm(move)
        * rng.normal(0, 0.2)
        * np.diff(np.sin(np.linspace(0, np.pi, len(sweep) + 1)) ** 2)
    )
    return chained([wind_up, sweep], [_pause(rng)])[0]


ACTIONS = (_hold, _hold, _hold, _curl, _curl, _wag, _swipe)
