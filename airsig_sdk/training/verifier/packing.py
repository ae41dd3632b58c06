"""Signatures of different lengths, laid end to end so that a batch is one sequence and wastes no padding."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from airsig_sdk.matching.alignment import Frames

STRIDE = 2  # frames of features in a moment of the network's output
GAP_MOMENTS = 4  # a slit reaches no further
_EPSILON = 1e-3


class Single:
    """One signature by itself, as the exported network sees it."""

    def normalised(self, hidden: Tensor) -> Tensor:
        return functional.instance_norm(hidden, eps=_EPSILON)


class Packed(Single):
    """Gives each signature the same result as `Single` would. `spans` has their first and end moments."""

    def __init__(self, sequences: Sequence[Frames]) -> None:
        lengths = np.array([-(-sequence.shape[1] // STRIDE) for sequence in sequences])
        ends = np.cumsum(lengths + GAP_MOMENTS)
        self.spans = np.column_stack([ends - lengths, ends])
        # Few distinct sizes, since torch prepares its convolutions anew for each.
        moments = -(-ends[-1] // 256) * 256
        features = np.zeros((1, len(sequences[0]), moments * STRIDE), np.float32)
        owners = np.full(moments, len(sequences))  # the gaps belong to one more
        for number, (sequence, (first, end)) in enumerate(zip(sequences, self.spans, strict=True)):
            features[0, :, first * STRIDE : first * STRIDE + sequence.shape[1]] = sequence
            owners[first:end] = number
        self.features, self._owners = torch.from_numpy(features), torch.from_numpy(owners)
        self._lengths = torch.bincount(self._owners)[:, None]

    def normalised(self, hidden: Tensor) -> Tensor:
        moments = hidden[0].T.contiguous()
        centred = moments - self._means(moments).index_select(0, self._owners)
        scales = (self._means(centred.square()) + _EPSILON).rsqrt()
        return (centred * scales.index_select(0, self._owners)).T[None]

    def _means(self, moments: Tensor) -> Tensor:
        sums = moments.new_zeros(len(self._lengths), moments.shape[1]).index_add(0, self._owners, moments)
        return sums / self._lengths
