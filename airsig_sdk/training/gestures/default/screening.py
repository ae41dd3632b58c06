"""The screen: a tiny network that learns which views the judge might take for a command."""

import numpy as np
import torch
from torch import nn
from torch.nn.functional import softplus

from airsig_sdk.gestures.default.network import SCREEN, SHARE
from airsig_sdk.training.gestures.default.corpus import Corpus
from airsig_sdk.training.gestures.default.fitting import dense
from airsig_sdk.training.gestures.default.scenes import draw_scene
from airsig_sdk.training.gestures.default.training_examples import teach

PASSED = 0.99  # of the views to which the judge gives a logit above 0
BATCH, LEARNING_RATE = 256, 6e-3
OTHERS = 30  # views kept of a scene, besides those


def fit_screen(corpus: Corpus, judge: nn.Module, scenes: int, seed: int) -> nn.Module:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    wanted, unwanted = [], []
    for _ in range(scenes):
        views = torch.from_numpy(teach(rng, draw_scene(rng, corpus)).views)
        with torch.no_grad():
            logits = judge(views)[:, :SHARE].amax(dim=1)
        wanted.append(views[logits > 0])
        others = views[logits < -2]
        unwanted.append(others[rng.permutation(len(others))[:OTHERS]])
    passes, drops = torch.cat(wanted), torch.cat(unwanted)
    screen = dense(SCREEN)
    if not len(passes) or not len(drops):  # a judge that has learnt nothing yet: pass everything
        return _shifted(screen, -1e3)
    optimiser = torch.optim.AdamW(screen.parameters(), weight_decay=0.02, fused=True)
    for step in range(scenes):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / scenes)
        good, bad = (screen(views[rng.integers(len(views), size=BATCH)]) for views in (passes, drops))
        optimiser.zero_grad()
        (softplus(-good).mean() + softplus(bad).mean()).backward()
        optimiser.step()
    return _shifted(screen, screen(passes).detach().quantile(1 - PASSED).item())


@torch.no_grad()
def _shifted(screen: nn.Module, cut: float) -> nn.Module:
    *_, bias = screen.parameters()
    bias.sub_(cut)
    return screen
