"""A list of byte strings as one: their number, their lengths, then themselves. Other bytes may follow."""

import struct
from collections.abc import Sequence
from itertools import accumulate, pairwise


def join_list(items: Sequence[bytes]) -> bytes:
    return b"".join([struct.pack(f"<{1 + len(items)}I", len(items), *map(len, items)), *items])


def split_list(data: bytes) -> list[bytes]:
    return split_list_and_rest(data)[0]


def split_list_and_rest(data: bytes) -> tuple[list[bytes], bytes]:
    (count,) = struct.unpack_from("<I", data)
    edges = list(accumulate(struct.unpack_from(f"<{count}I", data, 4), initial=4 + 4 * count))
    return [data[start:end] for start, end in pairwise(edges)], data[edges[-1] :]
