"""Deciding attempts: each under its user's lock, and written to the store before it is answered.

Matching comes first and takes no lock. Its score counts only inside the user's transaction, so parallel
attempts are decided one by one, and a failed write lets nobody in.
"""

import logging
import math
import time
from collections.abc import Iterable, Set
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

from airsig_sdk.errors import UsageError
from airsig_sdk.layout import Layout
from airsig_sdk.matching import Matcher
from airsig_sdk.matching.matcher import Security, threshold_of
from airsig_sdk.policy import (
    Failures,
    Probe,
    SearchOutcome,
    adaptation,
    classify_best,
    judge,
    threshold_offset,
)
from airsig_sdk.preprocessing import Preprocessed, preprocess
from airsig_sdk.registry.attempt_log import AttemptLog, digest_of
from airsig_sdk.registry.audit_entries import entry
from airsig_sdk.registry.gallery import Enrolled, Gallery, Hit, Search
from airsig_sdk.registry.names import normal_name, normal_names
from airsig_sdk.registry.record import FINGERPRINT_VERSION
from airsig_sdk.registry.storage import store_call
from airsig_sdk.registry.template_updater import save_update
from airsig_sdk.reports import Action, Origin
from airsig_sdk.results import Candidate, Decision, Identification, Reason, Verification
from airsig_sdk.sample import Sample, require_sample
from enrolment_db import Attempts, DamagedError, Store, UnknownName

_log = logging.getLogger(__name__)
_Decided = TypeVar("_Decided", bound=Decision)


class _Refusal(NamedTuple):
    reason: Reason
    is_guess: bool = False  # whether it counts as a failure
    score: float | None = None
    is_miss: bool = False  # whether it makes searches stricter for the user


_MISS = _Refusal(Reason.NO_MATCH, is_miss=True)


class _Passed(NamedTuple):
    """A sample that matches a template, and is accepted unless it is a copy or the user is locked."""

    hit: Hit
    probe: Probe
    fingerprints: bytes  # of the user's templates
    margin: float = math.inf  # in a search: by how much it passes, before earlier misses are counted

    @property
    def score(self) -> float:
        return self.hit.match.score


