"""How the default detector's weights are made: pretraining on simulation, then fine-tuning on real motion."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import numpy as np
import torch

from airsig_sdk.gestures.default.perceptrons import CLASSIFIER
from airsig_sdk.training.gestures.default.real_motion import RealMotion
from airsig_sdk.training.gestures.default.window_classifier import perceptron, train_classifier
from airsig_sdk.training.gestures.default.window_prefilter import train_prefilter

ROUNDS = 500
FINE_TUNING_SHARE = 0.15  # of the rounds
PRETRAINING_RATE, FINE_TUNING_RATE = 4e-3, 2e-3
PREFILTER_STREAMS_A_ROUND = 20


@dataclass(frozen=True)
class DetectorTraining:
    """Checkpoints and weights go in `folder`, so a stopped run goes on where it was."""

    folder: Path
    rounds: int = ROUNDS
    seed: int = 0

    def train(self, real: RealMotion, name: str, advance: Callable[[int], None]) -> Path:
        """Return a file for `GestureDetector(weights=...)`. `advance` is told of the rounds as they end.

        Pretraining sees no recording, so runs on different recordings, told apart by `name`, share it.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        torch.manual_seed(self.seed)
        classifier, tuning = perceptron(CLASSIFIER), ceil(self.rounds * FINE_TUNING_SHARE)
        for stage, motion, rounds, rate in (
            ("simulation", RealMotion(), self.rounds - tuning, PRETRAINING_RATE),
            (name, real, tuning, FINE_TUNING_RATE),
        ):
            train_classifier(classifier, motion, rounds, rate, self.seed, self._file(f"{stage}.pt"), advance)
        prefilter = train_prefilter(classifier, real, PREFILTER_STREAMS_A_ROUND * self.rounds, self.seed)
        weights = torch.nn.utils.parameters_to_vector([*classifier.parameters(), *prefilter.parameters()])
        np.save(file := self._file(f"{name}.npy"), weights.detach().half().numpy())
        return file

    def _file(self, ending: str) -> Path:
        return self.folder / f"{self.rounds}-rounds-seed-{self.seed}-{ending}"
