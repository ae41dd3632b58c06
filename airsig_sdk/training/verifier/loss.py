"""Asks that one threshold part every genuine probe in a batch from every forgery."""

from itertools import combinations, product

import numpy as np
from torch import Tensor
from torch.nn.functional import softplus

from airsig_sdk.matching.similarity import NEAREST_REFERENCES, Tolerance, dissimilarity
from airsig_sdk.training.verifier.episodes import FORGERIES, GENUINE, REFERENCES, WRITERS
from airsig_sdk.training.verifier.warping import Indices, WarpedCosts

# Low, so that only probes near the threshold pull. Tuned on SVC 2004 U1-U20.
TEMPERATURE = 0.035
STRANGER_MARGIN, STRANGER_WEIGHT, BLANDNESS_WEIGHT = 0.2, 0.1, 0.1

_TAKES = REFERENCES + GENUINE + FORGERIES
_AMONG_REFERENCES = list(combinations(range(REFERENCES), 2))
_PROBES = list(product(range(REFERENCES, _TAKES), range(REFERENCES)))
_STRANGERS = [(_TAKES + REFERENCES + number, number) for number in range(GENUINE)]  # from the next writer
_KINDS = [_AMONG_REFERENCES, _PROBES, _STRANGERS]
_PAIRS = np.concatenate([np.concatenate(_KINDS) + writer * _TAKES for writer in range(WRITERS)])


def verification_loss(frames: Tensor, spans: Indices, tolerance: Tolerance) -> Tensor:
    costs = WarpedCosts.apply(frames, spans, _PAIRS % (WRITERS * _TAKES)).unflatten(0, (WRITERS, -1))
    own, probes, strangers = costs.split(list(map(len, _KINDS)), dim=1)
    own, strangers = own.sum(2), strangers.sum(2)
    nearest = probes.unflatten(1, (-1, REFERENCES)).amin(2).sum(2)
    probes = probes.sum(2).view(WRITERS, -1, REFERENCES)
    spreads = tolerance.spread(own.sum(1, keepdim=True), len(_AMONG_REFERENCES))
    apart = dissimilarity(
        nearest, probes.sort(2).values[:, :, :NEAREST_REFERENCES].mean(2), spreads**tolerance.spread_power
    ).log()
    forgers = _overlap(apart[:, :GENUINE], apart[:, GENUINE:])
    others = _overlap(probes[:, :GENUINE].log() + STRANGER_MARGIN, strangers.log())
    # Slow, smooth features agree between any two takes. This keeps the network from settling for those.
    blandness = own.log().mean().square()
    return forgers + STRANGER_WEIGHT * others + BLANDNESS_WEIGHT * blandness


def _overlap(near: Tensor, far: Tensor) -> Tensor:
    return softplus((near.reshape(-1, 1) - far.reshape(1, -1)) / TEMPERATURE).mean()
