"""Turns a score into a decision, under the user's lock and on the record.

Matching comes first and takes no lock. Its score is only believed inside the user's transaction, and only
given out once that is durable, so parallel attempts are heard one by one and a failed write lets nobody in.
"""

import time
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from airsig_sdk.matching import Matcher
from airsig_sdk.modality import Modality
from airsig_sdk.policy import Failures, Fit, Probe, fit, judge, surcharge
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.registry.audit import entry
from airsig_sdk.registry.gallery import Enrolled, Gallery, Hit, Search
from airsig_sdk.replay.check import split_traces
from airsig_sdk.results import Action, Candidate, Identification, Reason, Verification
from airsig_sdk.sample import Sample
from enrolment_db import Attempts, DamagedError, Store


class _Ruling(NamedTuple):
    reason: Reason
    retry_after: float = 0.0


class Authenticator:
    def __init__(self, store: Store, gallery: Gallery, matcher: Matcher) -> None:
        self._store, self._gallery, self._matcher = store, gallery, matcher

    def verify(self, sample: Sample, user: str) -> Verification:
        take = preprocess(sample)
        if not judge(take):  # whatever the name, so that this refusal says nothing about it
            return Verification(self._noted(Action.VERIFY, Reason.POOR_SAMPLE, user))
        while True:
            enrolled, score = self._gallery.get(user, sample.modality), 0.0
            claim: Probe | Reason = Reason.WRONG_KIND
            if enrolled and sample.layout.covers(enrolled.template.layout):
                probe = take.in_layout(enrolled.template.layout)
                match = self._matcher.compare(enrolled.template, self._matcher.scorer.encode(probe))
                claim = Probe(probe) if match else Reason.NO_MATCH
                score = match.score
            with self._store.attempts(user) as attempts:
                if attempts is None:
                    break
                if enrolled and not attempts.holds(enrolled.revision):
                    continue  # replaced while it was matched
                reason, wait = _rule(attempts, Action.VERIFY, claim, enrolled)
            named = user if reason is Reason.ACCEPTED else None
            return Verification(reason, 0.0 if reason is Reason.LOCKED else score, named, wait)
        return Verification(self._noted(Action.VERIFY, Reason.UNKNOWN_USER))

    def identify(self, sample: Sample) -> Identification:
        if not judge(take := preprocess(sample)):
            return Identification(self._noted(Action.IDENTIFY, Reason.POOR_SAMPLE))
        while True:
            search = self._gallery.search(take)
            shown = _candidates(search.hits)
            found = Identification(Reason.NO_MATCH, shown[0].score if shown else 0.0, candidates=shown)
            if (best_fit := self._fit(search)) is Fit.FAR:
                self._noted(Action.IDENTIFY, Reason.NO_MATCH)
                return found
            best = search.hits[0]
            claim = (
                Probe(take.in_layout(best.enrolled.template.layout))
                if best_fit is Fit.CLEAR
                else Reason.NO_MATCH
            )
            with self._store.attempts(best.user) as attempts:
                if attempts is None or not attempts.holds(best.revision):
                    continue  # deleted or replaced while it was matched
                reason, wait = _rule(attempts, Action.IDENTIFY, claim, best.enrolled)
            if reason is Reason.LOCKED:
                return Identification(reason, retry_after=wait)
            named = best.user if reason is Reason.ACCEPTED else None
            return replace(found, reason=reason, score=best.match.score, user=named, retry_after=wait)

    def unlock(self, user: str) -> bool:
        with self._store.attempts(user, mend=True) as attempts:
            if attempts is not None:
                attempts.save(Failures().to_bytes(), audit=entry(Action.UNLOCK))
        return attempts is not None

    def retire(self, user: str, modality: Modality) -> None:
        """Move the takes of a template that is about to be replaced into the history, so they stay spent."""
        with suppress(DamagedError):  # replacing is the cure for that
            if enrolled := self._gallery.get(user, modality):
                with self._store.attempts(user) as attempts:
                    if attempts is not None:
                        for trace in split_traces(enrolled.traces):
                            attempts.save(remember=trace)

    def _fit(self, search: Search) -> Fit:
        if not search.hits:
            return Fit.FAR
        template, threshold = search.hits[0].enrolled.template, self._matcher.threshold
        impostors = self._matcher.calibration.impostors(template.layout, len(template.references))
        scores = [hit.match.score for hit in search.hits]
        return fit(scores, threshold, surcharge(threshold, impostors, search.size))

    def _noted(self, action: Action, reason: Reason, user: str | None = None) -> Reason:
        """Record a decision that counts against nobody, under the user's name if there is such a user."""
        if user is not None:
            with suppress(DamagedError), self._store.attempts(user) as attempts:
                if attempts is not None:
                    attempts.save(audit=entry(action, reason))
                    return reason
        self._store.note(entry(action, reason))
        return reason


def _rule(attempts: Attempts, action: Action, claim: Probe | Reason, enrolled: Enrolled | None) -> _Ruling:
    """`claim` is a probe that matches `enrolled`, or else why there is none."""
    now = time.time()
    failures, spent = Failures.read(attempts.state, now), None
    if failures.wait(now):
        reason = Reason.LOCKED
    elif isinstance(claim, Reason):
        reason, failures = claim, failures.and_another(now)
    elif claim.copies([enrolled.traces if enrolled else b"", *attempts.history()]):
        reason, failures = Reason.REPLAY, failures.and_another(now)
    else:
        reason, failures, spent = Reason.ACCEPTED, Failures(), claim.trace
    attempts.save(failures.to_bytes(), remember=spent, audit=entry(action, reason))
    return _Ruling(reason, failures.wait(now))


def _candidates(hits: tuple[Hit, ...]) -> tuple[Candidate, ...]:
    """Without the locked users, whose scores would let a forger practise during the wait."""
    now = time.time()
    heard = (hit for hit in hits if not Failures.read(hit.enrolled.state, now).wait(now))
    return tuple(Candidate(hit.user, hit.match.score) for hit in heard)
