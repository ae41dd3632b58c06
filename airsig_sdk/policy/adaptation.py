"""How a template follows its owner: which takes join it, and which of them it keeps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.matching import Matcher, Scorer, Template
from airsig_sdk.matching.alignment import Frames
from airsig_sdk.matching.similarity import Distances
from airsig_sdk.results import Match

# The newest this many added takes are kept. The enrolled ones always stay, so a forger cannot push them out.
ADDED_TAKES = 5
# Added takes may widen the enrolled takes' tolerance by at most this factor. Without a limit, one take that
# is unlike the rest would let strangers in.
MOST_WIDENING = 1.2
# No single take that nobody vouched for adds more than these points to a score, so a forger who got in once
# gains little by it. Tuned on SVC 2004 and mobisig: fewer turn more owners away.
MOST_FROM_ONE_TAKE = 2.0
# A forger who gets in seldom passes by this many points, and so seldom teaches the template their hand.
LEARNING_MARGIN = 2.0


def decide(matcher: Matcher, template: Template, distances: Distances, unvouched: Sequence[int]) -> Match:
    """`Matcher.decide`, for a template whose `unvouched` references joined it only by being accepted."""
    match = matcher.decide(template, distances)
    if not unvouched:
        return match
    nearest = min(unvouched, key=distances.totals[:, 0].__getitem__)
    others = np.array([one for one in range(len(template.references)) if one != nearest])
    without = matcher.scorer.subset(template, others)
    without = replace(without, tolerance=min(without.tolerance, template.tolerance))
    score = min(match.score, matcher.decide(without, distances.of(others)).score + MOST_FROM_ONE_TAKE)
    return Match(score, score >= matcher.threshold)


def should_learn(score: float, threshold: float) -> bool:
    """Whether an accepted signature joins the template."""
    return score >= threshold + LEARNING_MARGIN


def with_take(
    scorer: Scorer, template: Template, enrolled: int, features: Frames, distances: Floats
) -> tuple[Template, list[int]]:
    """Add a take, given its distances from the references, of which the first `enrolled` are enrolled.

    Also gives which of the references, with the take as the last, the new template has.
    """
    kept = [*range(enrolled), *newest(range(enrolled, len(template.references) + 1))]
    grown = scorer.subset(scorer.extended(template, features, distances), kept)
    if grown.tolerance <= template.tolerance:  # which was within the limit
        return grown, kept
    limit = MOST_WIDENING * as_enrolled(scorer, template, enrolled).tolerance
    return replace(grown, tolerance=min(grown.tolerance, limit)), kept


def as_enrolled(scorer: Scorer, template: Template, enrolled: int) -> Template:
    """The template of its first `enrolled` references alone."""
    return scorer.subset(template, range(enrolled))


def newest(added: Sequence[int]) -> Sequence[int]:
    """Those that are kept, of added takes that are listed oldest first."""
    return added[max(len(added) - ADDED_TAKES, 0) :]
