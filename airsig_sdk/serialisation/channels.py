"""The arrays that every file reader returns."""

from typing import NotRequired, TypedDict

from airsig_sdk.arrays import Floats


class Channels(TypedDict):
    """The arguments from which a `Sample` is made."""

    tip: Floats
    tail: NotRequired[Floats | None]
    t: NotRequired[Floats | None]
    pressure: NotRequired[Floats | None]
    kind: NotRequired[str | None]


# The recordings in one file, by the text of their `symbol` and `take` cells.
Takes = dict[tuple[str, ...], Channels]
