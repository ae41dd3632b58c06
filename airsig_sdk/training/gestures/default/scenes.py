"""A few seconds of stream: a command or something else, between other motion, as some sensor sees it."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from airsig_sdk.arrays import Floats
from airsig_sdk.gestures.default.network import NAMES
from airsig_sdk.simulation.curves import wander
from airsig_sdk.simulation.drawing import draw, stretched
from airsig_sdk.simulation.near_misses import near_miss
from airsig_sdk.simulation.outlines import COMMANDS
from airsig_sdk.training.gestures.default.corpus import RATE, Corpus

NOTHING = -1
FEWEST_FRAMES = 7  # of a figure: with fewer, a circle and a square look alike
MIX = {
    "drawn": 0.44,
    "recorded": 0.16,
    "near miss": 0.14,
    "lively": 0.13,
    "everyday": 0.08,
    "signature": 0.05,
}
PACE = {"cross": 1.5, "v": 0.95, "caret": 0.95, "square": 1.8, "circle": 1.35}  # usual seconds


@dataclass(frozen=True)
class Scene:
    t: Floats
    points: Floats
    command: int  # its place in NAMES, or NOTHING
    start: float
    end: float


def draw_scene(rng: Generator, corpus: Corpus) -> Scene:
    kind = list(MIX)[rng.multinomial(1, list(MIX.values())).argmax()]
    if kind in ("lively", "everyday"):
        path = _stretch(rng, corpus.lively if kind == "lively" else corpus.everyday, 10 * RATE)
        return Scene(*_sensed(rng, _varied(rng, path), 0.2, 10), NOTHING, 0, 0)
    name, size = None, _between(rng, 0.045, 0.55)
    if kind == "signature":
        path = corpus.signatures[rng.integers(len(corpus.signatures))]
        figure = _varied(rng, path)
    else:
        sloppiness = max(rng.uniform(-0.1, 1.15), 0)
        if kind == "recorded":
            name, path = corpus.commands[rng.integers(len(corpus.commands))]
            name, path = _recast(rng, name, path)
        elif kind == "drawn":
            name = NAMES[rng.integers(len(NAMES))]
            path = _cut_short(rng, name, draw(rng, COMMANDS[name](rng, sloppiness), sloppiness))
        else:
            path = draw(rng, near_miss(rng, sloppiness), sloppiness)
        usual = PACE.get(name or "", 1.5) * rng.lognormal(0, 0.45)
        seconds = np.clip(usual if rng.random() < 0.7 else _between(rng, 0.27, 5.5), 0.27, 5.5)
        figure = _tilted(rng, stretched(path, int(seconds * RATE)), 0.35) * size
    before, after = _beside(rng, corpus, figure[::-1], 200)[::-1], _beside(rng, corpus, figure, 70)
    start, end = len(before) / RATE, (len(before) + len(figure) - 1) / RATE
    t, points = _sensed(rng, np.concatenate([before, figure, after]), size, end - start)
    return Scene(t, points, NOTHING if name is None else NAMES.index(name), start, end)


def _between(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def _recast(rng: Generator, name: str, path: Floats) -> tuple[str, Floats]:
    """A recorded command as someone else might draw it: mirrored, backwards, bent."""
    path = path * [rng.choice([-1, 1]) * rng.lognormal(0, 0.12), 1, rng.uniform(-1, 1.2)]
    if name not in ("v", "caret"):
        path = path[:, [1, 0, 2]] if rng.random() < 0.3 else path
        path = path * [1, rng.choice([-1, 1]), 1]
    elif rng.random() < 0.3:
        name, path = "v" if name == "caret" else "caret", path * [1, -1, 1]
    bend = 0.025 * wander(rng, np.linspace(0, 4, len(path)))
    path = path + np.column_stack([bend.real, bend.imag, np.zeros(len(path))])
    return name, path[::-1] if rng.random() < 0.15 else path


def _cut_short(rng: Generator, name: str, path: Floats) -> Floats:
    """People often set off from part of the way along the first stroke."""
    travelled = np.cumsum(np.hypot(*np.diff(path[:, :2], axis=0).T))
    share = rng.uniform(0, 0.08 if name == "circle" else 0.19) * (rng.random() < 0.3)
    return path[np.searchsorted(travelled, share * travelled[-1]) :]


def _tilted(rng: Generator, path: Floats, angle: float) -> Floats:
    """Turned about the upright and the level axis, and a little in its plane."""
    roll, yaw, pitch = rng.normal(0, [0.06, angle, angle]).clip(-0.9, 0.9)
    (cr, cy, cp), (sr, sy, sp) = np.cos([roll, yaw, pitch]), np.sin([roll, yaw, pitch])
    in_plane = np.array([[cr, sr, 0], [-sr, cr, 0], [0, 0, 1]])
    return path @ (in_plane @ [[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]] @ [[1, 0, 0], [0, cp, sp], [0, -sp, cp]])


def _varied(rng: Generator, path: Floats) -> Floats:
    """Other motion of the same kind: at another pace, size and angle."""
    path = stretched(path, max(int(len(path) * rng.lognormal(0, 0.25)), 2))
    return path @ (np.eye(3) + rng.normal(0, rng.uniform(0.05, 0.4), (3, 3))) * rng.lognormal(0, 0.3)


def _stretch(rng: Generator, paths: list[Floats], rows: int) -> Floats:
    path = paths[rng.integers(len(paths))]
    first = rng.integers(max(len(path) - rows, 1))
    return path[first : first + rows][:: -1 if rng.random() < 0.3 else 1]


def _beside(rng: Generator, corpus: Corpus, figure: Floats, rows: int) -> Floats:
    """What follows `figure`: any of a twitch, a rest and a reach, then stillness or real motion."""
    size = np.ptp(figure[:, :2], axis=0).max()
    steps = []
    if rng.random() < 0.2:
        steps.append(_reach(rng, size * rng.uniform(0.03, 0.25), rng.uniform(0.1, 0.4)))
    if rng.random() < 0.6:
        steps.append(np.zeros((int(_between(rng, 0.08, 1.5) * RATE), 3)))
    if rng.random() < 0.45:
        steps.append(_reach(rng, _between(rng, 0.3 * size, 0.4 + size / 2), _between(rng, 0.35, 1.3)))
    if rng.random() < 0.7:
        steps.append(
            np.diff(_stretch(rng, corpus.lively if rng.random() < 0.6 else corpus.everyday, rows), axis=0)
        )
    moves = np.concatenate([*steps, np.zeros((rows, 3))])[:rows]
    if rng.random() < 0.3:  # the hand's momentum dies away
        moves += (figure[-1] - figure[-4]) / 3 * np.exp(-np.arange(rows) / rng.uniform(2, 10))[:, None]
    return figure[-1] + np.cumsum(moves, axis=0)


def _reach(rng: Generator, metres: float, seconds: float) -> Floats:
    """The steps of a move in any direction, a little curved."""
    along = np.linspace(0, 1, int(seconds * RATE))[:, None]
    if rng.random() < 0.8:
        along = along**2 * (3 - 2 * along)
    way, bow = rng.normal(size=(2, 3)) * [1, 1, 0.7]
    return np.diff(metres * (along * way / np.linalg.norm(way) + 0.3 * along * (1 - along) * bow), axis=0)


def _sensed(rng: Generator, path: Floats, size: float, seconds: float) -> tuple[Floats, Floats]:
    """At some frame rate, with noise, a swaying hand, glitches and lost points."""
    rate = max((20, 30, 50, 60, 100, _between(rng, 18, 110))[rng.integers(6)], FEWEST_FRAMES / seconds)
    t = np.arange(rng.random() / rate, len(path) / RATE, 1 / rate)
    points = np.column_stack([np.interp(t * RATE, np.arange(len(path)), axis) for axis in path.T])
    if rng.random() < 0.75:
        noise = min(_between(rng, 0.0002, 0.005), 0.05 * size)
        points += noise * rng.standard_normal(points.shape) * [1, 1, rng.uniform(1, 3)]
    if rng.random() < 0.4:
        sway = wander(rng, t * rng.uniform(1, 6)) * min(0.003, 0.03 * size) * rng.random()
        points[:, :2] += np.column_stack([sway.real, sway.imag])
    for first in rng.integers(len(t), size=rng.integers(1, 6) * (rng.random() < 0.2)):
        points[first : first + 1 + int(min(rng.uniform(0, 0.15), seconds / 10) * rate)] += rng.normal(
            0, 0.08 * size, 3
        )
    if rng.random() < 0.25:
        points[rng.random(len(t)) < rng.uniform(0, 0.25)] = np.nan
    for first in rng.integers(len(t), size=rng.integers(1, 4) * (rng.random() < 0.15)):
        points[first : first + int(min(rng.uniform(0.05, 0.25), seconds / 6) * rate)] = np.nan
    return t, points
