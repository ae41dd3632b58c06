"""Making a template from takes, and storing it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice

from airsig_sdk.errors import AlreadyEnrolledError, UsageError
from airsig_sdk.matching import MAX_REFERENCES, Matcher, Template
from airsig_sdk.modality import Modality
from airsig_sdk.policy import check_agreement, checked_takes
from airsig_sdk.preprocessing import Preprocessed
from airsig_sdk.registry.audit_entries import entry
from airsig_sdk.registry.gallery import Gallery
from airsig_sdk.registry.names import normal_name
from airsig_sdk.registry.record import FINGERPRINT_VERSION
from airsig_sdk.registry.storage import store_call
from airsig_sdk.replay.check import split_fingerprints
from airsig_sdk.reports import Action
from airsig_sdk.results import Enrolment
from airsig_sdk.sample import Sample, require_sample
from enrolment_db import DamagedError, Store


class Enroller:
    def __init__(self, store: Store, gallery: Gallery, matcher: Matcher) -> None:
        self._store, self._gallery, self.matcher = store, gallery, matcher

    def enrol(self, user: str, samples: Iterable[Sample], *, replace: bool) -> Enrolment:
        """Store a template made from all the samples, or refuse one of them and store nothing."""
        name = normal_name(user)
        check_replace(replace)
        if not isinstance(samples, Iterable):
            raise UsageError("samples must be a list with a Sample for each take, or None to capture them")
        return self._enrol(
            name, [require_sample(take) for take in islice(samples, MAX_REFERENCES + 1)], replace
        )

    @store_call
    def require_free(self, user: str, modality: Modality, *, replace: bool) -> None:
        """Raise `AlreadyEnrolledError` now if storing a template of this modality would."""
        if not replace and self._store.get(normal_name(user), modality.name):
            raise AlreadyEnrolledError

    def agreed_template(self, takes: Sequence[Preprocessed]) -> tuple[Template, tuple[float, ...]]:
        """A template, and each take's score against the others. Raises `EnrolmentError` if one disagrees."""
        template = self.matcher.template_of(takes)
        scores = self.matcher.agreement(template)
        check_agreement(scores)
        return template, tuple(scores)

    def retire(self, user: str, modality: Modality) -> None:
        """Move the takes of a template that is about to be replaced into the history, so they stay spent."""
        with suppress(DamagedError):  # replacing is the cure for that
            if enrolled := self._gallery.get(user, modality):
                with self._store.attempts(user) as attempts:
                    if attempts is not None:
                        for fingerprint in split_fingerprints(enrolled.stored.fingerprints):
                            attempts.save(remember=(FINGERPRINT_VERSION, fingerprint))

    @store_call
    def _enrol(self, name: str, samples: list[Sample], replace: bool) -> Enrolment:
        template, scores = self.agreed_template(checked_takes(samples))
        if replace:
            self.retire(name, template.layout.modality)
        self._gallery.add(name, template, replace=replace, audit=entry(Action.ENROL))
        return Enrolment(name, template.layout, scores)


def check_replace(replace: object) -> None:
    if replace not in (True, False):
        raise UsageError("replace must be True or False")
