"""A second of 100 Hz stream through the default detector, against sliding-window 3-cent."""

import os
from functools import partial
from itertools import count, cycle
from pathlib import Path

import numpy as np
from timing import race

from airsig_sdk.evaluation.gestures.gesture_sets import everyday_motion, shrec21
from airsig_sdk.evaluation.gestures.streams import Stream
from airsig_sdk.gestures import Command, GestureDetector
from airsig_sdk.gestures.motion import Clip
from airsig_sdk.gestures.three_cent import ThreeCent
from airsig_sdk.simulation import Signer, draw_command

RATE, SECONDS = 100, 60


def second_by_second(detector, points):
    seconds, frames = cycle([list(second) for second in points.reshape(SECONDS, RATE, 3)]), count()

    def work():
        for point, frame in zip(next(seconds), frames, strict=False):
            detector.push(frame / RATE, point)

    return work


def joined(streams):
    steps = np.concatenate([np.diff(stream.resampled(RATE).points, axis=0) for stream in streams])
    return np.cumsum(steps[: SECONDS * RATE], axis=0)


# As many examples as the contest gave it, and about as long.
examples = [Clip(name, *draw_command(name, seed, seconds=2.2)) for name in Command for seed in range(12)]
signatures = [Signer(seed).sign() for seed in range(500, 540)]
cases = {
    "commands without a break": [Stream(*draw_command(name, n)) for n in range(50, 60) for name in Command],
    "signatures without a break": [Stream(sample.t, sample.tip) for sample in signatures],
}
if data := os.environ.get("AIRSIG_DATA"):
    cases["SHREC 2021 streams"] = shrec21(Path(data), "test")
    cases["everyday motion"] = everyday_motion(Path(data), "test")
for label, streams in cases.items():
    feed = partial(second_by_second, points=joined(streams))
    ours, rival = feed(GestureDetector()), feed(ThreeCent.learn(examples))
    race(f"default detector / 3-cent, a second of {label}", ours, rival, 0.75, rounds=41, calls=SECONDS // 4)
