"""Names of users and tenants: any Unicode text, in one normal form."""

import unicodedata
from collections.abc import Iterable
from itertools import islice

from airsig_sdk.errors import UsageError

MAX_NAME_LENGTH = 256
MAX_NAMES = 1_000_000
_MOST_MARKS = 4  # NFC composes at most this many code points into one


def normal_name(given: object, of: str = "user") -> str:
    """The name in NFC, so that an accent typed either way is the same user. Case and spaces count."""
    if not isinstance(given, str):
        raise UsageError(f"a {of}'s name must be text, not {type(given).__name__}")
    name = unicodedata.normalize("NFC", given[: _MOST_MARKS * MAX_NAME_LENGTH + 1])
    if len(name) > MAX_NAME_LENGTH:
        raise UsageError(f"a {of}'s name is too long: the limit is {MAX_NAME_LENGTH} characters")
    if not name.strip():
        raise UsageError(f"a {of}'s name must not be empty")
    try:
        name.encode()
    except UnicodeEncodeError:
        raise UsageError(f"a {of}'s name must be valid Unicode, and this one has a lone surrogate") from None
    return name


def normal_names(given: object) -> frozenset[str]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise UsageError(f"expected a list of users' names, not {type(given).__name__}")
    if len(names := list(islice(given, MAX_NAMES + 1))) > MAX_NAMES:
        raise UsageError(f"too many names: the limit is {MAX_NAMES:,}")
    return frozenset(map(normal_name, names))
