"""Whether one take can be a signature at all.

Each limit lies well outside what real takes show. The figure beside it is the most extreme take of
air-signatures w01-w30, and after it, where it applies to pads, that of SVC 2004 and mobisig.
"""

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.policy import shape
from airsig_sdk.preprocessing import Preprocessed
from airsig_sdk.results import Flaw, Quality
from airsig_sdk.sample import Sample

MIN_TRACKED_SHARE = 0.5  # of the rows; 0.997
MAX_GAP_SHARE = 0.7  # of the time; 0.38
GAP_SECONDS = 0.25
MIN_POINTS = 12  # 157, 58
MAX_ROUGHNESS = 1.0  # 0.17, 0.43
MIN_RADIUS_PEN_LENGTHS = 0.01  # 0.27
MIN_BREADTH = 0.03  # 0.08, 0.14
MAX_DIRECTNESS = 0.85  # 0.42, 0.44

_DOT = Quality(Flaw.DOT, "it is only a dot: the pen hardly moved")


def judge(take: Preprocessed) -> Quality:
    sample = take.sample
    points = sample.tip.take(take.rows, axis=0)
    if _is_mostly_lost(sample):
        return Quality(Flaw.LOST, "the track is mostly lost: keep the pen in the sensor's view")
    if shape.radius(points) == 0:
        return _DOT
    if len(points) < MIN_POINTS:
        return Quality(Flaw.TOO_SHORT, f"it is too short: a signature has at least {MIN_POINTS} points")
    if _is_held_still(sample, points):
        return _DOT
    outline = shape.outline(points)
    narrowest = max(MIN_BREADTH, shape.jitter(points))  # noise alone gives a line some breadth
    if shape.breadth(outline) < narrowest or shape.directness(outline) > MAX_DIRECTNESS:
        return Quality(Flaw.LINE, "it is little more than a straight line, which anyone could copy")
    return Quality()


def _is_mostly_lost(sample: Sample) -> bool:
    if np.count_nonzero(sample.seen) < MIN_TRACKED_SHARE * len(sample):
        return True
    if sample.modality.contact or sample.t is None:
        return False
    # Some trackers give no row at all while the pen is lost. On a pad, such gaps are pen lifts.
    steps = np.maximum(np.diff(sample.t[sample.seen]), 0)
    return bool(steps[steps > GAP_SECONDS].sum() > MAX_GAP_SHARE * steps.sum())


def _is_held_still(sample: Sample, points: Floats) -> bool:
    if shape.roughness(points) > MAX_ROUGHNESS:
        return True
    if sample.modality.contact or sample.tail is None:
        return False
    # Slow drift looks like a small signature, unless the pen's length gives the scale.
    return shape.radius(points) < MIN_RADIUS_PEN_LENGTHS * shape.mean_distance(sample.tip, sample.tail)
