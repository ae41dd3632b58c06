"""SVC 2004 text: a count of points, then `x y ms button`, with or without `azimuth altitude pressure`."""

import numpy as np

from airsig_sdk.errors import FormatError
from airsig_sdk.serialisation.channels import Channels
from airsig_sdk.serialisation.table import Table

COLUMNS = ("x", "y", "t", "button", "azimuth", "altitude", "pressure")
WIDTHS = (4, 7)
# In tablet units: 15 cm at 100 to the millimetre. Only the pen's direction carries information.
PEN_LENGTH = 15_000.0


def read_svc(table: Table, count: int, count_line: int) -> Channels:
    if table.width not in WIDTHS:
        raise FormatError(f"line {table.start + 1}: SVC 2004 rows have 4 or 7 cells, not {table.width}")
    values = table.numbers(dict(zip(COLUMNS, range(table.width), strict=False)), may_be_lost=False)
    if len(values) != count:
        raise FormatError(f"line {count_line}: the count says {count:,} points, but {len(values):,} follow")
    tip, t = values[:, :2], values[:, 2] / 1000
    if table.width == 4:
        return Channels(tip=tip, t=t)
    # Wintab angles, in tenths of a degree: azimuth clockwise from +y, altitude up from the pad.
    angles = values[:, 4:6].T * (np.pi / 1800)
    (right, rise), (ahead, flat) = np.sin(angles), np.cos(angles)
    tail = PEN_LENGTH * np.array([flat * right, flat * ahead, rise]).T
    tail[:, :2] += tip
    return Channels(tip=tip, tail=tail, t=t, pressure=values[:, 6])
