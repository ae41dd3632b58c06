"""A take, and what it is for. That is fixed when the take begins, whatever the page shows later."""

from dataclasses import dataclass, field
from enum import StrEnum
from itertools import count

from airsig_sdk.layout import Layout
from airsig_sdk.modality import AIR, FLAT

_numbers = count(1)


class Input(StrEnum):
    PAD = "pad"
    SIMULATED = "simulated"
    CAMERA = "camera"


class Task(StrEnum):
    ENROL = "enrol"
    VERIFY = "verify"
    IDENTIFY = "identify"
    COLLECT = "collect"


class Role(StrEnum):
    """Who really signs, where that is known: in a data set, or before the simulated camera."""

    OWNER = "owner"
    FORGER = "forger"
    STRANGER = "stranger"


@dataclass(frozen=True)
class Purpose:
    """`name` is empty if none was typed. `replace` allows an enrolment to overwrite a signature."""

    task: Task
    name: str = field(default="", repr=False)
    role: Role = Role.OWNER
    replace: bool = False

    @property
    def lacks_name(self) -> bool:
        return not self.name and self.task is not Task.IDENTIFY


@dataclass(frozen=True)
class Take:
    """Its `input` chooses the store and the data set that it may reach. `page` is the tab that began it."""

    input: Input
    purpose: Purpose
    page: str
    number: int = field(default_factory=lambda: next(_numbers))


def instrument(layout: Layout) -> str:
    """What a signature was written with, in an operator's words."""
    if layout.modality is FLAT:
        return "a finger before a webcam"
    if layout.modality is AIR:
        return "a pen in the air" if layout.tail else "a single point in the air"
    if layout.tail:
        return "a tilt-sensing stylus"
    return "a stylus" if layout.pressure else "a mouse or finger"
