"""Uses signed takes one at a time, and keeps their outcomes for the pages to fetch."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, replace

from airsig_sdk.errors import AirSigError, AlreadyEnrolledError, UsageError
from airsig_sdk.sample import Sample
from airsig_sdk.studio.signature_plots import Json, figure
from airsig_sdk.studio.takes import Input, Take

KEPT_OUTCOMES, MAX_HELD, MAX_UNSIGNED = 20, 100, 100

log = logging.getLogger(__name__)


class TakeQueue:
    """A take that cannot be used, for want of a name or after an error, is held until the operator decides.

    `use` runs on a thread of its own, so that no camera waits for the store.
    """

    def __init__(self, use: Callable[[Take, Sample], Json]) -> None:
        self._use = use
        self._worker = ThreadPoolExecutor(1, "airsig-takes")
        self._unsigned: dict[int, Take] = {}
        self._held: dict[int, tuple[Take, Sample, str]] = {}
        self._outcomes: deque[tuple[int, Take, Json]] = deque(maxlen=KEPT_OUTCOMES)
        self._count = 0
        self._turn = threading.Lock()

    def begin(self, take: Take) -> None:
        """Remember a take whose signature the page will send."""
        with self._turn:
            self._unsigned[take.number] = take
            if len(self._unsigned) > MAX_UNSIGNED:
                del self._unsigned[min(self._unsigned)]

    def finish(self, number: int, sample: Sample, name: str) -> Future[None]:
        """Queue the signature of a take that was begun. `name` is used only if it began without one."""
        with self._turn:
            if (take := self._unsigned.pop(number, None)) is None:
                raise UsageError("that take is over: clear the pad, and sign again")
        return self.add(_named(take, name), sample)

    def add(self, take: Take, sample: Sample) -> Future[None]:
        return self._worker.submit(lambda: self.announce(take, self._outcome(take, sample)))

    def retry(self, number: int, name: str, *, overwrite: bool) -> Future[None]:
        """Use a held take. `name` counts only if it has none."""
        take, sample = self.release(number)
        purpose = replace(take.purpose, replace=take.purpose.replace or overwrite)
        return self.add(_named(replace(take, purpose=purpose), name), sample)

    def release(self, number: int) -> tuple[Take, Sample]:
        with self._turn:
            if number not in self._held:
                raise UsageError("that take was already used or discarded")
            return self._held.pop(number)[:2]

    def announce(self, take: Take, outcome: Json) -> None:
        with self._turn:
            self._count += 1
            self._outcomes.append((self._count, take, outcome))

    def news(self, page: str, used: Input, seen: int) -> Json:
        """The held takes of a page's input, and its outcomes numbered above `seen`."""
        with self._turn:
            outcomes = [
                outcome | {"take": asdict(take)}
                for number, take, outcome in self._outcomes
                if 0 <= seen < number and (take.page == page or take.input is used is not Input.PAD)
            ]
            held = [
                {"take": asdict(take), "why": why}
                for _, (take, _, why) in sorted(self._held.items())
                if take.input is used
            ]
            return {"seen": self._count, "outcomes": outcomes, "held": held}

    def close(self) -> None:
        self._worker.shutdown()

    def _outcome(self, take: Take, sample: Sample) -> Json:
        drawn: Json = {}
        try:
            drawn = {"figure": figure(sample)}
            if not take.purpose.lacks_name:
                return drawn | self._use(take, sample)
            why, message = "unnamed", ""
        except AlreadyEnrolledError:
            why, message = "enrolled", ""
        except AirSigError as error:
            why, message = "failed", str(error)
        except Exception:
            log.exception("A take could not be used")
            why, message = "failed", "the studio failed: see the terminal"
        with self._turn:
            if len(self._held) >= MAX_HELD:
                return drawn | {"dropped": f"{MAX_HELD} takes are waiting already, so this one was not kept"}
            self._held[take.number] = take, sample, why
        return drawn | {"held": why, "message": message}


def _named(take: Take, name: str) -> Take:
    return replace(take, purpose=replace(take.purpose, name=take.purpose.name or name))
