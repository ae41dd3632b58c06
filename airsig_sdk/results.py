"""What the SDK answers. Each result is truthy only when it lets someone in.

Names are left out of every repr, since a repr ends up in logs.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from datetime import datetime

    from airsig_sdk.sample import Kind, Layout


@dataclass(frozen=True)
class Match:
    """One probe against one template. A higher score is more alike."""

    score: float
    accepted: bool

    def __bool__(self) -> bool:
        return self.accepted


class Reason(StrEnum):
    ACCEPTED = "accepted"
    NO_MATCH = "no_match"
    POOR_SAMPLE = "poor_sample"
    WRONG_KIND = "wrong_kind"
    REPLAY = "replay"
    LOCKED = "locked"
    UNKNOWN_USER = "unknown_user"


class Flaw(StrEnum):
    """Why a take is refused. Any attempt can have the first four faults, and only an enrolment the rest."""

    LOST = "lost"
    TOO_SHORT = "too_short"
    DOT = "dot"
    LINE = "line"
    TOO_SIMPLE = "too_simple"
    OTHER_LAYOUT = "other_layout"
    DUPLICATE = "duplicate"
    DISAGREES = "disagrees"


@dataclass(frozen=True)
class Quality:
    """One take judged by itself: truthy when it is fit to use."""

    flaw: Flaw | None = None
    message: str = "the take is fit to use"

    def __bool__(self) -> bool:
        return self.flaw is None


@dataclass(frozen=True)
class Enrolment:
    """What was enrolled. `scores` has each take's score against the other takes."""

    user: str = field(repr=False)
    layout: Layout
    scores: tuple[float, ...]

    @property
    def takes(self) -> int:
        return len(self.scores)

    @property
    def quality(self) -> float:
        """How steadily the user signs, on the scale of scores."""
        return sum(self.scores) / self.takes


@dataclass(frozen=True)
class EnrolmentProgress:
    """An enrolment after a take: it has `takes` of the `needed`. `flaw` says why it did not advance."""

    takes: int
    needed: int
    message: str  # for the signer
    flaw: Flaw | None = None
    enrolment: Enrolment | None = None  # once the template is stored

    @property
    def done(self) -> bool:
        return self.enrolment is not None


# Every other refusal can arise only for a name that exists, or only for one that does not: all read alike.
_MESSAGES = {
    Reason.ACCEPTED: "Signature accepted.",
    Reason.POOR_SAMPLE: "That was not captured as a signature. Please sign again.",
}


@dataclass(frozen=True)
class Decision:
    """`user` is who was let in, if anyone. `score` is 0 where nothing was compared."""

    reason: Reason
    score: float = 0.0
    user: str | None = field(default=None, repr=False)
    retry_after: float = 0.0  # seconds; infinite when only an operator can unlock

    @property
    def accepted(self) -> bool:
        return self.reason is Reason.ACCEPTED

    @property
    def message(self) -> str:
        """The one field that is safe to show the signer: it never tells whether a name exists."""
        if math.isinf(self.retry_after):
            return "Too many failed attempts. Please ask for the account to be unlocked."
        if self.retry_after:
            return "Too many failed attempts. Please wait, then try again."
        return _MESSAGES.get(self.reason, "Signature not recognised.")

    def __bool__(self) -> bool:
        return self.accepted


@dataclass(frozen=True)
class Verification(Decision):
    """The answer to a claim."""


@dataclass(frozen=True)
class Candidate:
    user: str = field(repr=False)
    score: float


@dataclass(frozen=True)
class Identification(Decision):
    """Who signed. `candidates` are the nearest users who are not locked, best first, let in or not."""

    candidates: tuple[Candidate, ...] = ()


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


def _iso(time: datetime | None) -> str | None:
    return time.isoformat() if time else None


def _finite(seconds: float) -> float | None:
    """JSON has no infinity."""
    return None if math.isinf(seconds) else seconds
