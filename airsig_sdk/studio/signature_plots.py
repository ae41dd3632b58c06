"""Signatures as the page draws them: centred, at one size, and with where they depart from a reference."""

from typing import Any

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.matching import Template
from airsig_sdk.matching.alignment import Frames, align, distance
from airsig_sdk.matching.points import DIRECTION, LIFTED, TIP
from airsig_sdk.matching.track import even_track
from airsig_sdk.sample import Kind, Sample

Json = dict[str, Any]

PEN_RADII = 1.2  # the pen is drawn at one length, since matching ignores its real one
_SMOOTHING = np.hanning(9)


def figure(sample: Sample) -> Json:
    """The track that matching sees, in its own radii: `tip`, `tail` or None, and where it is `lifted`."""
    track = _doubled(even_track(sample, sample.layout))
    tip = track[TIP].T - track[TIP].mean(axis=1)
    tip /= np.sqrt((tip**2).sum(axis=1).mean()) or 1.0
    return {
        "flat": sample.kind is Kind.PAD,
        "tip": _listed(tip),
        "tail": _listed(tip + PEN_RADII * track[DIRECTION].T) if sample.layout.tail else None,
        "lifted": (track[LIFTED] > 0.5).tolist(),
    }


def comparison(sample: Sample, template: Template, probe: Frames) -> Json:
    """With the nearest `reference`, and each point's `departure`: 1 is as far as the user's own takes lie."""
    nearest = int(np.argmin([distance(probe, reference) for reference in template.references]))
    path, distances = align(probe, template.references[nearest])
    apart = np.bincount(path[:, 0], distances) / np.bincount(path[:, 0])
    padded = np.pad(apart, len(_SMOOTHING) // 2, "edge")
    apart = np.convolve(padded, _SMOOTHING / _SMOOTHING.sum(), "valid") / template.spread
    drawn = figure(sample)
    departure = np.interp(np.linspace(0, 1, len(drawn["tip"])), np.linspace(0, 1, len(apart)), apart)
    return drawn | {"departure": _listed(departure), "reference": figure(template.samples[nearest])}


def _doubled(track: Floats) -> Floats:
    """With a point on the curve between each two, so that a fast stroke is not drawn with corners."""
    padded = np.pad(track, ((0, 0), (1, 1)), "edge")
    between = (9 * (track[:, :-1] + track[:, 1:]) - padded[:, :-3] - padded[:, 3:]) / 16
    return np.insert(track, np.arange(1, track.shape[1]), between, axis=1)


def _listed(values: Floats) -> list[Any]:
    return values.round(3).tolist()
