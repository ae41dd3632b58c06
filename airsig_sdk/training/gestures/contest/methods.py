"""Every method that `airsig gestures` knows, and the file that keeps a trained one. Needs no torch."""

import io
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from airsig_sdk.errors import FormatError, UsageError
from airsig_sdk.evaluation.gestures.gesture_sets import naming
from airsig_sdk.evaluation.gestures.streams import Stream
from airsig_sdk.extras import require_training
from airsig_sdk.files import replace_file
from airsig_sdk.gestures.commands import Detector
from airsig_sdk.gestures.motion import Clip
from airsig_sdk.gestures.three_cent import ThreeCent

Arrays = dict[str, Any]

MAX_BYTES = 64 * 2**20  # the largest network takes 5 MB


@dataclass(frozen=True)
class Budget:
    """`steps` is the batches for each network; without it a method trains for its own full length."""

    steps: int | None = None
    seed: int = 0
    progress: Callable[[int, int], None] = lambda done, of: None


@dataclass(frozen=True)
class Method:
    """Training gives plain arrays, and a detector is made from them. Methods of one `family` share them."""

    family: str
    train: Callable[[Sequence[Stream], Budget], Arrays]
    detector: Callable[[Arrays], Detector]

    def save(self, arrays: Arrays, path: str | PathLike[str]) -> None:
        packed = io.BytesIO()
        np.savez(packed, family=self.family, **arrays)
        replace_file(path, packed.getvalue())

    def load(self, path: str | PathLike[str]) -> Detector:
        with naming(Path(path)):
            try:
                arrays = _unpack(Path(path))
                if (family := str(arrays.pop("family"))) == self.family:
                    return self.detector(arrays)
            except (UsageError, FormatError):
                raise
            except (zipfile.BadZipFile, EOFError, KeyError, MemoryError, RuntimeError, TypeError, ValueError):
                raise FormatError("this is damaged, or was not saved by airsig gestures") from None
            raise FormatError(f"this holds {family[:40]}, not {self.family}")


def _unpack(path: Path) -> Arrays:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise FormatError(f"the file is too large: the limit is {MAX_BYTES:,} bytes")
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    if not all(np.isfinite(array).all() for array in arrays.values() if array.dtype.kind == "f"):
        raise FormatError("the file is damaged: it holds a number that is not finite")
    return arrays


def _train_three_cent(streams: Sequence[Stream], budget: Budget) -> Arrays:
    background = []
    for stream in streams:
        edges = [-np.inf, *(time for mark in stream.marks for time in (mark.start, mark.end)), np.inf]
        parts = map(stream.between, edges[::2], edges[1::2])
        background += [Clip("", part.t, part.points) for part in parts if len(part.t) > 1]
    learnt = ThreeCent.learn([clip for stream in streams for clip in stream.clips()], background, budget.seed)
    return {
        name: getattr(learnt, name) for name in ("labels", "templates", "window", "threshold", "least_size")
    }


def _network(family: str, module: str, name: str) -> Method:
    def detector_class() -> Any:
        require_training("a network of the contest")
        return getattr(import_module(f"{__package__}.{module}"), name)

    return Method(
        family,
        train=lambda streams, budget: detector_class().train(streams, budget).arrays(),
        detector=lambda arrays: detector_class().from_arrays(arrays),
    )


METHODS = {
    "3-cent": Method("3-cent", _train_three_cent, lambda arrays: ThreeCent(**arrays)),
    "pi-rn": _network("pi-rn", "joint_lstm", "PalmIndexNetwork"),
    "aj-rn": _network("aj-rn", "joint_lstm", "AllJointsNetwork"),
    "udeepgru": _network("udeepgru", "udeepgru", "UDeepGRU"),
    "udeepgru-post": _network("udeepgru", "udeepgru", "PostProcessedUDeepGRU"),
    "udeepgru-ensemble": _network("udeepgru-ensemble", "udeepgru", "UDeepGRUEnsemble"),
    "udeepgru-point": _network("udeepgru-point", "udeepgru", "OnePointUDeepGRU"),
    "dea": _network("dea", "dea", "DivideEtAgnosce"),
    "segment-lstm": _network("segment-lstm", "segment_lstm", "SegmentLSTM"),
    "segment-lstm-last": _network("segment-lstm-last", "segment_lstm", "LastSegmentLSTM"),
}
