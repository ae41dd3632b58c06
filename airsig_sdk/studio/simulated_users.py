"""The made-up people who sign before the simulated camera."""

import secrets
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, takewhile

import numpy as np

from airsig_sdk.sample import Sample
from airsig_sdk.simulation import Forger, Performance, Signer
from airsig_sdk.simulation.camera import SimulatedCamera
from airsig_sdk.simulation.performance import CENTRE, Frame
from airsig_sdk.simulation.scene import DEFAULT_RIG, Scene
from airsig_sdk.simulation.writing_styles import IN_AIR
from airsig_sdk.stereo.rig import Eye
from airsig_sdk.studio.takes import Role

RATE_HZ = 50.0
VARIATION = 0.7  # steadier than most real people
LONGEST_S = 5.0  # so that enrolling and verifying in real time takes under two minutes
_EYE = Eye(np.array([[420.0, 0, 336], [0, 420, 188], [0, 0, 1]]))  # a longer lens, to show the pen large
_WALL_TOP, _WALL_FOOT = (214, 204, 196), (150, 138, 130)


class SimulatedUsers:
    """Makes up signatures. A name gives the same person in every run, but as if on a different day."""

    def __init__(self) -> None:
        self._owners: dict[str, Signer] = {}
        self._day = secrets.randbelow(10**6)

    def signature(self, name: str, role: Role) -> Sample:
        if role is Role.STRANGER:
            return _fast_signer(secrets.randbits(31)).sign()
        if name not in self._owners:
            self._owners[name] = _fast_signer(zlib.crc32(name.encode()))
        genuine = self._owners[name].sign(self._day)
        return genuine if role is Role.OWNER else Forger(secrets.randbits(31)).forge(genuine)


def _fast_signer(first_seed: int) -> Signer:
    signers = (Signer(seed, variation=VARIATION) for seed in count(first_seed))
    return next(signer for signer in signers if len(signer.sign()) < LONGEST_S * IN_AIR.rate_hz)


class SimulatedPen:
    """An endless pen: at rest, or drawing the start command and the signature given to `sign`."""

    def __init__(self, start: str) -> None:
        self._start = start
        self._next: Sample | None = None
        self.busy = False

    def camera(self) -> SimulatedCamera:
        width, height = DEFAULT_RIG.size
        wall = np.linspace(_WALL_TOP, _WALL_FOOT, height, dtype=np.uint8)[:, None].repeat(width, axis=1)
        return SimulatedCamera(self, Scene(wall=wall), replace(DEFAULT_RIG, left=_EYE, right=_EYE))

    def sign(self, signature: Sample) -> None:
        self._next, self.busy = signature, True

    def stop(self) -> None:
        """Whoever is signing breaks off."""
        self._next, self.busy = None, False

    def __iter__(self) -> Iterator[Frame]:
        # A clock of its own, since the pen's runs on through a script that is broken off.
        return ((number / RATE_HZ, tip, tail) for number, (_, tip, tail) in enumerate(self._poses()))

    def _poses(self) -> Iterator[Frame]:
        pen = Performance(RATE_HZ)
        while True:
            signature, self._next = self._next, None
            if signature is not None:
                pen.move(CENTRE, 0.6).rest(0.6).command(self._start, 0.15).rest(0.5)
                pen.approach(signature).rest(0.6).sign(signature).rest(3.0)
                yield from takewhile(lambda _: self.busy and self._next is None, pen)
                self.busy = self._next is not None
            yield from pen.rest(0.1)
