"""The rows of the comparison. The command line reads this, so it imports nothing slow."""

from enum import StrEnum


class Row(StrEnum):
    SLIT_CNN_2 = "slit-cnn-2"
    SLIT_CNN = "slit-cnn"
    GRU = "gru"
    GRU_2 = "gru-2"
    LSTM = "lstm"
    LSTM_2 = "lstm-2"
    CNN1D = "cnn1d"
    VGG16 = "vgg16"
    DTW = "dtw"
    OURS = "ours"

    @property
    def trains(self) -> bool:
        return self not in (Row.DTW, Row.OURS)


class PenEnd(StrEnum):
    """Which end of the pen a row sees."""

    TIP = "tip"
    TAIL = "tail"
    BOTH = "both"
