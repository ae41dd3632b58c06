"""How long a user must wait after failed attempts, after NIST SP 800-63B."""

from __future__ import annotations

import math
import struct
from typing import NamedTuple

FAILURES_TO_LOCK = 5
FIRST_WAIT_S = 30.0
FAILURES_TO_BLOCK = 50

_STORED = struct.Struct("<Id")


class Failures(NamedTuple):
    """A user's failures in a row, and when the last was, in seconds since 1970."""

    in_a_row: int = 0
    last_at: float = 0.0

    @classmethod
    def read(cls, state: bytes, now: float) -> Failures:
        """Read the start of a state. A failure in the future, by a clock that was set back, counts as now."""
        in_a_row, last_at = _STORED.unpack_from(state) if state else cls()
        return cls(in_a_row, min(last_at, now))

    @staticmethod
    def stored_size() -> int:
        return _STORED.size

    def to_bytes(self) -> bytes:
        return _STORED.pack(*self)

    def and_another(self, now: float) -> Failures:
        return Failures(self.in_a_row + 1, now)

    def wait(self, now: float) -> float:
        """Seconds until the next attempt is allowed: infinite when only an operator can unlock."""
        if self.in_a_row < FAILURES_TO_LOCK:
            return 0.0
        if self.in_a_row >= FAILURES_TO_BLOCK:
            return math.inf
        return max(0.0, FIRST_WAIT_S * 2.0 ** (self.in_a_row - FAILURES_TO_LOCK) - (now - self.last_at))
