"""Recognise people by the signature they write in the air."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from airsig_sdk.errors import (
    AirSigError,
    AlreadyEnrolledError,
    CameraError,
    CaptureCancelledError,
    CaptureTimeoutError,
    EnrolmentError,
    FormatError,
    SampleError,
    SourceEndedError,
    StoreError,
    StoreKeyError,
    UsageError,
)
from airsig_sdk.layout import Layout
from airsig_sdk.modality import Kind
from airsig_sdk.reports import Action, AuditEntry, Health, Origin, UserInfo
from airsig_sdk.results import (
    Candidate,
    Enrolment,
    EnrolmentProgress,
    Flaw,
    Identification,
    Match,
    Quality,
    Reason,
    Verification,
)
from airsig_sdk.sample import Sample

if TYPE_CHECKING:
    from airsig_sdk.matching import Matcher
    from airsig_sdk.sdk import AirSig

__version__ = "0.2.0"
__all__ = [
    "Action",
    "AirSig",
    "AirSigError",
    "AlreadyEnrolledError",
    "AuditEntry",
    "CameraError",
    "Candidate",
    "CaptureCancelledError",
    "CaptureTimeoutError",
    "Enrolment",
    "EnrolmentError",
    "EnrolmentProgress",
    "Flaw",
    "FormatError",
    "Health",
    "Identification",
    "Kind",
    "Layout",
    "Match",
    "Matcher",
    "Origin",
    "Quality",
    "Reason",
    "Sample",
    "SampleError",
    "SourceEndedError",
    "StoreError",
    "StoreKeyError",
    "UsageError",
    "UserInfo",
    "Verification",
]

# ONNX Runtime otherwise reports to its makers, from a thread that makes a forked process hang when it exits.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# These bring in the database, the compiler and the network, which reading a file does not need.
_IMPORTED_LATE = {"AirSig": "airsig_sdk.sdk", "Matcher": "airsig_sdk.matching"}


def __getattr__(name: str) -> type:
    if name not in _IMPORTED_LATE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_IMPORTED_LATE[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_IMPORTED_LATE})
