"""The baseline: dynamic time warping on weighted plain features, with no network."""

import numpy as np

from airsig_sdk.layout import Layout
from airsig_sdk.matching.alignment import Frames
from airsig_sdk.matching.features import PLAIN_WEIGHTS, features
from airsig_sdk.matching.scorer import Scorer
from airsig_sdk.matching.similarity import Tolerance
from airsig_sdk.preprocessing import Preprocessed


class TunedDtw(Scorer):
    name = f"dtw {PLAIN_WEIGHTS}"

    def encode(self, take: Preprocessed) -> Frames:
        weights = np.array(list(PLAIN_WEIGHTS.values()), np.float32)
        return features(take)[list(PLAIN_WEIGHTS)] * weights[:, np.newaxis]

    def tolerance(self, layout: Layout) -> Tolerance:
        return Tolerance(speed_power=0.25 if layout.modality.contact and layout.clock else 0.0)
