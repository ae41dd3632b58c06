"""DeA, Divide et Agnosce (Manganaro, Pini, Borghi, Vezzani and Cucchiara): segment, then classify."""

import torch
from torch import Tensor, nn

from airsig_sdk.training.gestures.contest.methods import Budget
from airsig_sdk.training.gestures.contest.network_detector import (
    FrameClassifier,
    NetworkDetector,
    differences,
    gestures_in,
)
from airsig_sdk.training.gestures.contest.sequence_training import (
    NO_GESTURE,
    Example,
    Hyperparameters,
    fit,
    labelled_at_end,
)
from airsig_sdk.training.gestures.contest.triggers import SpanTracker

DIVIDE, AGNOSCE = 0, 1
DIVIDING = Hyperparameters(epochs=90, batch=2)
CLASSIFYING = Hyperparameters(epochs=90, batch=2, rate=1e-2, decay_epochs=30)


class DivideEtAgnosce(NetworkDetector):
    @staticmethod
    def _features(frames: Tensor) -> Tensor:
        return torch.cat([frames, differences(frames), differences(differences(frames))], dim=1)

    def _networks(self) -> list[nn.Module]:
        width = len(self.mean)
        return [
            FrameClassifier(
                nn.LSTM(width, 128, 2, batch_first=True, dropout=0.2), nn.Dropout(0.2), nn.Linear(128, 2)
            ),
            FrameClassifier(nn.LSTM(width, 256, 2, batch_first=True), nn.Linear(256, len(self.names))),
        ]

    def _fit(self, examples: list[Example], budget: Budget) -> None:
        examples = [(self._inputs(frames), labels) for frames, labels in examples]
        boundaries = [(inputs, (labels != NO_GESTURE).long()) for inputs, labels in examples]
        fit(self.networks[DIVIDE], boundaries, DIVIDING, budget)
        cut = [
            (inputs[start:end], label)
            for inputs, labels in examples
            for label, start, end in gestures_in(labels)
        ]
        longest = max(len(inputs) for inputs, _ in cut)
        padded = [
            labelled_at_end(torch.cat([inputs[:1].expand(longest - len(inputs), -1), inputs]), label - 1)
            for inputs, label in cut
        ]
        fit(self.networks[AGNOSCE], padded, CLASSIFYING, budget)

    def _clear(self) -> None:
        super()._clear()
        self._span, self._label = SpanTracker(), NO_GESTURE

    def _decide(self, inputs: Tensor) -> tuple[int, int] | None:
        in_gesture = bool(self._advance(DIVIDE, inputs).argmax())
        began = self._span.see(in_gesture)
        if not self._span.frames:
            self._states.pop(AGNOSCE, None)
        else:  # feeding it from the first tentative frame equals replaying a buffer of them
            label = int(self._advance(AGNOSCE, inputs).argmax()) + 1
            self._label = label if in_gesture else self._label
        return None if began is None else (self._label, began)
