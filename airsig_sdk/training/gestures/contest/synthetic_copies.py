"""uDeepGRU's data augmentation: distorted copies of a recording."""

import math

import torch
from torch import Tensor

from airsig_sdk.arrays import interpolate
from airsig_sdk.training.gestures.contest.sequence_training import NO_GESTURE, Example

COPIES = 12
WOBBLE, TILT = 0.2, math.radians(10)  # the paper's
# Standard deviations of a factor's logarithm. These two distortions stand in for the paper's GPSR.
PACE, SIZE, ASPECT = 0.25, 0.2, 0.15
PACE_FRAMES = 10  # between changes of pace


def synthetic_copies(example: Example, reverse: bool) -> list[Example]:
    """The recording and its distorted copies. With `reverse`, also one played backwards, as no gesture."""
    frames, labels = example
    backwards = [(_tilted(frames.flip(0)), torch.full_like(labels, NO_GESTURE))] if reverse else []
    warped = (_time_warped(frames, labels) for _ in range(COPIES))
    return [example, *backwards, *((_tilted(_wobbled(_stretched(copy))), marks) for copy, marks in warped)]


def _time_warped(frames: Tensor, labels: Tensor) -> Example:
    """Played at a pace that drifts at random."""
    knots = (PACE * (torch.randn(len(frames) // PACE_FRAMES + 2) + torch.randn(()))).exp()
    pace = torch.nn.functional.interpolate(knots[None, None], 3 * len(frames), mode="linear")[0, 0]
    at = pace.cumsum(0) - pace[0]
    at = at[at <= len(frames) - 1]
    warped = interpolate(at, range(len(frames)), frames.numpy())
    return torch.from_numpy(warped).float(), labels[at.round().long()]


def _stretched(frames: Tensor) -> Tensor:
    """The path scaled along each axis. The hand keeps its size."""
    factors = (ASPECT * torch.randn(3) + SIZE * torch.randn(())).exp()
    return frames + (frames[:, :3] * (factors - 1)).repeat(1, frames.shape[1] // 3)


def _wobbled(frames: Tensor) -> Tensor:
    """Each Fourier coefficient scaled at random."""
    # The transform joins the end to the start, and would ring at the jump between them.
    drift = torch.lerp(frames[0], frames[-1], torch.linspace(0, 1, len(frames))[:, None])
    spectrum = torch.fft.rfft(frames - drift, dim=0)
    gains = 1 + torch.empty(len(spectrum), 3).uniform_(-WOBBLE, WOBBLE).repeat(1, frames.shape[1] // 3)
    return torch.fft.irfft(spectrum * gains, len(frames), dim=0) + drift


def _tilted(frames: Tensor) -> Tensor:
    """Rotated about the x axis."""
    angle = float(torch.empty(()).uniform_(-TILT, TILT))
    cos, sin = math.cos(angle), math.sin(angle)
    rotation = torch.tensor([[1, 0, 0], [0, cos, sin], [0, -sin, cos]])
    return (frames.unflatten(1, (-1, 3)) @ rotation).flatten(1)
