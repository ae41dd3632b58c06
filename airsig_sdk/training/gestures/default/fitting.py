"""The training loop. Each round draws new scenes, and keeps the views that most tempt the network."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.functional import softplus

from airsig_sdk.gestures.default.network import JUDGE, SHARE
from airsig_sdk.gestures.default.views import MIRROR_X, MIRROR_Z
from airsig_sdk.training.gestures.default.corpus import Corpus
from airsig_sdk.training.gestures.default.scenes import draw_scene
from airsig_sdk.training.gestures.default.training_examples import teach

SCENES, STEPS = 600, 100  # a round
REMEMBERED = 60  # rounds whose views are still learnt from
TEMPTING, ORDINARY = 4, 1  # views kept of a scene; with no command in it, twice as many tempting ones
TRIED = 100  # views of a scene, at most, among which the tempting ones are sought
BAGS, DENIALS = 40, 360  # a step
LEARNING_RATE, WEIGHT_DECAY = 2.5e-3, 0.05
CHECKPOINT_ROUNDS = 50

Round = tuple[Tensor, ...]  # bags, their commands and shares; other views, and what is denied them


def dense(widths: tuple[int, ...]) -> nn.Module:
    parts = [part for sizes in pairwise(widths) for part in (nn.Linear(*sizes), nn.ReLU())]
    return nn.Sequential(*parts[:-1])


def fit(
    corpus: Corpus, rounds: int, seed: int, checkpoint: Path, advance: Callable[[int], None]
) -> nn.Module:
    """The judge. Goes on from `checkpoint` if it exists, to the same result as an unbroken run."""
    torch.manual_seed(seed)
    network = dense(JUDGE)
    optimiser = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True
    )
    done, memory = 0, []
    if checkpoint.exists():
        done, memory, learnt, moments = torch.load(checkpoint)
        network.load_state_dict(learnt)
        optimiser.load_state_dict(moments)
    advance(done)
    for number in range(done, rounds):
        rng = np.random.default_rng([seed, number])
        memory = [*memory[1 - REMEMBERED :], _gather(rng, corpus, network)]
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(
            (number + 1) / 3, 1, 1.5 * (1 - number / rounds)
        )
        for _ in range(STEPS):
            optimiser.zero_grad()
            _loss(rng, network, memory[rng.integers(len(memory))]).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
        advance(1)
        if (number + 1) % CHECKPOINT_ROUNDS == 0 or number + 1 == rounds:
            unfinished = checkpoint.with_suffix(".part")
            torch.save([number + 1, memory, network.state_dict(), optimiser.state_dict()], unfinished)
            unfinished.replace(checkpoint)
    return network


@torch.no_grad()
def _gather(rng: Generator, corpus: Corpus, network: nn.Module) -> Round:
    bags, commands, shares, others, denials = [], [], [], [], []
    for _ in range(SCENES):
        scene = draw_scene(rng, corpus)
        lesson = teach(rng, scene)
        if len(lesson.bag):
            bags.append(lesson.views[lesson.bag])
            commands.append(scene.command)
            shares.append(lesson.shares)
        more = 1 if len(lesson.bag) else 2
        rows = rng.permutation(np.flatnonzero(lesson.denied.any(axis=1)))[: more * TRIED]
        if len(rows):
            logits = network(torch.from_numpy(lesson.views[rows]))[:, :SHARE].numpy()
            temptation = np.where(lesson.denied[rows], logits, -np.inf).max(axis=1)
            kept = np.append(rows[np.argsort(-temptation)[: more * TEMPTING]], rows[:ORDINARY])
            others.append(lesson.views[kept])
            denials.append(lesson.denied[kept])
    parts = (
        np.array(bags),
        np.array(commands),
        np.array(shares, np.float32),
        np.vstack(others),
        np.vstack(denials),
    )
    return tuple(map(torch.as_tensor, parts))


def _loss(rng: Generator, network: nn.Module, remembered: Round) -> Tensor:
    chosen, denied = (
        rng.integers(len(remembered[0]), size=BAGS),
        rng.integers(len(remembered[3]), size=DENIALS),
    )
    bags, commands, shares = (part[chosen] for part in remembered[:3])
    others, denials = (part[denied] for part in remembered[3:])
    mirror = torch.from_numpy(MIRROR_X ** rng.integers(2) * MIRROR_Z ** rng.integers(2)).float()
    outputs = network(torch.cat([bags.flatten(0, 1), others]) * mirror)
    found, tempted = outputs[:-DENIALS].unflatten(0, (BAGS, -1)), outputs[-DENIALS:, :SHARE]
    logits = found[torch.arange(BAGS), :, commands]
    # One view of a bag is enough, so the network may wait while a figure could still become another.
    missed = softplus(-logits.amax(dim=1)).mean() + 0.3 * softplus(-logits).mean()
    false = (softplus(tempted) * denials).sum(dim=1).mean()
    return missed + 4 * false + 2 * (found[..., SHARE] - shares).abs().mean()
