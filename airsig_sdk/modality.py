"""What differs between signing in the air, before one camera, and on a pad."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    AIR = "air"
    PAD = "pad"


@dataclass(frozen=True)
class Pace:
    """How a signature is put on an even clock.

    Its slowness is its duration over that at an ordinary speed. Matching sees the slowness raised to
    `kept_power`, then limited to `kept_range`.
    """

    rate_hz: float
    smoothing_frames: float
    kept_power: float = 1.0
    kept_range: tuple[float, float] = (0.0, float("inf"))

    def kept(self, slowness: float) -> float:
        return min(max(slowness**self.kept_power, self.kept_range[0]), self.kept_range[1])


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
# In the air a writer may halve their time within one sitting. On a pad, slowness gives a forger away.
_ARM_PACE = Pace(40.0, 1.0, kept_power=0.5)
_FINGER_PACE = Pace(100.0, 0.8, kept_range=(0.7, 1.6))

AIR = Modality("air", Kind.AIR, False, _ARM_PACE, ReplayLimits(0.044, 0.086))
FLAT = Modality("flat", Kind.AIR, False, _ARM_PACE, ReplayLimits(0.048, 0.070))
PAD = Modality("pad", Kind.PAD, True, _FINGER_PACE, ReplayLimits(0.033, 0.051))
MODALITIES = {modality.name: modality for modality in (AIR, FLAT, PAD)}
