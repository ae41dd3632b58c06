"""Writing a file whole or not at all, durably, and for its owner's eyes only."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl


@contextmanager
def write_atomically(path: Path, *, overwrite: bool) -> Iterator[BinaryIO]:
    """Give a private file that takes the name `path` only once it is complete and on the disk.

    Without `overwrite`, a file that has the name by then is left alone, and `FileExistsError` is raised.
    """
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".airsig-")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            _sync(descriptor)
        if overwrite:
            draft.replace(path)
        else:
            _rename_unless_taken(draft, path)
    finally:
        draft.unlink(missing_ok=True)
    if sys.platform != "win32":
        # Some file systems cannot sync a folder, and a drop box cannot be opened.
        with suppress(OSError), _opened(path.parent) as folder:
            _sync(folder)


def create_if_missing(path: Path, content: bytes = b"") -> None:
    """Create a private file and its folders. A file that exists, or that a rival creates first, is kept."""
    if path.exists():
        return
    for folder in reversed(path.parents):
        if not folder.is_dir():
            folder.mkdir(mode=0o700, exist_ok=True)
    with suppress(FileExistsError), write_atomically(path, overwrite=False) as file:
        file.write(content)


def _rename_unless_taken(draft: Path, path: Path) -> None:
    if sys.platform == "win32":
        draft.rename(path)  # Windows never overwrites by renaming
        return
    try:
        os.link(draft, path)
    except FileExistsError:
        raise
    except OSError:  # FAT and some network drives have no hard links, so rivals take turns instead
        with _opened(path.parent) as folder:
            fcntl.flock(folder, fcntl.LOCK_EX)
            if os.path.lexists(path):
                raise FileExistsError(f"{path} exists") from None
            draft.rename(path)


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":  # its fsync leaves the data in the drive's cache
        with suppress(OSError):  # network drives lack the full sync
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
