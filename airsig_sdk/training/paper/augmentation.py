"""The paper's 30 copies of a take: five rotations in the writing plane, by three scales of two axis pairs."""

from itertools import product

import numpy as np
import torch
from torch import Tensor

from airsig_sdk.evaluation.disturbance import rotation

DEGREES = (-10, -5, 0, 5, 10)
FACTORS = (0.95, 1.0, 1.05)
SCALED_AXES = ((1, 0, 1), (0, 1, 1))

NO_TRANSFORM = torch.eye(3).unsqueeze(0)
TRANSFORMS = torch.from_numpy(
    np.array(
        [
            np.diag(np.where(axes, factor, 1.0)) @ rotation(np.radians([0, 0, degrees]))
            for degrees, factor, axes in product(DEGREES, FACTORS, SCALED_AXES)
        ],
        np.float32,
    )
)


def transformed(points: Tensor, transforms: Tensor) -> Tensor:
    """Multiply each take of (batch, POINTS, 3 or 6) by its matrix of (batch, 3, 3), tip and tail alike."""
    return (points.reshape(len(points), -1, 3) @ transforms.mT).reshape(points.shape)
