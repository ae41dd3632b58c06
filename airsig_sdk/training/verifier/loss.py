"""Asks that one threshold part every genuine probe in a batch from every forgery."""

from itertools import combinations, product

import numpy as np
from torch import Tensor
from torch.nn.functional import softplus

from airsig_sdk.matching.similarity import NEAREST_PART, NEAREST_REFERENCES, Tolerance, log_distance
from airsig_sdk.training.verifier.episodes import FORGERIES, GENUINE, REFERENCES, WRITERS
from airsig_sdk.training.verifier.warping import Indices, WarpedParts

# Low, so that only probes near the threshold pull. Tuned by cross-validation on SVC 2004.
TEMPERATURE = 0.027
STRANGER_MARGIN, STRANGER_WEIGHT, BLANDNESS_WEIGHT = 0.2, 0.07, 0.1

_TAKES = REFERENCES + GENUINE + FORGERIES
_AMONG_REFERENCES = list(combinations(range(REFERENCES), 2))
_PROBES = list(product(range(REFERENCES, _TAKES), range(REFERENCES)))
_STRANGERS = [(_TAKES + REFERENCES + number, number) for number in range(GENUINE)]  # from the next writer
_KINDS = [_AMONG_REFERENCES, _PROBES, _STRANGERS]
_PAIRS = np.concatenate([np.concatenate(_KINDS) + writer * _TAKES for writer in range(WRITERS)])


def verification_loss(frames: Tensor, spans: Indices, tolerance: Tolerance) -> Tensor:
    distances, shares = (
        rows.unflatten(0, (WRITERS, -1))
        for rows in WarpedParts.apply(frames, spans, _PAIRS % (WRITERS * _TAKES))
    )
    sizes = list(map(len, _KINDS))
    own, probes, strangers = (distances * shares).sum(2).split(sizes, dim=1)
    distances, shares, probes = (
        rows.unflatten(1, (-1, REFERENCES))
        for rows in (distances.split(sizes, dim=1)[1], shares.split(sizes, dim=1)[1], probes)
    )
    as_a_whole = probes.sort(2).values[:, :, :NEAREST_REFERENCES].mean(2)
    best = distances.amin(2).maximum(NEAREST_PART * as_a_whole[:, :, None])
    apart = log_distance((best.log() * shares.mean(2)).sum(2), as_a_whole.log())
    apart = apart - tolerance.spread_power * own.mean(1, keepdim=True).log()
    forgers = _overlap(apart[:, :GENUINE], apart[:, GENUINE:])
    others = _overlap(probes[:, :GENUINE].log() + STRANGER_MARGIN, strangers.log())
    # Slow, smooth features agree between any two takes. This keeps the network from settling for those.
    blandness = own.log().mean().square()
    return forgers + STRANGER_WEIGHT * others + BLANDNESS_WEIGHT * blandness


def _overlap(near: Tensor, far: Tensor) -> Tensor:
    return softplus((near.reshape(-1, 1) - far.reshape(1, -1)) / TEMPERATURE).mean()
