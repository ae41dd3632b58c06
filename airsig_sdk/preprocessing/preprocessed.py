"""A sample preprocessed once, for the quality check, the matcher and the replay check alike."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import SampleError
from airsig_sdk.layout import Layout
from airsig_sdk.modality import MODALITIES
from airsig_sdk.preprocessing.cleaning import tracked_points
from airsig_sdk.preprocessing.resampling import MIN_FRAMES, gaussian, resampled
from airsig_sdk.preprocessing.rests import moving_frames, moving_shares
from airsig_sdk.preprocessing.strays import without_passing_hands, without_taps
from airsig_sdk.preprocessing.timing import frame_times, ordinary_frames, slowness_of
from airsig_sdk.sample import Sample, require_sample

Rows = NDArray[np.intp]

# Raise this when the same sample would give other features. A test holds it to that.
_REVISION = 3
VERSION = repr((_REVISION, [modality.pace for modality in MODALITIES.values()]))

MAX_FRAMES = 8_000
_USUAL_WRITING_SHARE = 0.85  # of a take's time, or more, in nearly all real takes
_LEAST_SLOWNESS = 0.2  # it bounds the frames of a take that is nearly all waiting


@dataclass(frozen=True, eq=False, repr=False)
class Preprocessed:
    """`points` and `track` have the rows named in `cleaning`. Those that `layout` lacks mean nothing."""

    sample: Sample
    layout: Layout
    rows: Rows  # of the sample: those that were tracked, and are no strays
    points: Floats  # a column for each of `rows`, without glitches
    times: Floats  # of the points, in frames
    frames: Rows  # in which the pen is not at rest
    track: Floats  # a column for each of `frames`
    slowness: float  # its duration over that at an ordinary speed; 1 without a clock

    def in_layout(self, layout: Layout) -> Preprocessed:
        """With only the channels of `layout`, which this one must cover."""
        if layout.clock == self.layout.clock:
            return replace(self, layout=layout)
        return preprocess(self.sample, layout)

    def moving_shares(self) -> Floats:
        """The share of each step between `points` in which the pen is not at rest."""
        return moving_shares(self.times, self.frames)


def preprocess(sample: Sample, layout: Layout | None = None) -> Preprocessed:
    """`layout` is the sample's own unless given. Raises `SampleError` for what cannot be matched at all."""
    layout = require_sample(sample).layout if layout is None else layout
    rows, points, times = _timed_points(sample, layout)
    pace = layout.modality.pace

    def at_pace(slowness: float) -> Preprocessed:
        paced = times / (slowness / pace.kept(slowness) if layout.clock else slowness)
        track = resampled(points, paced, gaussian(pace.smoothing_frames))
        if len(frames := moving_frames(track)) < MIN_FRAMES:
            frames = np.arange(track.shape[1])
        track = track.take(frames, axis=1)
        return Preprocessed(
            sample, layout, rows, points, paced, frames, track, slowness if layout.clock else 1.0
        )

    take = at_pace(slowness_of(points, times))
    for _ in range(2):
        # A long wait makes the writing seem slow, and that in turn blurs where the wait ends.
        if len(take.frames) >= _USUAL_WRITING_SHARE * take.times[-1]:
            break
        writing = np.concatenate([[0], np.cumsum(np.diff(times) * take.moving_shares())])
        take = at_pace(max(slowness_of(points, writing), _LEAST_SLOWNESS))
    return take


def _timed_points(sample: Sample, layout: Layout) -> tuple[Rows, Floats, Floats]:
    """The tracked rows, their points, and their times in frames."""
    modality, rows = layout.modality, sample.seen.nonzero()[0]
    if len(rows) == 0:
        raise SampleError("the sample has no tracked point: every tip position is non-finite (NaN)")
    t = sample.t if layout.clock else None
    if modality.contact:
        rows = rows[without_taps(sample.tip[rows], None if t is None else t[rows])]
    elif t is not None:
        rows = rows[without_passing_hands(sample.tip[rows], t[rows])]
    points = tracked_points(sample, layout, rows)
    if t is not None:
        times = frame_times(t[rows], points, modality)
    else:
        # Rows are taken as evenly spaced, and the whole as written at an ordinary speed.
        progress = (rows - rows[0]) / max(rows[-1] - rows[0], 1)
        times = progress * ordinary_frames(points, progress)
    if times[-1] > MAX_FRAMES:
        seconds = MAX_FRAMES / modality.pace.rate_hz
        raise SampleError(f"the sample is too long: the limit is {seconds:.0f} s of writing")
    return rows, points, times
