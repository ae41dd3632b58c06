"""The key that opens a store: 32 bytes, their 64 hexadecimal digits, or a file that holds the digits."""

import secrets
from contextlib import suppress
from os import PathLike
from pathlib import Path

from enrolment_db.atomic_files import create_if_missing
from enrolment_db.exceptions import BadKeyError

Key = bytes | str | PathLike[str]

KEY_BYTES = 32
_MAX_FILE_BYTES = 1024


def new_key() -> bytes:
    return secrets.token_bytes(KEY_BYTES)


def load_key(key: Key, *, create: bool) -> bytes:
    """The key's bytes. With `create`, a key file that does not exist is made."""
    if not isinstance(key, PathLike):
        return parse_key(
            key, "a key must be 32 bytes, 64 hexadecimal digits, or the pathlib.Path of a key file"
        )
    path = Path(key).expanduser().resolve()
    try:
        if create:
            create_if_missing(path, f"{new_key().hex()}\n".encode())
        with path.open("rb") as file:
            text = file.read(_MAX_FILE_BYTES).decode("utf-8-sig", errors="replace")
    except FileNotFoundError:
        raise BadKeyError(f"the key file {path} is missing: restore it, or give this store's key") from None
    except OSError as error:
        raise BadKeyError(f"cannot use the key file {path}: {error.strerror}") from None
    return parse_key(text, f"the key file {path} does not hold a key of 64 hexadecimal digits")


def parse_key(key: object, complaint: str) -> bytes:
    if isinstance(key, str):
        with suppress(ValueError):
            key = bytes.fromhex(key)
    if not isinstance(key, bytes) or len(key) != KEY_BYTES:
        raise BadKeyError(complaint)
    return key
