"""A hands-free kiosk that greets whoever it knows.

python examples/kiosk.py --enrol ada    # with the camera that `airsig setup` saved
python examples/kiosk.py --simulate     # a simulated Ada and a stranger, in a temporary store
"""

import argparse
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from airsig_sdk import (
    AirSig,
    AirSigError,
    AlreadyEnrolledError,
    CaptureCancelledError,
    CaptureTimeoutError,
    SourceEndedError,
)
from airsig_sdk.gestures import Event
from airsig_sdk.simulation import Signer, hands_free_stream


def prompt(event: Event) -> None:
    print(" ", event.message, file=sys.stderr)


def serve(sdk: AirSig, newcomer: str | None) -> None:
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


def simulate() -> None:
    ada, stranger = Signer(1, variation=0.6), Signer(2)
    source = hands_free_stream([*(ada.sign() for _ in range(6)), stranger.sign()], start="circle")
    with TemporaryDirectory() as folder:
        database, key = Path(folder, "kiosk.db"), Path(folder, "kiosk.key")
        with AirSig(database, key, source, start="circle", on_event=prompt) as sdk:
            serve(sdk, "ada")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--enrol", metavar="NAME", help="enrol this user first, unless they are")
    parser.add_argument("--simulate", action="store_true", help="needs no camera")
    options = parser.parse_args()
    if options.simulate:
        simulate()
    else:
        try:
            with AirSig(on_event=prompt) as sdk:
                serve(sdk, options.enrol)
        except AirSigError as error:
            sys.exit(f"error: {error}")
