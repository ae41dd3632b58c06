"""The SHREC 2019 contest's own files: a row a frame, and two rows starting with -1 around the gesture."""

import re
from pathlib import Path

import numpy as np

from airsig_sdk.errors import FormatError
from airsig_sdk.evaluation.folders import is_recording
from airsig_sdk.evaluation.gestures.gesture_sets import naming
from airsig_sdk.evaluation.gestures.streams import Mark, Stream
from airsig_sdk.gestures.commands import Command
from airsig_sdk.gestures.fixed_rate import RATE
from airsig_sdk.gestures.motion import HAND
from airsig_sdk.serialisation.table import SEPARATORS, Table, number, quoted, read_lines

LABELS = {"X": Command.CROSS, "O": Command.CIRCLE, "V": Command.V, "^": Command.CARET, "[]": Command.SQUARE}
WIDTH = 2 + 7 * len(HAND)  # frame, time, then each joint's position and quaternion
COLUMNS = {f"{joint}_{axis}": 2 + 7 * j + a for j, joint in enumerate(HAND) for a, axis in enumerate("xyz")}

_MARKER = re.compile(r'[\s"]*[-\N{MINUS SIGN}]1(\.0+)?(?![\d.])')
_FRAME = re.compile(r'[\s"]*\+?\d')


def read_contest_folder(folder: Path) -> list[Stream]:
    """Every recording in the folder. The contest's annotation lists only repeat the -1 rows."""
    with naming(folder):
        paths = [path for path in sorted(folder.iterdir()) if path.suffix.lower() in (".txt", ".csv")]
        paths = [path for path in paths if "annotation" not in path.name.lower() and is_recording(path)]
        if not paths:
            raise FormatError("holds no .txt or .csv recordings")
    return [read_contest_file(path) for path in paths]


def read_contest_file(path: Path) -> Stream:
    """Rows are 50 ms apart, as the paper says: the unit of the time column is not documented."""
    with naming(path):
        lines = read_lines(path)
        start, separator = _first_frame(lines)
        markers = [index for index, line in enumerate(lines) if _MARKER.match(line)]
        if len(markers) != 2:
            raise FormatError(f"expected two rows starting with -1 around the gesture, found {len(markers)}")
        name = _label(Table(lines, markers[0], separator, 0))
        bare = ["" if index in markers else line for index, line in enumerate(lines)]
        table = Table(bare, start, separator, WIDTH)
        points = table.numbers({"t": 0, **COLUMNS})[:, 1:].reshape(-1, len(HAND), 3)
        rows = table.rows(keep_bare=False)
        # Rows end in a separator, so one that lacks a cell would pass, with its joints shifted.
        if short := [line for line, cells in rows if cells[WIDTH - 2] and not cells[WIDTH - 1]]:
            raise FormatError(f"line {short[0]}: expected {WIDTH} cells, found {WIDTH - 1}")
        first, end = np.searchsorted([line - 1 for line, _ in rows], markers).tolist()
        if np.isfinite(points[first:end]).all(axis=(1, 2)).sum() < 2:
            raise FormatError(f"line {markers[0] + 1}: the gesture has fewer than two whole frames")
    mark = Mark(name, first / RATE, (end - 1) / RATE)
    # The contest's x runs to the signer's left.
    return Stream(np.arange(len(points)) / RATE, points * [-1, 1, 1], (mark,), path.stem)


def _first_frame(lines: list[str]) -> tuple[int, str]:
    """Where the frames begin, below any title or header, and what separates their cells."""
    for index, line in enumerate(lines):
        for separator in SEPARATORS if _FRAME.match(line) else ():
            cells = Table(lines, index, separator, 0).first_row() if separator in line else []
            if len(cells) > 7 and cells[2] and number(cells[0]) is not None:
                return index, separator
    raise FormatError(f"found no frames: expected rows of {WIDTH} numbers, frame;time;x;y;z;...")


def _label(marker: Table) -> str:
    line_number = marker.start + 1
    label = [cell for cell in marker.first_row() if cell][-1]
    if label.upper() not in LABELS:
        raise FormatError(f"line {line_number}: the label {quoted(label)} is not one of {' '.join(LABELS)}")
    return LABELS[label.upper()].value
