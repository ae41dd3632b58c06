"""The tolerances that a model is trained for, and that are written to its folder."""

from airsig_sdk.matching.similarity import Tolerance
from airsig_sdk.modality import AIR, FLAT, PAD

# Tuned by cross-validation on the training writers. Steadiness differs more between people in the air.
_IN_THE_AIR = Tolerance(most_spread=0.7, spread_power=0.7, enough_detail=58.0, detail_power=0.18)
_ON_A_PAD = Tolerance(most_spread=0.8, spread_power=0.55, enough_detail=65.0, detail_power=0.08)
TOLERANCES = {AIR.name: _IN_THE_AIR, FLAT.name: _IN_THE_AIR, PAD.name: _ON_A_PAD}
