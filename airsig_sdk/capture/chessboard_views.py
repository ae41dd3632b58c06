"""Gathers views of a chessboard, from a folder of pictures or from a camera."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from airsig_sdk.capture.chessboard import BoardView, Chessboard
from airsig_sdk.capture.frames import Image, StereoFrame
from airsig_sdk.errors import FormatError

PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff")
MAX_PICTURES = 1000
MAX_PICTURE_BYTES = 2**26
LOOK_EVERY_S = 0.2
# Mean movement of the corners, as shares of the picture's width.
STILL, NEW_POSE = 0.002, 0.04

_SIDE = re.compile("left|right")


def folder_pairs(folder: Path) -> Iterator[tuple[str, Image, Image]]:
    """Pictures whose paths differ only in `left` and `right`. With no such names, each is side by side."""
    if not folder.is_dir():
        raise FormatError(f"{folder}: no such folder")
    paths = {
        path.relative_to(folder).as_posix(): path
        for path in sorted([*folder.glob("[!.]*"), *folder.glob("[!.]*/[!.]*")])
        if path.suffix.lower() in PICTURES and path.is_file()
    }
    if not 0 < len(paths) <= MAX_PICTURES:
        raise FormatError(f"{folder}: expected 1 to {MAX_PICTURES} pictures, found {len(paths)}")
    lefts, rights = (
        {_SIDE.sub("*", name.lower()): name for name in paths if side in name.lower()}
        for side in ("left", "right")
    )
    for key, name in (lefts | rights).items():
        if key not in lefts or key not in rights:
            raise FormatError(f"{paths[name]}: the other eye's picture is missing")
    for key, name in lefts.items():
        yield name, read_picture(paths[name]), read_picture(paths[rights[key]])
    if not lefts:
        for name, path in paths.items():
            frame = StereoFrame.side_by_side(0, read_picture(path))
            yield name, frame.left, frame.right


def read_picture(path: Path) -> Image:
    # Through bytes, since cv2.imread cannot open every name on Windows.
    readable = path.is_file() and 0 < path.stat().st_size <= MAX_PICTURE_BYTES
    picture = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR) if readable else None
    if picture is None:
        raise FormatError(f"{path}: cannot be read as a picture of at most {MAX_PICTURE_BYTES >> 20} MiB")
    return np.asarray(picture, np.uint8)


def still_views(frames: Iterable[StereoFrame], board: Chessboard, seconds: float) -> Iterator[BoardView]:
    """Yield each new pose of the board once it is still, so that unsynchronised eyes see the same pose."""
    kept: list[BoardView] = []
    before, end, next_look = None, None, -np.inf
    for frame in frames:
        end = frame.t + seconds if end is None else end
        if frame.t > end:
            return
        if frame.t < next_look:
            continue
        next_look = frame.t + LOOK_EVERY_S
        view = board.find(f"view {len(kept) + 1}", frame.left, frame.right)
        still = view and before and _moved(view, before) < STILL
        if view and still and all(_moved(view, other) > NEW_POSE for other in kept):
            kept.append(view)
            yield view
        before = view


def _moved(view: BoardView, other: BoardView) -> float:
    distances = (
        np.linalg.norm(corners - other.left, axis=1).mean() for corners in (view.left, view.left[::-1])
    )
    return float(min(distances)) / view.size[0]
