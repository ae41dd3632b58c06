"""Points from a VR headset's world, turned into the signer's axes.

OpenXR and WebXR are right-handed: x right, y up, -z forward. Unity is left-handed, with +z forward.
"""

import numpy as np
from numpy.typing import ArrayLike

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import UsageError

# The level share of a head direction, under which the least tilt swings it round: 10 degrees off vertical.
MIN_LEVEL = 0.17
_UNITY_TO_OPENXR = np.array([1.0, 1.0, -1.0])


def from_openxr(points: ArrayLike, head_direction: ArrayLike) -> Floats:
    """One point or (n, 3), turned about the vertical so that the signer faces along -z. NaN stays lost.

    `head_direction` is where the head points, in the same level space (LOCAL or STAGE, not VIEW). Keep to
    one for a whole signature: a head that follows the hand would otherwise bend it.
    """
    direction = _vectors("head_direction", head_direction)
    if direction.ndim != 1 or not np.isfinite(direction).all():
        raise UsageError("head_direction must be one finite (x, y, z), kept for the whole signature")
    x, y, z = direction
    level = np.hypot(x, z)
    if level <= MIN_LEVEL * np.hypot(level, y):
        raise UsageError(
            "head_direction is zero or nearly vertical, so it does not show where the signer faces"
        )
    x, z = x / level, z / level
    right, up, back = (-z, 0, x), (0, 1, 0), (-x, 0, -z)
    return _vectors("points", points) @ np.array([right, up, back]).T


def from_unity(points: ArrayLike, head_direction: ArrayLike) -> Floats:
    """As `from_openxr`, for Unity's world positions and the camera's `transform.forward`."""
    return from_openxr(
        _vectors("points", points) * _UNITY_TO_OPENXR,
        _vectors("head_direction", head_direction) * _UNITY_TO_OPENXR,
    )


def _vectors(name: str, values: ArrayLike) -> Floats:
    try:
        vectors = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise UsageError(f"{name} must be numbers, as (x, y, z)") from None
    if vectors.shape[-1:] != (3,):
        raise UsageError(f"{name} must be (x, y, z), not of shape {vectors.shape}")
    return vectors
