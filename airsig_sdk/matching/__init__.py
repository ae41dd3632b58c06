"""From a preprocessed sample to a score: features, scorers, templates, calibration and the search index."""

from airsig_sdk.matching.calibration import SECURITY_LEVELS, Calibration
from airsig_sdk.matching.index import Index
from airsig_sdk.matching.matcher import Matcher
from airsig_sdk.matching.scorer import Scorer
from airsig_sdk.matching.template import MAX_REFERENCES, Template
from airsig_sdk.matching.tuned_dtw import TunedDtw

__all__ = [
    "MAX_REFERENCES",
    "SECURITY_LEVELS",
    "Calibration",
    "Index",
    "Matcher",
    "Scorer",
    "Template",
    "TunedDtw",
]
