"""The rules around the matcher: which takes are fit to use, what is a copy, and how many tries one gets."""

from airsig_sdk.policy.enrolment import check_agreement, checked_takes
from airsig_sdk.policy.identification import SearchOutcome, classify_best, threshold_offset
from airsig_sdk.policy.lockout import Failures
from airsig_sdk.policy.quality import judge
from airsig_sdk.replay.check import Probe

__all__ = [
    "Failures",
    "Probe",
    "SearchOutcome",
    "check_agreement",
    "checked_takes",
    "classify_best",
    "judge",
    "threshold_offset",
]
