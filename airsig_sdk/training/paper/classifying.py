"""Scores from a network with an output for each writer."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from airsig_sdk.arrays import Floats
from airsig_sdk.formats.renditions import POINTS, spline
from airsig_sdk.training.paper.fitting import Labelled, Progress, Schedule, fit, log_probabilities
from airsig_sdk.training.paper.protocol import Scores, Split, Takes
from airsig_sdk.training.paper.rows import Pen

_COLUMNS = {Pen.TIP: slice(0, 3), Pen.TAIL: slice(3, 6), Pen.BOTH: slice(0, 6)}


def classify(
    build: Callable[[int, int], nn.Module],
    takes: Split,
    pen: Pen,
    schedule: Schedule,
    progress: Progress,
) -> tuple[Scores, dict[str, float]]:
    """Trains `build(classes, channels)`. Also says what that took."""
    # One unit for the whole set, so that a signature's size still tells of its writer.
    unit = _centred(takes.training, pen)[..., :3].std() or 1.0

    def labelled(part: Takes) -> Labelled:
        return torch.from_numpy(_centred(part, pen) / unit).float(), torch.from_numpy(part.writers)

    training, validation, test, forgeries = map(
        labelled, (takes.training, takes.validation, takes.test, takes.forgeries)
    )
    network = build(takes.classes, training[0].shape[2])
    effort = fit(network, training, validation, schedule, progress)
    guesses = log_probabilities(network, torch.cat([test[0], forgeries[0]])).numpy()
    genuine, forged = np.split(guesses, [len(test[0])])
    scores = Scores(genuine, forged[np.arange(len(forged)), takes.forgeries.writers])
    return scores, {"parameters": sum(weights.numel() for weights in network.parameters()), **effort}


def _centred(takes: Takes, pen: Pen) -> Floats:
    """(takes, POINTS, channels) about each take's first ball, so that where someone stood says nothing."""
    balls = 2 if pen is Pen.BOTH else 1
    points = np.reshape([spline(take)[:, _COLUMNS[pen]] for take in takes.samples], (-1, POINTS, 3 * balls))
    return points - np.tile(points[..., :3].mean(axis=1, keepdims=True), balls)
