"""The live loop at 100 fps, through `AirSig.capture`: its share of a core, and an hour's memory (Linux)."""

import os
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, thread_time

import cv2
import numpy as np
from bench_tracking import ROOMS
from inputs import takes
from timing import check

from airsig_sdk import AirSig, SourceEndedError
from airsig_sdk.capture.cameras.frame_reader import MAX_LAG_S
from airsig_sdk.simulation import Signer, hands_free_stream
from airsig_sdk.simulation.camera import SimulatedCamera
from enrolment_db import new_key

FPS = 100


class Stopwatch(SimulatedCamera):
    """Notes the wall and CPU time that its reader spends on each frame. Drawing them is left out."""

    def __iter__(self):
        self.spent = []
        for frame in super().__iter__():
            wall, cpu = perf_counter(), thread_time()
            yield frame
            self.spent.append((perf_counter() - wall, thread_time() - cpu))


def captures(source):
    with (
        TemporaryDirectory() as folder,
        AirSig(Path(folder, "db"), new_key(), source, start="circle", timeout=1e6) as sdk,
        suppress(SourceEndedError),
    ):
        while True:
            yield sdk.capture()


def performance(signatures):
    return list(hands_free_stream(takes(Signer(500), signatures), "circle", rate=FPS))


def load(room, scene):
    camera = Stopwatch(performance(1), scene)
    captured = len(list(captures(camera)))
    wall, cpu = np.transpose(camera.spent)
    # A camera keeps its frames for MAX_LAG_S, so one is dropped only if the reader falls that far behind.
    lag = worst = 0.0
    for spent in wall:
        lag = max(lag - 1 / FPS, 0) + spent
        worst = max(worst, lag)
    share = cpu.mean() * FPS
    figure = f"{share:.1%} of a core, at most {1e3 * worst:.0f} ms behind, {captured} of 1 captured"
    check(f"{len(cpu):,} frames, {room}", figure, share <= 0.25 and worst < MAX_LAG_S and captured == 1)


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def hour(frames, sizes):
    """`(t, frame)` for an hour of these frames, over and over. Notes the memory every ten minutes."""
    for number in takewhile(lambda number: number <= 3600 * FPS, count()):
        if number and number % (600 * FPS) == 0:
            sizes.append(resident_mb())
        yield number / FPS, frames[number % len(frames)]


def check_flat(label, sizes):
    figure = f"every ten minutes, {', '.join(f'{size:.1f}' for size in sizes)} MB"
    check(label, figure, sizes[-1] - sizes[0] < 1)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    sizes = []
    points = ((t, tip, tail) for t, (_, tip, tail) in hour(performance(5), sizes))
    check_flat(f"an hour of pen points, {sum(1 for _ in captures(points))} signatures", sizes)
    list(captures(SimulatedCamera(performance(1)[:400])))  # loads the tracker's compiled code
    for room, scenes in ROOMS.items():
        load(room, scenes[0])
