"""A simulated person who has watched a signature and practised it."""

import zlib

import numpy as np
from numpy.random import default_rng

from airsig_sdk.errors import UsageError
from airsig_sdk.modality import Kind
from airsig_sdk.sample import Sample
from airsig_sdk.simulation.curves import read_between, smooth, unit, whole
from airsig_sdk.simulation.hand import Hand, Motion
from airsig_sdk.simulation.imitation import Imitation, ImitationErrors
from airsig_sdk.simulation.recording import Recording
from airsig_sdk.simulation.writing_styles import ON_PAD, STYLES

# Fitted to the forgers of SVC 2004 U1-U20.
ERROR_SIZE = 1.05  # at the default skill
CLUMSINESS = 0.07  # how much the log of that differs between forgers
FORCE_SHARED = 0.42  # the part of the owner's pressure that comes with drawing the same strokes
DIRECTION_SHARED = 0.15  # the same for the pen's direction
DEPTH_SEEN = 0.5  # the share of the owner's motion in depth that a watcher picks up: assumed, not measured


class Forger:
    """`skill` runs from 0, a careless copy, to 1, nearly the owner's own.

    The default is fitted to the forgers of SVC 2004 U1-U20. The same seed gives the same person, and the
    same attempts in the same order.
    """

    def __init__(self, seed: int, skill: float = 0.5) -> None:
        if not isinstance(skill, int | float | np.number) or not 0 <= skill <= 1:
            raise UsageError(f"skill must be between 0 and 1, not {skill!r}")
        self.skill = skill
        self._rng = default_rng([whole("seed", seed), len(Kind)])  # a stream that no signer has
        self._hands = {kind: Hand.draw(self._rng, style) for kind, style in STYLES.items()}
        self._clumsiness = ERROR_SIZE * self._rng.lognormal(0, CLUMSINESS)
        self._seed = int(self._rng.integers(2**63))

    def forge(self, sample: Sample) -> Sample:
        """A new attempt, with the channels, rate, units and claimed user of `sample`."""
        rng, watched, style = self._rng, Recording(sample), STYLES[sample.kind]
        # Without a surface, forgers are taken to lose as much precision as signers do.
        unsteadiness = style.variation / ON_PAD.variation
        errors = ImitationErrors(
            size=2.5 ** (1 - 2 * self.skill) * self._clumsiness * unsteadiness,
            habit=default_rng(self._seed),
            learnt=default_rng([self._seed, zlib.crc32(sample.tip.tobytes())]),
            attempt=rng,
        )
        imitation = Imitation(watched.path, watched.touching, errors)
        at = imitation.rows()
        touching = imitation.touching(at) if style.contact else np.ones(len(at), bool)
        motion = Motion(imitation.path(at), watched.step_s, at / imitation.beat, touching)
        hand = self._hands[sample.kind].practised(errors.learnt).varied(rng, 0.25)
        direction = hand.direction(rng, motion)
        if watched.direction is not None:
            owners = np.column_stack([read_between(smooth(axis, 1), at) for axis in watched.direction.T])
            direction = unit(direction + DIRECTION_SHARED * (owners - direction))
        if style.contact:
            force = hand.force(rng, motion)
            if watched.force is not None:
                owners = np.exp(read_between(smooth(np.log(watched.force), 1), at))
                force = force ** (1 - FORCE_SHARED) * owners**FORCE_SHARED
            return watched.rerecord(rng, motion, direction, force=force)
        if watched.depth is None:
            return watched.rerecord(rng, motion, direction)
        seen = read_between(smooth(watched.depth, 1), at) - watched.depth.mean()
        depth = DEPTH_SEEN * seen + np.sqrt(1 - DEPTH_SEEN**2) * hand.depth(rng, motion)
        return watched.rerecord(rng, motion, direction, depth=depth + watched.depth.mean())
