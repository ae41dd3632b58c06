"""Changing a stored template: adding takes that were accepted or vouched for, and dropping them again."""

import time
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from airsig_sdk.errors import EnrolmentError, UsageError
from airsig_sdk.matching import Matcher
from airsig_sdk.modality import MODALITIES, Modality
from airsig_sdk.policy import Probe
from airsig_sdk.policy.adaptation import ADDED_TAKES
from airsig_sdk.policy.enrolment import checked_take
from airsig_sdk.preprocessing import Preprocessed
from airsig_sdk.registry.audit_entries import entry
from airsig_sdk.registry.gallery import Enrolled, Gallery
from airsig_sdk.registry.names import normal_name
from airsig_sdk.registry.record import FINGERPRINT_VERSION, encode_takes
from airsig_sdk.registry.storage import store_call
from airsig_sdk.registry.stored_template import StoredTemplate
from airsig_sdk.reports import Action, Origin
from airsig_sdk.results import Flaw
from airsig_sdk.sample import Sample, require_sample
from enrolment_db import AddedTake, Attempts, Store

_TAKES_PER_SUMMARY = 10


class TemplateUpdater:
    def __init__(self, store: Store, gallery: Gallery, matcher: Matcher) -> None:
        self._store, self._gallery, self._matcher = store, gallery, matcher

    def add_takes(self, user: str, samples: Iterable[Sample]) -> None:
        """Add all the takes, or refuse one of them and add none."""
        if not isinstance(samples, Iterable):
            raise UsageError("samples must be a list with a Sample for each take")
        given = [require_sample(take) for take in islice(samples, ADDED_TAKES + 1)]
        if not 1 <= len(given) <= ADDED_TAKES:
            raise UsageError(
                f"add_takes needs from 1 to {ADDED_TAKES} takes: a template keeps no more added ones"
            )
        self._add_takes(normal_name(user), given)

    @store_call
    def reset(self, user: str) -> bool:
        """Drop every added take, and say whether there is such a user. The takes stay spent."""
        name = normal_name(user)
        for modality in MODALITIES.values():
            while not self._try_to_reset(name, modality):
                pass  # an attempt changed the template meanwhile
        with self._store.attempts(name) as attempts:
            if attempts is not None:
                attempts.save(audit=entry(Action.RESET))
        return attempts is not None

    @store_call
    def _add_takes(self, name: str, samples: list[Sample]) -> None:
        takes = [checked_take(number, sample) for number, sample in enumerate(samples, 1)]
        while not self._try_to_add(name, takes):
            pass

    def _try_to_add(self, name: str, takes: Sequence[Preprocessed]) -> bool:
        if (enrolled := self._gallery.get(name, takes[0].layout.modality)) is None:
            raise UsageError("no user of that name has a signature of this kind: enrol them first")
        samples: dict[int, Sample] = {}
        stored, probes = enrolled.stored, []
        for number, take in enumerate(takes, 1):
            if not take.layout.covers(layout := stored.template.layout):
                why = f"it is {take.layout} where the enrolled takes are {layout}: record it the same way"
                raise EnrolmentError(f"take {number} is refused: {why}", number, Flaw.OTHER_LAYOUT)
            reduced, stored_as = take.in_layout(layout), enrolled.next_number + len(samples)
            stored = stored.with_take(self._matcher, stored_as, reduced, Origin.VOUCHED)
            samples[stored_as] = take.sample
            probes.append(Probe(reduced))
        fingerprints = self._gallery.fingerprints(enrolled)
        with self._store.attempts(name) as attempts:
            if attempts is None or not attempts.holds(enrolled.record):
                return False
            for number, probe in enumerate(probes, 1):
                if probe.is_copy_of([fingerprints, attempts.history(FINGERPRINT_VERSION)]):
                    why = "it is a duplicate of a signature that was used before: sign afresh"
                    raise EnrolmentError(f"take {number} is refused: {why}", number, Flaw.DUPLICATE)
                attempts.save(remember=(FINGERPRINT_VERSION, probe.fingerprint))
            save_update(attempts, self._matcher, enrolled, stored, samples, Origin.VOUCHED)
            attempts.save(audit=entry(Action.ADD_TAKES))
        return True

    def _try_to_reset(self, name: str, modality: Modality) -> bool:
        if (enrolled := self._gallery.get(name, modality)) is None or not enrolled.record.added:
            return True
        with self._store.attempts(name) as attempts:
            if attempts is None or not attempts.holds(enrolled.record):
                return False
            save_update(attempts, self._matcher, enrolled, enrolled.stored.as_enrolled(self._matcher), {})
        return True


def save_update(
    attempts: Attempts,
    matcher: Matcher,
    old: Enrolled,
    new: StoredTemplate,
    samples: Mapping[int, Sample],
    origin: Origin = Origin.ACCEPTED,
) -> None:
    """Store `new` in place of `old`, with the samples of its new takes by number."""
    add = [
        AddedTake(number, time.time(), origin, encode_takes([sample]), new.added_part(matcher, number))
        for number, sample in samples.items()
    ]
    drop = [number for number in old.record.added if number not in new.added]
    # A new summary costs more than the comparison did, and one more take that matches hardly moves it.
    is_due = origin is not Origin.ACCEPTED or not add or new.added[-1] % _TAKES_PER_SUMMARY == 0
    attempts.update(old.record, new.summary(matcher) if is_due else None, add=add, drop=drop)
