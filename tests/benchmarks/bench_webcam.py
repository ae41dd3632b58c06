"""The fingertip's error and the CPU time of a frame, beside MediaPipe Hands on the same videos, in turn.

MediaPipe needs NumPy 1 and Python 3.12 or older, so it is installed in a temporary environment.
"""

import json
import subprocess
import venv
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import cv2
import numpy as np
from filmed_takes import film, real_data
from timing import check

from airsig_sdk import Sample
from airsig_sdk.capture.cameras.video import VideoReader
from airsig_sdk.capture.hand.hand_tracker import HandTracker
from airsig_sdk.capture.hand.hand_video import follow_hand
from airsig_sdk.capture.hand.model_files import PACKAGE
from airsig_sdk.capture.hand.optical_flow import warm_up_flow

WRITERS, RATES = range(32, 51, 2), (30, 30, 15, 30, 60)
RIVAL = "MediaPipe Hands"


@contextmanager
def mediapipe_hands(folder):
    venv.create(folder / "env", with_pip=True)
    python = folder / "env/bin/python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", PACKAGE], check=True)
    script, pipe = Path(__file__).with_name("mediapipe_hands.py"), subprocess.PIPE
    with subprocess.Popen(
        [python, script], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
    ) as rival:

        def track(video):
            print(video, file=rival.stdin, flush=True)
            tips, seconds = json.loads(rival.stdout.readline())
            return np.array(tips, float), seconds

        yield track


def tips_of(hands):
    return np.array([hand.tip if hand else (np.nan, np.nan) for hand in hands])


def live(video):
    tracker, hands, spent = HandTracker(), [], 0.0
    with VideoReader(video) as pictures:
        for picture in pictures:
            started = process_time()
            hand = tracker.push(picture)
            spent += process_time() - started if hands else 0.0  # as for the rival
            hands.append(hand)
    return tips_of(hands), spent


def report_cpu(label, ours, theirs, frames):
    times = f"{1e3 * ours / frames:.2f} ms against {1e3 * theirs / frames:.2f} ms, ratio {ours / theirs:.2f}"
    check(f"CPU a frame, {label} (target 0.5)", times, ours <= 0.5 * theirs)


def composited(rival, video):
    """The true fingertip is the network's answer for the photograph that the hand was cut from."""
    rng, errors, seconds = np.random.default_rng(1), defaultdict(list), np.zeros(2)
    for writer in WRITERS:
        take = Sample.read(real_data() / f"air-signatures/w{writer}/01.csv")
        truth, scale = film(take, video, rng, RATES[writer % len(RATES)], distances=(0.3, 1.2))
        (ours, our_s), (theirs, their_s) = live(video), rival(video)
        seconds += our_s, their_s
        with VideoReader(video) as pictures:
            recorded = tips_of(follow_hand(pictures)[1])
        for name, tips in ("Webcam", ours), ("track_hand", recorded), (RIVAL, theirs):
            errors[name].append(1e3 * (tips - truth) / scale[:, None])
    for name, clips in errors.items():
        raw = np.linalg.norm(np.vstack(clips), axis=1)
        path = np.linalg.norm(np.vstack([clip - np.nanmedian(clip, axis=0) for clip in clips]), axis=1)
        steps = np.linalg.norm(np.vstack([np.diff(clip, axis=0) for clip in clips]), axis=1)
        print(
            f"{name:<16}found in {np.isfinite(raw).sum()} of {raw.size} frames; error in mm: median "
            f"{np.nanmedian(raw):.2f}, between frames {np.nanmedian(steps):.2f}; without each clip's offset, "
            f"median {np.nanmedian(path):.2f} and 95th percentile {np.nanquantile(path, 0.95):.2f}"
        )
    report_cpu("composited", *seconds, raw.size)


def real(rival):
    """There is no ground truth: a frame shows the hand if either tracker finds it."""
    for video in sorted(real_data().glob("hand-video/*.mp4")):
        (ours, our_s), (theirs, their_s) = live(video), rival(video)
        found = np.isfinite([ours[:, 0], theirs[:, 0]])
        apart = np.nanmedian(np.linalg.norm(ours - theirs, axis=1))
        print(
            f"{video.name}: of {found.any(axis=0).sum()} frames, found in {found[0].sum()}, and by {RIVAL} "
            f"in {found[1].sum()}; the two are {apart:.1f} pixels apart at the median"
        )
        report_cpu(video.name, our_s, their_s, len(ours))


if __name__ == "__main__":
    real_data()
    cv2.setNumThreads(1)
    warm_up_flow()
    with TemporaryDirectory() as folder, mediapipe_hands(Path(folder)) as rival:
        real(rival)
        composited(rival, Path(folder, "take.avi"))
