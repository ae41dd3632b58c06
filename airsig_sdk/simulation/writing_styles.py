"""How people write in the air and on a pad, fitted to air-signatures w01-w30 and SVC 2004 U1-U20."""

from dataclasses import dataclass

from airsig_sdk.modality import Kind


@dataclass(frozen=True)
class WritingStyle:
    """The median writer of one kind of signature, and the sensor that records them."""

    contact: bool  # the pen touches a surface, so it has a pressure and can be lifted
    rate_hz: int
    size_m: float  # a signature's root mean square radius
    variation: float  # between one person's takes
    strokes: int
    stroke_s: float
    width: float
    advance: float  # how far the next letter begins, as a share of this one's width
    bars_chance: float  # of a script built of bars, as Chinese is
    wrist_s: float  # what is quicker than this, the wrist and fingers do
    tilt_lag_s: float
    # The mean of each habit of the hand, and its deviation between people.
    # `arm` and `wrist` are how far the pen leans as the tip travels and as it draws: xx, xy, yx, yy.
    habits: dict[str, tuple[list[float], list[float]]]


IN_AIR = WritingStyle(
    contact=False,
    rate_hz=60,
    size_m=0.09,
    variation=1.6,
    strokes=31,
    stroke_s=0.165,
    width=0.9,
    advance=0.65,  # with no ink to look at, letters land on top of each other
    bars_chance=0.08,
    wrist_s=0.3,
    tilt_lag_s=0.0,
    habits={
        "rest": ([0.27, -0.47], [0.33, 0.28]),
        "arm": ([-0.27, -0.02, 0.055, -0.55], [0.08, 0.2, 0.08, 0.25]),
        "wrist": ([-0.13, 0, 0, -0.14], [0.07, 0.025, 0.03, 0.07]),
        "quirk": ([-2.8], [0.3]),
        # The writing surface: its slopes along x and y, and its curve around the elbow.
        "surface": ([-0.05, 0.03, 0.04], [0.17, 0.25, 0.05]),
    },
)
ON_PAD = WritingStyle(
    contact=True,
    rate_hz=100,
    size_m=0.02,
    variation=1.22,
    strokes=17,
    stroke_s=0.097,
    width=0.8,
    advance=1.0,
    bars_chance=0.35,
    wrist_s=0.15,
    tilt_lag_s=0.065,  # a tablet reports tilt late
    habits={
        "rest": ([0.5, -0.5], [0.11, 0.14]),
        "arm": ([-0.07, 0.005, 0.005, -0.16], [0.025, 0.06, 0.02, 0.08]),
        "wrist": ([-0.018, 0.005, 0.004, -0.032], [0.012, 0.006, 0.012, 0.012]),
        "quirk": ([-3.7], [0.3]),
        # Log level, rise through the signature, gain with x and y velocity and speed, log seconds to settle.
        "press": ([0.15, 0.5, 0, -0.06, 0.08, -2.6], [0.45, 0.35, 0.08, 0.08, 0.08, 0.5]),
    },
)
STYLES = {Kind.AIR: IN_AIR, Kind.PAD: ON_PAD}
