"""Real signatures set into simulated hands-free streams and cut out by the gate, against the whole clips.

`bench_gate.py [FIRST LAST]` takes those writers of air-signatures; by default, the ones nothing was tuned on.
A scripted detector fires around each command's end, so that the figures are the cut's alone.
"""

import os
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np

from airsig_sdk import Matcher, Sample
from airsig_sdk.evaluation.metrics import eer
from airsig_sdk.gestures.commands import Command, Gesture
from airsig_sdk.gestures.segmentation import Gate
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.simulation import Performance

REFERENCES = 5
OPENINGS = ("rest, move, rest", "move, rest", "rest")
ENDINGS = ("rest", "leave", "stream ends", "drop")


class Scripted:
    joints, names = 1, tuple(Command)

    def __init__(self, gesture):
        self._gesture = gesture

    def push(self, t, point):
        if self._gesture and t >= self._gesture.decided_at:
            gesture, self._gesture = self._gesture, None
            return gesture

    def reset(self):
        pass


def staged(clip, rng):
    """The frames, the start command, the signature's first and last moment, and how it was staged."""
    scale = rng.uniform(0.05, 0.4) / np.ptp(clip.tip[clip.seen, :2], axis=0).max()
    pen = Performance(
        rng.choice([20, 30, 60, 100]),
        int(rng.integers(2**31)),
        tremor_m=rng.uniform(0.0001, 0.0006),
        noise_m=rng.uniform(0, 0.002),
    )
    name, opening, ending = (str(rng.choice(options)) for options in (list(Command), OPENINGS, ENDINGS))
    pen.rest(0.5).command(name, rng.uniform(0.1, 0.3), rng.uniform(0.8, 2))
    gesture = Gesture(name, 0.5, pen.now + rng.uniform(-0.3, 0.4))
    if opening == "rest, move, rest":
        pen.rest(rng.uniform(0.3, 2))
    if opening != "rest":
        way = rng.normal(size=3) * [1, 1, 0.4]
        way *= rng.uniform(0.03, 0.3) / np.linalg.norm(way)
        pen.move(pen.tip + way, rng.uniform(0.4, 1.5), rng.uniform(-0.3, 0.3))
    first = pen.rest(0.3 * (2 / 0.3) ** rng.random()).now
    last = pen.sign(Sample(clip.tip * scale, clip.tail * scale, clip.t)).now
    if ending == "drop":
        way = np.array([rng.uniform(-0.1, 0.1), -rng.uniform(0.15, 0.35), rng.uniform(0, 0.15)])
        pen.rest(rng.choice([0, 0.4])).move(pen.tip + way, rng.uniform(0.5, 1), rng.uniform(-0.2, 0.2))
    if ending != "stream ends":
        (pen.leave if ending == "leave" else pen.rest)(3)
    return list(pen), gesture, (first, last), (opening, ending)


def gated(frames, gesture):
    gate = Gate(start=gesture.name, cancel=None, detector=Scripted(gesture))
    for frame in frames:
        if (sample := gate.push(*frame)) is not None:
            return sample
    return gate.finish()


def between(frames, first, last):
    t, tip, tail = zip(*(frame for frame in frames if first <= frame[0] < last), strict=True)
    return Sample(np.array(tip), np.array(tail), t)


def report(label, matcher, enrolled, tried):
    """An attempt that the gate missed counts as rejected."""
    templates = [matcher.template([take for take in takes[:REFERENCES] if take]) for takes in enrolled]
    genuine, impostor = [], []
    for signer, takes in enumerate(tried):
        for probe in takes[REFERENCES:]:
            frames = probe and matcher.scorer.encode(preprocess(probe, templates[signer].layout))
            for owner, template in enumerate(templates):
                score = matcher.compare(template, frames).score if probe else -1e9
                (genuine if owner == signer else impostor).append(score)
    rejected = sum(score < matcher.threshold for score in genuine)
    let_in = sum(score >= matcher.threshold for score in impostor)
    print(
        f"{label:34} EER {eer(genuine, impostor):.2%}; {rejected} of {len(genuine)} genuine rejected, "
        f"{let_in} of {len(impostor)} impostors let in"
    )


def main(folder, writers):
    rng, faults, pushed, spent = np.random.default_rng(0), Counter(), 0, 0.0
    clips = [[Sample.read(path) for path in sorted(folder.glob(f"w{writer:02}/*.csv"))] for writer in writers]
    exact, cut = [[] for _ in clips], [[] for _ in clips]
    for writer, takes in enumerate(clips):
        for clip in takes:
            frames, gesture, (first, last), _ = staged(clip, rng)
            began = time.process_time()
            sample = gated(frames, gesture)
            spent, pushed = spent + time.process_time() - began, pushed + len(frames)
            exact[writer].append(between(frames, first, last))
            cut[writer].append(sample)
            faults["missed"] += sample is None
            if sample:
                faults["began over 0.5 s early"] += bool(sample.t[0] < first - 0.5)
                faults["began over 1 s late"] += bool(sample.t[0] > first + 1)
                faults["ended over 1 s early"] += bool(sample.t[-1] < last - 1)
                faults["ended over 0.5 s late"] += bool(sample.t[-1] > last + 0.5)
    print(f"{sum(map(len, clips))} streams, {1e6 * spent / pushed:.0f} us a frame: {dict(faults)}")
    matcher = Matcher()
    report("whole clips, as recorded", matcher, clips, clips)
    report("whole clips, as in the streams", matcher, exact, exact)
    report("cut, against recorded references", matcher, clips, cut)
    report("cut, against cut references", matcher, cut, cut)


if __name__ == "__main__":
    if "AIRSIG_DATA" not in os.environ:
        print("needs real recordings: set AIRSIG_DATA to their folder")
        sys.exit()
    low, high = map(int, sys.argv[1:] or (31, 50))
    main(Path(os.environ["AIRSIG_DATA"]) / "air-signatures", range(low, high + 1))
