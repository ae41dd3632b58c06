"""Our JSON: an object with `kind`, `tip`, and any of `tail`, `t`, `pressure` and `user`."""

import json
import math
from typing import Any

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import FormatError
from airsig_sdk.limits import MAX_BYTES, MAX_MAGNITUDE, MAX_POINTS
from airsig_sdk.serialisation.channels import Channels

KEYS = ("kind", "user", "tip", "tail", "t", "pressure")


def parse_json(text: object) -> Any:
    """Any JSON within the size limit, with every number as a float."""
    if not isinstance(text, str | bytes | bytearray):
        raise FormatError(f"expected JSON text, not {type(text).__name__}")
    if len(text) > MAX_BYTES:
        raise FormatError(f"the JSON is too large: the limit is {MAX_BYTES:,} bytes")
    try:
        return json.loads(
            text.removeprefix("\N{BYTE ORDER MARK}") if isinstance(text, str) else text, parse_int=float
        )
    except json.JSONDecodeError as error:
        raise FormatError(f"line {error.lineno}, column {error.colno}: not JSON: {error.msg}") from None
    except (UnicodeError, RecursionError):
        raise FormatError("not JSON text, or nested too deeply") from None


def write_json(channels: Channels, user: str | None) -> str:
    fields = {"user": user, **channels}
    return json.dumps(
        {key: _plain(fields[key]) for key in KEYS if fields.get(key) is not None},
        separators=(",", ":"),
        allow_nan=False,
    )


def read_json(fields: object) -> Channels:
    """The channels of parsed JSON. A key that is not ours is refused, as it may be a misspelt channel."""
    if not isinstance(fields, dict) or fields.get("tip") is None:
        raise FormatError(
            'expected an object with "tip", as Sample.to_json gives it; '
            "from_signature_pad reads the list of strokes from signature_pad's toData()"
        )
    if unknown := [key for key in fields if key not in KEYS]:
        raise FormatError(f"unknown key {unknown[0][:16]!r}: the keys are {', '.join(KEYS)}")
    return Channels(
        tip=_points("tip", fields["tip"]),
        tail=None if fields.get("tail") is None else _points("tail", fields["tail"]),
        t=None if fields.get("t") is None else _values("t", fields["t"]),
        pressure=None if fields.get("pressure") is None else _values("pressure", fields["pressure"]),
        kind=fields.get("kind"),
    )


def _plain(value: object) -> object:
    return np.where(np.isnan(value), None, value).tolist() if isinstance(value, np.ndarray) else value  # type: ignore[call-overload]


def _rows(name: str, rows: object) -> list[Any]:
    if not isinstance(rows, list):
        raise FormatError(f"{name} must be a list, with an entry for each point")
    if len(rows) > MAX_POINTS:
        raise FormatError(f"{name} is too long: {len(rows):,} points, and the limit is {MAX_POINTS:,}")
    return rows


def _values(name: str, values: object) -> Floats:
    return np.array([_number(name, place, value) for place, value in enumerate(_rows(name, values), 1)])


def _points(name: str, values: object) -> Floats:
    """A lost point is `null`, or has `null` for its coordinates."""
    rows = _rows(name, values)
    width = next((len(row) for row in rows if isinstance(row, list)), 3)
    points = []
    for place, row in enumerate(rows, 1):
        if width not in (2, 3) or not (row is None or (isinstance(row, list) and len(row) == width)):
            raise FormatError(f"{name}, point {place}: every point must be [x, y], or every point [x, y, z]")
        points.append([_number(name, place, value) for value in row or [None] * width])
    return np.array(points)


def _number(name: str, place: int, value: object) -> float:
    if value is None and name != "t":
        return math.nan
    if not isinstance(value, float) or not abs(value) <= MAX_MAGNITUDE:
        lost = "" if name == "t" else ", or null where lost"
        raise FormatError(f"{name}, point {place}: expected a finite number up to {MAX_MAGNITUDE:g}{lost}")
    return value
