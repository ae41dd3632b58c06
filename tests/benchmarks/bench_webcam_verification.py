"""People enrolled and verified by `AirSig` from composited webcam video, and from its source."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from filmed_takes import film, real_data

from airsig_sdk import AirSig, Sample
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


def enrol(sdk, owner):
    """Take by take, until the enrolment is done. Gives how many takes that needed, or None if it never is."""
    session = sdk.begin_enrolment(owner.person)
    return next((count for count, take in enumerate(owner.genuine, 1) if session.add(take).done), None)


def lets_in(sdk, user, take):
    """Each impostor meets the template as enrolled, and no lockout: that would hide a match."""
    if accepted := sdk.verify(take, user).accepted:
        sdk.reset(user)
    sdk.unlock(user)
    return accepted


def report(label, writers):
    """Impostors are the others' later takes, or where people write a set text, all their takes of it.

    An owner's take counts as rejected for any reason, and so does one that enrolment needs beyond five.
    """
    rejected, let_in, refused, unenrolled = [], [], 0, 0
    with TemporaryDirectory() as folder, AirSig(Path(folder, "store.db"), bytes(range(32))) as sdk:
        for owner in writers:
            used = enrol(sdk, owner)
            if used is None:
                used, unenrolled = len(owner.genuine), unenrolled + 1
            else:
                others = [one for one in writers if one is not owner and one.text == owner.text]
                attempts = [take for one in others for take in one.genuine[0 if one.text else REFERENCES :]]
                let_in.append((owner, np.array([lets_in(sdk, owner.person, take) for take in attempts])))
            refused += used - REFERENCES
            own = [not sdk.verify(take, owner.person).accepted for take in owner.genuine[used:]]
            rejected.append((owner, np.array([True] * (used - REFERENCES) + own)))
    print(
        f"{label:<44}owners rejected {counted(rejected):<32}impostors accepted {counted(let_in):<34}"
        f"takes refused in enrolment {refused}, people not enrolled {unenrolled}",
        flush=True,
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
