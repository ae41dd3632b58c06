"""Tells the formats apart by the first lines of a file."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

from airsig_sdk.errors import FormatError
from airsig_sdk.serialisation.channels import Channels, Takes
from airsig_sdk.serialisation.file_text import PathOrFile, file_name, read_text
from airsig_sdk.serialisation.named_csv import Header
from airsig_sdk.serialisation.sample_json import parse_json, read_json
from airsig_sdk.serialisation.signature_pad import read_signature_pad
from airsig_sdk.serialisation.svc import WIDTHS, read_svc
from airsig_sdk.serialisation.t3aas import read_t3aas
from airsig_sdk.serialisation.table import SEPARATORS, Table, lines_of, number, quoted, split
from airsig_sdk.stereo.stereo_calibration import CalibrationLike, StereoCalibration

MAX_TITLE_LINES = 100

_JSON = re.compile(r'\s*(\[\s*[\[{\]]|\{\s*["}])')
Built = TypeVar("Built")


def read_one(file: PathOrFile, build: Callable[..., Built], calibration: CalibrationLike | None) -> Built:
    """As `read_file`, for a file that must hold one recording."""
    take, *others = read_file(file, build, calibration).values()
    if others:
        raise FormatError(
            f"{file_name(file)}: the take column tells {len(others) + 1} recordings apart: "
            "save one to a file, or use airsig_sdk.formats.read_takes"
        )
    return take


def read_file(
    file: PathOrFile, build: Callable[..., Built], calibration: CalibrationLike | None
) -> dict[tuple[str, ...], Built]:
    """Call `build` with the channels of each recording. Every error, even its own, names the file."""
    name = file_name(file)
    stereo = None if calibration is None else StereoCalibration.of(calibration)
    try:
        text = read_text(file)
        takes = _parse_json(text) if _JSON.match(text) else _parse_table(lines_of(text), stereo)
        return {label: build(**channels) for label, channels in takes.items()}
    except (OSError, EOFError) as error:
        raise FormatError(f"{name}: cannot be read: {getattr(error, 'strerror', None) or error}") from None
    except ValueError as error:
        raise FormatError(f"{name}: {error}") from None


def _parse_json(text: str) -> Takes:
    parsed = parse_json(text)
    return {(): read_json(parsed) if isinstance(parsed, dict) else read_signature_pad(parsed)}


def _parse_table(lines: list[str], calibration: StereoCalibration | None) -> Takes:
    above: list[tuple[int, list[str]]] = []
    for line, text in enumerate(lines[:MAX_TITLE_LINES], 1):
        filled = []
        for separator, cells in _splits(text):
            filled.append([cell for cell in cells if cell])
            if len(cells) >= min(WIDTHS) and filled[-1][1:] and None not in map(number, cells):
                table = Table(lines, line - 1, separator, len(cells))
                return {(): _headerless(table, cells, above, calibration)}
            if header := _header(cells, Table(lines, line, separator, len(cells))):
                return header.takes(Table(lines, line, separator, header.width))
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
    calibration: StereoCalibration | None,
) -> Channels:
    if above:
        line, (count, *rest) = above[-1]
        if not rest and count.isdecimal() and len(count) < 10:
            return read_svc(table, int(count), line)
    for line, _ in reversed(above):
        # Skipping a damaged first row, or a header with other names, would misread the file.
        with suppress(csv.Error):
            cells = list(filter(None, split(table.lines[line - 1], table.separator)))
            if len(cells) > 2 or (cells and number(cells[0]) is not None):
                raise _unrecognised(line, cells)
    return read_t3aas(table, first_row, calibration)


def _unrecognised(line: int, cells: list[str]) -> FormatError:
    word = next((cell for cell in cells if number(cell) is None), None)
    cause = "too few cells for a file without one" if word is None else f"{quoted(word)} is not a number"
    return FormatError(f"line {line}: found no header that names tip_x and tip_y (or x and y), and {cause}")
