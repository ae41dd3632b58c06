"""Saves a sample as our CSV."""

import gzip
from os import PathLike
from pathlib import Path

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.files import replace_file
from airsig_sdk.serialisation.channels import Channels
from airsig_sdk.serialisation.clock import evident_unit
from airsig_sdk.serialisation.column_names import FLAT_TIP, TAIL, TIP
from airsig_sdk.serialisation.file_text import is_gzip


def write_csv(channels: Channels, path: str | PathLike[str]) -> None:
    """Replace the file in one step with one that only its owner can read: a signature is a secret."""
    write_text(path, _csv(channels))


def write_text(path: str | PathLike[str], text: str) -> None:
    packed = isinstance(path, str | PathLike) and is_gzip(Path(path))
    replace_file(path, gzip.compress(text.encode()) if packed else text.encode())


def _csv(channels: Channels) -> str:
    columns: dict[str, Floats] = {}
    if (t := channels.get("t")) is not None:
        # State the unit wherever a reader would take another, so that every sample comes back exactly.
        columns["t" if evident_unit(t) == "s" else "t_s"] = t
    tip = channels["tip"]
    flat = channels.get("kind") == "air" and tip.shape[1] == 2
    columns.update(zip(FLAT_TIP if flat else TIP, tip.T, strict=False))
    if (tail := channels.get("tail")) is not None:
        columns.update(zip(TAIL, tail.T, strict=True))
    if (pressure := channels.get("pressure")) is not None:
        columns["pressure"] = pressure
    rows = (",".join(map(repr, row)) for row in np.column_stack(list(columns.values())).tolist())
    return "\n".join([",".join(columns), *map(_lost_as_empty, rows), ""])


def _lost_as_empty(row: str) -> str:
    emptied = row.replace("nan", "")
    # A row with nothing left in it would pass for a spreadsheet's padding.
    return emptied if emptied.strip(",") else row
