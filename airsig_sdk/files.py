"""Where AirSig keeps its files, and how it reads and replaces one."""

import codecs
import os
from os import PathLike
from pathlib import Path
from stat import S_ISREG

from platformdirs import user_data_path

from airsig_sdk.errors import FormatError
from enrolment_db.atomic_files import write_atomically

MAX_SETTINGS_BYTES = 2**18  # a camera's factory calibration has 2 kB
GZIP_MAGIC = b"\x1f\x8b"
_NOT_TEXT = {
    GZIP_MAGIC: "this is a gzip file: unpack it, or end a signature's name in .gz",
    b"PK\x03\x04": "this is a spreadsheet workbook (.xlsx, .ods) or another zip archive: save it as CSV",
    b"\xd0\xcf\x11\xe0": "this is an Excel spreadsheet workbook (.xls): save it as CSV",
}


def home() -> Path:
    return Path(os.environ.get("AIRSIG_HOME") or user_data_path("airsig", appauthor=False))


def replace_file(path: str | PathLike[str], data: bytes) -> None:
    """Replace the file in one step with one that only its owner can read."""
    try:
        _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise FormatError(f"{path}: cannot be written: {error.strerror}") from None
    except TypeError:
        raise FormatError(f"expected the path of a file, not {type(path).__name__}") from None
    except ValueError as error:
        raise FormatError(f"{path}: cannot be written: {error}") from None


def _replace(target: Path, data: bytes) -> None:
    if target.exists() and not target.is_file():
        raise FormatError("this is a folder or a device, not a file")
    with write_atomically(target, overwrite=True) as file:
        file.write(data)


def check_file(path: Path, max_bytes: int) -> None:
    """Before reading: a pipe could block for ever, and a device never end. The caller names the file."""
    status = path.stat()
    if not S_ISREG(status.st_mode):
        raise FormatError("this is a folder or a device, not a file")
    if status.st_size > max_bytes:
        raise FormatError(f"the file is too large: {status.st_size:,} bytes, and the limit is {max_bytes:,}")


def as_text(data: bytes) -> str:
    """UTF-8, or UTF-16 with a byte-order mark, with every line ending in a line feed."""
    for magic, message in _NOT_TEXT.items():
        if data.startswith(magic):
            raise FormatError(message)
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    # A title in another encoding does no harm, and a replaced byte never passes for a number.
    text = data.decode(encoding, errors="replace")
    if "\0" in text:
        raise FormatError("this is not UTF-8 text, or UTF-16 with a byte-order mark: save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_small_text(path: Path) -> str:
    """A file of settings, such as a calibration."""
    check_file(path, MAX_SETTINGS_BYTES)
    return as_text(path.read_bytes())
