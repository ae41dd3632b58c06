"""What the operator can do with a take, and which store it goes to."""

import threading
from collections.abc import Sequence
from pathlib import Path

from airsig_sdk.errors import AlreadyEnrolledError, EnrolmentError, UsageError
from airsig_sdk.gestures.capture_session import TAKES
from airsig_sdk.gestures.segmentation import START_COMMAND
from airsig_sdk.results import Decision, Reason
from airsig_sdk.studio.collection import Collection
from airsig_sdk.studio.feed import CameraFeed, SavedCameraFeed, SimulatedCameraFeed
from airsig_sdk.studio.signature_plots import Json, figure
from airsig_sdk.studio.simulated_users import Cast
from airsig_sdk.studio.store import OperatorStore, seconds
from airsig_sdk.studio.takes import Input, Take, Takes

SHOWN_CANDIDATES = 3
_COMPARED = (Reason.ACCEPTED, Reason.NO_MATCH, Reason.REPLAY)


class Workbench:
    """Simulated people live in the `practice` store, and never reach the `real` one."""

    def __init__(
        self, real: OperatorStore, practice: OperatorStore, datasets: Path, start: str = START_COMMAND
    ) -> None:
        self._real, self._practice, self._start = real, practice, start
        self.threshold = real.threshold
        self.takes = Takes()
        self.collections = {each: Collection(datasets / each) for each in Input}
        self._cast = Cast()
        self._feed: CameraFeed | None = None
        self._feeds_opened = 0
        self._turn = threading.Lock()

    def store(self, used: Input) -> OperatorStore:
        return self._practice if used is Input.SIMULATED else self._real

    def enrol(self, name: str, numbers: Sequence[int], *, replace: bool) -> Json:
        """Judge the newest of these takes, and store them once there are enough. Gives those to keep."""
        if not 1 <= len(numbers) <= TAKES:
            raise UsageError(f"an enrolment has 1 to {TAKES} takes")
        takes = [self.takes.get(number) for number in numbers]
        if len({take.input for take in takes}) > 1:
            raise UsageError("an enrolment's takes must come from one input")
        store, newest, kept = self.store(takes[0].input), takes[-1].sample, list(numbers)
        if not replace and store.has(name, newest.kind):
            raise AlreadyEnrolledError
        answer: Json = {"takes": kept, "figure": figure(newest)}
        try:
            if flaw := (quality := store.check(newest)).flaw:
                raise EnrolmentError(f"take {len(kept)} is refused: {quality.message}", len(kept), flaw)
            if len(kept) == TAKES:
                answer["quality"] = store.enrol(name, [one.sample for one in takes], replace=replace).quality
        except EnrolmentError as error:
            del kept[error.take - 1]
            answer["refusal"] = str(error)
        return answer

    def verify(self, take: Take, name: str) -> Json:
        return self._decided(take, self.store(take.input).verify(take.sample, name), name)

    def identify(self, take: Take) -> Json:
        found = self.store(take.input).identify(take.sample)
        nearest = [{"name": one.user, "score": one.score} for one in found.candidates[:SHOWN_CANDIDATES]]
        against = found.user or (found.candidates[0].user if found.candidates else None)
        return self._decided(take, found, against) | {"candidates": nearest}

    def collect(self, take: Take, name: str, *, forgery: bool) -> Json:
        answer = {"figure": figure(take.sample)}
        if not (quality := self.store(take.input).check(take.sample)):
            return answer | {"refusal": quality.message}
        return answer | {"file": self.collections[take.input].add(take.sample, name, forgery=forgery)}

    def open_feed(self, wanted: Input) -> int:
        """One feed runs at a time, for the page that opened it, so that no take is used twice."""
        if wanted is Input.PAD:
            raise UsageError("the pad has no camera")
        with self._turn:
            self.close()
            if wanted is Input.SIMULATED:
                self._feed = SimulatedCameraFeed(self.takes, self._start, self._cast)
            else:
                self._feed = SavedCameraFeed(self.takes, self._start)
            self._feeds_opened += 1
            return self._feeds_opened

    def feed(self, number: int) -> CameraFeed:
        with self._turn:
            if self._feed is None or number != self._feeds_opened:
                raise UsageError("another tab has taken the camera")
            return self._feed

    def close(self) -> None:
        if self._feed:
            self._feed.close()

    def _decided(self, take: Take, decision: Decision, against: str | None) -> Json:
        compared = None
        if against is not None and decision.reason in _COMPARED:
            compared = self.store(take.input).compare(take.sample, against)
        return {
            "reason": decision.reason,
            "user": decision.user,
            "score": decision.score if compared else None,
            "wait": seconds(decision.retry_after),
            "message": decision.message,
            "figure": compared or figure(take.sample),
        }
