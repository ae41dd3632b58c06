"""A data set in the making, in the layout that `airsig evaluate` reads."""

import io
import shlex
import threading
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from airsig_sdk.errors import AirSigError, FormatError, UsageError
from airsig_sdk.files import read_small_text, replace_file
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.replay.check import Probe
from airsig_sdk.sample import Sample
from airsig_sdk.studio.signature_plots import Json
from airsig_sdk.studio.user_list import folded

FORGERIES = "forgeries"
NAME_FILE = ".name"  # hidden, so that `airsig evaluate` passes over it
LISTED_TAKES = 9


@dataclass
class _Saved:
    """A take saved since the studio started. `removed` has its content while its file is deleted."""

    writer: str
    forgery: bool
    removed: bytes | None = None


class Collection:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._saved: dict[Path, _Saved] = {}
        self._fingerprints: dict[Path, bytes] = {}
        self._turn = threading.Lock()

    def add(self, sample: Sample, writer: str, *, forgery: bool) -> Json:
        """Save a take under the next number and give its `file`, unless it is a `copy_of` one in the set."""
        probe = Probe(preprocess(sample))
        with self._turn:
            if original := self._original_of(probe):
                return {"copy_of": self._relative(original)}
            own = self._folder_of(writer)
            folder = own / FORGERIES if forgery else own
            try:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise FormatError(f"{folder}: cannot be made: {error.strerror}") from None
            replace_file(own / NAME_FILE, writer.encode())
            # A removed take keeps its number, so that it can be put back.
            files = [*folder.iterdir(), *(path for path in self._saved if path.parent == folder)]
            numbers = [int(file.stem) for file in files if file.stem.isdecimal()]
            path = folder / f"{max(numbers, default=0) + 1:03}.csv"
            sample.write(path)
            self._saved[path], self._fingerprints[path] = _Saved(writer, forgery), probe.fingerprint
        return {"file": self._relative(path)}

    def remove(self, file: str) -> None:
        """Delete a take that this run saved. It can be put back until the studio stops."""
        with self._turn:
            path, saved = self._find(file)
            if saved.removed is None:
                try:
                    content = path.read_bytes()
                    path.unlink()
                except OSError as error:
                    raise FormatError(f"{path}: cannot be removed: {error.strerror}") from None
                saved.removed = content

    def restore(self, file: str) -> None:
        with self._turn:
            path, saved = self._find(file)
            if saved.removed is None:
                return
            if path.exists():
                raise UsageError(f"{file} cannot be put back: another file has taken its place")
            if original := self._original_of(Probe(preprocess(Sample.read(io.BytesIO(saved.removed))))):
                raise UsageError(f"{file} is in the data set again, as {self._relative(original)}")
            replace_file(path, saved.removed)
            saved.removed = None

    def summary(self) -> Json:
        writers = [
            {"name": _writer_of(folder), "genuine": _count(folder), "forgeries": _count(folder / FORGERIES)}
            for folder in sorted(self.folder.glob("*/"))
        ]
        takes = [
            {
                "file": self._relative(path),
                "name": saved.writer,
                "forgery": saved.forgery,
                "removed": saved.removed is not None,
            }
            for path, saved in list(self._saved.items())[-LISTED_TAKES:]
        ]
        return {
            "command": shlex.join(["airsig", "evaluate", str(self.folder), "--report", "report.html"]),
            "writers": [writer for writer in writers if writer["genuine"] or writer["forgeries"]],
            "takes": takes[::-1],
        }

    def _folder_of(self, writer: str) -> Path:
        """The name's letters, which any file system allows, and a digest that keeps similar names apart."""
        digest = sha256(writer.encode()).hexdigest()[:10]
        letters = "".join(one if unicodedata.category(one)[0] in "LMN" else " " for one in folded(writer))
        words = "_".join(letters.split())[:32] or "writer"
        return next(self.folder.glob(f"*_{digest}/"), self.folder / f"{words}_{digest}")

    def _original_of(self, probe: Probe) -> Path | None:
        """The saved take that this copies, by any writer: a video may be replayed under another name."""
        files = list(self.folder.rglob("*.csv"))
        for path in set(files) - set(self._fingerprints):
            with suppress(AirSigError):  # a damaged file is for `airsig evaluate` to name
                self._fingerprints[path] = Probe(preprocess(Sample.read(path))).fingerprint
        known = {path: self._fingerprints[path] for path in files if path in self._fingerprints}
        if not probe.is_copy_of(known.values()):
            return None
        return min(known, key=lambda path: probe.distance_to([known[path]]))

    def _find(self, file: str) -> tuple[Path, _Saved]:
        if (path := self.folder / file) not in self._saved:
            raise UsageError("that take was not saved by this run of the studio")
        return path, self._saved[path]

    def _relative(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()


def _writer_of(folder: Path) -> str:
    with suppress(OSError, FormatError):
        return read_small_text(folder / NAME_FILE)
    return folder.name


def _count(folder: Path) -> int:
    return len(list(folder.glob("*.csv")))
