"""Scenes as the detector views them, with what it should say of each view."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled
from airsig_sdk.gestures.default.network import NAMES
from airsig_sdk.gestures.default.path_history import KEPT, TRAVELLED, T, extend, new_trail
from airsig_sdk.gestures.default.views import FEATURES, LENGTHS, Singles, look
from airsig_sdk.training.gestures.default.scenes import NOTHING, Scene

LOOK_SECONDS = 0.045
BAG = 5
# Seconds after a command's end in which it should fire. A slow hand lingers at corners, so it gets longer.
EARLIEST, LATEST, LATER_A_SECOND = 0.04, 0.24, 0.1
FITTING = (0.78, 1.08)  # the share of a view that the command must fill


class Lesson(NamedTuple):
    views: Singles
    denied: np.ndarray  # (views, commands): must not fire
    bag: np.ndarray  # BAG views of which at least one must fire, or none
    shares: Floats  # of those views, that the command fills


def teach(rng: Generator, scene: Scene) -> Lesson:
    # A command's lead-in is ordinary background, of which other scenes have plenty.
    views, facts, trail = _all_views(scene.t, scene.points, scene.start)
    denied = np.ones((len(views), len(NAMES)), bool)
    if scene.command == NOTHING or not len(views):
        return Lesson(views, denied, np.empty(0, int), np.empty(0))
    when, travelled, lengths = facts.T
    first, last = np.interp([scene.start, scene.end + 0.02], trail[:, T], trail[:, TRAVELLED])
    done, share = (travelled - first) / max(last - first, 1e-6), (travelled - first) / lengths
    late, latest = when - scene.end, LATEST + LATER_A_SECOND * min(scene.end - scene.start, 3)
    denied[:, scene.command] = done < 0.87
    denied[late > latest + 0.1] = False  # it has fired by then, and looks no further back
    fits = (late > EARLIEST) & (late < latest) & (done < 1.5) & (share > FITTING[0]) & (share < FITTING[1])
    rows = np.flatnonzero(fits)
    bag = rows[((np.arange(BAG) + rng.random()) * len(rows) / BAG).astype(int)] if len(rows) else rows
    return Lesson(views, denied, bag, share[bag])


@compiled
def _all_views(t: Floats, points: Floats, after: float) -> tuple[Singles, Floats, Floats]:
    """Every view; for each its time, the distance travelled by then and its length; and the trail."""
    knots, seen = new_trail()
    most = (int((t[-1] - t[0]) / LOOK_SECONDS) + 2) * len(LENGTHS)
    views, facts = np.empty((most, FEATURES), np.float32), np.empty((most, 3))
    due, scales = np.ones(len(LENGTHS), np.bool_), np.empty(len(LENGTHS), np.int64)
    count, total, looked = 0, 0, after
    for frame in range(min(len(t), 2 * KEPT)):
        count = extend(knots, seen, count, t[frame], points[frame])
        if count and t[frame] - looked >= LOOK_SECONDS:
            looked = t[frame]
            for view in range(look(knots[:count], -np.inf, due, views[total:], scales)):
                facts[total] = looked, knots[count - 1, TRAVELLED], LENGTHS[scales[view]]
                total += 1
    return views[:total], facts[:total], knots[:count]
