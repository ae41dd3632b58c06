"""Which of a folder's writers and channels an evaluation uses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np

from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation.datasets import read_writers
from airsig_sdk.evaluation.disturbance import before_webcams
from airsig_sdk.evaluation.words import WORD_LENGTH, words
from airsig_sdk.evaluation.writers import Writer, with_same_text_forgeries
from airsig_sdk.layout import CHANNELS, Layout
from airsig_sdk.matching.template import shared_layout
from airsig_sdk.modality import AIR, MODALITIES
from airsig_sdk.sample import Sample


@dataclass(frozen=True)
class Dataset:
    name: str
    writers: tuple[Writer, ...]

    @classmethod
    def read(cls, folder: str | PathLike[str]) -> Dataset:
        return cls(Path(folder).resolve().name, tuple(read_writers(Path(folder))))

    def only(self, people: str) -> Dataset:
        """Names and ranges of names, with commas between: `w31-w50`, or `ada,grace`."""
        names = list(dict.fromkeys(writer.person for writer in self.writers))
        chosen = {name for part in people.split(",") for name in _named(part.strip(), names)}
        kept = [writer for writer in self.writers if writer.person in chosen]
        return replace(self, writers=tuple(with_same_text_forgeries(kept)))

    def of_kind(self, kind: str) -> Dataset:
        """`air`, `pad`, or `flat` for takes written in the air before one camera."""

        def kept(takes: tuple[Sample, ...]) -> tuple[Sample, ...]:
            return tuple(take for take in takes if take.modality.name == kind)

        def sittings(writer: Writer) -> tuple[int, ...]:
            return tuple(sorted({len(kept(writer.genuine[:start])) for start in writer.later_sittings} - {0}))

        writers = tuple(
            Writer(one.name, genuine, kept(one.forgeries), sittings(one))
            for one in self.writers
            if (genuine := kept(one.genuine))
        )
        if not writers:
            raise UsageError(f"no take is of kind {kind!r}: the kinds are {', '.join(MODALITIES)}")
        return replace(self, writers=writers)

    def as_words(self, count: int, seed: int = 0) -> Dataset:
        """From a set of single characters, `count` words of five, which each person writes."""
        if len({writer.text for writer in self.writers}) < WORD_LENGTH:
            raise UsageError("words are joined from a set of characters, such as air-digits or air-symbols")
        return replace(self, writers=tuple(words(self.writers, count, seed=seed)))

    def flattened(self, seed: int = 0) -> Dataset:
        """In-air takes as a webcam would see them, each writer before a camera of their own."""
        if any(take.modality is not AIR or not take.layout.clock for take in self.takes()):
            raise UsageError("only takes made in the air, with depth and a clock, can be flattened")
        return replace(self, writers=tuple(before_webcams(self.writers, np.random.default_rng(seed))))

    def takes(self) -> Iterator[Sample]:
        return (take for writer in self.writers for take in (*writer.genuine, *writer.forgeries))

    def layout(self, without: Collection[str] = ()) -> Layout:
        """The channels that every take has."""
        kinds = Counter(take.modality.name for take in self.takes())
        if len(kinds) > 1:
            counts = " and ".join(f"{count} {name}" for name, count in kinds.items())
            options = " or ".join(f"--kind {name}" for name in kinds)
            raise UsageError(f"there are {counts} takes: evaluate each apart, with {options}")
        if unknown := set(without) - set(CHANNELS):
            raise UsageError(f"no channel {min(unknown)!r}: the channels are {', '.join(CHANNELS)}")
        shared = shared_layout(list(self.takes()))
        return shared & Layout(shared.kind, *(channel not in without for channel in CHANNELS))


def _named(part: str, names: list[str]) -> list[str]:
    if part in names:
        return [part]
    place = {name.casefold(): number for number, name in enumerate(names)}
    text = part.casefold()
    ends = [(text, text), *((text[:at], text[at + 1 :]) for at, char in enumerate(text) if char == "-")]
    for first, last in ends:
        if first in place and last in place and place[first] <= place[last]:
            return names[place[first] : place[last] + 1]
    raise UsageError(f"{part!r} is no writer or range of writers: they run from {names[0]} to {names[-1]}")
