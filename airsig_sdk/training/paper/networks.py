"""The network of each row."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from torch import nn

from airsig_sdk.formats.renditions import IMAGE_SIZE, POINTS
from airsig_sdk.training.paper.rows import Row
from airsig_sdk.training.paper.sequence_networks import Cnn1d, SimpleRnn, TwoLevelRnn
from airsig_sdk.training.paper.slit_cnn import SlitCnn
from airsig_sdk.training.paper.vgg import Vgg16

NetworkBuilder = Callable[[int, int], nn.Module]  # from the numbers of classes and of channels


def network_builder(
    row: Row, points: int = POINTS, image_size: int = IMAGE_SIZE, weights: Path | None = None
) -> NetworkBuilder:
    builders: dict[Row, NetworkBuilder] = {
        Row.SLIT_CNN_2: SlitCnn,
        Row.SLIT_CNN: partial(SlitCnn, streams=1),
        Row.GRU: partial(SimpleRnn, nn.GRU, length=points),
        Row.GRU_2: partial(TwoLevelRnn, nn.GRU),
        Row.LSTM: partial(SimpleRnn, nn.LSTM, length=points),
        Row.LSTM_2: partial(TwoLevelRnn, nn.LSTM),
        Row.CNN1D: Cnn1d,
        Row.VGG16: lambda classes, _: Vgg16(classes, image_size, weights),
    }
    return builders[row]
