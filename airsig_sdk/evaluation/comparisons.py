"""Every distance that a protocol or a calibration needs for one writer, measured once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.layout import Layout
from airsig_sdk.matching import Scorer, Template
from airsig_sdk.matching.alignment import Frames


class Comparisons:
    """The distances of the probes from every take that may be a reference."""

    def __init__(
        self, scorer: Scorer, layout: Layout, references: Sequence[Frames], probes: Sequence[Frames]
    ) -> None:
        self.scorer, self._all = scorer, scorer.template(layout, references)
        self.distances = scorer.distances(references, probes)

    def template(self, rows: NDArray[np.intp]) -> Template:
        return self.scorer.subset(self._all, rows)
