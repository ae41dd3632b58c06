"""What the titles of a CSV's columns mean."""

import re
from functools import lru_cache

from airsig_sdk.serialisation.clock import TICKS_PER_SECOND

TIP = ("tip_x", "tip_y", "tip_z")
TAIL = ("tail_x", "tail_y", "tail_z")
FLAT_TIP = ("air_x", "air_y")  # written in the air, with no depth
# In order of preference. "clock" stands for any other name, such as `unix_time` or `millis`.
CLOCKS = ("t", "time", "timestamp", "clock")

_LENGTHS = ("m", "cm", "mm", "px")
_UNITS = "|".join([*TICKS_PER_SECOND, *_LENGTHS])
_CLOCK_WORD = r"(?:(?:date[\W_]*)?time|stamp|unix|epoch|elapsed|utc|iso)"
# An s with nothing before it is a plural or part of the name: `ts` and `times` state no unit.
_TITLE = re.compile(
    r"[\W_]*(?P<name>(?:tip|tail)[\W_]*[xyz]|air[\W_]*[xy]|[xyz]|t|pressure|symbol|take"
    rf"|{_CLOCK_WORD}(?:[\W_]*{_CLOCK_WORD})*)(?:s\b|s(?=_))?"
    rf"(?:[\W_]*[(\[](?P<bracketed>.*)[)\]]|[\W_]*(?P<suffix>{_UNITS}))?[\W_]*"
)
_NAMES = {name.replace("_", ""): name for name in TIP + TAIL + FLAT_TIP}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
_TIME_WORD = re.compile(
    r".*(time|stamp|zeit).*|ts?|dt|clock|ticks?|elapsed|epoch|date|unix|utc|temps|t[i]?empo|tijd"
)
_DEPTH_WORD = re.compile(
    r"(pos|position|coord|loc|pen|tip|[pcdw])?z(pos|position|coord|axis|val|value)?|depth"
)
# Beside `z`, these words still mean the tip's position.
_POSITION_WORDS = {
    "z",
    "pos",
    "position",
    "coord",
    "coordinate",
    "axis",
    "pen",
    "tip",
    "finger",
    "in",
    *_LENGTHS,
}


@lru_cache(maxsize=256)
def name_and_unit(title: str) -> tuple[str, str] | None:
    """`Tip X (mm)` is tip_x in mm; None for a column that is not ours."""
    if title.casefold() in TICKS_PER_SECOND and title.casefold() not in ("s", "us", "ns"):
        return "clock", title.casefold()
    match = _TITLE.fullmatch(title.casefold()) if len(title) < 50 else None
    if match is None:
        return None
    name = re.sub(r"[\W_]", "", match["name"])
    if re.match(_CLOCK_WORD, name) and name not in CLOCKS:
        name = "clock"
    return _NAMES.get(name, name), (match["bracketed"] or match["suffix"] or "").strip()


def may_be_clock(title: str) -> bool:
    """Whether the title suggests time, as `frame_time` does. `speed (m/s)` does not."""
    words = _words(title)
    is_rate = "/" in title or "per" in words or not set(words).isdisjoint(_LENGTHS)
    return any(map(_TIME_WORD.fullmatch, words)) or (bool(time_unit(title)) and not is_rate)


def time_unit(title: str) -> str:
    """The unit of time in the title, or "". It may be one that is refused later, such as minutes."""
    units = (*TICKS_PER_SECOND, "minutes", "hours", "days")
    return next((word for word in _words(title) if word in units), "")


def may_be_depth(title: str, titles: list[str]) -> bool:
    """Whether the title suggests z or depth. `gyro_z` beside `gyro_x` belongs to another vector."""
    words = _words(title)
    as_x = [word.replace("z", "x") for word in words]
    return any(map(_DEPTH_WORD.fullmatch, words)) and (as_x == words or as_x not in map(_words, titles))


def depth_unit(title: str) -> str | None:
    """For a title that plainly means the tip's z, as `pos_z` does, its unit or "". Otherwise None."""
    words = _words(title)
    if not _POSITION_WORDS.issuperset(words) or words[-1] == "in":
        return None
    return next((word for word in words if word in _LENGTHS), "")


@lru_cache(maxsize=4096)
def _words(title: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(title)]
