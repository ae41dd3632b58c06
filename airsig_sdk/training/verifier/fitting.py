"""The training loop."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from airsig_sdk.training.onnx_export import load_exported
from airsig_sdk.training.verifier.episodes import Source, draw_batch
from airsig_sdk.training.verifier.loss import verification_loss
from airsig_sdk.training.verifier.network import VerifierNetwork
from airsig_sdk.training.verifier.packing import Packed
from airsig_sdk.training.verifier.tolerances import TOLERANCES

LEARNING_RATE, WEIGHT_DECAY, WARM_UP_STEPS = 8e-3, 0.05, 20
FINE_TUNING_SHARE = 0.15  # of the learning rate
CHECKPOINT_STEPS = 200


def fit(
    sources: Sequence[Source],
    steps: int,
    seed: int,
    checkpoint: Path,
    advance: Callable[[int], None],
    start: Path | None = None,
) -> VerifierNetwork:
    """Goes on from `checkpoint` if it exists, to the same result as an unbroken run."""
    torch.manual_seed(seed)
    network, peak_rate = VerifierNetwork(), LEARNING_RATE
    if start is not None:
        load_exported(network, start)
        peak_rate *= FINE_TUNING_SHARE
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(max(0.0, 1 - 5 / steps)))
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=WEIGHT_DECAY)
    parts: tuple[Any, ...] = (network, average, optimiser)
    done = 0
    if checkpoint.exists():
        done, *states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    advance(done)
    for step in range(done, steps):
        rate = peak_rate * min((step + 1) / WARM_UP_STEPS, 1, 2 * (1 - step / steps) + 0.05)
        optimiser.param_groups[0]["lr"] = rate
        rng = np.random.default_rng([seed, step])
        torch.manual_seed(rng.integers(2**63))
        modality, takes = draw_batch(rng, sources)
        batch = Packed(takes)
        optimiser.zero_grad()
        verification_loss(
            network(batch.features, batch)[0], batch.spans, TOLERANCES[modality.name]
        ).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        average.update_parameters(network)
        advance(1)
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            unfinished = checkpoint.with_suffix(".part")
            torch.save([step + 1, *(part.state_dict() for part in parts)], unfinished)
            unfinished.replace(checkpoint)
    network.load_state_dict(average.module.state_dict())
    return network.eval()
