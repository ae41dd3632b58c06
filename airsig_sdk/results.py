"""What the SDK answers. Names are left out of every repr, since a repr ends up in logs."""

from __future__ import annotations

import json
import math
from dataclasses import FrozenInstanceError, dataclass, field, fields
from enum import StrEnum
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from airsig_sdk.layout import Layout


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


@dataclass(init=False, repr=False, eq=False)
class Result:
    """An answer for a signer, truthy when `accepted`.

    Web frameworks send a dataclass's fields, so only what the signer may see is a field. Scores, reasons
    and names are plain attributes.
    """

    accepted: bool
    message: str

    def __init__(self, accepted: bool, message: str, **others: object) -> None:
        vars(self).update(accepted=accepted, message=message, **others)

    def to_dict(self) -> dict[str, Any]:
        """What is safe to send to the signer, in JSON's own types."""
        return json.loads(json.dumps({one.name: getattr(self, one.name) for one in fields(self)}))

    def __bool__(self) -> bool:
        return self.accepted

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"cannot assign to {name}")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(frozenset(vars(self).items()))

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in vars(self).items() if name != "user")
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(init=False, repr=False, eq=False)
class Quality(Result):
    """One take judged by itself: accepted when it is fit to use."""

    flaw: Flaw | None

    def __init__(self, flaw: Flaw | None = None, message: str = "the take is fit to use") -> None:
        super().__init__(flaw is None, message, flaw=flaw)


class Enrolment(Result):
    """What was enrolled. `scores` has each take's score against the other takes."""

    user: str
    layout: Layout
    scores: tuple[float, ...]

    def __init__(self, user: str, layout: Layout, scores: tuple[float, ...]) -> None:
        super().__init__(True, "Enrolled.", user=user, layout=layout, scores=scores)

    @property
    def takes(self) -> int:
        return len(self.scores)

    @property
    def quality(self) -> float:
        """How steadily the user signs, on the scale of scores."""
        return sum(self.scores) / self.takes


@dataclass(init=False, repr=False, eq=False)
class EnrolmentProgress(Result):
    """An enrolment after a take: it has `takes` of the `needed`. `flaw` says why the take is not accepted.

    Once it is `done`, `enrolment` is what was stored.
    """

    takes: int
    needed: int
    done: bool
    flaw: Flaw | None

    def __init__(
        self,
        takes: int,
        needed: int,
        message: str,
        flaw: Flaw | None = None,
        enrolment: Enrolment | None = None,
    ) -> None:
        done = enrolment is not None
        super().__init__(
            flaw is None, message, takes=takes, needed=needed, done=done, flaw=flaw, enrolment=enrolment
        )

    @property
    def enrolment(self) -> Enrolment | None:
        return vars(self)["enrolment"]


# Every other refusal can arise only for a name that exists, or only for one that does not: all read alike.
_MESSAGES = {
    Reason.ACCEPTED: "Signature accepted.",
    Reason.POOR_SAMPLE: "That was not captured as a signature. Please sign again.",
}


class Decision(Result):
    """`user` is who was let in, if anyone. `score` is 0 where nothing was compared.

    `message` never tells whether a name exists.
    """

    reason: Reason
    score: float
    user: str | None
    retry_after: float  # seconds; infinite when only an operator can unlock

    def __init__(
        self, reason: Reason, score: float = 0.0, user: str | None = None, retry_after: float = 0.0
    ) -> None:
        message = _MESSAGES.get(reason, "Signature not recognised.")
        if math.isinf(retry_after):
            message = "Too many failed attempts. Please ask for the account to be unlocked."
        elif retry_after:
            message = "Too many failed attempts. Please wait, then try again."
        super().__init__(
            reason is Reason.ACCEPTED, message, reason=reason, score=score, user=user, retry_after=retry_after
        )


class Verification(Decision):
    """The answer to a claim."""


@dataclass(frozen=True)
class Candidate:
    user: str = field(repr=False)
    score: float


class Identification(Decision):
    """Who signed. `candidates` are the nearest users who are not locked, best first, let in or not."""

    candidates: tuple[Candidate, ...]

    def __init__(
        self,
        reason: Reason,
        score: float = 0.0,
        user: str | None = None,
        retry_after: float = 0.0,
        candidates: tuple[Candidate, ...] = (),
    ) -> None:
        super().__init__(reason, score, user, retry_after)
        vars(self)["candidates"] = candidates
