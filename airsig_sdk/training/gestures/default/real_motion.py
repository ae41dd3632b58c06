"""The real recordings that the default detector is fine-tuned on."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.evaluation.gestures.gesture_sets import (
    COMMANDS,
    air_signatures,
    everyday_motion,
    shrec19,
    shrec21,
    without_commands,
)
from airsig_sdk.evaluation.gestures.streams import Mark, Stream
from airsig_sdk.gestures.motion import HAND
from airsig_sdk.simulation.idle_motion import RATE

# Other joints of a tracked hand give more real background motion.
BACKGROUND_JOINTS = ("index_tip", "index_tip", "middle_tip", "thumb_tip", "palm")
PIECE_SECONDS, SHORTEST_SECONDS = 20, 4  # backgrounds are cut up, so that a long one is picked more often
CONTEXT_SECONDS = 0.8  # kept on either side of a command

TrainingSets = dict[str, list[Stream]]  # by the name of the data set


class Figure(NamedTuple):
    """A path one unit across, with the command `name`, or a near miss, from row `first` to row `last`."""

    name: str | None
    path: Floats
    first: int
    last: int


class RealMotion(NamedTuple):
    """Backgrounds and signatures are (n, 3) paths in metres, RATE rows to a second."""

    commands: Sequence[Figure] = ()
    backgrounds: Sequence[Floats] = ()
    signatures: Sequence[Floats] = ()


def read_training_sets(root: Path) -> TrainingSets:
    """All that is trained on. `shapes` and SHREC 2019's test clips never are."""
    clips = shrec19(root, "train")
    return {
        "shrec21": shrec21(root, hand=True),
        "everyday-motion": everyday_motion(root),
        "air-signatures": air_signatures(root),
        "shrec19": [Stream(clip.t, clip.points, (Mark(clip.name, clip.t[0], clip.t[-1]),)) for clip in clips],
    }


def real_motion(sets: TrainingSets) -> RealMotion:
    """Sort the recordings into commands, the background between them, and signatures."""
    signatures = sets.get("air-signatures", [])
    streams = [stream for name in sets if name != "air-signatures" for stream in sets[name]]
    commands = [
        _figure(stream.fingertip(), mark)
        for stream in streams
        for mark in stream.marks
        if mark.name in COMMANDS
    ]
    backgrounds: list[Floats] = []
    for stretch in without_commands(streams):
        if stretch.duration > SHORTEST_SECONDS:
            points = stretch.resampled(RATE).points
            joints = (
                [points[:, HAND.index(name)] for name in BACKGROUND_JOINTS]
                if stretch.joints > 1
                else [points] * 3
            )
            for path in joints:
                backgrounds += np.array_split(path, 1 + int(stretch.duration / PIECE_SECONDS))
    return RealMotion(commands, backgrounds, [stream.resampled(RATE).points for stream in signatures])


def _figure(stream: Stream, mark: Mark) -> Figure:
    """The marked command with its context. Marks are rough, so the ends are moved to where the hand moves."""
    part = stream.between(mark.start - CONTEXT_SECONDS, mark.end + CONTEXT_SECONDS).resampled(RATE)
    first, last = np.searchsorted(part.t, [mark.start, mark.end]).clip(max=len(part.t) - 1).tolist()
    speed = np.linalg.norm(part.points[6:, :2] - part.points[:-6, :2], axis=1)
    slow = np.append(speed < 0.3 * speed[first:last].mean(), np.ones(6, bool))
    last += int(slow[last:].argmax())
    path = part.points / np.ptp(part.points[first : last + 1, :2], axis=0).max()
    drawn = path[first : last + 1, :2]
    late, early = (int(np.argmax(np.hypot(*(way - way[0]).T) > 0.06)) for way in (drawn, drawn[::-1]))
    return Figure(mark.name, path, first + max(late - 4, 0), last - max(early - 4, 0))
