"""Lines, cells and numbers of a text table, as people save one. Every format is read through here."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import FormatError
from airsig_sdk.limits import MAX_MAGNITUDE, MAX_POINTS
from airsig_sdk.serialisation.clock import dated
from airsig_sdk.serialisation.file_text import read_text

MAX_LINES = 3 * MAX_POINTS
MAX_LINE_LENGTH = 10_000
# The semicolon comes first, since its files may have decimal commas.
SEPARATORS = (";", ",", "\t", "|", " ")
LOST = frozenset({"", "nan", "na", "n/a", "#n/a", "null", "none"})

_A_DATE = "a time in the form 2025-01-31T09:30:00.125"
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def read_lines(path: Path) -> list[str]:
    return lines_of(read_text(path))


def lines_of(text: str) -> list[str]:
    lines = text.rstrip(" \n").split("\n", MAX_LINES)
    if len(lines) > MAX_LINES:
        raise FormatError(f"the file is too long: the limit is {MAX_POINTS:,} points in {MAX_LINES:,} lines")
    if len(longest := max(lines, key=len)) > MAX_LINE_LENGTH:
        raise FormatError(f"line {lines.index(longest) + 1}: longer than {MAX_LINE_LENGTH:,} characters")
    return lines


def split(line: str, separator: str) -> list[str]:
    """The cells of a line. A quote must close on its own line, or it could swallow rows."""
    if separator == " ":
        line = " ".join(line.split())
    cells = next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True, strict=True))
    return [cell.strip() for cell in cells]


def number(cell: str) -> float | None:
    """A cell's value: NaN if it marks a lost point, None if it is not a number."""
    try:
        return None if "_" in cell else float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan if cell.lower() in LOST else None


@dataclass(frozen=True)
class Table:
    """The rows in `lines[start:]`, each of `width` cells."""

    lines: list[str]
    start: int
    separator: str
    width: int
    has_dates: bool = False  # in the column named `t`

    def numbers(self, columns: Mapping[str, int], *, may_be_lost: bool = True) -> Floats:
        """The named columns, a row a point. One named `t` is never lost, and may count nanoseconds."""
        values = self._clean()
        if values is not None:
            return values[:, list(columns.values())]
        rows = self.rows(keep_bare=may_be_lost and "t" not in columns)
        cells = [(line, name, row[index]) for line, row in rows for name, index in columns.items()]
        dates = "t" if self.has_dates else None
        parsed = [
            _date(line, cell) if name == dates else _value(line, name, cell, may_be_lost)
            for line, name, cell in cells
        ]
        self._check_decimal_marks([found for found in cells if found[1] != dates])
        return np.reshape(parsed, (-1, len(columns)))

    def first_row(self) -> list[str]:
        return next((cells for _, cells in self._split() if any(cells)), [])

    def first_cell(self, column: int) -> str:
        return "".join(self.first_row()[column : column + 1])

    def rows(self, *, keep_bare: bool) -> list[tuple[int, list[str]]]:
        """Line numbers and cells. `keep_bare` keeps rows of bare separators that stand between others."""
        rows = [(line, cells) for line, cells in self._split() if any(cells) or (keep_bare and cells[1:])]
        filled = [index for index, (_, cells) in enumerate(rows) if any(cells)]
        if not filled:
            raise FormatError(f"line {self.start}: the sample is empty: no rows follow")
        rows = rows[filled[0] : filled[-1] + 1]
        for line, cells in rows:
            if len(cells) < self.width or any(cells[self.width :]):
                raise FormatError(f"line {line}: expected {self.width} cells, found {len(cells)}")
        return rows

    def _split(self) -> Iterator[tuple[int, list[str]]]:
        for line, text in enumerate(self.lines[self.start :], self.start + 1):
            try:
                yield line, split(text, self.separator)
            except csv.Error:
                raise FormatError(f"line {line}: a quote is not closed at the end of its cell") from None

    def _clean(self) -> Floats | None:
        """All columns at NumPy's speed, or None if some cell needs a closer look."""
        body = self.lines[self.start :]
        if self.separator != ";" and any(map(str.strip, body)):
            with suppress(ValueError):
                values = np.loadtxt(body, delimiter=self.separator.strip(" ") or None, comments=None, ndmin=2)
                if values.shape[1] == self.width and np.abs(values).max() <= MAX_MAGNITUDE:
                    return values
        return None

    def _check_decimal_marks(self, cells: list[tuple[int, str, str]]) -> None:
        """1,234 is a decimal only if the file uses no other mark, and some number rules out thousands."""
        commas, points = ([found for found in cells if mark in found[2]] for mark in ",.")
        if commas and points:
            raise _bad_cell(*min(commas, points, key=len)[0], "is ambiguous: numbers have both , and . here")
        doubtful = points if points and self.separator == ";" else commas
        if doubtful and all(_THOUSANDS.fullmatch(cell) for _, _, cell in doubtful):
            raise _bad_cell(*doubtful[0], "is ambiguous: save with decimal points and no thousands marks")


def _value(line: int, name: str, cell: str, may_be_lost: bool) -> float:
    value = number(cell)
    if value is None:
        raise _bad_cell(line, name, cell, "is not a number" + (f", or {_A_DATE}" if name == "t" else ""))
    if math.isinf(value):
        raise _bad_cell(line, name, cell, "is non-finite: leave a lost point empty")
    if abs(value) > MAX_MAGNITUDE * (1e9 if name == "t" else 1):
        raise _bad_cell(line, name, cell, f"is too large: the limit is {MAX_MAGNITUDE:g}")
    if math.isnan(value) and (name == "t" or not may_be_lost):
        raise _bad_cell(line, name, cell, "is missing, and every row needs this value")
    return value


def _date(line: int, cell: str) -> float:
    if (seconds := dated(cell)) is None:
        raise _bad_cell(line, "t", cell, f"is not {_A_DATE}, as the first row has")
    return seconds


def _bad_cell(line: int, name: str, cell: str, cause: str) -> FormatError:
    return FormatError(f"line {line}, column {name}: {quoted(cell)} {cause}")


def quoted(cell: str, longest: int = 16) -> str:
    """A cell for a message, cut short: with the wrong separator it holds a whole row of the signature."""
    return repr(cell if len(cell) <= longest else cell[:longest] + "...")
