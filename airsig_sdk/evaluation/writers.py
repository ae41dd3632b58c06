"""One person's recordings."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.layout import Layout
from airsig_sdk.modality import Kind
from airsig_sdk.sample import Sample
from airsig_sdk.simulation import Forger, Signer


@dataclass(frozen=True)
class Writer:
    """`genuine` is in order of recording, and `later_sittings` has the index at which each of those starts.

    Where people write set texts, each text of each person is a writer, named `person/text`.
    """

    name: str = field(repr=False)
    genuine: tuple[Sample, ...]
    forgeries: tuple[Sample, ...] = ()
    later_sittings: tuple[int, ...] = ()

    @property
    def first_day(self) -> int | None:
        """How many takes the first sitting has, if it is known to have ended."""
        return self.later_sittings[0] if self.later_sittings else None

    @property
    def person(self) -> str:
        return self.name.partition("/")[0]

    @property
    def text(self) -> str:
        return self.name.partition("/")[2]

    def sitting(self, take: int) -> int:
        """The sitting, counted from 1, of the genuine take at this index."""
        return 1 + bisect_right(self.later_sittings, take)

    def changed(self, change: Callable[[Sample], Sample]) -> "Writer":
        """A copy with `change` applied to every take and forgery."""
        return replace(
            self, genuine=tuple(map(change, self.genuine)), forgeries=tuple(map(change, self.forgeries))
        )

    def reduced_to(self, layout: Layout) -> "Writer":
        """A copy without the channels that `layout` lacks."""

        def reduced(take: Sample) -> Sample:
            tail, t = take.tail if layout.tail else None, take.t if layout.clock else None
            return Sample(take.tip, tail, t, take.pressure if layout.pressure else None, kind=take.kind)

        return self.changed(reduced)

    def is_stranger_to(self, other: "Writer") -> bool:
        """Whether this is another person, writing something else."""
        return self.person != other.person and not (self.text and self.text == other.text)


def by_person(values: Iterable[tuple[Writer, Floats]]) -> list[Floats]:
    """Each person's values in one array. A person who wrote several texts is several writers."""
    people = defaultdict(list)
    for writer, own in values:
        people[writer.person].append(own.ravel())
    return [np.concatenate(parts) for parts in people.values()]


def with_same_text_forgeries(writers: Sequence[Writer], each: int | None = None) -> list[Writer]:
    """The others' takes of a writer's text as its forgeries: all, or the last `each` of every one."""

    def forgeries(writer: Writer) -> tuple[Sample, ...]:
        others = (other for other in writers if other.text == writer.text and other is not writer)
        return tuple(take for other in others for take in other.genuine[-(each or 0) :])

    return [replace(writer, forgeries=forgeries(writer)) if writer.text else writer for writer in writers]


def with_simulated_forgeries(writer: Writer, seed: int, count: int = 20) -> Writer:
    """Replace the forgeries with simulated ones, two from each forger, who all copy the last take."""
    forgers = [Forger(seed * count + number) for number in range(count // 2)]
    forgeries = tuple(forger.forge(writer.genuine[-1]) for forger in forgers for _ in range(2))
    return replace(writer, genuine=writer.genuine[:-1], forgeries=forgeries)


def simulated_writer(seed: int, kind: Kind, takes_a_day: int = 10, forgeries: int = 20) -> Writer:
    """Laid out like SVC 2004: two sittings a week apart, and skilled forgeries."""
    signer = Signer(seed, kind)
    genuine = tuple(signer.sign(day) for day in [*[0] * takes_a_day, *[7] * takes_a_day, 0])
    return with_simulated_forgeries(
        Writer(f"s{seed}", genuine, later_sittings=(takes_a_day,)), seed, forgeries
    )
