"""The matcher's own alignment as a torch function: gradients flow along the cheapest path."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from airsig_sdk.compiled import compiled
from airsig_sdk.matching.alignment import PART_FRAMES, Frames, align

Indices = NDArray[np.int64]


class WarpedParts(torch.autograd.Function):
    """For packed (features, moments), the parts' distances and shares within each pair of `spans`.

    Each is (pairs, parts), padded with 0.
    """

    @staticmethod
    def forward(ctx: Any, frames: Tensor, spans: Indices, pairs: Indices) -> tuple[Tensor, Tensor]:
        ctx.frames = frames.detach().numpy()
        parts, ctx.steps, ctx.slopes = _aligned(ctx.frames, spans, pairs)
        distances, shares = map(torch.from_numpy, parts)
        ctx.mark_non_differentiable(shares)
        return distances, shares

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        slopes = ctx.slopes * gradients[0].numpy().ravel()[ctx.steps[:, 0]]
        return torch.from_numpy(_pulls(np.ascontiguousarray(ctx.frames.T), ctx.steps, slopes).T), None, None


def _aligned(frames: Frames, spans: Indices, pairs: Indices) -> tuple[Frames, Indices, Frames]:
    """Also each step's (part, moment, moment), and the slope of that part for a unit of difference."""
    sequences = [np.ascontiguousarray(frames[:, first:end]) for first, end in spans]
    paths, distances, parts = zip(
        *(align(sequences[probe], sequences[other]) for probe, other in pairs), strict=True
    )
    padded = np.zeros((2, len(pairs), max(own.shape[1] for own in parts)), np.float32)
    for number, own in enumerate(parts):
        padded[:, number, : own.shape[1]] = own
    path, pair = np.concatenate(paths), np.repeat(np.arange(len(pairs)), list(map(len, paths)))
    part = pair * padded.shape[2] + path[:, 0] // PART_FRAMES
    advance = np.diff(path[:, 0] + path[:, 1], prepend=0)
    weights = np.where(advance > 0, advance, 2)
    slopes = weights / np.bincount(part, weights)[part] / (np.concatenate(distances) + 1e-6)
    return padded, np.column_stack([part, spans[pairs, 0][pair] + path]), slopes.astype(np.float32)


@compiled
def _pulls(moments: Frames, steps: Indices, slopes: Frames) -> Frames:
    pulls = np.zeros_like(moments)
    for step, slope in enumerate(slopes):
        one, other = moments[steps[step, 1]], moments[steps[step, 2]]
        for pull, sign in ((pulls[steps[step, 1]], slope), (pulls[steps[step, 2]], -slope)):
            for feature in range(len(pull)):
                pull[feature] += sign * (one[feature] - other[feature])
    return pulls
