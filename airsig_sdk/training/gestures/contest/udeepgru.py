"""uDeepGRU (Maghoumi, Taranta, Razmjoo and LaViola), the contest's winner, and a variant for one point."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn

from airsig_sdk.evaluation.gestures.splicing import splice_all
from airsig_sdk.evaluation.gestures.streams import Stream
from airsig_sdk.gestures.motion import INDEX_TIP, Clip, wandering
from airsig_sdk.training.gestures.contest.methods import Budget
from airsig_sdk.training.gestures.contest.network_detector import (
    FrameClassifier,
    NetworkDetector,
    differences,
    gestures_in,
)
from airsig_sdk.training.gestures.contest.sequence_training import NO_GESTURE, Example, Hyperparameters, fit
from airsig_sdk.training.gestures.contest.synthetic_copies import synthetic_copies
from airsig_sdk.training.gestures.contest.triggers import OnsetTrigger, SpanTracker

HIDDEN, DROPOUT = 64, 0.3  # the paper's text gives neither these nor the depth
VALIDATION_SHARE = 0.1


def _dice(predictions: Tensor, labels: Tensor) -> Tensor:
    """The Dice coefficient, averaged over classes. For hard predictions it is the F1 score."""
    truth = nn.functional.one_hot(labels, predictions.shape[1])
    return (2 * (predictions * truth).sum(0) / (predictions + truth).sum(0).clamp(min=1)).mean()


def _loss(scores: Tensor, labels: Tensor) -> Tensor:
    return nn.functional.cross_entropy(scores, labels) - _dice(scores.softmax(1), labels)


def _f1(scores: Tensor, labels: Tensor) -> float:
    return float(_dice(nn.functional.one_hot(scores.argmax(1), scores.shape[1]), labels))


def _labelled_late(example: Example, share: float) -> Example:
    """Label each gesture as no gesture until the fingertip has covered `share` of its path."""
    frames, labels = example[0], example[1].clone()
    fingertip = frames.unflatten(1, (-1, 3))[:, INDEX_TIP if frames.shape[1] > 3 else 0]
    for _, start, end in gestures_in(labels):
        travelled = differences(fingertip[start:end]).norm(dim=1).cumsum(0)
        labels[start:end][travelled < share * travelled[-1]] = NO_GESTURE
    return frames, labels


class UDeepGRU(NetworkDetector):
    """The contest's first run: the network's labels, with no post-processing."""

    TRAINING: ClassVar[Hyperparameters] = Hyperparameters(
        epochs=50, batch=32, rate=3e-3, loss=_loss, crop=100, metric=_f1
    )
    LAYERS: ClassVar[int] = 2
    REVERSE: ClassVar[bool] = True
    # The first labelled frame decides, and a v and a cross begin alike: so labels start this far in.
    LABEL_FROM: ClassVar[float] = 0.65
    MEMBERS: ClassVar[int] = 1
    LEAST_PROBABILITY: ClassVar[float] = 0.0  # the paper's T
    CONFIRMATIONS: ClassVar[int] = 0  # and its C

    def _networks(self) -> list[nn.Module]:
        return [
            FrameClassifier(
                nn.GRU(3 * self.JOINTS, HIDDEN, self.LAYERS, batch_first=True),
                nn.BatchNorm1d(HIDDEN),
                nn.Dropout(DROPOUT),
                nn.Linear(HIDDEN, len(self.names) + 1),
            )
            for _ in range(self.MEMBERS)
        ]

    def _inputs(self, frames: Tensor) -> Tensor:
        return differences(super()._inputs(frames))

    def _fit(self, examples: list[Example], budget: Budget) -> None:
        examples = [_labelled_late(example, self.LABEL_FROM) for example in examples]
        order = torch.randperm(len(examples))
        held = math.ceil(VALIDATION_SHARE * len(examples))
        for member, network in enumerate(self.networks):
            turn = [examples[index] for index in order.roll(member * held).tolist()]
            copies = [copy for example in turn[held:] for copy in synthetic_copies(example, self.REVERSE)]
            training, validation = (
                [(self._inputs(frames), labels) for frames, labels in part] for part in (copies, turn[:held])
            )
            fit(network, training, self.TRAINING, budget, validation)

    def _clear(self) -> None:
        super()._clear()
        self._onset = OnsetTrigger(self.CONFIRMATIONS)

    def _decide(self, inputs: Tensor) -> tuple[int, int] | None:
        probabilities = np.mean([self._advance(member, inputs) for member in range(self.MEMBERS)], axis=0)
        return self._onset.see(
            int(probabilities.argmax()) if probabilities.max() >= self.LEAST_PROBABILITY else NO_GESTURE
        )


class PostProcessedUDeepGRU(UDeepGRU):
    LEAST_PROBABILITY, CONFIRMATIONS = 0.5, 1


class UDeepGRUEnsemble(UDeepGRU):
    MEMBERS, LEAST_PROBABILITY, CONFIRMATIONS = 6, 0.5, 5


class OnePointUDeepGRU(UDeepGRU):
    """For a pen tip. It decides when the gesture is over, so that none of it spills into a signature."""

    JOINTS, LAYERS = 1, 1
    REVERSE = False  # a command drawn backwards is still that command
    LABEL_FROM = 0.0
    TRAINING = replace(UDeepGRU.TRAINING, rate=2e-2)
    CONFIDENCE = 0.8  # a span is a gesture only if some frame in it gave its class this probability

    @classmethod
    def learn(
        cls, examples: Sequence[Clip], background: Sequence[Clip] = (), seed: int = 0, steps: int = 200
    ) -> Self:
        """Train on labelled clips, as `ThreeCent.learn` does. Background clips must last 11 s."""
        rng = np.random.default_rng(seed)
        idle = [Stream(clip.t, clip.points) for clip in background or [wandering(rng, 600, reach=0.15)]]
        streams = splice_all([clip.fingertip() for clip in examples] * 3, idle, rng)
        near = [stream.between(stream.marks[0].start - 3, math.inf) for stream in streams]
        return cls.train(near, Budget(steps, seed))

    _features = staticmethod(differences)

    def _inputs(self, frames: Tensor) -> Tensor:
        """Standardised after the difference, so that the scale does not depend on where people stood."""
        return self._features(frames) / self.spread

    def _clear(self) -> None:
        super()._clear()
        self._span, self._evidence, self._peak = (
            SpanTracker(),
            np.zeros(len(self.names)),
            np.zeros(len(self.names)),
        )

    def _decide(self, inputs: Tensor) -> tuple[int, int] | None:
        probabilities = self._advance(0, inputs)
        began = self._span.see(bool(probabilities[NO_GESTURE] < 0.5))
        if self._span.frames:
            if self._span.frames == 1:
                self._evidence[:] = self._peak[:] = 0
            self._evidence += (
                self._span.frames * probabilities[1:]
            )  # later frames have seen more of the shape
            self._peak = np.maximum(self._peak, probabilities[1:])
        best = int(self._evidence.argmax())
        return (best + 1, began) if began is not None and self._peak[best] >= self.CONFIDENCE else None
