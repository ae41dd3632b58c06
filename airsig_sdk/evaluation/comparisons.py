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
        self.scorer, self._layout, self._references = scorer, layout, references
        self._mutual = scorer.mutual_distances(references)
        self.distances = scorer.distances(references, probes)

    def template(self, rows: NDArray[np.intp]) -> Template:
        references = [self._references[row] for row in rows]
        return self.scorer.template(self._layout, references, self._mutual[np.ix_(rows, rows)])
