"""What a simulated stereo camera looks at: a pen before a wall."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from airsig_sdk.arrays import Floats, interpolate
from airsig_sdk.capture.frames import Image
from airsig_sdk.errors import SampleError
from airsig_sdk.sample import Sample
from airsig_sdk.stereo.rig import Eye, Rig

Bgr = tuple[float, float, float]

# Round figures near a ZED 2's at VGA, with eyes that differ as real ones do.
DEFAULT_RIG = Rig(
    Eye(np.array([[264.0, 0, 335], [0, 264, 188], [0, 0, 1]]), np.array([-0.04, 0.01, 0, 0, -0.005])),
    Eye(np.array([[265.0, 0, 338], [0, 265, 185], [0, 0, 1]]), np.array([-0.04, 0.01, 0, 0, -0.005])),
    np.array([[np.cos(0.003), 0, np.sin(0.003)], [0, 1, 0], [-np.sin(0.003), 0, np.cos(0.003)]]),
    np.array([-0.12, 0, 0]),
    (672, 376),
)


@dataclass(frozen=True, eq=False)
class Scene:
    """Colours are BGR. `wall` is one colour, or a picture that fills the view at `wall_m`."""

    wall: Bgr | Image = (150, 150, 150)
    wall_m: float = 2.0
    ball_m: float = 0.04  # across
    tip: Bgr = (20, 125, 250)
    tail: Bgr = (60, 190, 50)
    shading: float = 0.55  # the share of light that a ball's dark side lacks
    highlight: float = 0.35
    stick: bool = True
    hand: bool = False
    edge_px: float = 1.3  # the lens's softness
    exposure_s: float = 0.005
    noise: float = 3.0  # grey levels
    flicker: float = 0.0  # the share by which the light swells and fades
    tail_covered_s: tuple[float, float] = (0.0, 0.0)  # from when to when a hand is over the tail


def pen_stream(
    sample: Sample, fps: float = 100.0, distance_m: float = 0.6, length_m: float = 0.15
) -> Iterator[tuple[float, Floats, Floats]]:
    """A signature in metres, as `(t, tip, tail)` from a pen of this length held before a camera."""
    if sample.t is None or sample.tail is None or sample.tip.shape[1] != 3:
        raise SampleError("only an in-air sample with times and a tail can be filmed")
    rows = np.hstack([sample.tip, sample.tail - sample.tip])
    seen = ~np.isnan(rows).any(axis=1)
    times = sample.t[seen] - sample.t[seen][0]
    t = np.arange(0, times[-1], 1 / fps)
    tip, axis = np.hsplit(interpolate(t, times, rows[seen]), 2)
    tip = tip - (tip.min(axis=0) + tip.max(axis=0)) / 2 + [-0.06, 0, distance_m]  # between the eyes
    tail = tip + length_m * axis / np.linalg.norm(axis, axis=1, keepdims=True)
    return zip(t.tolist(), tip, tail, strict=True)
