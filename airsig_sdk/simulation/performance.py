"""Scripts a simulated pen's rests, commands, moves and signatures as one stream of frames."""

from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from airsig_sdk.arrays import Floats, interpolate
from airsig_sdk.errors import SampleError
from airsig_sdk.modality import AIR
from airsig_sdk.sample import Sample
from airsig_sdk.simulation.curves import whole
from airsig_sdk.simulation.drawing import draw_command
from airsig_sdk.simulation.sensors import PEN_M

Frame = tuple[float, Floats, Floats]

CENTRE = np.array([-0.06, 0.0, 0.6])  # before the simulated camera, between its eyes
_PEN = PEN_M * np.array([0.48, -0.6, 0.64])
_TREMOR_HZ, _DRIFT_HZ = (7.0, 11.0), (0.1, 0.6)


class Performance:
    """Each method adds to the script from where the pen is. Iterating plays what was not yet played.

    Frames are `(t, tip, tail)` in metres. `tremor_m` is the hand's, which also drifts by three times as
    much, and `noise_m` the sensor's in depth, with a quarter of it across.
    """

    def __init__(
        self, rate: float = 60.0, seed: int = 0, *, tremor_m: float = 0.0003, noise_m: float = 0.0005
    ) -> None:
        self._rng = rng = np.random.default_rng(whole("seed", seed))
        self._rate, self._noise = rate, noise_m * np.array([0.25, 0.25, 1.0])
        self._hertz = np.vstack([rng.uniform(*band, (2, 3)) for band in (_TREMOR_HZ, _DRIFT_HZ)])
        self._phases = rng.uniform(0, 2 * np.pi, (4, 3))
        self._sway = tremor_m * np.array([[1], [1], [3], [3]])
        self.tip, self._pen = CENTRE, _PEN
        self._frames = 0
        self._unplayed: list[Frame] = []

    @property
    def now(self) -> float:
        return self._frames / self._rate

    def __iter__(self) -> Iterator[Frame]:
        frames, self._unplayed = self._unplayed, []
        return iter(frames)

    def rest(self, seconds: float) -> Self:
        return self._add(np.tile(np.append(self.tip, self._pen), (len(self._times(seconds)), 1)))

    def leave(self, seconds: float) -> Self:
        """The pen is out of view."""
        return self._add(np.full((len(self._times(seconds)), 6), np.nan))

    def move(self, to: ArrayLike, seconds: float = 0.8, bend: float = 0.1, pen: Floats | None = None) -> Self:
        """A reach of least jerk, which bows sideways by `bend` of its length, and turns the pen to `pen`."""
        share = (self._times(seconds) / seconds)[:, None]
        share = share**3 * (10 - 15 * share + 6 * share**2)
        way = np.asarray(to) - self.tip
        tip = self.tip + share * way + 4 * bend * share * (1 - share) * np.array([-way[1], way[0], 0])
        turn = np.zeros(3) if pen is None else pen - self._pen
        return self._add(np.hstack([tip, self._pen + share * turn]))

    def command(self, name: str, size_m: float = 0.2, seconds: float = 1.5) -> Self:
        seed = int(self._rng.integers(2**31))
        _, points = draw_command(name, seed, size=size_m, seconds=seconds, rate=self._rate, sloppiness=0.15)
        return self._add(np.hstack([self.tip + points, np.tile(self._pen, (len(points), 1))]))

    def approach(self, signature: Sample, seconds: float = 0.8) -> Self:
        """Move to where this signature must begin in order to lie in the middle of the view."""
        tip = signature.tip[signature.seen]
        start = CENTRE + tip[0] - (tip.min(axis=0) + tip.max(axis=0)) / 2
        return self.move(start, seconds, pen=self._poses(signature)[0, 3:])

    def sign(self, signature: Sample) -> Self:
        poses = self._poses(signature)
        poses[:, :3] += self.tip - poses[0, :3]
        return self._add(poses)

    def _poses(self, signature: Sample) -> Floats:
        """The tip and the pen's axis in each frame, NaN where the recording lost them."""
        if signature.modality is not AIR or signature.t is None or not signature.seen.any():
            raise SampleError("only an in-air sample with depth and times can be performed")
        t, tip = signature.t[signature.seen], signature.tip[signature.seen]
        pen = np.tile(self._pen, (len(t), 1))
        if signature.tail is not None and signature.has_tail:
            axis = signature.tail[signature.seen] - tip
            known = ~np.isnan(axis).any(axis=1)
            pen = interpolate(t, t[known], axis[known])
            pen *= PEN_M / np.linalg.norm(pen, axis=1, keepdims=True)
        times = t[0] + self._times(t[-1] - t[0]) - 1 / self._rate
        poses = interpolate(times, t, np.hstack([tip, pen]))
        after = np.searchsorted(t, times).clip(1, len(t) - 1)
        poses[1:][(t[after] - t[after - 1] > 0.1)[1:]] = np.nan
        return poses

    def _times(self, seconds: float) -> Floats:
        return np.arange(1, round(seconds * self._rate) + 1) / self._rate

    def _add(self, poses: Floats) -> Self:
        if len(seen := poses[~np.isnan(poses[:, 0])]):
            self.tip, self._pen = seen[-1, :3], seen[-1, 3:]
        t = (self._frames + np.arange(len(poses))) / self._rate
        sway = (self._sway * np.sin(2 * np.pi * self._hertz * t[:, None, None] + self._phases)).sum(axis=1)
        tip, tail = poses[:, :3] + sway + self._noise * self._rng.standard_normal((2, len(t), 3))
        self._unplayed += zip(t.tolist(), tip, tail + poses[:, 3:], strict=True)
        self._frames += len(poses)
        return self


def hands_free_stream(
    signatures: Iterable[Sample], start: str, *, rate: float = 60.0, seed: int = 0
) -> Iterator[Frame]:
    """For each signature: idle, the `start` command, a move into position, the signature, and a rest."""
    pen = Performance(rate, seed)
    for signature in signatures:
        pen.move(CENTRE, 0.6).rest(0.6).command(start, 0.15).rest(0.5)
        yield from pen.approach(signature).rest(0.6).sign(signature).rest(2.0)
