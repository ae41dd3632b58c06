"""Short random streams to train on: a command or something else, between other motion."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from airsig_sdk.arrays import Floats
from airsig_sdk.simulation.casual_outlines import CASUAL_COMMANDS, CasualOutline
from airsig_sdk.simulation.curves import wander
from airsig_sdk.simulation.drawing import draw, stretched
from airsig_sdk.simulation.idle_motion import RATE, chained, idle, log_uniform, other_gesture, reach
from airsig_sdk.simulation.near_misses import near_miss
from airsig_sdk.simulation.outlines import COMMANDS
from airsig_sdk.training.gestures.default.real_motion import Figure, RealMotion
from airsig_sdk.training.gestures.default.tracker_noise import tracked

# How often each kind of stream is made. A kind with no recordings is left out.
MIX = {
    "simulated command": 0.5,
    "near miss": 0.12,
    "other gesture": 0.2,
    "idle": 0.06,
    "recorded command": 0.1,
    "recorded background": 0.3,
    "recorded signature": 0.05,
}
DRAWN = ("v",) * 6 + ("cross",) * 5 + ("circle",) * 4 + ("square",) * 3 + ("caret",) * 3
USUAL_SECONDS = {"cross": 1.35, "v": 1.0, "caret": 1.1, "square": 2.0, "circle": 1.35}
BACKGROUND_SECONDS = 8
NARROW = 0.36  # the width of a narrow v, in heights


class TrainingStream(NamedTuple):
    """`command` is drawn from `start` to `end` seconds. It is None in a stream that holds none."""

    t: Floats
    points: Floats
    command: str | None = None
    start: float = 0.0
    end: float = 0.0


def random_stream(rng: Generator, real: RealMotion) -> TrainingStream:
    recorded = (real.commands, real.backgrounds, real.signatures)
    shares = np.array(list(MIX.values())) * [1, 1, 1, 1, *map(bool, recorded)]
    match list(MIX)[rng.multinomial(1, shares / shares.sum()).argmax()]:
        case "simulated command":
            return _in_context(rng, real, *_simulated(rng, DRAWN[rng.integers(len(DRAWN))]))
        case "near miss":
            return _in_context(rng, real, *_simulated(rng, None))
        case "recorded command":
            figure = _varied_command(rng, real.commands[int(rng.integers(len(real.commands)))])
            return _in_context(rng, real, figure, _size(rng))
        case "other gesture":
            parts = [_background(rng, real, 1), other_gesture(rng), _background(rng, real, 0.7)]
            path = np.cumsum(chained(parts, rng.uniform(-0.3, 0.5, 2).tolist())[0], axis=0)
        case "idle":
            path = np.cumsum(idle(rng, BACKGROUND_SECONDS), axis=0)
        case "recorded background":
            path = _distorted(rng, _excerpt(rng, real.backgrounds, BACKGROUND_SECONDS))
        case _:
            path = _distorted(rng, _excerpt(rng, real.signatures, BACKGROUND_SECONDS))
            path = path[np.arange(len(path) + RATE // 2).clip(max=len(path) - 1)]
    return TrainingStream(*tracked(rng, path, 0.2, BACKGROUND_SECONDS))


def _size(rng: Generator) -> float:
    return (
        min(rng.lognormal(np.log(0.24), 0.38), 0.6) if rng.random() < 0.7 else log_uniform(rng, 0.045, 0.55)
    )


def _boldness(size: float) -> float:
    """From 0.1 to 1. Small figures happen by chance all the time, so only a careful one should count."""
    return min(max((size - 0.06) / 0.1, 0.1), 1)


def _simulated(rng: Generator, name: str | None) -> tuple[Figure, float]:
    """A command, or a near miss if `name` is None, and its size in metres."""
    size = _size(rng)
    sloppiness = max(rng.uniform(-0.1, 0.7 + 0.4 * _boldness(size)), 0)
    if name is None:
        shape = CasualOutline(near_miss(rng, sloppiness))
    elif rng.random() < 0.75 * _boldness(size):
        shape = CASUAL_COMMANDS[name](rng, sloppiness)
    else:
        shape = CasualOutline(COMMANDS[name](rng, sloppiness))
    path = draw(rng, shape.outline, sloppiness)
    # A fingertip swings about the wrist or the elbow, so it draws on a bowl and not a plane.
    bowl = ((path[:, :2] - path[:, :2].mean(axis=0)) ** 2).sum(axis=1)
    path[:, 2] += rng.normal(0, 0.5) * sloppiness * bowl
    along = np.append(0, np.cumsum(np.hypot(*np.diff(path[:, :2], axis=0).T)))
    first, last = np.searchsorted(along, np.array([shape.first, shape.last]) * along[-1])
    return Figure(name, path, int(first), int(last)), size


def _varied_command(rng: Generator, figure: Figure) -> Figure:
    """A recorded command as someone else might draw it: mirrored, bent, and perhaps without its context."""
    name, path, first, last = figure
    if rng.random() < 0.5:
        path, first, last = path[first : last + 1], 0, last - first
    path = path * [rng.choice([-1, 1]) * rng.lognormal(0, 0.15), 1, rng.uniform(-1, 1.2)]
    if name not in ("v", "caret"):
        path = (path[:, [1, 0, 2]] if rng.random() < 0.3 else path) * [1, rng.choice([-1, 1]), 1]
    bend = 0.03 * wander(rng, 4 * np.arange(len(path)) / (last - first))
    return Figure(name, path + np.column_stack([bend.real, bend.imag, np.zeros(len(path))]), first, last)


def _in_context(rng: Generator, real: RealMotion, figure: Figure, size: float) -> TrainingStream:
    """The figure at some pace and tilt, with the hand's way in and out, between background motion."""
    usual = USUAL_SECONDS.get(figure.name or "", 1.5) * rng.lognormal(0, 0.42)
    seconds = min(max(usual if rng.random() < 0.8 else log_uniform(rng, 0.27, 5.5), 0.27), 5.5)
    width, height, _ = np.ptp(figure.path[figure.first : figure.last + 1], axis=0)
    if figure.name == "v" and width < NARROW * height:
        seconds = min(seconds, rng.uniform(0.45, 1.2))  # any slower, it is a hand that drops and rises
    pace = seconds * RATE / (figure.last - figure.first)
    path = size * _tilted(rng, stretched(figure.path, int(len(figure.path) * pace)))
    flowing = _boldness(size) * (0.3 if figure.name in ("caret", "square") else 0.55)
    way_in, pause_in = _way_out(rng, path[::-1], size, seconds, min(1.5 * flowing + 0.1, 1))
    way_out, pause_out = _way_out(rng, path, size, seconds, flowing)
    parts = [
        _background(rng, real, 1.5),
        -way_in[::-1],
        np.diff(path, axis=0),
        way_out,
        _background(rng, real, 0.8),
    ]
    steps, begins = chained(parts, [rng.uniform(-0.2, 0.3), pause_in, pause_out, rng.uniform(-0.1, 0.3)])
    start, end = ((begins[2] + row * pace) / RATE for row in (figure.first, figure.last))
    kept = steps[: int((end + 0.8) * RATE)]
    return TrainingStream(*tracked(rng, np.cumsum(kept, axis=0), size, seconds), figure.name, start, end)


