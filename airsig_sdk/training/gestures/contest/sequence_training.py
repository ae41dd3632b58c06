"""The training loop of the contest's networks."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from math import ceil, inf

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from airsig_sdk.errors import UsageError
from airsig_sdk.training.gestures.contest.methods import Budget

Example = tuple[Tensor, Tensor]  # (frames, features), and a class for each frame

NO_GESTURE = 0
UNLABELLED = -100  # the class that torch's cross-entropy skips
CHECKS = 20  # how often in a run the metric is measured


@dataclass(frozen=True)
class Hyperparameters:
    epochs: int
    batch: int
    rate: float = 1e-3
    optimiser: Callable[..., torch.optim.Optimizer] = torch.optim.Adam
    loss: Callable[[Tensor, Tensor], Tensor] = nn.functional.cross_entropy
    decay_epochs: float = inf  # the rate falls tenfold after each such stretch
    crop: int | None = None  # train on random stretches of this many frames
    metric: Callable[[Tensor, Tensor], float] | None = None  # keep the best weights by this, not the last


def fit(
    network: nn.Module,
    examples: Sequence[Example],
    settings: Hyperparameters,
    budget: Budget,
    validation: Sequence[Example] = (),
) -> None:
    """Train `network`. The metric is measured on `validation`, or without any on the examples."""
    epoch = ceil(len(examples) / settings.batch)
    steps = budget.steps or settings.epochs * epoch
    optimiser = settings.optimiser(network.parameters(), lr=settings.rate)
    best, weights = -inf, None
    for step, batch in zip(range(1, steps + 1), _batches(examples, settings), strict=False):
        # A shorter budget runs through the same decay, faster.
        decays = (step - 1) / steps * settings.epochs // settings.decay_epochs
        optimiser.param_groups[0]["lr"] = settings.rate * 0.1**decays
        optimiser.zero_grad()
        loss = settings.loss(*_labelled_frames(network.train(), batch))
        if not loss.isfinite():
            raise UsageError("training diverged: check the recordings for wild values")
        loss.backward()
        optimiser.step()
        if settings.metric and (step % ceil(steps / CHECKS) == 0 or step == steps):
            with torch.no_grad():
                metric = settings.metric(*_labelled_frames(network.eval(), validation or examples))
            if metric >= best:
                best, weights = metric, deepcopy(network.state_dict())
        budget.progress(step, steps)
    if weights:
        network.load_state_dict(weights)


def labelled_at_end(features: Tensor, label: int) -> Example:
    """An example with a label on its last frame only."""
    return features, torch.tensor([UNLABELLED] * (len(features) - 1) + [label])


def _labelled_frames(network: nn.Module, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
    features = pad_sequence([features for features, _ in examples], batch_first=True)
    labels = pad_sequence([labels for _, labels in examples], batch_first=True, padding_value=UNLABELLED)
    labelled = labels != UNLABELLED
    return network(features)[0][labelled], labels[labelled]


def _batches(examples: Sequence[Example], settings: Hyperparameters) -> Iterator[list[Example]]:
    while True:
        for chosen in torch.randperm(len(examples)).split(settings.batch):
            yield [_cropped(examples[index], settings.crop) for index in chosen.tolist()]


def _cropped(example: Example, frames: int | None) -> Example:
    features, labels = example
    if frames is None or len(labels) <= frames:
        return example
    start = int(torch.randint(len(labels) - frames + 1, ()))
    return features[start : start + frames], labels[start : start + frames]
