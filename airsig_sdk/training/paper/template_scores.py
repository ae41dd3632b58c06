"""Scores from the rows that train on none of the writers: the training takes are their references."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from airsig_sdk.evaluation.scoring import encoded
from airsig_sdk.layout import Layout
from airsig_sdk.matching import Scorer
from airsig_sdk.training.paper.closed_set import ClosedSetScores, ClosedSetSplit
from airsig_sdk.training.paper.schedule import Progress


def template_scores(
    scorers: Sequence[Scorer], takes: ClosedSetSplit, layout: Layout, progress: Progress
) -> ClosedSetScores:
    """Score the test takes and forgeries against each writer's template, with that writer's scorer."""
    encode, tests, forgeries = cache(encoded), [], []
    for writer, scorer in enumerate(scorers):
        template = scorer.template(
            layout, [encode(scorer, layout, take) for take in takes.training.by(writer)]
        )
        probes = [encode(scorer, layout, take) for take in (*takes.test.samples, *takes.forgeries.by(writer))]
        scores = scorer.scores(template, scorer.distances(template.references, probes))
        tested, forged = np.split(scores, [len(takes.test.samples)])
        tests.append(tested)
        forgeries.append(forged)
        progress(writer + 1, len(scorers))
    return ClosedSetScores(np.column_stack(tests), np.concatenate(forgeries))