def _way_out(
    rng: Generator, path: Floats, size: float, seconds: float, flowing: float
) -> tuple[Floats, float]:
    """The move that follows `path`, and the pause before it. With chance `flowing`, the two overlap."""
    kind = rng.random()
    if kind < 0.3:  # back along the last stroke
        away = np.linalg.norm(path[::-1] - path[-1], axis=1) > rng.uniform(0.3, 0.7) * size
        move = (path[-1 - away.argmax()] - path[-1]) * rng.uniform(0.8, 2) + size * rng.normal(0, 0.06, 3)
    elif kind < 0.65:  # to a resting place in or below the figure
        move = path.mean(axis=0) - path[-1] + size * rng.normal([0, -0.4, 0], [0.25, 0.4, 0.3])
    else:
        move = max(size, 0.15) * log_uniform(rng, 0.02, 0.8) * rng.standard_normal(3)
    steps = reach(rng, move, min(log_uniform(rng, 0.3, 0.9) * seconds**0.5, 1.2), bend=0.07)
    if rng.random() < flowing:
        return steps, rng.uniform(-0.09, 0.03) * min(seconds, 1.5)
    return steps, log_uniform(rng, 0.1, 1.2)


def _background(rng: Generator, real: RealMotion, seconds: float) -> Floats:
    """Steps of stillness, or of real or simulated idling."""
    kind = rng.random()
    if kind < 0.35:
        return np.zeros((int(seconds * RATE), 3))
    if kind < 0.75 and real.backgrounds:
        return np.diff(_excerpt(rng, real.backgrounds, seconds), axis=0)
    return idle(rng, seconds)


def _tilted(rng: Generator, path: Floats) -> Floats:
    """Turned about the upright and the level axis, and a little in its plane."""
    angles = rng.normal(0, [0.05, 0.35, 0.35]).clip(-0.9, 0.9)
    (cr, cy, cp), (sr, sy, sp) = np.cos(angles), np.sin(angles)
    in_plane = np.array([[cr, sr, 0], [-sr, cr, 0], [0, 0, 1]])
    return path @ (in_plane @ [[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]] @ [[1, 0, 0], [0, cp, sp], [0, -sp, cp]])


def _distorted(rng: Generator, path: Floats) -> Floats:
    """The same kind of motion at another pace, size and angle."""
    path = stretched(path, max(int(len(path) * rng.lognormal(0, 0.3)), 2))
    return path @ (np.eye(3) + rng.normal(0, rng.uniform(0.05, 0.4), (3, 3))) * rng.lognormal(0.05, 0.3)


def _excerpt(rng: Generator, paths: Sequence[Floats], seconds: float) -> Floats:
    """A random part of one of the paths, sometimes backwards."""
    path, rows = paths[int(rng.integers(len(paths)))], int(seconds * RATE)
    first = rng.integers(max(len(path) - rows, 1))
    return path[first : first + rows][:: -1 if rng.random() < 0.3 else 1]
