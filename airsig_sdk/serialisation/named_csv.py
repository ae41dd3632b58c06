"""Our CSV: columns found by their names."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import FormatError
from airsig_sdk.serialisation import column_names
from airsig_sdk.serialisation.channels import Channels, Takes
from airsig_sdk.serialisation.clock import TICKS_PER_SECOND, dated, evident_unit
from airsig_sdk.serialisation.column_names import CLOCKS, FLAT_TIP, TAIL, TIP, name_and_unit
from airsig_sdk.serialisation.table import Table, number, quoted

_RISING_SHARE = 0.9  # of a clock's steps: real ones run backwards now and then


@dataclass(frozen=True)
class Header:
    """Where each of our columns stands, and the unit that its title states."""

    line: int
    titles: list[str]
    places: dict[str, int]
    units: dict[str, str]
    flat: bool

    @classmethod
    def parse(cls, titles: list[str], separator: str, line: int) -> Header | None:
        """Read a line as a header. None if it names no tip, as a title above the header does not."""
        known = [(*found, index) for index, title in enumerate(titles) if (found := name_and_unit(title))]
        names = [name for name, _, _ in known]
        plain = bool({"x", "tip_x"}.intersection(names) and {"y", "tip_y"}.intersection(names))
        if not plain and not set(FLAT_TIP).issubset(names):
            return None
        if separator == " " and 2 * len(known) <= len(titles):
            return None  # a sentence that mentions x and y
        # Beside a column with the proper name, one with a stand-in name is an extra.
        stand_ins = {} if {"x", "tip_x"}.issubset(names) else dict(zip("xyz", TIP, strict=True))
        if not plain:
            stand_ins.update(zip(FLAT_TIP, TIP, strict=False))
        stand_ins[next((name for name in CLOCKS if name in names), "t")] = "t"
        places, units = {}, {}
        for given, unit, index in known:
            if given in CLOCKS and given not in stand_ins:
                continue
            name = stand_ins.get(given, given)
            if name in places:
                raise FormatError(f"line {line}: two columns are both {name}")
            places[name], units[name] = index, unit
        needed = TIP[:2] + (TAIL if places.keys() & TAIL else ())
        if missing := [name for name in needed if name not in places]:
            raise FormatError(f"line {line}: the header lacks {' and '.join(missing)}")
        return cls(line, titles, places, units, not plain)

    @property
    def width(self) -> int:
        return max(index for index, title in enumerate(self.titles) if title) + 1

    def takes(self, table: Table) -> Takes:
        return self._with_depth(table)._with_clock(table)._read(table)

    def _with_depth(self, table: Table) -> Header:
        """Look for z under another name. Dropping it would turn an in-air signature into a pad's."""
        if "tip_z" in self.places:
            return self
        found = self._varying(table, lambda title: column_names.may_be_depth(title, self.titles))
        if not found:
            return self
        index, *others = found
        if others or (unit := column_names.depth_unit(self.titles[index])) is None:
            raise self._unclear(index, "the depth: name it z if it grows towards the signer")
        return self._with("tip_z", index, unit)

    def _with_clock(self, table: Table) -> Header:
        """Look for the time under another name: the only column whose title suggests it, if it rises."""
        if "t" in self.places or not (found := self._varying(table, column_names.may_be_clock)):
            return self
        (index, cells), *others = found.items()
        times = np.array([dated(cell) or number(cell) for cell in cells], float)
        steps = np.diff(times[np.isfinite(times)])  # a bad cell gets its own error later
        if others or not len(steps) or np.count_nonzero(steps > 0) < _RISING_SHARE * np.count_nonzero(steps):
            raise self._unclear(index, "the clock: name it t_s or t_ms if it holds each row's time")
        return self._with("t", index, column_names.time_unit(self.titles[index]))

    def _varying(self, table: Table, wanted: Callable[[str], bool]) -> dict[int, list[str]]:
        """The cells of each unrecognised column whose title is `wanted`, unless they are all alike."""
        extras = [i for i, title in enumerate(self.titles) if not name_and_unit(title) and wanted(title)]
        rows = table.rows(keep_bare=False) if extras else []
        columns = {index: [cells[index] for _, cells in rows] for index in extras}
        return {index: cells for index, cells in columns.items() if len(set(cells)) > 1}

    def _with(self, name: str, index: int, unit: str) -> Header:
        return replace(self, places=self.places | {name: index}, units=self.units | {name: unit})

    def _unclear(self, index: int, advice: str) -> FormatError:
        title = quoted(self.titles[index], 40)
        return FormatError(f"line {self.line}: the column {title} may be {advice}, or else remove it")

    def _read(self, table: Table) -> Takes:
        if len({self.units.get(name, "") for name in TIP + TAIL} - {""}) > 1:
            raise FormatError(f"line {self.line}: the tip and tail columns must all have one unit")
        places = self.places
        if "t" in places and dated(table.first_cell(places["t"])) is not None:
            table = replace(table, has_dates=True)
        columns = {name: places[name] for name in (*TIP, *TAIL, "t", "pressure") if name in places}
        values = table.numbers(columns)
        if "take" not in places:
            return {(): self._channels(list(columns), values, table.has_dates)}
        labels = [places[name] for name in ("symbol", "take") if name in places]
        groups: dict[tuple[str, ...], list[Floats]] = {}
        for point, (_, cells) in zip(values, table.rows(keep_bare="t" not in places), strict=True):
            groups.setdefault(tuple(cells[index] for index in labels), []).append(point)
        return {
            label: self._channels(list(columns), np.array(rows), table.has_dates)
            for label, rows in groups.items()
        }

    def _channels(self, names: list[str], values: Floats, has_dates: bool) -> Channels:
        column = dict(zip(names, values.T, strict=True))
        axes = 3 if "tip_z" in column else 2
        return Channels(
            tip=values[:, :axes],
            tail=values[:, axes : axes + 3] if "tail_x" in column else None,
            t=self._seconds(column["t"], has_dates) if "t" in column else None,
            pressure=column.get("pressure"),
            kind="air" if self.flat else None,
        )

    def _seconds(self, times: Floats, has_dates: bool) -> Floats:
        unit = "s" if has_dates else self.units["t"] or evident_unit(times)
        title = self.titles[self.places["t"]]
        # A clock whose fractions stand in another column repeats itself. Our own `t_s` reads back as it is.
        repeats = self.units["t"] and title != "t_s" and len(set(times)) < len(times)
        if (has_dates or (repeats and TICKS_PER_SECOND.get(unit or "") == 1)) and not (times % 1).any():
            raise FormatError(f"line {self.line}: the times are whole seconds: save them with milliseconds")
        if unit is None and len(times) > 1 and np.ptp(times) == 0:
            raise FormatError(f"line {self.line}: the times are all alike: did a spreadsheet round them?")
        if unit not in TICKS_PER_SECOND:
            raise FormatError(
                f"line {self.line}: the unit of time in {quoted(title, 40)} is unclear: name the column "
                "t_s for seconds, t_ms for milliseconds, t_us or t_ns; or remove it if it counts frames"
            )
        return times / TICKS_PER_SECOND[unit]
