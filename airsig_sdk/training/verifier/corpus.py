"""Who trains a model, and who calibrates it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation.datasets import read_writers
from airsig_sdk.evaluation.disturbance import before_webcams
from airsig_sdk.evaluation.splits import (
    AIR_SIGNATURES,
    DIGITS,
    MOBISIG,
    SVC,
    SYMBOLS,
    TRAINING_PEOPLE,
    folds_of,
)
from airsig_sdk.evaluation.words import words
from airsig_sdk.evaluation.writers import (
    Writer,
    simulated_writer,
    with_same_text_forgeries,
    with_simulated_forgeries,
)
from airsig_sdk.layout import Layout
from airsig_sdk.matching.template import shared_layout
from airsig_sdk.modality import AIR, PAD, Kind
from airsig_sdk.sample import Sample
from airsig_sdk.simulation.sensors import in_space
from airsig_sdk.training.verifier.episodes import Source

_SIMULATED_SEEDS = range(1_000_000, 1_000_200)  # clear of the signers in the demo and the tests
_AIR_METRES_PER_PAD_COUNT = 4e-5
_CALIBRATION_WORDS = 12
# A forger has five tries, and other pads have other paces. So on a pad, only this share of a limit is used.
_PAD_LIMIT_USED = 0.45


@dataclass(frozen=True)
class Group:
    """Writers recorded alike. Thresholds must hold against their forgeries, and `strangers` others each."""

    writers: Sequence[Writer]
    strangers: int = 50
    limit_used: float = 1.0

    @property
    def layout(self) -> Layout:
        return shared_layout([take for writer in self.writers for take in writer.genuine])

    def fold(self, number: int) -> list[Writer]:
        folds = folds_of([writer.person for writer in self.writers])
        return [writer for writer in self.writers if folds[writer.person] == number]


@dataclass(frozen=True)
class Corpus:
    """If `overlaps`, the people in a fold of the calibration's groups are in that fold of the sources."""

    training: Sequence[Source]
    calibration: Sequence[Group]
    overlaps: bool = True

    def sources(self, without_fold: int | None) -> list[Source]:
        """The fold's people are left out as imitators too."""

        def kept(writers: Sequence[Writer]) -> list[Writer]:
            folds = folds_of([writer.person for writer in writers])
            return with_same_text_forgeries([one for one in writers if folds[one.person] != without_fold])

        return [replace(source, writers=kept(source.writers)) for source in self.training]


def real_corpus(data: Path) -> Corpus:
    """No simulated forgery trains this model: it could learn to spot them, and they set its thresholds."""
    svc, air, digits, symbols = (_people(data, name) for name in (SVC, AIR_SIGNATURES, DIGITS, SYMBOLS))
    training = [
        Source(svc, 0.36),
        Source(_people(data, MOBISIG), 0.24),
        Source(list(map(_in_the_air, svc)), 0.04),
        Source(air, 0.1),
        Source(words(digits, 60, length=3, seed=1), 0.12),
        Source(words(symbols, 100, length=2, seed=1), 0.14),
    ]
    in_the_air = [
        Group([with_simulated_forgeries(writer, seed) for seed, writer in enumerate(air)], strangers=80),
        Group(words(digits, _CALIBRATION_WORDS, seed=2), strangers=0),
        Group(words(symbols, _CALIBRATION_WORDS, seed=2), strangers=0),
    ]
    on_a_pad = Group(svc, limit_used=_PAD_LIMIT_USED)
    return Corpus(training, [on_a_pad, *in_the_air, *map(_before_a_webcam, in_the_air)])


def simulated_corpus(data: Path) -> Corpus:
    """Real people still set the thresholds: the simulator's own forgers would flatter this model."""
    training = [
        Source([simulated_writer(seed, kind, 6, 10) for seed in _SIMULATED_SEEDS], 0.5) for kind in Kind
    ]
    return Corpus(training, real_corpus(data).calibration, overlaps=False)


def _people(data: Path, dataset: str) -> list[Writer]:
    writers, names = read_writers(data / dataset), TRAINING_PEOPLE[dataset]
    if missing := set(names) - {writer.person for writer in writers}:
        raise UsageError(f"{dataset} is incomplete: it lacks writer {min(missing)}")
    return [writer for writer in writers if writer.person in names]


def _in_the_air(writer: Writer) -> Writer:
    """A pad's writer at an arm's size and pace: the only practised forgers that in-air training can meet."""
    slowness = PAD.pace.rate_hz / AIR.pace.rate_hz

    def lifted(take: Sample) -> Sample:
        assert take.tail is not None and take.t is not None
        tip, pen = in_space(take.tip) * _AIR_METRES_PER_PAD_COUNT, take.tail - in_space(take.tip)
        return Sample(tip, tip + 0.15 * pen / (pen[0] @ pen[0]) ** 0.5, take.t * slowness)

    return writer.changed(lifted)


def _before_a_webcam(group: Group) -> Group:
    return replace(group, writers=before_webcams(group.writers, np.random.default_rng(0)))
