"""Which channels of a sample carry information."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.modality import AIR, FLAT, MODALITIES, PAD, Kind, Modality

CHANNELS = ("tail", "pressure", "clock")
# A tail or a pressure seen for less of the track than this would be mostly interpolation.
MIN_SEEN_SHARE = 0.4
# In pen lengths, beyond what the tip's motion explains. The stillest real tails move three times as much.
MIN_TAIL_MOTION = 0.002


@dataclass(frozen=True)
class Layout:
    """The kind of a sample, and the optional channels that carry information in it.

    A `flat` sample was written in the air and has no depth, as one camera sees it.
    """

    kind: Kind
    tail: bool = False
    pressure: bool = False
    clock: bool = False
    flat: bool = False

    @classmethod
    def parse(cls, text: str) -> Layout:
        """The reverse of `str`. Raises `ValueError` for any other text."""
        name, *channels = text.split("+")
        if modality := MODALITIES.get(name):
            layout = cls(modality.kind, flat=modality is FLAT, **{one: one in channels for one in CHANNELS})
            if str(layout) == text:
                return layout
        raise ValueError(f"{text[:24]!r} is not a layout such as air+tail+clock")

    @property
    def modality(self) -> Modality:
        return PAD if self.kind is Kind.PAD else FLAT if self.flat else AIR

    @property
    def channels(self) -> tuple[str, ...]:
        return tuple(name for name in CHANNELS if getattr(self, name))

    def covers(self, other: Layout) -> bool:
        """Whether a sample of this layout has everything that one of `other` has."""
        return self == other or self & other == other

    def __and__(self, other: Layout) -> Layout:
        """This layout without the channels that `other` lacks."""
        return Layout(
            self.kind,
            self.tail and other.tail,
            self.pressure and other.pressure,
            self.clock and other.clock,
            self.flat,
        )

    def __str__(self) -> str:
        return "+".join((self.modality.name, *self.channels))


def tracked(points: Floats) -> NDArray[np.bool_]:
    return ~np.isnan(points @ np.ones(points.shape[1]))


def moves_by_itself(tail: Floats, tip: Floats, enough: float) -> bool:
    """Whether the tail was seen, and is more than a fixed point or a copy of the tip in another place."""
    both = np.hstack([tip, tail])
    both = both[tracked(both)]
    if len(both) < enough:
        return False
    axes = tip.shape[1]
    pen = both[:, axes:].copy()
    pen[:, :axes] -= both[:, :axes]
    both -= both.mean(axis=0)
    moments = both.T @ both
    own, shared = moments[:axes, :axes], moments[:axes, axes:]
    explained = shared.T @ np.linalg.solve(own + (1e-12 * own.trace() + 1e-300) * np.eye(axes), shared)
    return bool(np.trace(moments[axes:, axes:] - explained) > MIN_TAIL_MOTION**2 * np.vdot(pen, pen) > 0)


def varies(values: Floats | None, enough: float) -> bool:
    if values is None:
        return False
    known = values[~np.isnan(values)]
    return bool(len(known) >= enough and known.min() < known.max())
