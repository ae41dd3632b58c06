"""The classifier's training loop. Each round makes new streams and mines them for hard negatives."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.functional import softplus

from airsig_sdk.gestures.default.path_windows import CONTEXT, MIRROR_X, MIRROR_Z
from airsig_sdk.gestures.default.perceptrons import NAMES, SHARE
from airsig_sdk.training.gestures.default.real_motion import RealMotion
from airsig_sdk.training.gestures.default.training_streams import random_stream
from airsig_sdk.training.gestures.default.window_labels import label_windows

STREAMS, STEPS = 1000, 40  # in a round
REPLAYED = 50  # recent rounds whose examples are still trained on
HARDEST = 3  # negatives kept of a stream, besides a random one; twice as many if it holds no command
BAGS, NEGATIVES = 128, 896  # in a step
FALSE_ALARM_COST = 4
SWAPPED_CONTEXT = 0.25  # of the windows, as new people come to a command in ways that the streams lack
WEIGHT_DECAY = 0.05
CHECKPOINT_ROUNDS = 50


class MinedExamples(NamedTuple):
    bags: Tensor
    commands: Tensor
    shares: Tensor
    negatives: Tensor
    negative_for: Tensor


def perceptron(widths: tuple[int, ...]) -> nn.Module:
    parts = [part for sizes in pairwise(widths) for part in (nn.Linear(*sizes), nn.ReLU())]
    return nn.Sequential(*parts[:-1])


def outputs_of(network: nn.Module, windows: Tensor) -> Tensor:
    """Run in bfloat16, which takes under half the time on processors that have it."""
    with torch.autocast("cpu", torch.bfloat16):
        return network(windows).float()


def train_classifier(
    network: nn.Module,
    real: RealMotion,
    rounds: int,
    learning_rate: float,
    seed: int,
    checkpoint: Path,
    advance: Callable[[int], None],
) -> None:
    """Train `network` in place. It goes on from `checkpoint`, to the same result as an unbroken run."""
    *hidden, _ = (weight for weight in network.parameters() if weight.ndim == 2)
    rest = [weight for weight in network.parameters() if all(weight is not each for each in hidden)]
    optimisers = [
        torch.optim.Muon(hidden, weight_decay=WEIGHT_DECAY, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0, fused=True),
    ]
    saved: list[nn.Module | torch.optim.Optimizer] = [network, *optimisers]
    done, replay = 0, []
    if checkpoint.exists():
        done, kept, *states = torch.load(checkpoint)
        replay = [MinedExamples(*each) for each in kept]
        for part, state in zip(saved, states, strict=True):
            part.load_state_dict(state)
    advance(done)
    for number in range(done, rounds):
        rng = np.random.default_rng([seed, rounds, number])
        replay = [*replay[1 - REPLAYED :], _mine(rng, real, network)]
        rate = learning_rate * min((number + 1) / 5, 1, 1.2 * (1 - number / rounds))
        for _ in range(STEPS):
            network.zero_grad()
            _loss(rng, network, replay).backward()
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate
                optimiser.step()
        advance(1)
        if (finished := number + 1 == rounds) or (number + 1) % CHECKPOINT_ROUNDS == 0:
            kept = [] if finished else [tuple(each) for each in replay]
            states = [part.state_dict() for part in saved]
            torch.save([number + 1, kept, *states], unfinished := checkpoint.with_suffix(".part"))
            unfinished.replace(checkpoint)


@torch.no_grad()
def _mine(rng: Generator, real: RealMotion, network: nn.Module) -> MinedExamples:
    """From new streams: each command's bag of windows, and the negatives that score highest."""
    bags, commands, shares, negatives, negative_for = [], [], [], [], []
    for count in np.diff([*range(0, STREAMS, 20), STREAMS]):  # a batch this small stays in the cache
        streams = [random_stream(rng, real) for _ in range(count)]
        labelled = [label_windows(rng, stream) for stream in streams]
        logits = _logits(network, np.concatenate([each.windows for each in labelled]))
        parts = np.split(logits, np.cumsum([len(each.windows) for each in labelled[:-1]]))
        for stream, (windows, negative, bag, share), scores in zip(streams, labelled, parts, strict=True):
            if stream.command and len(bag):
                bags.append(windows[bag])
                commands.append(NAMES.index(stream.command))
                shares.append(share)
            if len(windows):
                order = np.argsort(-np.where(negative, scores, -np.inf).max(axis=1), stable=True)
                kept = [*order[: HARDEST * (1 if stream.command else 2)], rng.integers(len(windows))]
                negatives.append(windows[kept])
                negative_for.append(negative[kept])
    return MinedExamples(
        torch.from_numpy(np.array(bags)).bfloat16(),
        torch.tensor(commands),
        torch.from_numpy(np.array(shares, np.float32)),
        torch.from_numpy(np.vstack(negatives)).bfloat16(),
        torch.from_numpy(np.vstack(negative_for)),
    )


def _logits(network: nn.Module, windows: np.ndarray) -> np.ndarray:
    # torch prepares its kernels anew for each size of batch, so the rows are padded to few sizes.
    padded = np.pad(windows, ((0, -len(windows) % 512), (0, 0)))
    return outputs_of(network, torch.from_numpy(padded))[: len(windows), :SHARE].numpy()


def _loss(rng: Generator, network: nn.Module, replay: list[MinedExamples]) -> Tensor:
    one, other = (replay[index] for index in rng.integers(len(replay), size=2))
    chosen = torch.from_numpy(rng.integers(len(one.bags), size=BAGS))
    against = torch.from_numpy(rng.integers(len(other.negatives), size=NEGATIVES))
    mirror = torch.from_numpy(MIRROR_X ** rng.integers(2) * MIRROR_Z ** rng.integers(2)).bfloat16()
    windows = torch.cat([one.bags[chosen].flatten(0, 1), other.negatives[against]]) * mirror
    takers, givers = (rng.permutation(len(windows))[: int(SWAPPED_CONTEXT * len(windows))] for _ in range(2))
    windows[takers, CONTEXT] = windows[givers, CONTEXT]
    outputs = outputs_of(network, windows)
    positive, negative = outputs[:-NEGATIVES].unflatten(0, (BAGS, -1)), outputs[-NEGATIVES:, :SHARE]
    logits = positive[torch.arange(BAGS), :, one.commands[chosen]]
    # Two neighbours in a bag are enough, so the network may wait while a figure could still become another.
    best = (logits[:, 1:] + logits[:, :-1]).amax(dim=1) / 2
    missed = softplus(-best).mean() + 0.15 * softplus(-logits).mean()
    false = (softplus(negative) * other.negative_for[against]).sum(dim=1).mean()
    return missed + FALSE_ALARM_COST * false + (positive[..., SHARE] - one.shares[chosen]).abs().mean()
