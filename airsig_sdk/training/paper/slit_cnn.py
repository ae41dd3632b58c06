"""The paper's SliT-CNN. Its input is (batch, POINTS, 6): tip, then tail."""

import torch
from torch import Tensor, nn

from airsig_sdk.formats.renditions import POINTS

_FIRST_KERNEL, _SECOND_KERNEL = 30, 8
_FIRST_LENGTH = POINTS - _FIRST_KERNEL + 1
_POOLED_LENGTH = (_FIRST_LENGTH - _SECOND_KERNEL + 1) // 2
_STREAM_WIDTH = 128


class SlitCnn(nn.Module):
    """Splits `channels` evenly between `streams`.

    The paper's text has a further layer of 512. Its parameter counts and its authors' code do not, and in
    both the streams share one normalisation.
    """

    def __init__(self, classes: int, channels: int = 6, streams: int = 2) -> None:
        super().__init__()
        norm = nn.LayerNorm([_FIRST_LENGTH, 64])
        self.streams = nn.ModuleList(_SlitStream(channels // streams, norm) for _ in range(streams))
        self.head = nn.Linear(streams * _STREAM_WIDTH, classes)

    def forward(self, points: Tensor) -> Tensor:
        parts = points.chunk(len(self.streams), dim=2)
        return self.head(
            torch.cat([stream(part) for stream, part in zip(self.streams, parts, strict=True)], 1)
        )


class _SlitStream(nn.Module):
    """Two convolutions along time and a dense layer. Channels stay last in memory, which a CPU prefers."""

    def __init__(self, channels: int, norm: nn.Module) -> None:
        super().__init__()
        # A kernel that spans every coordinate is a dense layer on each window of points.
        self.first = nn.Sequential(nn.Linear(channels * _FIRST_KERNEL, 64), nn.LeakyReLU(), norm)
        # Pooling before the activation gives the same result for half the work.
        self.second = nn.Sequential(
            nn.Conv2d(64, 128, (1, _SECOND_KERNEL)), nn.MaxPool2d((1, 2)), nn.LeakyReLU()
        )
        self.dense = nn.Sequential(
            nn.Flatten(), nn.Linear(128 * _POOLED_LENGTH, _STREAM_WIDTH), nn.LeakyReLU(), nn.Dropout(0.25)
        )

    def forward(self, points: Tensor) -> Tensor:
        windows = points.unfold(1, _FIRST_KERNEL, 1).mT.flatten(2).contiguous()
        features = self.first(windows).unsqueeze(1)
        return self.dense(self.second(features.movedim(3, 1)).movedim(1, 3))
