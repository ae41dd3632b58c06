"""Segment LSTM (Nguyen and Tran): a small LSTM classifies the last second, afresh at each frame."""

from collections import deque
from dataclasses import replace
from typing import ClassVar

import torch
from torch import Tensor, nn

from airsig_sdk.errors import UsageError
from airsig_sdk.training.gestures.contest.methods import Budget
from airsig_sdk.training.gestures.contest.network_detector import (
    FrameClassifier,
    NetworkDetector,
    gestures_in,
)
from airsig_sdk.training.gestures.contest.sequence_training import (
    NO_GESTURE,
    Example,
    Hyperparameters,
    fit,
    labelled_at_end,
)

WINDOW, HIDDEN = 20, 32
PER_GESTURE, SLACK = 10, 0.1  # windows drawn from a gesture, and the share of it by which they may stick out


def _accuracy(scores: Tensor, labels: Tensor) -> float:
    return float((scores.argmax(1) == labels).float().mean())


class SegmentLSTM(NetworkDetector):
    """The contest's first run: the weights that fitted the training segments best."""

    TRAINING: ClassVar[Hyperparameters] = Hyperparameters(epochs=5000, batch=200, metric=_accuracy)

    def _networks(self) -> list[nn.Module]:
        return [
            FrameClassifier(
                nn.LSTM(len(self.mean), HIDDEN, batch_first=True), nn.Linear(HIDDEN, len(self.names) + 1)
            )
        ]

    def _fit(self, examples: list[Example], budget: Budget) -> None:
        gestures, others = [], []
        for frames, labels in examples:
            if len(frames) < WINDOW:
                raise UsageError(f"Segment LSTM needs recordings of at least {WINDOW} frames")
            windows = self._inputs(frames).unfold(0, WINDOW, 1).transpose(1, 2)
            outside = torch.ones(len(windows), dtype=torch.bool)
            for label, start, end in gestures_in(labels):
                slack = round(SLACK * (end - start))
                first, last = sorted(
                    min(max(at, 0), len(windows) - 1) for at in (start - slack, end + slack - WINDOW)
                )
                outside[first : last + 1] = False
                drawn = torch.randint(first, last + 1, (PER_GESTURE,))
                gestures += [labelled_at_end(window, label) for window in windows[drawn]]
            others += list(windows[outside])
        drawn = torch.randperm(len(others))[: len(gestures)]
        negatives = [labelled_at_end(others[index], NO_GESTURE) for index in drawn.tolist()]
        fit(self.networks[0], gestures + negatives, self.TRAINING, budget)

    def _clear(self) -> None:
        super()._clear()
        self._window: deque[Tensor] = deque(maxlen=WINDOW)
        self._run, self._best = 0, (0.0, NO_GESTURE)

    def _decide(self, inputs: Tensor) -> tuple[int, int] | None:
        """The best window of a run of gesture windows, once the run ends."""
        self._window.append(inputs)
        if len(self._window) < WINDOW:
            return None
        probability, label = (
            self.networks[0](torch.stack(list(self._window))[None])[0][0, -1].softmax(0).max(0)
        )
        if label != NO_GESTURE:
            self._run, self._best = self._run + 1, max(self._best, (float(probability), int(label)))
            return None
        decision = (self._best[1], self._run + WINDOW) if self._run else None
        self._run, self._best = 0, (0.0, NO_GESTURE)
        return decision


class LastSegmentLSTM(SegmentLSTM):
    """The contest's second run: the weights after the last epoch."""

    TRAINING = replace(SegmentLSTM.TRAINING, metric=None)
