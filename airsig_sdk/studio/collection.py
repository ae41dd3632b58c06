"""A data set in the making, in the layout that `airsig evaluate` reads."""

import re
import shlex
import threading
import unicodedata
from hashlib import sha256
from pathlib import Path

from airsig_sdk.errors import FormatError
from airsig_sdk.sample import Sample
from airsig_sdk.studio.signature_plots import Json

FORGERIES = "forgeries"


def folder_name(writer: str) -> str:
    """Safe on any file system, and another for each name: its plain letters, then a digest of all of it."""
    plain = unicodedata.normalize("NFKD", writer).encode("ascii", "ignore").decode().lower()
    words = "_".join(re.findall("[a-z0-9]+", plain))[:32] or "writer"
    return f"{words}_{sha256(writer.encode()).hexdigest()[:10]}"


class Collection:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._added: list[Path] = []
        self._turn = threading.Lock()

    def add(self, sample: Sample, writer: str, *, forgery: bool) -> str:
        """Save a take under the next number, and give its path within the data set."""
        own = self.folder / folder_name(writer)
        folder = own / FORGERIES if forgery else own
        with self._turn:
            try:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise FormatError(f"{folder}: cannot be made: {error.strerror}") from None
            numbers = [int(file.stem) for file in folder.iterdir() if file.stem.isdecimal()]
            path = folder / f"{max(numbers, default=0) + 1:03}.csv"
            sample.write(path)
            self._added.append(path)
        return path.relative_to(self.folder).as_posix()

    def undo(self) -> bool:
        """Remove the latest take that was saved since the studio started, if any."""
        with self._turn:
            if not self._added:
                return False
            self._added.pop().unlink(missing_ok=True)
            return True

    def summary(self) -> Json:
        writers = [
            {"folder": folder.name, "genuine": _count(folder), "forgeries": _count(folder / FORGERIES)}
            for folder in sorted(self.folder.glob("*/"))
        ]
        return {
            "command": shlex.join(["airsig", "evaluate", str(self.folder)]),
            "writers": [writer for writer in writers if writer["genuine"] or writer["forgeries"]],
            "undoable": bool(self._added),
        }


def _count(folder: Path) -> int:
    return len(list(folder.glob("*.csv")))
