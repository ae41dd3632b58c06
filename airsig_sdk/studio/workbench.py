"""What the operator can do with a take, and which store it goes to."""

import threading
from pathlib import Path

from airsig_sdk.errors import UsageError
from airsig_sdk.gestures.segmentation import START_COMMAND
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.results import Decision, Reason
from airsig_sdk.sdk import AirSig
from airsig_sdk.studio.collection import Collection
from airsig_sdk.studio.feed import CameraFeed, SavedCameraFeed, SimulatedCameraFeed
from airsig_sdk.studio.signature_plots import Json, comparison, figure
from airsig_sdk.studio.simulated_users import Cast
from airsig_sdk.studio.takes import Input, Take, Takes
from airsig_sdk.studio.user_list import seconds

SHOWN_CANDIDATES = 3
_COMPARED = (Reason.ACCEPTED, Reason.NO_MATCH, Reason.REPLAY)


class Workbench:
    """Simulated people live in the `practice` store, and never reach the `real` one."""

    def __init__(self, real: AirSig, practice: AirSig, datasets: Path, start: str = START_COMMAND) -> None:
        self._real, self._practice, self._start = real, practice, start
        self.threshold = real.matcher.threshold
        self.takes = Takes()
        self.collections = {each: Collection(datasets / each) for each in Input}
        self._cast = Cast()
        self._feed: CameraFeed | None = None
        self._feeds_opened = 0
        self._turn = threading.Lock()
        self._warm_up = threading.Thread(target=practice.warm_up, daemon=True)

    def start_warming_up(self) -> None:
        """Let a new installation compile while someone draws."""
        self._warm_up.start()

    @property
    def is_warming_up(self) -> bool:
        return self._warm_up.is_alive()

    def store(self, used: Input) -> AirSig:
        return self._practice if used is Input.SIMULATED else self._real

    def enrol(self, take: Take, name: str, enrolment: str, *, replace: bool) -> Json:
        """Add a take to the enrolment with that id, or to a new one if the id is empty."""
        sdk = self.store(take.input)
        session = sdk.resume_enrolment(enrolment) if enrolment else sdk.begin_enrolment(name, replace=replace)
        if session.user != name:
            raise UsageError("that enrolment is for another name: start over")
        progress = session.add(take.sample)
        answer: Json = {"enrolment": session.id, "takes": progress.takes, "figure": figure(take.sample)}
        if progress.flaw:
            answer["refusal"] = progress.message
        if progress.enrolment:
            answer["quality"] = progress.enrolment.quality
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
            compared = self._beside_nearest_take(take, against)
        return {
            "reason": decision.reason,
            "user": decision.user,
            "score": decision.score if compared else None,
            "wait": seconds(decision.retry_after),
            "message": decision.message,
            "figure": compared or figure(take.sample),
        }

    def _beside_nearest_take(self, take: Take, user: str) -> Json | None:
        sdk, sample = self.store(take.input), take.sample
        if not (references := [one for one in sdk.takes(user) if one.modality is sample.modality]):
            return None
        template = sdk.matcher.template(references)
        if not sample.layout.covers(template.layout):
            return None
        return comparison(sample, template, sdk.matcher.scorer.encode(preprocess(sample, template.layout)))
