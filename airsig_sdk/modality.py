"""What differs between signing in the air, before one camera, and on a pad."""

from dataclasses import dataclass, replace
from enum import StrEnum


class Kind(StrEnum):
    AIR = "air"
    PAD = "pad"


@dataclass(frozen=True)
class Pace:
    """How a signature is put on an even clock.

    Its slowness is its duration over that at an ordinary speed. The even track keeps only the square root
    of that, within `kept_range`, so that one model serves fast and slow sensors. The log of the slowness
    is a feature by itself, of this `weight`: a forger is usually slower than the owner.
    """

    rate_hz: float
    smoothing_frames: float
    weight: float
    kept_range: tuple[float, float]

    def kept(self, slowness: float) -> float:
        return min(max(slowness**0.5, self.kept_range[0]), self.kept_range[1])


@dataclass(frozen=True)
class ReplayLimits:
    """A sample is a copy if the rigid or the elastic fit to an earlier one leaves less error than this."""

    rigid: float
    elastic: float


@dataclass(frozen=True)
class Modality:
    """A user has one template for each modality, stored and calibrated under its `name`.

    With `contact`, the pen touches a surface: it has a pressure, and a gap in time is a pen lift.
    Without, a gap is lost tracking.
    """

    name: str
    kind: Kind
    contact: bool
    pace: Pace
    replay: ReplayLimits


# An arm in the air is about 2.5 times slower than fingers on a pad, so at these rates the two look alike.
_ARM_PACE = Pace(rate_hz=40.0, smoothing_frames=1.0, weight=0.2, kept_range=(0.6, 1.5))
_WEBCAM_PACE = replace(_ARM_PACE, smoothing_frames=2.0)
_FINGER_PACE = Pace(rate_hz=100.0, smoothing_frames=0.8, weight=0.4, kept_range=(0.78, 1.35))

AIR = Modality("air", Kind.AIR, False, _ARM_PACE, ReplayLimits(0.046, 0.078))
FLAT = Modality("flat", Kind.AIR, False, _WEBCAM_PACE, ReplayLimits(0.048, 0.063))
PAD = Modality("pad", Kind.PAD, True, _FINGER_PACE, ReplayLimits(0.033, 0.048))
MODALITIES = {modality.name: modality for modality in (AIR, FLAT, PAD)}
