"""The unit of a time column, and times written as dates."""

import re
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np

from airsig_sdk.arrays import Floats

TICKS_PER_SECOND = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "millisecond", "milliseconds"), 1e3),
    **dict.fromkeys(("us", "\N{GREEK SMALL LETTER MU}s", "usec", "micros", "microseconds"), 1e6),
    **dict.fromkeys(("ns", "nsec", "nanos", "nanoseconds"), 1e9),
}
# The years 2001 to 2100, in seconds since 1970.
OUR_CENTURY = (1e9, 4.1e9)

_DATED = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d")


def evident_unit(times: Floats) -> str | None:
    """The one unit in which these times give a pen tracker's rate, if there is one."""
    steps = np.abs(times[1:] - times[:-1])
    steps = np.sort(steps[steps > 0])
    if not len(steps):
        # Large and all alike, they are what a spreadsheet leaves when it rounds to 1.7E+12.
        return "s" if abs(times[0]) < OUR_CENTURY[0] else None
    usual, total = steps[len(steps) // 2], steps.sum()

    def fits(unit: str, shortest: float, longest: float) -> bool:
        # Events that arrive in bursts have small steps in any unit, but too fine a unit adds up to hours.
        step, lasts = usual / TICKS_PER_SECOND[unit], total / TICKS_PER_SECOND[unit]
        return bool(shortest <= step <= longest and 1e-5 * len(steps) <= lasts <= max(0.1 * len(steps), 300))

    for unit in ("ms", "us", "ns"):
        if since_1970(times[0], unit):
            # A clock that counts from start-up in a finer unit can be as large, but then it steps too slowly.
            return unit if fits(unit, 0, 0.2) else None
    if fits("s", 0, 0.49):
        return "s"
    # 5 to 500 Hz. Steps of 1 may count frames or whole seconds, and larger ones any finer tick.
    return "ms" if fits("ms", 0.002, 0.2) else None


def since_1970(time: float, unit: str) -> bool:
    return bool(OUR_CENTURY[0] <= time / TICKS_PER_SECOND[unit] <= OUR_CENTURY[1])


def dated(cell: str) -> float | None:
    """Seconds since 1970 of an ISO 8601 date and time, which is in UTC unless it says otherwise."""
    if _DATED.match(cell):
        with suppress(ValueError):
            moment = datetime.fromisoformat(cell)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
