"""A VR controller as the pen: draw a circle, sign, and be greeted.

your-app | python examples/vr_controller.py unity --enrol ada
python examples/vr_controller.py openxr --simulate    # a simulated Ada and a stranger, in a temporary store

The app prints a line of JSON for each frame, in its world's axes, seconds and metres. `aim` is where the
controller points and `head` where the headset does; `position` is null while tracking is lost.

{"t": 12.35, "position": [0.1, 1.3, 0.4], "aim": [0, 0, 1], "head": [0.1, -0.2, 0.97]}
"""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from airsig_sdk import (
    AirSig,
    AirSigError,
    AlreadyEnrolledError,
    CaptureCancelledError,
    CaptureTimeoutError,
    SourceEndedError,
)
from airsig_sdk.capture import from_openxr, from_unity
from airsig_sdk.capture.lazy_source import PenPoint
from airsig_sdk.simulation import Signer, hands_free_stream

ENGINES = {"openxr": from_openxr, "unity": from_unity}
PEN_LENGTH = 0.15


def controller(frames: Iterable[dict[str, Any]], engine: str) -> Iterator[PenPoint]:
    facing = None
    for frame in frames:
        # The first frame says where the signer faces. Start a new source for someone who has turned.
        facing = facing or frame["head"]
        if frame["position"] is None:
            yield frame["t"], [np.nan] * 3, None
        else:
            tip, aim = ENGINES[engine]([frame["position"], frame["aim"]], facing)
            yield frame["t"], tip, tip - PEN_LENGTH * aim


def greet(sdk: AirSig, newcomer: str | None) -> None:
    if newcomer:
        with suppress(AlreadyEnrolledError):  # the same command may be run again
            sdk.enrol(newcomer)
    while True:
        try:
            result = sdk.identify(sdk.capture())
        except SourceEndedError:
            return
        except (CaptureTimeoutError, CaptureCancelledError):
            continue
        print(f"Welcome, {result.user}." if result else result.message, flush=True)


def simulated_frames(engine: str) -> Iterator[dict[str, Any]]:
    """Ada six times and then a stranger, facing the world's +x."""
    world = np.array([[0, 0, -1 if engine == "unity" else 1], [0, 1, 0], [-1, 0, 0]])
    ada, stranger = Signer(1, variation=0.6), Signer(2)
    for t, tip, tail in hands_free_stream([*(ada.sign() for _ in range(6)), stranger.sign()], "circle"):
        aim = (tip - tail) / np.linalg.norm(tip - tail)
        yield {"t": t, "position": tip @ world, "aim": aim @ world, "head": [1, -0.2, 0]}


def run(frames: Iterable[dict[str, Any]], engine: str, newcomer: str | None, *store: Path) -> None:
    source = controller(frames, engine)
    with AirSig(*store, source=source, start="circle", on_event=lambda event: prompt(event.message)) as sdk:
        greet(sdk, newcomer)


def prompt(message: str) -> None:
    print(" ", message, file=sys.stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("engine", choices=ENGINES)
    parser.add_argument("--enrol", metavar="NAME", help="enrol this user first, unless they are")
    parser.add_argument("--simulate", action="store_true", help="needs no headset")
    options = parser.parse_args()
    if options.simulate:
        with TemporaryDirectory() as folder:
            store = Path(folder, "vr.db"), Path(folder, "vr.key")
            run(simulated_frames(options.engine), options.engine, "ada", *store)
    else:
        try:
            run(map(json.loads, sys.stdin), options.engine, options.enrol)
        except AirSigError as error:
            sys.exit(f"error: {error}")
