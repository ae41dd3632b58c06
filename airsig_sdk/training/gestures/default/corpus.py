"""The real recordings that the default detector learns from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.evaluation.gestures.gesture_sets import (
    COMMANDS,
    everyday_motion,
    shrec19,
    shrec21,
    without_commands,
)
from airsig_sdk.evaluation.gestures.streams import Stream
from airsig_sdk.gestures.motion import Clip
from airsig_sdk.sample import Sample
from airsig_sdk.simulation import Signer

RATE = 100  # of everything here, and of a scene before a sensor sees it
# Of the training parts, these and the later ones only choose the thresholds.
FIRST_VALIDATION_STREAM, FIRST_VALIDATION_SHOPPER = "055", "p07"
LAST_SIGNER = "w30"
SIMULATED_SIGNERS = 60


@dataclass(frozen=True)
class Corpus:
    """Each path is (n, 3) metres at RATE."""

    commands: list[tuple[str, Floats]]
    lively: list[Floats]
    everyday: list[Floats]
    signatures: list[Floats]


def read_corpus(root: Path) -> Corpus:
    streams = [stream for stream in shrec21(root, "train") if stream.source < FIRST_VALIDATION_STREAM]
    shoppers = [each for each in everyday_motion(root, "train") if each.source < FIRST_VALIDATION_SHOPPER]
    clips = [clip.fingertip() for clip in shrec19(root, "train")]
    clips += [clip for stream in streams for clip in _whole_commands(stream)]
    files = sorted(path for path in root.glob("air-signatures/w*/*.csv") if path.parent.name <= LAST_SIGNER)
    signatures = [*map(Sample.read, files), *(Signer(seed).sign() for seed in range(SIMULATED_SIGNERS))]
    return Corpus(
        [(clip.name, _trimmed(_path(Stream(clip.t, clip.points)))) for clip in clips],
        [_path(stretch) for stretch in without_commands(streams) if stretch.duration > 4],
        [_path(stream) for stream in shoppers],
        [_path(Stream(sample.t, sample.tip)) for sample in signatures if sample.t is not None],
    )


def _path(stream: Stream) -> Floats:
    return stream.resampled(RATE).points


def _whole_commands(stream: Stream) -> list[Clip]:
    """SHREC 2021's labels often end before the stroke does."""
    parts = [(mark.name, stream.between(mark.start - 0.1, mark.end + 0.15)) for mark in stream.marks]
    return [Clip(name, part.t, part.points) for name, part in parts if name in COMMANDS]


def _trimmed(path: Floats) -> Floats:
    """Without the lingering at either end, one unit across."""
    path = path / np.ptp(path[:, :2], axis=0).max()
    first, last = (int(np.argmax(np.hypot(*(way - way[0])[:, :2].T) > 0.06)) for way in (path, path[::-1]))
    return path[max(first - 4, 0) : len(path) - max(last - 4, 0)]
