"""The base of the contest's neural detectors: features, frame-by-frame inference and saved weights."""

from abc import abstractmethod
from collections import deque
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation.gestures.streams import Stream
from airsig_sdk.gestures.fixed_rate import RATE, FixedRateDetector
from airsig_sdk.gestures.motion import HAND
from airsig_sdk.training.gestures.contest.methods import Arrays, Budget
from airsig_sdk.training.gestures.contest.sequence_training import NO_GESTURE, Example


class FrameClassifier(nn.Module):
    """A recurrent encoder, and a head that scores each frame."""

    def __init__(self, encoder: nn.Module, *head: nn.Module) -> None:
        super().__init__()
        self.encoder, self.head = encoder, nn.Sequential(*head)

    def forward(self, features: Tensor, state: Any = None) -> tuple[Tensor, Any]:
        encoded, state = self.encoder(features, state)
        return self.head(encoded.flatten(0, 1)).unflatten(0, encoded.shape[:2]), state


class NetworkDetector(FixedRateDetector):
    """Class 0 is no gesture, and class k is `names[k - 1]`. Frames are (joints * 3,) positions."""

    JOINTS: ClassVar[int] = len(HAND)

    def __init__(self, names: tuple[str, ...], mean: Tensor, spread: Tensor) -> None:
        super().__init__(names, self.JOINTS)
        if not mean.shape == spread.shape == self._features(torch.zeros(1, 3 * self.JOINTS)).shape[1:]:
            raise ValueError("the statistics do not fit the features")
        self.mean, self.spread = mean, spread
        self.networks = nn.ModuleList(self._networks()).eval()

    @classmethod
    def train(cls, streams: Sequence[Stream], budget: Budget) -> Self:
        names = tuple(sorted({mark.name for stream in streams for mark in stream.marks}))
        if not names or len(streams) < 2:
            raise UsageError("training needs at least two recordings, with their gestures marked")
        examples = [_example(stream.with_joints(cls.JOINTS).resampled(RATE), names) for stream in streams]
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(budget.seed)
            detector = cls(names, *cls._statistics([frames for frames, _ in examples]))
            detector._fit(examples, budget)
        detector.networks.eval()
        return detector

    def arrays(self) -> Arrays:
        tensors = {"mean": self.mean, "spread": self.spread, **self.networks.state_dict()}
        return {"names": np.array(self.names), **{key: tensor.numpy() for key, tensor in tensors.items()}}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        tensors = {key: torch.tensor(array) for key, array in arrays.items() if key != "names"}
        detector = cls(tuple(map(str, arrays["names"])), tensors.pop("mean"), tensors.pop("spread"))
        detector.networks.load_state_dict(tensors)
        return detector

    @staticmethod
    def _features(frames: Tensor) -> Tensor:
        """A row for each frame, from that frame and at most the two before it."""
        return frames

    @classmethod
    def _statistics(cls, recordings: list[Tensor]) -> tuple[Tensor, Tensor]:
        spread, mean = torch.std_mean(torch.cat([cls._features(frames) for frames in recordings]), dim=0)
        return mean, spread.clamp(min=1e-6)

    def _inputs(self, frames: Tensor) -> Tensor:
        return (self._features(frames) - self.mean) / self.spread

    def _clear(self) -> None:
        self._recent: deque[Floats] = deque(maxlen=3)
        self._states: dict[int, Any] = {}

    @torch.inference_mode()
    def _step(self, frame: Floats) -> tuple[str, int] | None:
        self._recent.append(frame)
        decision = self._decide(self._inputs(torch.tensor(np.array(self._recent), dtype=torch.float32))[-1])
        return (self.names[decision[0] - 1], decision[1]) if decision else None

    def _advance(self, network: int, inputs: Tensor) -> Floats:
        """One network's probabilities after one more frame."""
        # oneDNN repacks the weights on each call, which for a single frame is most of the work.
        with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
            scores, self._states[network] = self.networks[network](
                inputs[None, None], self._states.get(network)
            )
        return scores[0, 0].softmax(0).numpy()

    @abstractmethod
    def _networks(self) -> list[nn.Module]: ...

    @abstractmethod
    def _fit(self, examples: list[Example], budget: Budget) -> None: ...

    @abstractmethod
    def _decide(self, inputs: Tensor) -> tuple[int, int] | None:
        """Take one frame's features. A decision is a class, and how many frames ago it began."""


def differences(frames: Tensor) -> Tensor:
    """Each frame less the one before; zero at the first."""
    return frames.diff(dim=0, prepend=frames[:1])


def gestures_in(labels: Tensor) -> list[tuple[int, int, int]]:
    """Each gesture's class, its first frame, and the frame after its last."""
    classes, lengths = (part.tolist() for part in labels.unique_consecutive(return_counts=True))
    runs = zip(classes, lengths, np.cumsum(lengths).tolist(), strict=True)
    return [(label, end - length, end) for label, length, end in runs if label != NO_GESTURE]


def _example(stream: Stream, names: tuple[str, ...]) -> Example:
    labels = np.full(len(stream.t), NO_GESTURE)
    for mark in stream.marks:
        labels[(stream.t > mark.start - 1e-6) & (stream.t < mark.end + 1e-6)] = names.index(mark.name) + 1
    return torch.tensor(stream.points, dtype=torch.float32).flatten(1), torch.tensor(labels)
