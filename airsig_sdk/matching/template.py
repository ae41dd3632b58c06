"""What a scorer keeps of a writer's references."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, pairwise
from operator import and_

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.layout import Layout
from airsig_sdk.matching.alignment import Frames
from airsig_sdk.preprocessing import Preprocessed
from airsig_sdk.sample import Sample

MAX_REFERENCES = 100


@dataclass(frozen=True, eq=False)
class Template:
    """Only a scorer of the same `version` will use it."""

    version: str
    layout: Layout
    references: tuple[Frames, ...]
    distances: Floats  # among the references
    travel: Floats  # how far each reference's features move in all
    tolerance: float
    takes: tuple[Preprocessed, ...] = ()  # only in one that a `Matcher` has just made

    def to_bytes(self) -> bytes:
        """A line of JSON, then the distances as float64 and the references as float32."""
        shapes = [reference.shape for reference in self.references]
        head = json.dumps(
            [self.version, str(self.layout), self.tolerance, shapes, self.travel.tolist()]
        ).encode()
        numbers = (np.ascontiguousarray(reference, "<f4").data for reference in self.references)
        return b"".join([head, b"\n", self.distances.astype("<f8").tobytes(), *numbers])

    @classmethod
    def from_bytes(cls, data: bytes, offset: int = 0) -> Template:
        """The template that starts at `offset`. Whatever follows it is ignored."""
        start = data.index(b"\n", offset) + 1
        version, layout, tolerance, shapes, travel = json.loads(data[offset:start])
        count = len(shapes)
        distances = np.frombuffer(data, "<f8", count * count, start).reshape(count, count).copy()
        edges = list(accumulate((rows * columns for rows, columns in shapes), initial=0))
        numbers = np.frombuffer(data, "<f4", edges[-1], start + distances.nbytes).copy()
        references = tuple(
            numbers[first:end].reshape(shape)
            for (first, end), shape in zip(pairwise(edges), shapes, strict=True)
        )
        return cls(version, Layout.parse(layout), references, distances, np.array(travel), tolerance)

    def __repr__(self) -> str:
        return f"<Template {self.layout}, {len(self.references)} references>"


def shared_layout(samples: Sequence[Sample]) -> Layout:
    return reduce(and_, (sample.layout for sample in samples))
