"""The two-stream SliT-CNN, giving a feature vector for each moment in place of a class."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from airsig_sdk.matching.features import FEATURES, PACE, PLAIN_WEIGHTS, TAIL_FEATURES, TIP_FEATURES
from airsig_sdk.training.verifier.packing import STRIDE, Single

TIP_WIDTH, TAIL_WIDTH, OUTPUTS = 64, 16, 32
SLIT_FRAMES = 11
LEARNED_WEIGHT = 0.135
INPUT_NOISE, DROPOUT = 0.15, 0.1


class VerifierNetwork(nn.Module):
    """Each stream is a slit: a kernel across all of its channels and a short stretch of time."""

    plain: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.tip = nn.Conv1d(TIP_FEATURES, TIP_WIDTH, SLIT_FRAMES, STRIDE, SLIT_FRAMES // 2)
        self.tail = nn.Conv1d(TAIL_FEATURES, TAIL_WIDTH, SLIT_FRAMES, STRIDE, SLIT_FRAMES // 2)
        self.dropout = nn.Dropout1d(DROPOUT)
        self.head = nn.Conv1d(TIP_WIDTH + TAIL_WIDTH, OUTPUTS, 1, bias=False)
        # The plain features pass by at fixed weights: when learned, they fit the training forgers too well.
        plain = torch.zeros(OUTPUTS, FEATURES, 1)
        for output, (row, weight) in enumerate(PLAIN_WEIGHTS.items()):
            plain[output, row] = weight
        self.register_buffer("plain", plain)

    def forward(self, features: Tensor, batch: Single | None = None) -> Tensor:
        """(1, features, frames) to (1, OUTPUTS, moments)."""
        if self.training:
            noise = INPUT_NOISE * torch.randn_like(features) * (features != 0)
            noise[:, PACE] = 0
            features = features + noise
        streams = torch.cat(
            [self.tip(features[:, :TIP_FEATURES]), self.tail(features[:, TIP_FEATURES:PACE])], 1
        )
        learned = self.head(self.dropout(functional.leaky_relu(streams, 0.1)))
        # Normalised over the signature, so that a day's mood cannot count, then at each moment, so that no
        # single one can dominate.
        learned = (batch or Single()).normalised(learned)
        learned = learned * (LEARNED_WEIGHT / (learned.square().mean(1, keepdim=True) + 0.1).sqrt())
        return learned + functional.conv1d(features, self.plain, stride=STRIDE)