class Authenticator:
    """With `adapt`, each clearly accepted signature joins its user's template."""

    def __init__(self, store: Store, gallery: Gallery, matcher: Matcher, *, adapt: bool = True) -> None:
        self._store, self._gallery, self._matcher, self._adapt = store, gallery, matcher, adapt

    @store_call
    def verify(
        self, sample: Sample, user: str | None = None, security: Security | None = None
    ) -> Verification:
        if (claim := require_sample(sample).user if user is None else user) is None:
            raise UsageError("verify needs a claim: pass user=, or a sample that has one; or call identify")
        return _logged(Action.VERIFY, self._verify(sample, normal_name(claim), self._threshold(security)))

    @store_call
    def identify(
        self, sample: Sample, among: Iterable[str] | None = None, security: Security | None = None
    ) -> Identification:
        names = None if among is None else normal_names(among)
        return _logged(Action.IDENTIFY, self._identify(sample, names, self._threshold(security)))

    def _threshold(self, security: Security | None) -> float:
        return self._matcher.threshold if security is None else threshold_of(security)

    def _verify(self, sample: Sample, name: str, threshold: float) -> Verification:
        take = preprocess(sample)
        if not judge(take):  # whatever the name, so that this refusal says nothing about it
            return Verification(self._noted(Action.VERIFY, Reason.POOR_SAMPLE, name))
        while True:
            enrolled = self._gallery.get(name, sample.modality)
            found = self._compared(take, enrolled, threshold) if enrolled else _Refusal(Reason.WRONG_KIND)
            if_unknown = None if enrolled else self._refusal_for_unknown_name(sample)
            with self._store.claim(name) as attempts:
                if isinstance(attempts, UnknownName):
                    if if_unknown is None:
                        continue  # deleted while it was matched
                    found = if_unknown
                elif enrolled and not attempts.holds(enrolled.record):
                    continue  # changed while it was matched
                reason, wait = self._decide(attempts, Action.VERIFY, sample, found)
            score = 0.0 if reason is Reason.LOCKED else found.score or 0.0
            return Verification(reason, score, name if reason is Reason.ACCEPTED else None, wait)

    def _identify(self, sample: Sample, among: Set[str] | None, threshold: float) -> Identification:
        if not judge(take := preprocess(sample)):
            return Identification(self._noted(Action.IDENTIFY, Reason.POOR_SAMPLE))
        while True:
            search = self._gallery.search(take, among)
            shown, found = _candidates(search.hits), self._found(take, search, threshold)
            unnamed = Identification(Reason.NO_MATCH, shown[0].score if shown else 0.0, candidates=shown)
            if found is None:
                if (
                    _hides_tail(sample)
                    and self._refusal_for_unknown_name(sample).reason is Reason.POOR_SAMPLE
                ):
                    unnamed = Identification(Reason.POOR_SAMPLE)
                self._noted(Action.IDENTIFY, unnamed.reason)
                return unnamed
            best = search.hits[0]
            with self._store.attempts(best.user) as attempts:
                if attempts is None or not attempts.holds(best.enrolled.record):
                    continue  # deleted or changed while it was matched
                reason, wait = self._decide(attempts, Action.IDENTIFY, sample, found)
            if reason is Reason.LOCKED:  # for a miss too, or a forger could learn which tries come near
                return Identification(reason, retry_after=wait)
            if found is _MISS:
                return unnamed
            named = best.user if reason is Reason.ACCEPTED else None
            return Identification(reason, best.match.score, named, wait, shown)

    def _found(self, take: Preprocessed, search: Search, threshold: float) -> _Passed | _Refusal | None:
        """What a search means for the nearest user. None if it concerns nobody."""
        if not search.hits:
            return None
        best, template = search.hits[0], search.hits[0].enrolled.template
        impostors = self._matcher.calibration.impostors(template.layout, len(template.references))
        extra = threshold_offset(threshold, impostors, search.size)
        match classify_best([hit.match.score for hit in search.hits], threshold, extra):
            case SearchOutcome.CLEAR:
                probe = Probe(take.in_layout(template.layout))
                fingerprints = self._gallery.fingerprints(best.enrolled)
                return _Passed(best, probe, fingerprints, best.match.score - threshold - extra)
            case SearchOutcome.NEAR:
                return _Refusal(Reason.NO_MATCH, True, best.match.score, is_miss=True)
            case SearchOutcome.MISS:
                return _MISS
        return None

    def _compared(self, take: Preprocessed, enrolled: Enrolled, threshold: float) -> _Passed | _Refusal:
        template = enrolled.template
        if reason := _why_incomparable(take.sample, template.layout):
            return _Refusal(reason)
        take = take.in_layout(template.layout)
        hit = self._gallery.compare(enrolled, self._matcher.scorer.encode(take))
        if hit.match.score >= threshold:
            return _Passed(hit, Probe(take), self._gallery.fingerprints(enrolled))
        return _Refusal(Reason.NO_MATCH, True, hit.match.score)

    def _refusal_for_unknown_name(self, sample: Sample) -> _Refusal:
        """The refusal for an unknown name. It counts and reads as for a user of the usual input."""
        usual = self._gallery.usual_layout(sample.modality) or sample.layout
        reason = _why_incomparable(sample, usual)
        return _Refusal(
            Reason.POOR_SAMPLE if reason is Reason.POOR_SAMPLE else Reason.UNKNOWN_USER, not reason
        )

    def _noted(self, action: Action, reason: Reason, user: str | None = None) -> Reason:
        """Record a decision that counts against nobody, under the user's name if there is such a user."""
        if user is not None:
            with suppress(DamagedError), self._store.attempts(user) as attempts:
                if attempts is not None:
                    attempts.save(audit=entry(action, reason))
                    return reason
        self._store.note(entry(action, reason))
        return reason

    def _decide(
        self, attempts: Attempts | UnknownName, action: Action, sample: Sample, found: _Passed | _Refusal
    ) -> tuple[Reason, float]:
        """Apply the lockout and the replay check, save the outcome, and give it with the seconds to wait."""
        now, digest = time.time(), digest_of(sample)
        log = AttemptLog.read(attempts.state, now)
        if log.failures.wait(now):
            found = _Refusal(Reason.LOCKED)
        if isinstance(found, _Passed) and found.margin < len(log.missed):
            found = _MISS
        if isinstance(found, _Passed):
            if (
                isinstance(attempts, Attempts)
                and digest not in log.accepted
                and not _is_copy(found, attempts)
            ):
                log.add_success(digest, found.score, now)
                if self._adapt and adaptation.should_learn(found.score, self._matcher.threshold):
                    self._learn(attempts, sample, found)
                spent = FINGERPRINT_VERSION, found.probe.fingerprint
                attempts.save(log.to_bytes(), remember=spent, audit=entry(action, Reason.ACCEPTED))
                return Reason.ACCEPTED, 0.0
            found = _Refusal(Reason.REPLAY, is_guess=True)
        if found.is_miss:
            log.add_miss(digest)
        if found.is_guess:
            log.add_failure(digest, found.score, now)
        attempts.save(log.to_bytes(), audit=entry(action, found.reason))
        return found.reason, log.failures.wait(now)

    def _learn(self, attempts: Attempts, sample: Sample, passed: _Passed) -> None:
        hit, number = passed.hit, passed.hit.enrolled.next_number
        new = hit.enrolled.stored.with_compared(
            self._matcher, number, hit.features, hit.distances, passed.probe.fingerprint, Origin.ACCEPTED
        )
        save_update(attempts, self._matcher, hit.enrolled, new, {number: sample})


def _logged(action: Action, decision: _Decided) -> _Decided:
    facts = {"action": action.value, "reason": decision.reason.value, "score": decision.score}
    _log.info("%(action)s: %(reason)s, score %(score).1f", facts, extra=facts)
    return decision


def _is_copy(passed: _Passed, attempts: Attempts) -> bool:
    return passed.probe.is_copy_of([passed.fingerprints, attempts.history(FINGERPRINT_VERSION)])


def _why_incomparable(sample: Sample, layout: Layout) -> Reason | None:
    """Why the sample cannot be compared with a template of this layout, if it cannot."""
    if sample.layout.covers(layout):
        return None
    if _hides_tail(sample) and replace(sample.layout, tail=True).covers(layout):
        return Reason.POOR_SAMPLE
    return Reason.WRONG_KIND


def _hides_tail(sample: Sample) -> bool:
    """Whether its sensor tracks a tail, and lost it for too long."""
    return sample.tail is not None and not sample.has_tail


def _candidates(hits: tuple[Hit, ...]) -> tuple[Candidate, ...]:
    """Without the locked users, whose scores would let a forger practise during the wait."""
    now = time.time()
    unlocked = (hit for hit in hits if not Failures.read(hit.enrolled.record.state, now).wait(now))
    return tuple(Candidate(hit.user, hit.match.score) for hit in unlocked)
