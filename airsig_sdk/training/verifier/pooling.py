"""Fits the projection from pooled features to the embedding, by linear discriminant analysis."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.linalg import eigh

from airsig_sdk.matching.alignment import Frames
from airsig_sdk.matching.scorer import pooled
from airsig_sdk.training.verifier.episodes import GENUINE, REFERENCES, WRITERS, Source, draw_batch
from airsig_sdk.training.verifier.network import VerifierNetwork
from airsig_sdk.training.verifier.packing import Packed

EMBEDDING_SIZE = 96
_SHRINKAGE = 0.1


@torch.no_grad()
def fit_projection(network: VerifierNetwork, sources: Sequence[Source], batches: int, seed: int) -> Frames:
    """The directions in which writers differ most, beside how each varies between takes."""
    rng, drawn = np.random.default_rng(seed), []
    for _ in range(batches):
        batch = Packed(draw_batch(rng, sources)[1])
        frames = network(batch.features, batch)[0].numpy()
        takes = np.array([pooled(frames[:, first:end]) for first, end in batch.spans], np.float64)
        drawn.append(takes.reshape(WRITERS, -1, takes.shape[1])[:, : REFERENCES + GENUINE])
    writers = np.concatenate(drawn)
    centres = writers.mean(axis=1)
    within = np.cov(np.concatenate(writers - centres[:, np.newaxis]).T)
    within += _SHRINKAGE * within.diagonal().mean() * np.eye(len(within))
    directions = eigh(np.cov(centres.T), within)[1]
    return np.ascontiguousarray(directions.T[::-1][:EMBEDDING_SIZE], np.float32)
