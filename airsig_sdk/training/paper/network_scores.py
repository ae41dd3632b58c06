"""Scores from a network with an output for each writer."""

import numpy as np
import torch

from airsig_sdk.arrays import Floats
from airsig_sdk.formats.renditions import POINTS, spline
from airsig_sdk.training.paper.classifier_training import Labelled, fit, log_probabilities
from airsig_sdk.training.paper.closed_set import ClosedSetScores, ClosedSetSplit, LabelledTakes
from airsig_sdk.training.paper.networks import NetworkBuilder
from airsig_sdk.training.paper.rows import PenEnd
from airsig_sdk.training.paper.schedule import Progress, Schedule

_COLUMNS = {PenEnd.TIP: slice(0, 3), PenEnd.TAIL: slice(3, 6), PenEnd.BOTH: slice(0, 6)}


def network_scores(
    build: NetworkBuilder,
    takes: ClosedSetSplit,
    pen: PenEnd,
    schedule: Schedule,
    seed: int,
    progress: Progress,
) -> tuple[ClosedSetScores, dict[str, float]]:
    """Train a network and score the test takes and forgeries. Also returns a summary of the training."""
    # One unit for the whole set, so that the network can still use a signature's size.
    unit = _centred(takes.training, pen)[..., :3].std() or 1.0

    def labelled(part: LabelledTakes) -> Labelled:
        return torch.from_numpy(_centred(part, pen) / unit).float(), torch.from_numpy(part.writers)

    training, validation, test, forgeries = map(
        labelled, (takes.training, takes.validation, takes.test, takes.forgeries)
    )
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        network = build(takes.classes, training[0].shape[2])
        summary = fit(network, training, validation, schedule, progress)
    outputs = log_probabilities(network, torch.cat([test[0], forgeries[0]])).numpy()
    genuine, forged = np.split(outputs, [len(test[0])])
    scores = ClosedSetScores(genuine, forged[np.arange(len(forged)), takes.forgeries.writers])
    return scores, {"parameters": sum(weights.numel() for weights in network.parameters()), **summary}


def _centred(takes: LabelledTakes, pen: PenEnd) -> Floats:
    """(takes, POINTS, channels), each take centred so that where its writer stood is no clue."""
    balls = 2 if pen is PenEnd.BOTH else 1
    points = np.reshape([spline(take)[:, _COLUMNS[pen]] for take in takes.samples], (-1, POINTS, 3 * balls))
    return points - np.tile(points[..., :3].mean(axis=1, keepdims=True), balls)
