"""Our CSV: columns found by their names."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import FormatError
from airsig_sdk.formats.clock import TICKS_PER_SECOND, dated, evident_unit
from airsig_sdk.formats.table import Table
from airsig_sdk.sample import Sample

TIP = ("tip_x", "tip_y", "tip_z")
TAIL = ("tail_x", "tail_y", "tail_z")

_UNITS = "|".join([*TICKS_PER_SECOND, "m", "cm", "mm", "px"])
_CLOCK_WORD = r"(?:(?:date[\W_]*)?time|stamp|unix|epoch|elapsed|utc|iso)"
# An s with nothing before it is a plural or part of the name: `ts` and `times` state no unit.
_TITLE = re.compile(
    r"[\W_]*(?P<name>(?:tip|tail)[\W_]*[xyz]|[xyz]|t|pressure|symbol|take"
    rf"|{_CLOCK_WORD}(?:[\W_]*{_CLOCK_WORD})*)(?:s\b|s(?=_))?"
    rf"(?:[\W_]*[(\[](?P<bracketed>.*)[)\]]|[\W_]*(?P<suffix>{_UNITS}))?[\W_]*"
)
_NAMES = {name.replace("_", ""): name for name in TIP + TAIL}
# In order of preference. "clock" stands for any other name, such as `unix_time` or `millis`.
_CLOCKS = ("t", "time", "timestamp", "clock")


@lru_cache(maxsize=256)
def _name_and_unit(title: str) -> tuple[str, str] | None:
    """`Tip X (mm)` is tip_x in mm; None for a column that is not ours."""
    if title.casefold() in TICKS_PER_SECOND and title.casefold() not in ("s", "us", "ns"):
        return "clock", title.casefold()
    match = _TITLE.fullmatch(title.casefold()) if len(title) < 50 else None
    if match is None:
        return None
    name = re.sub(r"[\W_]", "", match["name"])
    if re.match(_CLOCK_WORD, name) and name not in _CLOCKS:
        name = "clock"
    return _NAMES.get(name, name), (match["bracketed"] or match["suffix"] or "").strip()


@dataclass(frozen=True)
class Header:
    """Where each of our columns stands, and the unit that the time column states."""

    line: int
    width: int
    columns: dict[str, int]
    labels: list[int]
    time_unit: str

    @classmethod
    def parse(cls, titles: list[str], separator: str, line: int) -> Header | None:
        """None if the cells do not name a tip, as in a title."""
        known = [(*found, index) for index, title in enumerate(titles) if (found := _name_and_unit(title))]
        names = [name for name, _, _ in known]
        if not ({"x", "tip_x"}.intersection(names) and {"y", "tip_y"}.intersection(names)):
            return None
        if separator == " " and 2 * len(known) <= len(titles):
            return None  # a sentence that mentions x and y
        # Beside a column with the proper name, one with a stand-in name is an extra.
        stand_ins = {} if {"x", "tip_x"}.issubset(names) else dict(zip("xyz", TIP, strict=True))
        stand_ins[next((name for name in _CLOCKS if name in names), "t")] = "t"
        places, units = {}, {}
        for given, unit, index in known:
            if given in _CLOCKS and given not in stand_ins:
                continue
            name = stand_ins.get(given, given)
            if name in places:
                raise FormatError(f"line {line}: two columns are both {name}")
            places[name], units[name] = index, unit
        needed = TIP[:2] + (TAIL if places.keys() & TAIL else ())
        if missing := [name for name in needed if name not in places]:
            raise FormatError(f"line {line}: the header lacks {' and '.join(missing)}")
        if len({units.get(name, "") for name in TIP + TAIL} - {""}) > 1:
            raise FormatError(f"line {line}: the tip and tail columns must all have one unit")
        width = max(index for index, title in enumerate(titles) if title) + 1
        columns = {name: places[name] for name in (*TIP, *TAIL, "t", "pressure") if name in places}
        labels = [places[name] for name in ("symbol", "take") if name in places] if "take" in places else []
        return cls(line, width, columns, labels, units.get("t", ""))

    def takes(self, table: Table, user: str | None) -> dict[tuple[str, ...], Sample]:
        if "t" in self.columns and dated(table.first_cell(self.columns["t"])) is not None:
            table = replace(table, has_dates=True)
        values = table.numbers(self.columns)
        if not self.labels:
            return {(): self._sample(values, user, table.has_dates)}
        groups: dict[tuple[str, ...], list[Floats]] = {}
        for point, (_, cells) in zip(values, table.rows(keep_bare="t" not in self.columns), strict=True):
            groups.setdefault(tuple(cells[index] for index in self.labels), []).append(point)
        return {label: self._sample(np.array(rows), user, table.has_dates) for label, rows in groups.items()}

    def _sample(self, values: Floats, user: str | None, has_dates: bool) -> Sample:
        column = dict(zip(self.columns, values.T, strict=True))
        axes = 3 if "tip_z" in column else 2
        tail = values[:, axes : axes + 3] if "tail_x" in column else None
        t = self._seconds(column["t"], has_dates) if "t" in column else None
        return Sample(values[:, :axes], tail, t, column.get("pressure"), user)

    def _seconds(self, times: Floats, has_dates: bool) -> Floats:
        unit = "s" if has_dates else self.time_unit or evident_unit(times)
        if has_dates and not (times % 1).any():
            raise FormatError(f"line {self.line}: the times are whole seconds: save them with milliseconds")
        if unit is None and len(times) > 1 and np.ptp(times) == 0:
            raise FormatError(f"line {self.line}: the times are all alike: did a spreadsheet round them?")
        if unit not in TICKS_PER_SECOND:
            raise FormatError(
                f"line {self.line}: the unit of time is unclear: name the column t_s for seconds, "
                "t_ms for milliseconds, t_us or t_ns; or remove it if it counts frames"
            )
        return times / TICKS_PER_SECOND[unit]
