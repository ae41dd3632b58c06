"""Every alignment that a protocol could need, done once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.evaluation.writers import Writer
from airsig_sdk.matching.alignment import Frames, distance, mutual_distances
from airsig_sdk.matching.encoder import Encoder
from airsig_sdk.matching.likeness import leeways, likeness, spread_among
from airsig_sdk.sample import Layout, Sample


@dataclass(frozen=True)
class Comparisons:
    """One writer's distances, each (the takes that may be references, probes)."""

    own: Floats
    leeways: Floats  # (those takes,)
    genuine: Floats
    skilled: Floats
    random: Floats

    def likeness(self, references: NDArray[np.intp], distances: Floats) -> Floats:
        """What `Matcher` finds for the probes of `distances`, given these takes as the template."""
        spread = spread_among(self.own[np.ix_(references, references)], self.leeways[references])
        return likeness(distances[references], spread)


def compare(
    encoder: Encoder,
    writers: Sequence[Writer],
    layout: Layout,
    *,
    impostors: int = 50,
    disturb: Callable[[Sample], Sample] | None = None,
) -> list[Comparisons]:
    """Each writer meets up to `impostors` takes of the others. `disturb` changes probes, never references."""

    def probes(samples: Sequence[Sample]) -> list[Frames]:
        return [encoder.encode(disturb(sample) if disturb else sample, layout) for sample in samples]

    rng = np.random.default_rng(0)
    genuine = [probes(writer.genuine) for writer in writers]
    comparisons = []
    for writer, own_probes in zip(writers, genuine, strict=True):
        references = [encoder.encode(take, layout) for take in writer.genuine] if disturb else own_probes
        others = [take for takes in genuine if takes is not own_probes for take in takes]
        strangers = [others[number] for number in rng.permutation(len(others))[:impostors]]
        own = mutual_distances(references)
        comparisons.append(
            Comparisons(
                own,
                leeways(references, layout),
                cross_distances(references, own_probes) if disturb else own,
                cross_distances(references, probes(writer.forgeries)),
                cross_distances(references, strangers),
            )
        )
    return comparisons


def cross_distances(references: Sequence[Frames], probes: Sequence[Frames]) -> Floats:
    return np.array([[distance(probe, reference) for probe in probes] for reference in references])
