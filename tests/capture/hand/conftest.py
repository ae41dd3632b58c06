import numpy as np
import pytest

from airsig_sdk.simulation.compositing import Compositor
from airsig_sdk.simulation.performance import CENTRE

from ...hand_footage import background, cutout


@pytest.fixture
def camera(real_data):
    return Compositor(cutout(real_data), background())


@pytest.fixture(scope="session")
def loops():
    """`loops(seconds)` is a stream that draws a figure of eight, 12 cm wide, once a second."""

    def stream(seconds, around=(0, 0, 0), hidden=(0, 0)):
        t = np.arange(0, seconds, 1 / 120)
        angle = 2 * np.pi * t
        tips = CENTRE + around + np.column_stack([0.06 * np.sin(angle), 0.025 * np.sin(2 * angle), 0 * t])
        tips[(t >= hidden[0]) & (t < hidden[1])] = np.nan
        return list(zip(t, tips, tips + np.array([0, -0.1, 0.1]), strict=True))

    return stream
