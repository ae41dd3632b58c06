"""A list of byte strings as one: their number, their lengths, then themselves. Other bytes may follow."""

import struct
from collections.abc import Sequence
from itertools import accumulate, pairwise


def join_list(items: Sequence[bytes]) -> bytes:
    return b"".join([struct.pack(f"<{1 + len(items)}I", len(items), *map(len, items)), *items])


def split_list(data: bytes) -> list[bytes]:
    lengths = _lengths(data)
    edges = accumulate(lengths, initial=4 + 4 * len(lengths))
    return [data[start:end] for start, end in pairwise(edges)]


def list_as_one(data: bytes) -> tuple[int, bytes, bytes]:
    """The number of items, the items joined, and the bytes that follow them."""
    lengths = _lengths(data)
    start = 4 + 4 * len(lengths)
    end = start + sum(lengths)
    return len(lengths), data[start:end], data[end:]


def list_length(data: bytes) -> int:
    return int.from_bytes(data[:4], "little")


def _lengths(data: bytes) -> tuple[int, ...]:
    return struct.unpack_from(f"<{list_length(data)}I", data, 4)
