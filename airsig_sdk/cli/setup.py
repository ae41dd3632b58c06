from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from airsig_sdk.capture.cameras.live import WEBCAM_FPS
from airsig_sdk.capture.colours import BallColours
from airsig_sdk.capture.configuration import CameraKind, Setup
from airsig_sdk.capture.hand.model_files import read_models
from airsig_sdk.cli.options import EyeSize, Json, number_pair
from airsig_sdk.cli.output import report
from airsig_sdk.errors import AirSigError, UsageError
from airsig_sdk.extras import require_webcam
from airsig_sdk.stereo.stereo_calibration import StereoCalibration

Pixel = Annotated[str | None, Option(help="X,Y of this ball in --picture, to learn its colour.")]


def setup(
    kind: Annotated[CameraKind | None, Argument(help="Leave it out to keep the saved camera.")] = None,
    devices: Annotated[
        list[str] | None, Argument(help="Device numbers or paths (left first), a ZED's serial, or a file.")
    ] = None,
    calibration: Annotated[Path | None, Option(help="A ZED's SN*.conf, or from airsig calibrate.")] = None,
    size: EyeSize = None,
    fps: Annotated[
        float | None, Option(help="The frame rate to ask for.", show_default="100; 30 for a webcam")
    ] = None,
    picture: Annotated[Path | None, Option(help="The pen, as from airsig doctor --snapshot.")] = None,
    tip: Pixel = None,
    tail: Pixel = None,
    default_colours: Annotated[bool, Option("--default-colours", help="Orange tip, green tail.")] = False,
    as_json: Json = False,
) -> None:
    """Choose and save the camera, or show what is saved. To sign with a bare finger: airsig setup webcam"""
    changes: dict = {}
    if calibration:
        changes |= {"calibration": StereoCalibration.read(calibration), "size": None}
    if size:
        changes["size"] = number_pair(size, "--size")
    if fps is not None:
        changes["fps"] = fps
    if kind == CameraKind.WEBCAM:
        changes.setdefault("fps", WEBCAM_FPS)
    if kind:
        chosen = Setup(kind, tuple(devices or ()), colours=_saved_colours(), **changes)
    else:
        chosen = replace(Setup.load(), **changes)
    if default_colours:
        chosen = replace(chosen, colours=BallColours())
    if picture or tip or tail:
        chosen = replace(chosen, colours=_learned(chosen.colours, picture, tip, tail))
    if kind or changes or default_colours or picture:
        if chosen.is_webcam:
            require_webcam()
            read_models()  # now, so that the first signer does not wait for a download
        else:
            chosen.camera()  # refuses devices that make no sense, without opening them
        chosen.save()
    _show(chosen, as_json=as_json)


def _saved_colours() -> BallColours:
    """The saved colours, which a change of camera keeps."""
    try:
        return Setup.load().colours
    except AirSigError:
        return BallColours()


def _learned(colours: BallColours, picture: Path | None, tip: str | None, tail: str | None) -> BallColours:
    from airsig_sdk.capture.chessboard_views import read_picture

    if not (picture and (tip or tail)):
        raise UsageError("to learn a colour, give --picture with --tip X,Y or --tail X,Y")
    return colours.learn(
        read_picture(picture),
        tip=number_pair(tip, "--tip") if tip else None,
        tail=number_pair(tail, "--tail") if tail else None,
    )


def _show(chosen: Setup, *, as_json: bool) -> None:
    sizes = ["{}x{}".format(*size) for size in chosen.calibration.sizes] if chosen.calibration else []
    data = {"kind": chosen.kind, "devices": chosen.devices, "size": chosen.size, "fps": chosen.fps}
    pen = [
        f"calibration: {', '.join(sizes) or 'from the ZED SDK'}",
        f"hues: tip {chosen.colours.tip.hue:.0f}, tail {chosen.colours.tail.hue:.0f} degrees",
    ]
    lines = [
        f"camera: {' '.join([chosen.kind, *chosen.devices])}",
        *(["follows: a bare index finger, with MediaPipe's hand model"] if chosen.is_webcam else pen),
        f"kept in {Setup.path()}; check it with airsig doctor",
    ]
    report(data | {"calibrated": sizes, "colours": chosen.colours.to_json()}, lines, as_json=as_json)
