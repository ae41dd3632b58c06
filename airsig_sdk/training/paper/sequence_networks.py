"""The paper's recurrent networks and CNN1D. Each reads (batch, POINTS, channels) along time."""

import torch
from torch import Tensor, nn

from airsig_sdk.formats.renditions import POINTS

Cell = type[nn.GRU] | type[nn.LSTM]

_HIDDEN, _WIDTH = 512, 128
_WINDOWS, _STATISTICS = 8, 6
# Skewness and kurtosis vary much between a writer's takes, and unscaled they drown the other statistics.
_SHAPE_SCALE = 0.1


class SimpleRnn(nn.Module):
    """One bidirectional layer over the trajectory, which is first averaged down to `length` points."""

    def __init__(self, cell: Cell, classes: int, channels: int, length: int = POINTS) -> None:
        super().__init__()
        self.shorten = nn.AdaptiveAvgPool1d(length)
        self.layers = nn.Sequential(
            _Bidirectional(cell, channels), nn.Flatten(), nn.Linear(length * _WIDTH, classes)
        )

    def forward(self, points: Tensor) -> Tensor:
        return self.layers(self.shorten(points.mT).mT)


class TwoLevelRnn(nn.Module):
    """A recurrent layer for each coordinate's window statistics, then a joint layer over them all."""

    def __init__(self, cell: Cell, classes: int, channels: int) -> None:
        super().__init__()
        self.first = nn.ModuleList(_Bidirectional(cell, _STATISTICS) for _ in range(channels))
        self.second = nn.Sequential(
            _Bidirectional(cell, channels * _WIDTH),
            nn.Dropout(0.5),
            nn.Flatten(),
            nn.Linear(_WINDOWS * _WIDTH, classes),
        )

    def forward(self, points: Tensor) -> Tensor:
        coordinates = window_statistics(points).unbind(1)
        return self.second(
            torch.cat([level(one) for level, one in zip(self.first, coordinates, strict=True)], 2)
        )


def window_statistics(points: Tensor) -> Tensor:
    """(batch, channels, windows, 6): least, greatest, mean, median, and scaled skewness and kurtosis."""
    windows = points.transpose(1, 2).unflatten(2, (_WINDOWS, -1))
    variance, mean = torch.var_mean(windows, 3, correction=0)
    standard = (windows - mean.unsqueeze(3)) / (variance.unsqueeze(3) + 1e-12).sqrt()
    shape = _SHAPE_SCALE * (standard**3).mean(3), _SHAPE_SCALE * ((standard**4).mean(3) - 3)
    return torch.stack([windows.amin(3), windows.amax(3), mean, windows.median(3).values, *shape], 3)


class Cnn1d(nn.Module):
    """Five convolutions, each halving the length."""

    def __init__(self, classes: int, channels: int) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for dropout in (0.2, 0.0, 0.2, 0.0):
            self.layers.extend([nn.Conv1d(channels, channels, 4, 2, 1), nn.Dropout(dropout), nn.ReLU()])
        self.layers.extend([nn.Conv1d(channels, channels, 4, 2, 1), nn.Flatten()])
        self.layers.extend([nn.Linear(POINTS // 32 * channels, _WIDTH), nn.Linear(_WIDTH, classes)])

    def forward(self, points: Tensor) -> Tensor:
        return self.layers(points.transpose(1, 2))


class _Bidirectional(nn.Module):
    """A bidirectional recurrent layer, projected to `_WIDTH` features a step."""

    def __init__(self, cell: Cell, features: int) -> None:
        super().__init__()
        self.rnn = cell(features, _HIDDEN, batch_first=True, bidirectional=True)
        self.narrow = nn.Linear(2 * _HIDDEN, _WIDTH)

    def forward(self, steps: Tensor) -> Tensor:
        return self.narrow(self.rnn(steps)[0])
