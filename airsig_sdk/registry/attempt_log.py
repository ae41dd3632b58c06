"""What is remembered of the attempts on one name, as the state that the store keeps for it.

The stored form is the failures, then the rest as JSON. Format 0001 had only the failures.
"""

import hashlib
import json
from dataclasses import dataclass, field

from airsig_sdk.policy import Failures
from airsig_sdk.policy.identification import MOST_MISSES
from airsig_sdk.sample import Sample

RECENT_SCORES = 10
_ACCEPTED_DIGESTS = 64  # enough for any retry; the replay check knows older ones


@dataclass
class AttemptLog:
    failures: Failures = field(default_factory=Failures)
    last_success: float | None = None  # seconds since 1970
    scores: list[float] = field(default_factory=list)  # oldest first
    accepted: list[str] = field(default_factory=list)  # digests of the latest accepted samples
    failed: list[str] = field(default_factory=list)  # digests of the samples that `failures` counts
    missed: list[str] = field(
        default_factory=list
    )  # digests of the misses in searches, since the last success

    @classmethod
    def read(cls, state: bytes, now: float) -> "AttemptLog":
        return cls(Failures.read(state, now), **json.loads(state[Failures.stored_size() :] or "{}"))

    def to_bytes(self) -> bytes:
        rest = {name: value for name, value in vars(self).items() if name != "failures"}
        return self.failures.to_bytes() + json.dumps(rest, separators=(",", ":")).encode()

    def add_success(self, digest: str, score: float, now: float) -> None:
        self.forgive()
        self.last_success = now
        self.accepted = [*self.accepted, digest][-_ACCEPTED_DIGESTS:]
        self._add_score(score)

    def add_failure(self, digest: str, score: float | None, now: float) -> None:
        """The very same sample sent again is no new guess, and changes nothing."""
        if digest not in self.failed and digest not in self.accepted:
            self.failures = self.failures.and_another(now)
            self.failed.append(digest)
            if score is not None:
                self._add_score(score)

    def add_miss(self, digest: str) -> None:
        if digest not in self.missed and digest not in self.accepted:
            self.missed = [*self.missed, digest][-MOST_MISSES:]

    def forgive(self) -> None:
        self.failures, self.failed, self.missed = Failures(), [], []

    def _add_score(self, score: float) -> None:
        self.scores = [*self.scores, round(score, 2)][-RECENT_SCORES:]


def digest_of(sample: Sample) -> str:
    """The same for two samples only if they hold the very same numbers."""
    digest = hashlib.sha256(sample.kind.encode())
    for channel in (sample.tip, sample.tail, sample.t, sample.pressure):
        digest.update(b"none" if channel is None else str(channel.shape).encode() + channel.tobytes())
    return digest.hexdigest()[:24]
