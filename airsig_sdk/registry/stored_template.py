"""A template with what the registry keeps beside it, and the stored parts that are made from them.

The summary and the template each start with a line of ASCII: the stamp of what made it, a space, and the
layout. A release that meets another stamp reads no further, and makes both anew from the takes.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import SampleError
from airsig_sdk.layout import Layout
from airsig_sdk.matching import Matcher, Template
from airsig_sdk.matching.alignment import Frames
from airsig_sdk.matching.sketch import sketch
from airsig_sdk.policy import Probe, adaptation
from airsig_sdk.preprocessing import Preprocessed, preprocess
from airsig_sdk.registry.record import FINGERPRINT_VERSION, decode_takes, encode_takes
from airsig_sdk.replay.check import FINGERPRINT_BYTES, split_fingerprints
from airsig_sdk.reports import Origin
from enrolment_db import AddedTake, Parts

# Raise this when the same model would give another sketch, template or fingerprint, or other bytes for them.
DERIVATION = 4


@dataclass(frozen=True)
class StoredTemplate:
    template: Template  # its references are the enrolled takes, then the added ones, oldest first
    fingerprints: bytes = field(repr=False)  # one for each reference, to know its copies by
    enrolled: int  # how many takes
    added: tuple[int, ...] = ()  # the numbers under which the store has the added takes
    unvouched: tuple[int, ...] = ()  # which references joined only by being accepted

    @classmethod
    def of(cls, template: Template) -> StoredTemplate:
        """From a template that a `Matcher` has just made."""
        return cls(
            template, b"".join(Probe(take).fingerprint for take in template.takes), len(template.takes)
        )

    @classmethod
    def rebuilt(cls, matcher: Matcher, source: bytes, added: Sequence[AddedTake]) -> StoredTemplate:
        """From the stored takes. An added take that this release cannot use is passed over."""
        stored = cls.of(matcher.template(decode_takes(source)))
        layout = stored.template.layout
        for take in added:
            [sample] = decode_takes(take.data)
            with suppress(SampleError):
                if sample.layout.covers(layout):
                    stored = stored.with_take(matcher, preprocess(sample, layout), Origin(take.origin))
        return replace(stored, added=tuple(take.number for take in added))

    @classmethod
    def from_bytes(cls, matcher: Matcher, data: bytes) -> StoredTemplate | None:
        """None if it is not in this matcher's terms."""
        if not layout_in(matcher, data[: (start := data.index(b"\n"))]):
            return None
        end = data.index(b"\n", start + 1)
        enrolled, added, unvouched = json.loads(data[start:end])
        template = Template.from_bytes(data, end + 1)
        return cls(
            template,
            data[-FINGERPRINT_BYTES * len(template.references) :],
            enrolled,
            tuple(added),
            tuple(unvouched),
        )

    def to_bytes(self, matcher: Matcher) -> bytes:
        counts = json.dumps([self.enrolled, self.added, self.unvouched]).encode()
        return b"".join([self._line(matcher), counts, b"\n", self.template.to_bytes(), self.fingerprints])

    def summary(self, matcher: Matcher) -> bytes:
        return self._line(matcher) + sketch(matcher.scorer, self.template.references).to_bytes()

    def with_take(self, matcher: Matcher, take: Preprocessed, origin: Origin) -> StoredTemplate:
        """With a take that is in the template's layout, as the last of `added`."""
        features = matcher.scorer.encode(take)
        distances = matcher.scorer.distances(self.template.references, [features]).totals[:, 0]
        return self.with_compared(matcher, features, distances, Probe(take).fingerprint, origin)

    def with_compared(
        self, matcher: Matcher, features: Frames, distances: Floats, fingerprint: bytes, origin: Origin
    ) -> StoredTemplate:
        """`with_take`, for a take whose distances from the references are already measured."""
        template, kept = adaptation.with_take(
            matcher.scorer, self.template, self.enrolled, features, distances
        )
        fingerprints = [*split_fingerprints(self.fingerprints), fingerprint]
        added = adaptation.newest([*self.added, max(self.added, default=0) + 1])
        marked = {*self.unvouched, kept[-1]} if origin is Origin.ACCEPTED else self.unvouched
        unvouched = tuple(place for place, one in enumerate(kept) if one in marked)
        joined = b"".join(fingerprints[one] for one in kept)
        return StoredTemplate(template, joined, self.enrolled, tuple(added), unvouched)

    def as_enrolled(self, matcher: Matcher) -> StoredTemplate:
        template = adaptation.as_enrolled(matcher.scorer, self.template, self.enrolled)
        return StoredTemplate(template, self.fingerprints[: FINGERPRINT_BYTES * self.enrolled], self.enrolled)

    def _line(self, matcher: Matcher) -> bytes:
        return f"{_stamp(matcher)} {self.template.layout}\n".encode()


def parts(matcher: Matcher, template: Template) -> Parts:
    """The record of a template that a `Matcher` has just made."""
    stored, takes = StoredTemplate.of(template), encode_takes([take.sample for take in template.takes])
    return Parts(stored.summary(matcher), stored.to_bytes(matcher), takes)


def layout_in(matcher: Matcher, line: bytes) -> Layout | None:
    """From the first line of a summary or a template, or None if that is not in this matcher's terms."""
    stamp, _, layout = line.decode().partition(" ")
    return Layout.parse(layout) if stamp == _stamp(matcher) else None


def layout_of(summary: bytes) -> Layout:
    """From a summary that any model made."""
    return Layout.parse(summary.partition(b"\n")[0].partition(b" ")[2].decode())


def _stamp(matcher: Matcher) -> str:
    return f"{matcher.version}/{DERIVATION}/{FINGERPRINT_VERSION}"
