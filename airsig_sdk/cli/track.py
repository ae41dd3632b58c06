from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
from typer import Argument, Option

from airsig_sdk.cli.options import Json
from airsig_sdk.cli.output import report
from airsig_sdk.errors import CameraError, UsageError
from airsig_sdk.files import replace_file
from airsig_sdk.sample import Sample

if TYPE_CHECKING:
    from airsig_sdk.capture import BallColours, Camera

ENDINGS = {
    "raw": "-raw.csv",
    "trace": "-trace.png",
    "tip_tail": "-tip-tail.csv",
    "spline": "-spline.csv",
    "sample": "-sample.csv",
}
HAND_FORMS = ("trace", "sample")


def track(
    video: Annotated[Path, Argument(help="A video of a hand, a side-by-side one of a pen, or a ZED's SVO.")],
    calibration: Annotated[
        Path | None,
        Option(help="A ZED's SN*.conf, or from airsig calibrate.", show_default="from airsig setup"),
    ] = None,
    hand: Annotated[
        bool, Option("--hand", help="Follow a bare hand, even though a stereo camera is set up.")
    ] = False,
    out: Annotated[Path | None, Option(help="The folder to write to.", show_default="the video's")] = None,
    replace: Annotated[bool, Option("--replace", help="Overwrite files of the same names.")] = False,
    as_json: Json = False,
) -> None:
    """Track a recording, and write a timed sample: of the pen if there is a calibration, else of a hand."""
    from airsig_sdk.capture import SvoFile, VideoFile
    from airsig_sdk.capture.configuration import Setup

    if hand and calibration:
        raise UsageError("--hand takes no --calibration")
    saved = Setup.load() if Setup.path().is_file() and not hand else None
    camera: Camera | None = None
    if video.suffix.lower() in (".svo", ".svo2"):
        camera = SvoFile(video)
    elif chosen := calibration or (saved and saved.calibration):
        camera = VideoFile(video, chosen)
    files = _new_files(out or video.parent, video.stem, ENDINGS if camera else HAND_FORMS, replace=replace)
    counts = _pen(video, camera, saved.colours if saved else None, files) if camera else _hand(video, files)

    found = ", ".join(f"the {part} in {count}" for part, count in counts.items() if part != "frames")
    names = {form: str(path) for form, path in files.items()}
    lines = [f"{counts['frames']} frames: {found}", *names.values()]
    report({**counts, "files": names}, lines, as_json=as_json)


def _new_files(folder: Path, stem: str, forms: Iterable[str], *, replace: bool) -> dict[str, Path]:
    files = {form: folder / (stem + ENDINGS[form]) for form in forms}
    for path in files.values():
        if path.exists() and not replace:
            raise UsageError(f"{path} already exists: pass --replace, or another folder as --out")
    return files


def _hand(video: Path, files: dict[str, Path]) -> dict[str, int]:
    from airsig_sdk.capture import track_hand

    stereo = "a stereo video of the pen needs --calibration: a ZED's SN*.conf, or from airsig calibrate"
    try:
        sample = track_hand(video)
    except UsageError as error:
        raise UsageError(f"{error} ({stereo})") from None
    if sample.seen.sum() < 2:
        raise CameraError(f"{video}: no hand was found; {stereo}")
    _write(files, sample, sample)
    return {"frames": len(sample), "tip": int(sample.seen.sum())}


def _pen(
    video: Path, camera: "Camera", colours: "BallColours | None", files: dict[str, Path]
) -> dict[str, int]:
    """Also writes the paper's forms."""
    from airsig_sdk.capture.tracking.offline import to_sample, track_recording
    from airsig_sdk.formats.paper import write_raw, write_tip_tail
    from airsig_sdk.formats.renditions import spline

    poses = track_recording(camera, colours)
    seen = np.array([pose.seen for pose in poses]).reshape(-1, 2)
    if seen.all(axis=1).sum() < 2:
        raise CameraError(f"{video}: no pen with both balls was found: check the calibration and the colours")
    sample, discs = to_sample(poses), np.array([pose.discs for pose in poses])
    # The left eye's picture, mirrored so that it reads as the signer wrote it.
    _write(files, sample, Sample(-discs[:, 0, 0, :2]))
    write_raw(files["raw"], discs[:, 0], discs[:, 1], camera.rig.size)
    write_tip_tail(files["tip_tail"], sample)
    write_tip_tail(files["spline"], spline(sample))
    tips, tails = seen.sum(axis=0).tolist()
    return {"frames": len(seen), "tip": tips, "tail": tails}


def _write(files: dict[str, Path], sample: Sample, drawn: Sample) -> None:
    import cv2

    from airsig_sdk.formats.renditions import spline, trace_image

    trace = trace_image(spline(drawn))
    files["sample"].parent.mkdir(parents=True, exist_ok=True)
    replace_file(files["trace"], cv2.imencode(".png", trace)[1].tobytes())
    sample.write(files["sample"])
