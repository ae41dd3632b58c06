"""PI-RN and AJ-RN (Voillemin, Wannous and Vandeborre): LSTM streams that label each frame."""

from functools import partial
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from airsig_sdk.gestures.motion import HAND
from airsig_sdk.training.gestures.contest.methods import Budget
from airsig_sdk.training.gestures.contest.network_detector import FrameClassifier, NetworkDetector
from airsig_sdk.training.gestures.contest.sequence_training import Example, Hyperparameters, fit
from airsig_sdk.training.gestures.contest.triggers import OnsetTrigger

WIDE, NARROW = 256, 128
TRAINING = Hyperparameters(epochs=100, batch=4, optimiser=partial(torch.optim.RMSprop, alpha=0.9))


class Branches(nn.Module):
    """For each group of joints, two LSTM layers and a dense one; their outputs side by side."""

    def __init__(self, groups: tuple[str, ...]) -> None:
        super().__init__()
        joints = [joint for joint in HAND for _ in "xyz"]
        self.columns = [
            [at for at, joint in enumerate(joints) if joint.startswith(group)] for group in groups
        ]
        self.first = nn.ModuleList(nn.LSTM(len(columns), WIDE, batch_first=True) for columns in self.columns)
        self.rest = nn.ModuleList(
            FrameClassifier(nn.LSTM(WIDE, NARROW, batch_first=True), nn.Linear(NARROW, NARROW), nn.ReLU())
            for _ in groups
        )

    def forward(self, features: Tensor, state: Any = None) -> tuple[Tensor, Any]:
        outputs, states = [], []
        for branch, (lower, upper) in enumerate(state or [(None, None)] * len(self.columns)):
            encoded, lower = self.first[branch](features[..., self.columns[branch]], lower)
            encoded, upper = self.rest[branch](encoded, upper)
            outputs.append(encoded)
            states.append((lower, upper))
        return torch.cat(outputs, dim=-1), states


class AllJointsNetwork(NetworkDetector):
    GROUPS: ClassVar[tuple[str, ...]] = ("",)  # how the names of each branch's joints begin

    def _networks(self) -> list[nn.Module]:
        return [
            FrameClassifier(Branches(self.GROUPS), nn.Linear(NARROW * len(self.GROUPS), len(self.names) + 1))
        ]

    def _fit(self, examples: list[Example], budget: Budget) -> None:
        fit(
            self.networks[0],
            [(self._inputs(frames), labels) for frames, labels in examples],
            TRAINING,
            budget,
        )

    def _clear(self) -> None:
        super()._clear()
        self._onset = OnsetTrigger()

    def _decide(self, inputs: Tensor) -> tuple[int, int] | None:
        return self._onset.see(int(self._advance(0, inputs).argmax()))


class PalmIndexNetwork(AllJointsNetwork):
    GROUPS = ("palm", "index")
