"""The matcher's own alignment as a torch function: gradients flow along the cheapest path."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from airsig_sdk.compiled import compiled
from airsig_sdk.matching.alignment import PART_FRAMES, Frames, align, frames_used

Indices = NDArray[np.int64]


class Distances(torch.autograd.Function):
    """For packed (features, moments), the (pairs, parts) costs within each pair of `spans`, padded with 0."""

    @staticmethod
    def forward(ctx: Any, frames: Tensor, spans: Indices, pairs: Indices) -> Tensor:
        ctx.frames = frames.detach().numpy()
        distances, ctx.steps, ctx.slopes = _aligned(ctx.frames, spans, pairs)
        return torch.from_numpy(distances)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        slopes = ctx.slopes * gradients[0].numpy().ravel()[ctx.steps[:, 0]]
        return torch.from_numpy(_pulls(np.ascontiguousarray(ctx.frames.T), ctx.steps, slopes).T), None, None


@compiled
def _aligned(frames: Frames, spans: Indices, pairs: Indices) -> tuple[Frames, Indices, Frames]:
    """Also each step's (cost, moment, moment), and that cost's slope for a unit of difference."""
    sequences = [np.ascontiguousarray(frames[:, first:end]) for first, end in spans]
    most = (spans[:, 1] - spans[:, 0])[pairs.ravel()].sum()
    steps, slopes = np.empty((most, 3), np.int64), np.empty(most, np.float32)
    parts = (spans[:, 1] - spans[:, 0]).max() // PART_FRAMES + 1
    distances = np.zeros((len(pairs), parts), np.float32)
    end = 0
    for pair, (probe, reference) in enumerate(pairs):
        path, apart, costs = align(sequences[probe], sequences[reference])
        distances[pair, : len(costs)] = costs
        rows, columns = path[-1, 0] + 1, path[-1, 1] + 1
        for step in range(len(path)):
            steps[end, 0] = pair * parts + path[step, 0] // PART_FRAMES
            steps[end, 1], steps[end, 2] = (
                spans[probe, 0] + path[step, 0],
                spans[reference, 0] + path[step, 1],
            )
            slopes[end] = frames_used(path, step) / (rows + columns) / (apart[step] + 1e-6)
            end += 1
    return distances, steps[:end], slopes[:end]


@compiled
def _pulls(moments: Frames, steps: Indices, slopes: Frames) -> Frames:
    pulls = np.zeros_like(moments)
    for step, slope in enumerate(slopes):
        one, other = moments[steps[step, 1]], moments[steps[step, 2]]
        for pull, sign in ((pulls[steps[step, 1]], slope), (pulls[steps[step, 2]], -slope)):
            for feature in range(len(pull)):
                pull[feature] += sign * (one[feature] - other[feature])
    return pulls
