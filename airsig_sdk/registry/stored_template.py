"""A template with what the registry keeps beside it, and the stored parts that are made from them.

The enrolled takes' template is written once. Each added take has a part of its own, with its features and the
template's other numbers as they were when it joined, so that an update writes only that part.

Every part starts with a line of ASCII: the stamp of what made it, a space, and the layout. A release that
meets another stamp reads no further, and makes all of them anew from the takes.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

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
from enrolment_db.byte_lists import join_list, split_list

# Raise this when the same model would give another sketch, template or fingerprint, or other bytes for them.
DERIVATION = 5


@dataclass(frozen=True)
class StoredTemplate:
    template: Template  # its references are the enrolled takes, then the added ones, oldest first
    fingerprints: bytes = field(repr=False)  # one for each reference, to know its copies by
    enrolled: int  # how many takes
    added: tuple[int, ...] = ()  # the numbers under which the store has the added references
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
                    usable = preprocess(sample, layout)
                    stored = stored.with_take(matcher, take.number, usable, Origin(take.origin))
        return stored

    @classmethod
    def from_bytes(cls, matcher: Matcher, data: bytes, added: Mapping[int, bytes]) -> StoredTemplate | None:
        """From the parts, the added by number. None if they are not in this matcher's terms, or not whole."""
        line = data[: data.index(b"\n") + 1]
        if not layout_in(matcher, line[:-1]) or not all(part.startswith(line) for part in added.values()):
            return None
        template = Template.from_bytes(data, len(line))
        enrolled = len(template.references)
        fingerprints = data[-FINGERPRINT_BYTES * enrolled :]
        used = {number: split_list(part[len(line) :]) for number, part in added.items() if part != line}
        if not used:
            return cls(template, fingerprints, enrolled)
        _, _, counts, outline = used[max(used)]
        numbers, unvouched = json.loads(counts)
        if numbers != list(used):
            return None
        rows = len(template.references[0])
        features = [np.frombuffer(part[0], "<f4").reshape(rows, -1).copy() for part in used.values()]
        template = replace(Template.from_bytes(outline), references=(*template.references, *features))
        fingerprints += b"".join(part[1] for part in used.values())
        return cls(template, fingerprints, enrolled, tuple(numbers), tuple(unvouched))

    def enrolled_part(self, matcher: Matcher) -> bytes:
        own = self.as_enrolled(matcher) if self.added else self
        return b"".join([self._line(matcher), own.template.to_bytes(), own.fingerprints])

    def added_part(self, matcher: Matcher, number: int) -> bytes:
        """For a take that the template does not use, only the first line."""
        if number not in self.added:
            return self._line(matcher)
        place, references = self.enrolled + self.added.index(number), self.template.references
        features = np.asarray(references[place], "<f4").tobytes()
        counts = json.dumps([self.added, self.unvouched]).encode()
        outline = replace(self.template, references=(references[0][:, :0],) * len(references)).to_bytes()
        fingerprint = split_fingerprints(self.fingerprints)[place]
        return self._line(matcher) + join_list([features, fingerprint, counts, outline])

    def summary(self, matcher: Matcher) -> bytes:
        return self._line(matcher) + sketch(matcher.scorer, self.template.references).to_bytes()

    def with_take(self, matcher: Matcher, number: int, take: Preprocessed, origin: Origin) -> StoredTemplate:
        """With a take that is in the template's layout, as the last of `added`."""
        features = matcher.scorer.encode(take)
        distances = matcher.scorer.distances(self.template.references, [features]).totals[:, 0]
        return self.with_compared(matcher, number, features, distances, Probe(take).fingerprint, origin)

    def with_compared(
        self,
        matcher: Matcher,
        number: int,
        features: Frames,
        distances: Floats,
        fingerprint: bytes,
        origin: Origin,
    ) -> StoredTemplate:
        """`with_take`, for a take whose distances from the references are already measured."""
        template, kept = adaptation.with_take(
            matcher.scorer, self.template, self.enrolled, features, distances
        )
        fingerprints = [*split_fingerprints(self.fingerprints), fingerprint]
        added = [(*self.added, number)[one - self.enrolled] for one in kept[self.enrolled :]]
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
    return Parts(stored.summary(matcher), stored.enrolled_part(matcher), takes)


def layout_in(matcher: Matcher, line: bytes) -> Layout | None:
    """From the first line of a summary or a template, or None if that is not in this matcher's terms."""
    stamp, _, layout = line.decode().partition(" ")
    return Layout.parse(layout) if stamp == _stamp(matcher) else None


def layout_of(summary: bytes) -> Layout:
    """From a summary that any model made."""
    return Layout.parse(summary.partition(b"\n")[0].partition(b" ")[2].decode())


def _stamp(matcher: Matcher) -> str:
    return f"{matcher.version}/{DERIVATION}/{FINGERPRINT_VERSION}"
