"""Signatures as the page draws them: centred, at one size, and with where they depart from a reference."""

from typing import Any

import numpy as np
from scipy.interpolate import make_interp_spline

from airsig_sdk.arrays import Floats
from airsig_sdk.matching import Template
from airsig_sdk.matching.alignment import Frames, align, parts, whole
from airsig_sdk.modality import AIR
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.preprocessing.cleaning import DIRECTION, LIFTED, TIP
from airsig_sdk.sample import Sample

Json = dict[str, Any]

PEN_RADII = 1.2  # the pen is drawn at one length, since matching ignores its real one
_SMOOTHING = np.hanning(9)


def figure(sample: Sample) -> Json:
    """The preprocessed track, centred and scaled to a radius of 1, as lists that the page can draw."""
    track = _doubled(preprocess(sample).track)
    tip = track[TIP].T - track[TIP].mean(axis=1)
    tip /= np.sqrt((tip**2).sum(axis=1).mean()) or 1.0
    return {
        "flat": sample.modality is not AIR,
        "tip": _listed(tip),
        "tail": _listed(tip + PEN_RADII * track[DIRECTION].T) if sample.layout.tail else None,
        "lifted": (track[LIFTED] > 0.5).tolist(),
    }


def comparison(sample: Sample, template: Template, probe: Frames) -> Json:
    """The sample's figure, the nearest `reference`, and each point's `departure` from that reference.

    A departure of 1 is the mean distance between the user's own takes.
    """
    nearest = int(np.argmin([whole(parts(probe, reference)) for reference in template.references]))
    path, distances, _ = align(probe, template.references[nearest])
    apart = np.bincount(path[:, 0], distances) / np.bincount(path[:, 0])
    count = len(template.references)
    spread = template.distances.sum() / (count * (count - 1))
    padded = np.pad(apart, len(_SMOOTHING) // 2, "edge")
    apart = np.convolve(padded, _SMOOTHING / _SMOOTHING.sum(), "valid") / spread
    drawn = figure(sample)
    departure = np.interp(np.linspace(0, 1, len(drawn["tip"])), np.linspace(0, 1, len(apart)), apart)
    return drawn | {"departure": _listed(departure), "reference": figure(template.takes[nearest].sample)}


def _doubled(track: Floats) -> Floats:
    """Add a point on the curve between each two, so that a fast stroke is not drawn with corners."""
    frames = np.arange(2 * track.shape[1] - 1)
    return make_interp_spline(frames[::2], track, axis=1)(frames)


def _listed(values: Floats) -> list[Any]:
    return values.round(3).tolist()
