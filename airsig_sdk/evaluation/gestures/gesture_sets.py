"""The public gesture sets. `root` is the folder that holds them all, as AIRSIG_DATA does."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import FormatError
from airsig_sdk.evaluation.folders import is_recording
from airsig_sdk.evaluation.gestures.streams import Mark, Stream
from airsig_sdk.gestures.commands import Command
from airsig_sdk.gestures.motion import HAND, Clip
from airsig_sdk.serialisation.table import Table, read_lines, split

Part = Literal["train", "test"]

COMMANDS = tuple(command.value for command in Command)
# In `shapes`, a delete is a cross and a check mark is nearly a v: neither is a fair negative.
COMMAND_LOOKALIKES = ("delete", "check")
# The test part is the last third of the streams, and the last two shoppers.
FIRST_TEST_STREAM, FIRST_TEST_SHOPPER = "073", "p09"
# SHREC 2021's labels often end before the stroke does.
CLEAR_BEFORE, CLEAR_AFTER = 1.0, 1.5
REST = np.arange(1, 31) / 50  # the times of the frames added after a signature


def shrec19(root: Path, part: Part) -> list[Clip]:
    """Whole-hand clips of the five commands at 20 Hz; `.fingertip()` gives one point."""
    return [
        Clip(path.stem.rpartition("-")[0], *_read(path, HAND), source=path.stem)
        for path in _files(root / "shrec19" / part, "*.csv")
    ]


def shrec21(root: Path, part: Part | None = None, *, hand: bool = False) -> list[Stream]:
    """Continuous streams at 50 Hz with all their gestures marked: the fingertip, or SHREC 2019's joints."""
    paths = _files(root / "shrec21", "*.csv.gz")
    marks = _marks(root / "shrec21" / "labels.csv")
    streams = []
    for path in _part(paths, part, FIRST_TEST_STREAM):
        name = path.name.partition(".")[0]
        t, points = _read(path, HAND if hand else ["index_tip"])
        # The fingers point along +z in these files, so their z runs away from the signer.
        streams.append(Stream(t, points * [1, 1, -1], tuple(marks.get(name, ())), name))
    return streams


def shapes(root: Path) -> list[Clip]:
    """The five commands and 21 other shapes. A clip's source is the person."""
    paths = _files(root / "shapes", "*/*.csv")
    return [Clip(path.stem, *_read(path, ["tip"]), source=path.parent.name) for path in paths]


def everyday_motion(root: Path, part: Part | None = None) -> list[Stream]:
    paths = _part(_files(root / "everyday-motion", "*.csv.gz"), part, FIRST_TEST_SHOPPER)
    return [Stream(*_read(path, ["tip"]), source=path.name.partition(".")[0]) for path in paths]


def air_signatures(root: Path) -> list[Stream]:
    """Each signature as a stream that ends with the hand at rest. A stream's source is the writer."""
    streams = []
    for path in _files(root / "air-signatures", "w*/*.csv"):
        t, points = _read(path, ["tip"])
        rest = np.repeat(points[-1:], len(REST), axis=0)
        streams.append(Stream(np.append(t, t[-1] + REST), np.vstack([points, rest]), source=path.parent.name))
    return streams


def without_commands(streams: Sequence[Stream]) -> list[Stream]:
    """The stretches between commands. Other gestures stay in: they make the background lively."""
    stretches: list[Stream] = []
    for stream in streams:
        commands = sorted((mark.start, mark.end) for mark in stream.marks if mark.name in COMMANDS)
        starts = [stream.t[0], *(end + CLEAR_AFTER for _, end in commands)]
        ends = [*(start - CLEAR_BEFORE for start, _ in commands), stream.t[-1]]
        stretches += map(stream.between, starts, ends)
    return [stretch for stretch in stretches if len(stretch.t) > 1]


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name in front of whatever goes wrong in reading it."""
    try:
        yield
    except OSError as error:
        raise FormatError(f"{path}: cannot be read: {error.strerror}") from None
    except (FormatError, csv.Error) as error:
        raise FormatError(f"{path}: {error}") from None


def _files(folder: Path, pattern: str) -> list[Path]:
    if not (paths := sorted(filter(is_recording, folder.glob(pattern)))):
        raise FormatError(f"{folder}: holds no {pattern} files")
    return paths


def _part(paths: list[Path], part: Part | None, first_test: str) -> list[Path]:
    return [path for path in paths if part is None or (path.name >= first_test) == (part == "test")]


def _table(path: Path, names: Sequence[str]) -> tuple[Table, dict[str, int]]:
    lines = read_lines(path)
    header = split(lines[0].lower(), ",")
    if wrong := [name for name in names if header.count(name) != 1]:
        raise FormatError(f"line 1: expected a comma-separated header with one column {wrong[0]}")
    return Table(lines, 1, ",", len(header)), {name: header.index(name) for name in names}


def _read(path: Path, joints: Sequence[str]) -> tuple[Floats, Floats]:
    with naming(path):
        table, columns = _table(path, ["t", *(f"{joint}_{axis}" for joint in joints for axis in "xyz")])
        values = table.numbers(columns)
        if (np.diff(values[:, 0]) < 0).any():
            raise FormatError("time runs backwards")
    return values[:, 0], values[:, 1:].reshape(len(values), -1, 3) if len(joints) > 1 else values[:, 1:]


def _marks(path: Path) -> dict[str, list[Mark]]:
    marks: dict[str, list[Mark]] = {}
    with naming(path):
        table, columns = _table(path, ["stream", "label", "start", "end"])
        times = table.numbers({name: columns[name] for name in ("start", "end")}, may_be_lost=False)
        for (_, cells), (start, end) in zip(table.rows(keep_bare=False), times.tolist(), strict=True):
            stream = cells[columns["stream"]].zfill(3)  # a spreadsheet drops the zeros
            marks.setdefault(stream, []).append(Mark(cells[columns["label"]].lower(), start, end))
    return marks
