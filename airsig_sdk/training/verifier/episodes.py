"""A batch: a few writers, each with references, genuine probes and forgeries, all in one layout."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from airsig_sdk.evaluation.disturbance import moved, webcam
from airsig_sdk.evaluation.writers import Writer
from airsig_sdk.layout import Layout
from airsig_sdk.matching.alignment import Frames
from airsig_sdk.matching.features import features
from airsig_sdk.modality import AIR, Modality
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.sample import Sample
from airsig_sdk.training.verifier.personas import Persona

WRITERS, REFERENCES, GENUINE, FORGERIES = 8, 5, 4, 5
KEPT = {"tail": 0.5, "pressure": 0.5, "clock": 0.9}  # the chance that a batch keeps each channel
ACROSS_DAYS = 0.6
MOVED = 0.7
FLATTENED = 0.25  # the chance that an in-air batch is seen as by a webcam
# Most forgers are slow. Hurrying some keeps the network from relying on that.
HURRIED = 0.35


@dataclass(frozen=True)
class Source:
    """Writers recorded alike. `weight` is their share of the batches, relative to other sources."""

    writers: Sequence[Writer]
    weight: float


def draw_batch(rng: Generator, sources: Sequence[Source]) -> tuple[Modality, list[Frames]]:
    weights = np.array([source.weight for source in sources])
    writers = sources[rng.choice(len(sources), p=weights / weights.sum())].writers
    drawn = rng.choice(len(writers), WRITERS, replace=len(writers) < WRITERS)
    episodes = [episode(rng, writers[number], writers) for number in drawn]
    modality = writers[0].genuine[0].modality
    if modality is AIR and rng.random() < FLATTENED:
        episodes = [list(map(webcam(rng), takes)) for takes in episodes]
    kept = Layout(modality.kind, **{channel: rng.random() < chance for channel, chance in KEPT.items()})
    takes = [preprocess(take, take.layout & kept) for takes in episodes for take in takes]
    return takes[0].layout.modality, list(map(features, takes))


def episode(rng: Generator, writer: Writer, others: Sequence[Writer]) -> list[Sample]:
    """References, then genuine probes, then forgeries, or where there are none, strangers."""
    persona = Persona(rng)
    genuine = [writer.genuine[number] for number in _genuine_numbers(rng, writer)]
    takes = [persona.write(take) for take in genuine]
    forgeries = writer.forgeries or [
        take for other in others if other is not writer for take in other.genuine
    ]
    for number in np.resize(rng.permutation(len(forgeries)), FORGERIES):
        forgery = forgeries[number]
        hurry = rng.uniform(0.5, 1.1) if rng.random() < HURRIED else 0
        takes.append(persona.write(forgery, min(_duration(genuine[0]) / _duration(forgery), 1.3) ** hurry))
    if takes[0].modality is AIR:
        takes[REFERENCES:] = [
            moved(take, rng) if rng.random() < MOVED else take for take in takes[REFERENCES:]
        ]
    return takes


def _genuine_numbers(rng: Generator, writer: Writer) -> list[int]:
    """The references, then the probes, which repeat if the writer has few takes."""
    numbers = rng.permutation(len(writer.genuine))
    references, probes = np.split(numbers, [REFERENCES])
    if writer.first_day and rng.random() < ACROSS_DAYS:
        first_day = numbers < writer.first_day
        one_day = first_day if rng.random() < 0.5 else ~first_day
        if REFERENCES <= one_day.sum() < len(numbers):
            references, probes = numbers[one_day][:REFERENCES], numbers[~one_day]
    return [*references, *np.resize(probes, GENUINE)]


def _duration(sample: Sample) -> float:
    return len(sample) if sample.t is None else float(np.ptp(sample.t))
