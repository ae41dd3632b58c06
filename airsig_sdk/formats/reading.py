"""Tells the formats apart by the first lines of a file."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from os import PathLike
from pathlib import Path

from airsig_sdk.errors import FormatError
from airsig_sdk.formats.named import Header
from airsig_sdk.formats.paper import read_paper
from airsig_sdk.formats.signature_pad import read_signature_pad
from airsig_sdk.formats.svc import WIDTHS, read_svc
from airsig_sdk.formats.table import SEPARATORS, Table, lines_of, number, quoted, read_text, split
from airsig_sdk.sample import Sample
from airsig_sdk.stereo.stereo_calibration import CalibrationLike, StereoCalibration

MAX_TITLE_LINES = 100

_STROKES = re.compile(r"\s*\[\s*[\[{\]]")


def read_sample(
    path: str | PathLike[str], user: str | None = None, *, calibration: CalibrationLike | None = None
) -> Sample:
    """Read one signature: our CSV, SVC 2004 text, the paper's CSV or signature_pad's JSON."""
    sample, *others = read_takes(path, user, calibration=calibration).values()
    if others:
        raise FormatError(
            f"{path}: the take column tells {len(others) + 1} recordings apart: "
            "save one to a file, or use airsig_sdk.formats.read_takes"
        )
    return sample


def read_takes(
    path: str | PathLike[str], user: str | None = None, *, calibration: CalibrationLike | None = None
) -> dict[tuple[str, ...], Sample]:
    """Read every recording in a file, keyed by its `symbol` and `take` cells where it has those."""
    if not isinstance(path, str | PathLike):
        raise FormatError(f"expected the path of a file, not {type(path).__name__}")
    stereo = None if calibration is None else StereoCalibration.of(calibration)
    try:
        text = read_text(Path(path))
        if _STROKES.match(text) or (Path(path).suffix.lower() == ".json" and text.lstrip().startswith("{")):
            return {(): read_signature_pad(text, user)}
        return _parse(lines_of(text), user, stereo)
    except OSError as error:
        raise FormatError(f"{path}: cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise FormatError(f"{path}: {error}") from None


def _parse(
    lines: list[str], user: str | None, calibration: StereoCalibration | None
) -> dict[tuple[str, ...], Sample]:
    above: list[tuple[int, list[str]]] = []
    for line, text in enumerate(lines[:MAX_TITLE_LINES], 1):
        filled = []
        for separator, cells in _splits(text):
            filled.append([cell for cell in cells if cell])
            if len(cells) >= min(WIDTHS) and filled[-1][1:] and None not in map(number, cells):
                table = Table(lines, line - 1, separator, len(cells))
                return {(): _headerless(table, cells, above, user, calibration)}
            if header := _header(cells, Table(lines, line, separator, len(cells))):
                return header.takes(Table(lines, line, separator, header.width), user)
        if words := next(iter(filled), text.split()):
            above.append((line, words))
    if not above:
        raise FormatError("the file is empty")
    raise _unrecognised(*max(above, key=lambda found: len(found[1])))


def _splits(text: str) -> Iterator[tuple[str, list[str]]]:
    for separator in SEPARATORS:
        if separator in text:
            with suppress(csv.Error):
                yield separator, split(text, separator)


def _header(cells: list[str], below: Table) -> Header | None:
    header = Header.parse(cells, below.separator, below.start)
    # numpy.savetxt puts a # before the names. Above a column of row numbers, it is a name itself.
    if header and below.separator == " " and cells[0] == "#" and len(below.first_row()) < len(cells):
        return Header.parse(cells[1:], below.separator, below.start)
    return header


def _headerless(
    table: Table,
    first_row: list[str],
    above: list[tuple[int, list[str]]],
    user: str | None,
    calibration: StereoCalibration | None,
) -> Sample:
    if above:
        line, (count, *rest) = above[-1]
        if not rest and count.isdecimal() and len(count) < 10:
            return read_svc(table, int(count), line, user)
    for line, _ in reversed(above):
        # Skipping a damaged first row, or a header with other names, would misread the file.
        with suppress(csv.Error):
            cells = list(filter(None, split(table.lines[line - 1], table.separator)))
            if len(cells) > 2 or (cells and number(cells[0]) is not None):
                raise _unrecognised(line, cells)
    return read_paper(table, first_row, user, calibration)


def _unrecognised(line: int, cells: list[str]) -> FormatError:
    word = next((cell for cell in cells if number(cell) is None), None)
    cause = "too few cells for a file without one" if word is None else f"{quoted(word)} is not a number"
    return FormatError(f"line {line}: found no header that names tip_x and tip_y (or x and y), and {cause}")
