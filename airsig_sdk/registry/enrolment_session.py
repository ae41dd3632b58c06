"""Enrolling take by take. The takes so far are kept in the store, so any process can add the next."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from airsig_sdk.errors import AlreadyEnrolledError, EnrolmentError, UsageError
from airsig_sdk.layout import Layout
from airsig_sdk.matching import Template
from airsig_sdk.policy import Probe
from airsig_sdk.policy.enrolment import WANTED_TAKES, check_last_is_new, checked_take, most_alike
from airsig_sdk.preprocessing import Preprocessed, preprocess
from airsig_sdk.registry.audit_entries import entry
from airsig_sdk.registry.enroller import Enroller, check_replace
from airsig_sdk.registry.names import normal_name
from airsig_sdk.registry.record import FINGERPRINT_VERSION, decode_takes, encode_takes
from airsig_sdk.registry.storage import store_call
from airsig_sdk.registry.stored_template import parts
from airsig_sdk.reports import Action
from airsig_sdk.results import Enrolment, EnrolmentProgress, Flaw
from airsig_sdk.sample import Sample, require_sample
from enrolment_db import PendingEnrolment, Store
from enrolment_db.byte_lists import join_list, split_list

# Takes that disagree or come from another sensor are kept too: the signer may have changed for good.
KEPT_TAKES = 2 * WANTED_TAKES
_KEPT_FINGERPRINTS = 100  # of the takes before those

_DISAGREES = "The takes do not all agree yet: write the same signature once more."
_OTHER_LAYOUT = "This take was not recorded like the others: record every take the same way."


@dataclass
class _Draft:
    """What the store keeps of an enrolment. Once it is done, `layout` and `scores` replace the samples."""

    replace: bool
    new_user: bool
    layout: str | None = None
    scores: tuple[float, ...] = ()
    dropped: list[str] = field(default_factory=list)  # older takes' fingerprints, in hexadecimal
    samples: list[Sample] = field(default_factory=list)

    @classmethod
    def read(cls, data: bytes) -> _Draft:
        header, *takes = split_list(data)
        return cls(**json.loads(header), samples=[decode_takes(take)[0] for take in takes])

    def to_bytes(self) -> bytes:
        header = json.dumps({name: value for name, value in vars(self).items() if name != "samples"})
        return join_list([header.encode(), *(encode_takes([sample]) for sample in self.samples)])

    def add(self, sample: Sample) -> None:
        self.samples.append(sample)
        if len(self.samples) > KEPT_TAKES:
            self.dropped = [*self.dropped, _fingerprint(self.samples.pop(0)).hex()][-_KEPT_FINGERPRINTS:]

    def spare_fingerprints(self, template: Template) -> list[bytes]:
        """Of the takes that were given and are not in the template. They are spent all the same."""
        used = {id(take.sample) for take in template.takes}
        spare = (_fingerprint(sample) for sample in self.samples if id(sample) not in used)
        return [*map(bytes.fromhex, self.dropped), *spare]

    def usual_layout(self) -> tuple[Layout | None, int]:
        """The layout that most samples have, and how many."""
        counts = Counter(sample.layout for sample in self.samples).most_common(1)
        return counts[0] if counts else (None, 0)

    def progress(self, user: str, flaw: Flaw | None = None, why: str = "") -> EnrolmentProgress:
        if self.layout:
            enrolment = Enrolment(user, Layout.parse(self.layout), tuple(self.scores))
            message = f"Take {WANTED_TAKES} of {WANTED_TAKES} accepted. Enrolled."
            return EnrolmentProgress(WANTED_TAKES, WANTED_TAKES, message, enrolment=enrolment)
        takes = min(self.usual_layout()[1], WANTED_TAKES - 1)
        message = f"Take {takes} of {WANTED_TAKES} accepted." if takes else "Please sign."
        return EnrolmentProgress(takes, WANTED_TAKES, why or message, flaw)


class EnrolmentSession:
    """An enrolment in progress. Keep its `id` secret: whoever has it can add takes.

    It also has the fields of `EnrolmentProgress`, as of this object's last call.
    """

    def __init__(self, store: Store, enroller: Enroller, pending: PendingEnrolment) -> None:
        self._store, self._enroller = store, enroller
        self.id, self.user = pending.id, pending.user
        self.progress = _Draft.read(pending.data).progress(pending.user)

    @classmethod
    @store_call
    def begin(cls, store: Store, enroller: Enroller, user: str, *, replace: bool) -> Self:
        name = normal_name(user)
        check_replace(replace)
        draft = _Draft(bool(replace), new_user=not store.has(name))
        return cls(store, enroller, store.begin_enrolment(name, draft.to_bytes()))

    @classmethod
    @store_call
    def resume(cls, store: Store, enroller: Enroller, id_: str) -> Self:
        return cls(store, enroller, _pending(store, id_))

    def to_dict(self) -> dict[str, Any]:
        """The `id` and the progress, for the signer."""
        return {"id": self.id, **self.progress.to_dict()}

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        """A web framework that is handed this object then sends `to_dict`, and not its attributes."""
        return iter(self.to_dict().items())

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "progress"), name)

    @store_call
    def add(self, sample: Sample) -> EnrolmentProgress:
        """Add a take. The last one stores the template; after that, adding changes nothing."""
        require_sample(sample)
        while (progress := self._try_to_add(_pending(self._store, self.id), sample)) is None:
            pass  # another process added a take meanwhile
        self.progress = progress
        return progress

    @store_call
    def discard(self) -> None:
        """Forget the takes now, and not when they expire. A template that is stored stays."""
        self._store.discard_enrolment(self.id)

    def _try_to_add(self, pending: PendingEnrolment, sample: Sample) -> EnrolmentProgress | None:
        draft = _Draft.read(pending.data)
        before = draft.progress(self.user)
        if before.done:
            return before
        if self._is_taken(draft, sample):
            if _pending(self._store, self.id).version != pending.version:
                return None  # by this very enrolment, which another process has just finished
            raise AlreadyEnrolledError
        earlier = [preprocess(one) for one in draft.samples if one.modality is sample.modality]
        try:
            takes = [*earlier, checked_take(before.takes + 1, sample)]
            check_last_is_new([Probe(take) for take in takes])
        except EnrolmentError as error:
            return draft.progress(self.user, error.flaw, f"{str(error).capitalize()}.")
        draft.add(sample)
        progress = draft.progress(self.user)
        if len(alike := [take for take in takes if take.layout == sample.layout]) >= WANTED_TAKES:
            try:
                return self._finish(pending, draft, alike)
            except EnrolmentError:
                progress = draft.progress(self.user, Flaw.DISAGREES, _DISAGREES)
        elif sample.layout != draft.usual_layout()[0]:
            progress = draft.progress(self.user, Flaw.OTHER_LAYOUT, _OTHER_LAYOUT)
        return progress if self._store.save_enrolment(pending, draft.to_bytes()) else None

    def _is_taken(self, draft: _Draft, sample: Sample) -> bool:
        if draft.replace:
            return False
        if draft.new_user:  # whoever took the name meanwhile must not get a stranger's signature of any kind
            return self._store.has(self.user)
        return self._store.get(self.user, sample.modality.name) is not None

    def _finish(
        self, pending: PendingEnrolment, draft: _Draft, takes: list[Preprocessed]
    ) -> EnrolmentProgress | None:
        matcher, modality = self._enroller.matcher, takes[0].layout.modality
        chosen = most_alike(matcher.template_of(takes).distances)
        template, scores = self._enroller.agreed_template([takes[number] for number in chosen])
        if draft.replace:
            self._enroller.retire(self.user, modality)
        done = _Draft(draft.replace, draft.new_user, str(template.layout), scores)
        record = modality.name, parts(matcher, template)
        saved = self._store.finish_enrolment(
            pending,
            done.to_bytes(),
            *record,
            replace=draft.replace,
            new_user=draft.new_user,
            spent=[(FINGERPRINT_VERSION, spare) for spare in draft.spare_fingerprints(template)],
            audit=entry(Action.ENROL),
        )
        return done.progress(self.user) if saved else None


def _fingerprint(sample: Sample) -> bytes:
    return Probe(preprocess(sample)).fingerprint


def _pending(store: Store, id_: object) -> PendingEnrolment:
    if not (isinstance(id_, str) and id_.isascii() and (pending := store.enrolment(id_))):
        raise UsageError("that enrolment is unknown or has expired: begin again")
    return pending
