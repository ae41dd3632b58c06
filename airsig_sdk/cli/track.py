from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from airsig_sdk.cli.options import Json
from airsig_sdk.cli.output import report
from airsig_sdk.errors import CameraError, UsageError

ENDINGS = {
    "raw": "-raw.csv",
    "trace": "-trace.png",
    "tip_tail": "-tip-tail.csv",
    "spline": "-spline.csv",
    "sample": "-sample.csv",
}


def track(
    video: Annotated[Path, Argument(help="A side-by-side video, or a ZED's SVO recording.")],
    calibration: Annotated[
        Path | None,
        Option(help="A ZED's SN*.conf, or from airsig calibrate.", show_default="from airsig setup"),
    ] = None,
    out: Annotated[Path | None, Option(help="The folder to write to.", show_default="the video's")] = None,
    replace: Annotated[bool, Option("--replace", help="Overwrite files of the same names.")] = False,
    as_json: Json = False,
) -> None:
    """Track the pen in a recording, and write the paper's four forms of it and a timed sample."""
    import cv2

    from airsig_sdk.capture import SvoFile, VideoFile
    from airsig_sdk.capture.configuration import Setup
    from airsig_sdk.capture.tracking.offline import to_sample, track_recording
    from airsig_sdk.files import replace_file
    from airsig_sdk.formats.paper import write_raw, write_tip_tail
    from airsig_sdk.formats.renditions import spline, trace_image
    from airsig_sdk.sample import Sample

    folder = out or video.parent
    files = {form: folder / (video.stem + ending) for form, ending in ENDINGS.items()}
    for path in files.values():
        if path.exists() and not replace:
            raise UsageError(f"{path} already exists: pass --replace, or another folder as --out")
    saved = Setup.load() if Setup.path().is_file() else None
    camera: SvoFile | VideoFile
    if video.suffix.lower() in (".svo", ".svo2"):
        camera = SvoFile(video)
    elif chosen := calibration or (saved and saved.calibration):
        camera = VideoFile(video, chosen)
    else:
        raise UsageError("a video needs --calibration: a ZED's SN*.conf, or a file from airsig calibrate")

    poses = track_recording(camera, saved.colours if saved else None)
    seen = np.array([pose.seen for pose in poses]).reshape(-1, 2)
    if seen.all(axis=1).sum() < 2:
        raise CameraError(f"{video}: no pen with both balls was found: check the calibration and the colours")
    sample, discs = to_sample(poses), np.array([pose.discs for pose in poses])
    # The left eye's picture, mirrored so that it reads as the signer wrote it.
    trace = trace_image(spline(Sample(-discs[:, 0, 0, :2])))

    folder.mkdir(parents=True, exist_ok=True)
    write_raw(files["raw"], discs[:, 0], discs[:, 1], camera.rig.size)
    replace_file(files["trace"], cv2.imencode(".png", trace)[1].tobytes())
    write_tip_tail(files["tip_tail"], sample)
    write_tip_tail(files["spline"], spline(sample))
    sample.write(files["sample"])

    tips, tails = seen.sum(axis=0).tolist()
    names = {form: str(path) for form, path in files.items()}
    lines = [f"{len(seen)} frames: the tip in {tips}, the tail in {tails}", *names.values()]
    report({"frames": len(seen), "tip": tips, "tail": tails, "files": names}, lines, as_json=as_json)
