from __future__ import annotations

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from airsig_sdk.cli.options import EyeSize, Json, number_pair
from airsig_sdk.cli.output import report
from airsig_sdk.errors import UsageError
from airsig_sdk.stereo.stereo_calibration import StereoCalibration

if TYPE_CHECKING:
    from airsig_sdk.capture.chessboard import BoardView, Chessboard


def calibrate(
    square_mm: Annotated[float, Option(help="A square's side as printed. It sets the scale.")],
    folder: Annotated[Path | None, Argument(help="Pictures named left and right, or side by side.")] = None,
    device: Annotated[
        list[str] | None, Option(help="Live: once for a side-by-side camera, twice (left first) for webcams.")
    ] = None,
    corners: Annotated[str, Option(help="The board's inner corners, across and down.")] = "9x6",
    size: EyeSize = None,
    views: Annotated[int, Option(min=6, max=60, help="Live: how many poses to take.")] = 15,
    seconds: Annotated[float, Option(min=1, help="Live: when to stop waiting for more.")] = 180,
    output: Annotated[Path, Option(help="The calibration file to write.")] = Path("stereo.conf"),
    replace: Annotated[bool, Option("--replace", help="Overwrite the output if it exists.")] = False,
    as_json: Json = False,
) -> None:
    """Calibrate a stereo camera or two webcams from a chessboard."""
    from airsig_sdk.capture.chessboard import Chessboard
    from airsig_sdk.capture.chessboard_views import folder_pairs

    if bool(folder) == bool(device) or len(device or ()) > 2:
        raise UsageError("give either a folder of pictures, or --device once or twice")
    if output.exists() and not replace:
        raise UsageError(f"{output} exists already: choose another --output, or pass --replace")
    if not output.parent.is_dir():
        raise UsageError(f"{output.parent}: no such folder for the output")
    board = Chessboard(*number_pair(corners, "--corners"), square_mm / 1000)
    found: dict[str, BoardView | None]
    if folder:
        found = {name: board.find(name, left, right) for name, left, right in folder_pairs(folder)}
    else:
        eye = number_pair(size, "--size") if size else None
        found = {view.name: view for view in _live_views(board, device or [], eye, views, seconds)}
    fit = board.calibrate([view for view in found.values() if view])
    StereoCalibration([fit.rig]).write(output)
    left_out = [name for name in found if name not in fit.used]
    data = {"error_px": fit.error_px, "pairs": len(fit.used), "left_out": left_out, "size": fit.rig.size}
    lines = [
        f"error {fit.error_px:.3f} px over {len(fit.used)} pairs; baseline {fit.rig.baseline * 1000:.1f} mm",
        *(f"left out: {name}" for name in left_out),
        f"saved {output}; use it with airsig setup --calibration",
    ]
    report(data | {"baseline_m": fit.rig.baseline, "output": str(output)}, lines, as_json=as_json)


def _live_views(
    board: Chessboard, devices: list[str], size: tuple[int, int] | None, count: int, seconds: float
) -> list[BoardView]:
    from airsig_sdk.capture.cameras.usb import SideBySideCamera, WebcamPair
    from airsig_sdk.capture.chessboard_views import still_views

    views = []
    with (WebcamPair if devices[1:] else SideBySideCamera)(None, *devices, size=size) as camera:
        typer.echo("Hold the board still, then move and tilt it. Reach the picture's corners too.", err=True)
        for view in islice(still_views(camera, board, seconds), count):
            views.append(view)
            typer.echo(f"took {len(views)} of {count}", err=True)
    return views
