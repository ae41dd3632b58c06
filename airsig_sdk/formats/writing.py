"""Saves a sample as our CSV."""

import gzip
from os import PathLike
from pathlib import Path

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.files import replace_file
from airsig_sdk.formats.clock import evident_unit
from airsig_sdk.formats.named import TAIL, TIP
from airsig_sdk.formats.table import is_gzip
from airsig_sdk.sample import Sample


def write_sample(sample: Sample, path: str | PathLike[str]) -> None:
    """Replace the file in one step with one that only its owner can read: a signature is a secret."""
    write_text(path, _csv(sample))


def write_text(path: str | PathLike[str], text: str) -> None:
    packed = isinstance(path, str | PathLike) and is_gzip(Path(path))
    replace_file(path, gzip.compress(text.encode()) if packed else text.encode())


def _csv(sample: Sample) -> str:
    columns: dict[str, Floats] = {}
    if sample.t is not None:
        # State the unit wherever a reader would take another, so that every sample comes back exactly.
        columns["t" if evident_unit(sample.t) == "s" else "t_s"] = sample.t
    columns.update(zip(TIP, sample.tip.T, strict=False))
    if sample.tail is not None:
        columns.update(zip(TAIL, sample.tail.T, strict=True))
    if sample.pressure is not None:
        columns["pressure"] = sample.pressure
    rows = (",".join(map(repr, row)) for row in np.column_stack(list(columns.values())).tolist())
    return "\n".join([",".join(columns), *map(_lost_as_empty, rows), ""])


def _lost_as_empty(row: str) -> str:
    emptied = row.replace("nan", "")
    # A row with nothing left in it would pass for a spreadsheet's padding.
    return emptied if emptied.strip(",") else row
