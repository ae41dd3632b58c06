"""Who trains a model, and who calibrates it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation.datasets import read_digits, read_writers
from airsig_sdk.evaluation.splits import AIR_TRAINING, DIGIT_CALIBRATION, FOLDS, SVC_TRAINING, fold_of
from airsig_sdk.evaluation.writers import (
    Writer,
    simulated_writer,
    with_same_text_forgeries,
    with_simulated_forgeries,
)
from airsig_sdk.modality import AIR, PAD
from airsig_sdk.sample import Kind, Sample
from airsig_sdk.simulation.sensors import in_space
from airsig_sdk.training.verifier.episodes import Source

_SIMULATED_SEEDS = range(1_000_000, 1_000_200)  # clear of the signers in the demo and the tests
_AIR_METRES_PER_PAD_COUNT = 4e-5


@dataclass(frozen=True)
class Group:
    """Writers recorded alike. Thresholds must hold against their forgeries, and `strangers` others each."""

    writers: Sequence[Writer]
    strangers: int = 50


@dataclass(frozen=True)
class Corpus:
    """If `overlaps`, fold N of every source and every group are the same people."""

    training: Sequence[Source]
    calibration: Sequence[Group]
    overlaps: bool = True

    def sources(self, without_fold: int | None) -> list[Source]:
        kept = [fold for fold in range(FOLDS) if fold != without_fold]
        return [
            replace(source, writers=[writer for fold in kept for writer in fold_of(source.writers, fold)])
            for source in self.training
        ]


def real_corpus(data: Path) -> Corpus:
    """No simulated forgery trains this model: it could learn to spot them, and they set its thresholds."""
    svc = _people(read_writers(data / "svc2004-task2"), SVC_TRAINING)
    air = _people(read_writers(data / "air-signatures"), AIR_TRAINING)
    digits = with_same_text_forgeries(_people(read_digits(data / "air-digits"), DIGIT_CALIBRATION), 4)
    forged = [with_simulated_forgeries(writer, seed) for seed, writer in enumerate(air)]
    return Corpus(
        training=[Source(svc, 0.65), Source(list(map(_in_the_air, svc)), 0.2), Source(air, 0.15)],
        calibration=[Group(svc), Group(forged, strangers=80), Group(digits, strangers=0)],
    )


def simulated_corpus(data: Path) -> Corpus:
    """Real people still set the thresholds: the simulator's own forgers would flatter this model."""
    training = [
        Source([simulated_writer(seed, kind, 6, 10) for seed in _SIMULATED_SEEDS], 0.5) for kind in Kind
    ]
    return Corpus(training, real_corpus(data).calibration, overlaps=False)


def _people(writers: Sequence[Writer], names: Sequence[str]) -> list[Writer]:
    if missing := set(names) - {writer.person for writer in writers}:
        raise UsageError(f"a data set is incomplete: it lacks writer {min(missing)}")
    return [writer for writer in writers if writer.person in names]


def _in_the_air(writer: Writer) -> Writer:
    """A pad's writer at an arm's size and pace: the only real forgers that in-air training can meet."""
    slowness = PAD.pace.rate_hz / AIR.pace.rate_hz

    def lifted(take: Sample) -> Sample:
        assert take.tail is not None and take.t is not None
        tip, pen = in_space(take.tip) * _AIR_METRES_PER_PAD_COUNT, take.tail - in_space(take.tip)
        return Sample(tip, tip + 0.15 * pen / (pen[0] @ pen[0]) ** 0.5, take.t * slowness)

    return replace(
        writer, genuine=tuple(map(lifted, writer.genuine)), forgeries=tuple(map(lifted, writer.forgeries))
    )
