"""What an operator may read of users and the store. Names are left out of every repr."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from airsig_sdk.results import Reason

if TYPE_CHECKING:
    from airsig_sdk.layout import Layout
    from airsig_sdk.modality import Kind


class Origin(StrEnum):
    """How a take came into a template."""

    ENROLLED = "enrolled"
    ACCEPTED = "accepted"
    VOUCHED = "vouched"


@dataclass(frozen=True)
class TakeInfo:
    time: datetime | None  # None if release 0.1 enrolled it
    origin: Origin


@dataclass(frozen=True)
class TemplateInfo:
    layout: Layout
    takes: tuple[TakeInfo, ...]


@dataclass(frozen=True)
class UserInfo:
    """What an operator may know of a user. It holds no signature."""

    name: str = field(repr=False)
    templates: tuple[TemplateInfo, ...]
    last_success: datetime | None
    failures: int  # in a row
    retry_after: float  # seconds; infinite when only an operator can unlock
    recent_scores: tuple[float, ...]  # of the latest attempts that were compared and no copies, oldest first

    @property
    def kinds(self) -> tuple[Kind, ...]:
        return tuple(dict.fromkeys(template.layout.kind for template in self.templates))

    @property
    def locked(self) -> bool:
        return self.retry_after > 0

    def to_dict(self) -> dict[str, Any]:
        """As strict JSON, for an operator and never for a signer."""
        templates = [
            {
                "layout": str(template.layout),
                "takes": [{"time": _iso(take.time), "origin": take.origin.value} for take in template.takes],
            }
            for template in self.templates
        ]
        return {
            "user": self.name,
            "templates": templates,
            "last_success": _iso(self.last_success),
            "failures": self.failures,
            "locked": self.locked,
            "retry_after": _finite(self.retry_after),
            "recent_scores": list(self.recent_scores),
        }


class Action(StrEnum):
    ENROL = "enrol"
    VERIFY = "verify"
    IDENTIFY = "identify"
    ADD_TAKES = "add_takes"
    RESET = "reset"
    RENAME = "rename"
    UNLOCK = "unlock"
    DELETE = "delete"


@dataclass(frozen=True)
class AuditEntry:
    """`user` is None where no enrolled user was concerned, and for a deletion. `reason` is a decision's."""

    time: datetime
    action: Action
    user: str | None = field(repr=False)
    reason: Reason | None
    number: int = field(default=0, compare=False)  # counts the tenant's entries; a restore counts anew

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"time": _iso(self.time)}


@dataclass(frozen=True)
class Health:
    """Whether the store is usable. `message` is for an operator: it may name a file or a host."""

    ok: bool
    message: str

    def __bool__(self) -> bool:
        return self.ok


def _iso(time: datetime | None) -> str | None:
    return time.isoformat() if time else None


def _finite(seconds: float) -> float | None:
    """JSON has no infinity."""
    return None if math.isinf(seconds) else seconds
