from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from airsig_sdk.capture.configuration import CameraKind, Setup
from airsig_sdk.cli.options import Json
from airsig_sdk.cli.output import REJECTED, report
from airsig_sdk.errors import UsageError
from airsig_sdk.files import replace_file

MARKS = {True: "ok", False: "FAILED", None: "unknown"}


def doctor(
    seconds: Annotated[float, Option(min=0.1, max=60, help="How long to watch.")] = 3,
    snapshot: Annotated[Path | None, Option(help="Save the (left) camera's last picture as a PNG.")] = None,
    as_json: Json = False,
) -> None:
    """Check the camera, its frame rate, the light and the tracking. Hold your hand or the pen in view."""
    if snapshot and snapshot.suffix.lower() != ".png":
        raise UsageError("the name of a snapshot must end in .png")
    saved = Setup.load()

    import cv2

    from airsig_sdk.capture.diagnostics import diagnose
    from airsig_sdk.capture.hand.hand_diagnostics import diagnose_webcam

    if saved.is_webcam:
        with saved.webcam() as webcam:
            findings, image = diagnose_webcam(webcam, seconds)
    else:
        # Other cameras are asked for a high rate only so that they give their best.
        is_zed = saved.kind in (CameraKind.ZED, CameraKind.ZED_USB)
        expected = saved.fps if is_zed and not saved.size else None
        with saved.camera() as camera:
            findings, frame = diagnose(camera, saved.colours, seconds, expected)
        image = frame.left
    if snapshot:
        replace_file(snapshot, cv2.imencode(".png", image)[1].tobytes())
    ok = all(finding.ok is not False for finding in findings)
    lines = [f"{MARKS[finding.ok]:8}{finding.check}: {finding.detail}" for finding in findings]
    report({"ok": ok, "findings": [asdict(finding) for finding in findings]}, lines, as_json=as_json)
    if not ok:
        raise typer.Exit(REJECTED)
