"""The text of a signature file, from its path or an open file, unpacked and within the size limit."""

import gzip
import io
import os
import zlib
from os import PathLike
from pathlib import Path
from typing import IO, Any

from airsig_sdk.errors import FormatError
from airsig_sdk.files import GZIP_MAGIC, as_text, check_file
from airsig_sdk.limits import MAX_BYTES

PathOrFile = str | PathLike[str] | IO[Any]


def file_name(file: PathOrFile) -> str:
    """The file's name, for error messages."""
    # A signature's text in place of its path must not be quoted in an error, which may be logged.
    if isinstance(file, str) and ("\n" in file or '"' in file) and not os.path.lexists(file):
        raise FormatError("expected the path of a file, not its text: pass io.StringIO(text)")
    if isinstance(file, str | PathLike):
        return str(file)
    if not callable(getattr(file, "read", None)):
        raise FormatError(f"expected the path of a file, or an open file, not {type(file).__name__}")
    return name if isinstance(name := getattr(file, "name", None), str) else "the open file"


def read_text(file: PathOrFile) -> str:
    if isinstance(file, str | PathLike):
        check_file(path := Path(file), MAX_BYTES)
        return as_text(_unpacked(path.read_bytes()) if is_gzip(path) else path.read_bytes())
    data = _read_to_end(file)
    return as_text(_unpacked(data) if data.startswith(GZIP_MAGIC) else data)


def is_gzip(path: Path) -> bool:
    return path.name.lower().endswith(".gz")


def _read_to_end(file: IO[Any]) -> bytes:
    """Read up to the size limit, in a loop, since a socket may give less than was asked for."""
    data = bytearray()
    while part := file.read(MAX_BYTES + 1 - len(data)):
        if not isinstance(part, str | bytes | bytearray):
            raise FormatError(f"its read() gives a {type(part).__name__}: pass an ordinary, blocking file")
        data += part.encode(errors="replace") if isinstance(part, str) else part
        if len(data) > MAX_BYTES:
            raise FormatError(f"the file is too large: the limit is {MAX_BYTES:,} bytes")
    return bytes(data)


def _unpacked(packed: bytes) -> bytes:
    if not packed.startswith(GZIP_MAGIC):
        as_text(packed)  # names a spreadsheet
        raise FormatError("the file is not packed with gzip: remove .gz from its name")
    try:
        with gzip.open(io.BytesIO(packed)) as file:
            data = file.read(MAX_BYTES + 1)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise FormatError("the gzip file is damaged") from None
    if len(data) > MAX_BYTES:
        raise FormatError(f"the file is too large: it unpacks to more than the limit of {MAX_BYTES:,} bytes")
    return data
