"""People enrolled and verified from composited webcam video, and from the source trajectories."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from filmed_takes import film, real_data

from airsig_sdk import Matcher, Sample
from airsig_sdk.capture import track_hand
from airsig_sdk.evaluation.datasets import read_writers
from airsig_sdk.evaluation.intervals import share
from airsig_sdk.evaluation.words import words
from airsig_sdk.evaluation.writers import by_person

REFERENCES, WORDS, WORD_TAKES = 5, 1, 7


def sets():
    """Each with the frame rate at which it is filmed."""
    yield "air-signatures w31-w50", read_writers(real_data() / "air-signatures")[30:], 30
    for name in "air-digits", "air-symbols":
        people = words(read_writers(real_data() / name), WORDS, seed=7)
        yield name, [replace(one, genuine=one.genuine[:WORD_TAKES], forgeries=()) for one in people], 15


def from_video(writers, fps):
    rng = np.random.default_rng(0)
    with TemporaryDirectory() as folder:

        def tracked(take):
            film(take, video := Path(folder, "take.avi"), rng, fps)
            return track_hand(video)

        return [writer.changed(tracked) for writer in writers]


def flat(take):
    return Sample(take.tip[:, :2], t=take.t, kind="air")


def report(label, writers):
    """Impostors are the others' later takes, or where people write a set text, all their takes of it."""
    matcher, rejected, let_in = Matcher(), [], []
    for owner in writers:
        template = matcher.template(owner.genuine[:REFERENCES])
        others = [one for one in writers if one is not owner and one.text == owner.text]
        attempts = [take for one in others for take in one.genuine[0 if one.text else REFERENCES :]]
        own = owner.genuine[REFERENCES:]
        rejected.append((owner, np.array([not matcher.match(template, take).accepted for take in own])))
        let_in.append((owner, np.array([matcher.match(template, take).accepted for take in attempts])))
    print(
        f"{label:<44}owners rejected {counted(rejected):<32}impostors accepted {counted(let_in)}", flush=True
    )


def counted(errors):
    every = np.concatenate(people := by_person(errors))
    return f"{every.sum()} of {every.size}, {share(people, every.size)}"


if __name__ == "__main__":
    cv2.setNumThreads(1)
    for name, writers, fps in sets():
        report(f"{name}, source", writers)
        report(f"{name}, source without depth", [writer.changed(flat) for writer in writers])
        report(f"{name}, video", tracked := from_video(writers, fps))
        seen = np.concatenate([take.seen for writer in tracked for take in writer.genuine])
        print(f"{name}: the hand was found in {seen.sum()} of {seen.size} frames")
