"""What `toData()` of the JavaScript library signature_pad gives: a list of strokes.

A stroke is a list of points in version 2, and has them under "points" since version 3. A point has x and y
in pixels with y down, a time in milliseconds since 1970 and, since version 4, a pressure.
"""

from typing import Any

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import FormatError
from airsig_sdk.limits import MAX_MAGNITUDE, MAX_POINTS
from airsig_sdk.serialisation.channels import Channels
from airsig_sdk.serialisation.clock import evident_unit, since_1970
from airsig_sdk.serialisation.sample_json import parse_json

_EXPECTED = "expected the list of strokes that signature_pad's toData() gives"


def read_signature_pad(data: object) -> Channels:
    if isinstance(data, str) and data.startswith("data:"):
        raise FormatError(f"{_EXPECTED}: toDataURL() gives a picture, which has no timing")
    strokes = parse_json(data) if isinstance(data, str | bytes | bytearray) else data
    if not isinstance(strokes, list | tuple):
        raise FormatError(f"{_EXPECTED}, not {type(strokes).__name__}")
    drawn = [_points(stroke, number) for number, stroke in enumerate(strokes[:MAX_POINTS], 1)]
    if max(len(strokes), sum(map(len, drawn))) > MAX_POINTS:
        raise FormatError(f"the signature is too long: the limit is {MAX_POINTS:,} points")
    rows = [
        _row(point, number, place)
        for number, points in enumerate(drawn, 1)
        for place, point in enumerate(points, 1)
    ]
    if not rows:
        raise FormatError("the signature is empty: nothing was drawn")
    x, y, milliseconds, pressure = np.array(rows).T
    if not _in_milliseconds(milliseconds):
        raise FormatError("time must be in milliseconds, as signature_pad gives it")
    return Channels(tip=np.column_stack([x, -y]), t=milliseconds / 1000, pressure=_pen_pressure(pressure))


def _points(stroke: object, number: int) -> list[Any] | tuple[Any, ...]:
    if isinstance(stroke, dict):
        if stroke.get("compositeOperation") == "destination-out":
            raise FormatError(f"stroke {number} is an eraser's: clear the pad and sign again")
        stroke = stroke.get("points")
    if not isinstance(stroke, list | tuple):
        raise FormatError(f"stroke {number} has no list of points: {_EXPECTED}")
    return stroke


def _row(point: object, stroke: int, place: int) -> list[float]:
    row = []
    for name in ("x", "y", "time", "pressure"):
        value = point.get(name) if isinstance(point, dict) else None
        if value is None and name == "pressure":
            row.append(np.nan)
        elif isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= MAX_MAGNITUDE:
            row.append(float(value))
        else:
            cause = "is missing" if value is None else f"must be a finite number up to {MAX_MAGNITUDE:g}"
            raise FormatError(f"stroke {stroke}, point {place}: {name} {cause}")
    return row


def _in_milliseconds(times: Floats) -> bool:
    """Whether the times are still in milliseconds. An app may have moved their origin, which is harmless."""
    if since_1970(times[0], "s"):
        return evident_unit(times) == "ms"
    steps = np.abs(np.diff(times))
    return since_1970(times[0], "ms") or not steps.any() or bool(0.5 <= np.median(steps[steps > 0]) <= 1000)


def _pen_pressure(pressure: Floats) -> Floats | None:
    """Keep the pressure, but not the 0 that a mouse or finger reports on release: it would seem to vary."""
    levels = pressure[pressure > 0]
    if not len(levels):
        return None
    return pressure if levels.min() < levels.max() else np.where(pressure > 0, pressure, np.nan)
