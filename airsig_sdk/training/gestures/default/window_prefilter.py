"""Training the prefilter: a tiny network that learns which windows the classifier might accept."""

import numpy as np
import torch
from torch import nn
from torch.nn.functional import softplus

from airsig_sdk.gestures.default.perceptrons import PREFILTER, SHARE
from airsig_sdk.training.gestures.default.real_motion import RealMotion
from airsig_sdk.training.gestures.default.training_streams import random_stream
from airsig_sdk.training.gestures.default.window_classifier import perceptron
from airsig_sdk.training.gestures.default.window_labels import label_windows

RECALL = 0.995  # of the windows to which the classifier gives a logit above 0
BATCH, LEARNING_RATE = 256, 6e-3
SAMPLED = 15  # windows of a stream that are tried, besides its command's


def train_prefilter(classifier: nn.Module, real: RealMotion, streams: int, seed: int) -> nn.Module:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    tried = []
    for _ in range(streams):
        each = label_windows(rng, random_stream(rng, real))
        tried.append(each.windows[np.append(each.bag, rng.permutation(len(each.windows))[:SAMPLED])])
    windows = torch.from_numpy(np.concatenate(tried))
    with torch.no_grad():
        logits = torch.cat([classifier(part)[:, :SHARE].amax(dim=1) for part in windows.split(2048)])
    passes, drops = windows[logits > 0], windows[logits < -2]
    prefilter = perceptron(PREFILTER)
    if not len(passes) or not len(drops):  # the classifier has learnt nothing yet, so pass everything
        return _shifted(prefilter, -1e3)
    optimiser = torch.optim.AdamW(prefilter.parameters(), weight_decay=0.05, fused=True)
    for step in range(steps := streams // 2):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / steps)
        good, bad = (prefilter(part[rng.integers(len(part), size=BATCH)]) for part in (passes, drops))
        optimiser.zero_grad()
        (softplus(-good).mean() + softplus(bad).mean()).backward()
        optimiser.step()
    return _shifted(prefilter, prefilter(passes).detach().quantile(1 - RECALL).item())


@torch.no_grad()
def _shifted(prefilter: nn.Module, threshold: float) -> nn.Module:
    """Move the output so that `threshold` becomes 0."""
    *_, bias = prefilter.parameters()
    bias.sub_(threshold)
    return prefilter
