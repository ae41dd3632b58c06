"""The training loop of the paper's networks."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from math import ceil, inf

import torch
from torch import Tensor, nn

from airsig_sdk.errors import UsageError
from airsig_sdk.training.paper.augmentation import NO_TRANSFORM, TRANSFORMS, transformed
from airsig_sdk.training.paper.schedule import BATCH, EPOCHS, Progress, Schedule

Labelled = tuple[Tensor, Tensor]  # (takes, POINTS, channels), and each take's writer

_LEAST_VALIDATIONS = 4  # in a run, and within the patience
_LEAST_GAIN = 0.01  # a smaller fall in the validation loss does not prolong training


@dataclass
class _BestWeights:
    """The weights with the highest validation rank-1, and among those the lowest loss."""

    rank_1: float = -1.0
    loss: float = inf
    step: int = 0
    weights: dict[str, Tensor] = field(default_factory=dict)
    lowest_loss: float = inf
    improved_at: int = 0  # the last step at which either rank-1 or the loss improved

    def update(self, network: nn.Module, validation: Labelled, step: int) -> None:
        points, writers = validation
        outputs = log_probabilities(network, points)
        rank_1 = (outputs.argmax(1) == writers).double().mean().item()
        loss = nn.functional.nll_loss(outputs, writers).item()
        if rank_1 > self.rank_1 or loss < self.lowest_loss - _LEAST_GAIN:
            self.lowest_loss, self.improved_at = min(loss, self.lowest_loss), step
        if (rank_1, -loss) > (self.rank_1, -self.loss):
            self.rank_1, self.loss, self.step = rank_1, loss, step
            self.weights = deepcopy(network.state_dict())


def fit(
    network: nn.Module, training: Labelled, validation: Labelled, schedule: Schedule, progress: Progress
) -> dict[str, float]:
    """Train `network`, leave it with the weights that validated best, and report how far it got."""
    points, writers = training
    transforms = TRANSFORMS if schedule.augment else NO_TRANSFORM
    epoch = ceil(len(points) * len(transforms) / schedule.batch)
    steps = schedule.steps or EPOCHS * epoch
    patience = schedule.patience or steps
    between_validations = min(epoch, ceil(min(steps, patience) / _LEAST_VALIDATIONS))
    optimiser = torch.optim.Adam(network.parameters(), schedule.rate, fused=True)
    batches = _batches(len(points) * len(transforms), schedule.batch)
    best, stopped_early = _BestWeights(), False
    for step in range(1, steps + 1):
        copies = next(batches)
        takes, transform = copies // len(transforms), copies % len(transforms)
        batch = transformed(points[takes], transforms[transform])
        optimiser.zero_grad()
        with torch.autocast("cpu", torch.bfloat16, enabled=schedule.bfloat16):
            loss = nn.functional.cross_entropy(network.train()(batch), writers[takes])
        loss.backward()
        optimiser.step()
        progress(step, steps)
        if step % between_validations == 0 or step == steps:
            best.update(network, validation, step)
            if stopped_early := step - best.improved_at >= patience:
                break
    network.load_state_dict(best.weights)
    return {
        "steps": step,
        "epochs": step / epoch,
        "stopped_early": stopped_early,
        "best_step": best.step,
        "validation_rank_1": best.rank_1,
    }


@torch.no_grad()
def log_probabilities(network: nn.Module, points: Tensor) -> Tensor:
    """The log-softmax, as (takes, writers). Plain probabilities would round to 0 and 1, and tie."""
    outputs = torch.cat([network.eval()(batch) for batch in points.split(BATCH)])
    if not outputs.isfinite().all():
        raise UsageError("the network diverged: lower the learning rate")
    return outputs.double().log_softmax(1)


def _batches(count: int, size: int) -> Iterator[Tensor]:
    while True:
        yield from torch.randperm(count).split(size)
