"""The enrolments under way. The store keeps their takes, and any page finds them again by name."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field

from airsig_sdk.errors import AlreadyEnrolledError, UsageError
from airsig_sdk.modality import Modality
from airsig_sdk.registry.enrolment_session import KEPT_TAKES, EnrolmentSession
from airsig_sdk.results import Flaw
from airsig_sdk.sample import Sample
from airsig_sdk.sdk import AirSig
from airsig_sdk.studio.signature_plots import Json, figure
from airsig_sdk.studio.takes import instrument

_KEPT_FLAWS = (None, Flaw.DISAGREES, Flaw.OTHER_LAYOUT)  # the store keeps such takes too


@dataclass
class _Unfinished:
    """`samples` maps each take's number to the take, so that the page can show one that disagrees."""

    id: str
    replace: bool
    samples: dict[int, Sample] = field(default_factory=dict)


class Enrolments:
    """One store's unfinished enrolments: at most one for each name and modality."""

    def __init__(self, sdk: AirSig) -> None:
        self._sdk = sdk
        self._begun: dict[tuple[str, Modality], _Unfinished] = {}
        self._turn = threading.RLock()

    def add(self, name: str, sample: Sample, *, replace: bool) -> Json:
        key = name, sample.modality
        with self._turn:
            session = self._resume(key)
            expired = session is None and key in self._begun and bool(self._begun[key].samples)
            if session is None:
                session = self._sdk.begin_enrolment(name, replace=replace)
                self._begun[key] = _Unfinished(session.id, replace)
            try:
                progress = session.add(sample)
            except AlreadyEnrolledError:
                self.discard(*key)
                raise
            samples = self._begun[key].samples
            if progress.flaw in _KEPT_FLAWS:
                samples[number := max(samples, default=0) + 1] = sample
                samples.pop(number - KEPT_TAKES, None)
            answer: Json = {"takes": progress.takes, "expired": expired, "with": instrument(sample.layout)}
            if progress.enrolment:
                self.discard(*key)
                return answer | {"quality": progress.enrolment.quality}
            if progress.flaw is Flaw.DISAGREES:
                answer |= self._odd_one(samples, sample)
            return answer | {"flaw": progress.flaw, "message": progress.message}

    def unfinished(self, modality: Modality) -> list[Json]:
        """List the enrolments under way. `takes` is the count so far, or None if they have expired."""
        with self._turn:
            return [
                {
                    "name": key[0],
                    "takes": session.takes if (session := self._resume(key)) else None,
                    "replace": begun.replace,
                }
                for key, begun in self._begun.items()
                if key[1] is modality and begun.samples
            ]

    def discard(self, name: str, *modalities: Modality) -> None:
        with self._turn:
            for modality in modalities:
                if session := self._resume((name, modality)):
                    session.discard()
                self._begun.pop((name, modality), None)

    def _resume(self, key: tuple[str, Modality]) -> EnrolmentSession | None:
        if begun := self._begun.get(key):
            with suppress(UsageError):  # it has expired, or gone with its user
                return self._sdk.resume_enrolment(begun.id)
        return None

    def _odd_one(self, samples: dict[int, Sample], newest: Sample) -> Json:
        numbers = [number for number, sample in samples.items() if sample.layout == newest.layout]
        distances = self._sdk.matcher.template(samples[number] for number in numbers).distances
        odd = numbers[int(distances.sum(axis=1).argmax())]
        return {"odd": odd, "figure": figure(samples[odd])}
