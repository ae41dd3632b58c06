"""The tolerances that a model is trained for, and that are written to its folder."""

from dataclasses import replace

from airsig_sdk.matching.similarity import Tolerance
from airsig_sdk.modality import AIR, FLAT, PAD

# Tuned by cross-validation on the training writers. Steadiness differs more between people in the air.
_IN_THE_AIR = Tolerance(
    typical_spread=0.67, most_spread=0.85, spread_power=0.68, enough_detail=68.0, detail_power=0.18
)
_BEFORE_A_WEBCAM = replace(
    _IN_THE_AIR, typical_spread=0.72, most_spread=0.95
)  # its noise adds to every distance
_ON_A_PAD = Tolerance(
    typical_spread=0.67,
    most_spread=0.9,
    spread_power=0.6,
    speed_power=0.09,
    enough_detail=74.0,
    detail_power=0.1,
)
TOLERANCES = {AIR.name: _IN_THE_AIR, FLAT.name: _BEFORE_A_WEBCAM, PAD.name: _ON_A_PAD}
