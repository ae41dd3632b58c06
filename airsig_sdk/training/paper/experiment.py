"""One row of the comparison, from writers to figures."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from time import process_time
from typing import Any

import torch
from torch import nn

from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation.scorers import DTW, Scorer, scorers, seen_writers
from airsig_sdk.evaluation.selection import Dataset
from airsig_sdk.formats.renditions import IMAGE_SIZE
from airsig_sdk.sample import Kind
from airsig_sdk.training.paper.aligning import align
from airsig_sdk.training.paper.classifying import classify
from airsig_sdk.training.paper.fitting import Progress, Schedule
from airsig_sdk.training.paper.protocol import figures, split
from airsig_sdk.training.paper.rows import Pen, Row
from airsig_sdk.training.paper.slit_cnn import SlitCnn
from airsig_sdk.training.paper.temporal import Cnn1d, TwoLevelRnn, simple_rnn
from airsig_sdk.training.paper.vgg import Vgg16

# The first is a row's default where the paper's would be tip and tail. A row not listed takes any.
_PENS = {
    Row.SLIT_CNN_2: (Pen.BOTH,),
    Row.VGG16: (Pen.TIP, Pen.TAIL),
    Row.DTW: (Pen.BOTH, Pen.TIP),
    Row.OURS: (Pen.BOTH, Pen.TIP),
}


@dataclass(frozen=True)
class Experiment:
    """`model` is for our verifier; `image_size` and `weights` are for VGG16."""

    row: Row
    pen: Pen | None = None
    in_order: bool = False
    seed: int = 0
    schedule: Schedule = field(default_factory=Schedule)
    model: str = "default"
    image_size: int = IMAGE_SIZE
    weights: Path | None = None

    def run(self, dataset: Dataset, progress: Progress = lambda *_: None) -> dict[str, Any]:
        started = process_time()
        takes, pen = split(dataset.writers, self.seed, in_order=self.in_order), self._pen(dataset)
        effort: dict[str, float] = {}
        if self.row in (Row.DTW, Row.OURS):
            layout = dataset.layout(without=["pressure", "tail"] if pen is Pen.TIP else ["pressure"])
            scores = align(self._scorers(dataset), takes, layout, progress)
        else:
            with torch.random.fork_rng():
                torch.manual_seed(self.seed)
                scores, effort = classify(self.network(), takes, pen, self.schedule, progress)
        return {
            "row": self.row,
            "pen": pen,
            "writers": takes.classes,
            "tests": len(scores.test),
            "forgeries": len(scores.forgeries),
            **figures(takes, scores),
            **effort,
            "cpu_seconds": round(process_time() - started, 1),
        }

    def network(self) -> Callable[[int, int], nn.Module]:
        """It is built from the numbers of classes and channels."""
        networks: dict[Row, Callable[[int, int], nn.Module]] = {
            Row.SLIT_CNN_2: SlitCnn,
            Row.SLIT_CNN: partial(SlitCnn, streams=1),
            Row.GRU: partial(simple_rnn, nn.GRU),
            Row.GRU_2: partial(TwoLevelRnn, nn.GRU),
            Row.LSTM: partial(simple_rnn, nn.LSTM),
            Row.LSTM_2: partial(TwoLevelRnn, nn.LSTM),
            Row.CNN1D: Cnn1d,
            Row.VGG16: lambda classes, _: Vgg16(classes, self.image_size, self.weights),
        }
        return networks[self.row]

    def _scorers(self, dataset: Dataset) -> list[Scorer]:
        if self.row is Row.OURS and (seen := seen_writers(dataset, self.model)):
            raise UsageError(
                f"the model was trained on {len(seen)} of these writers: leave them out with --writers, "
                "or give the OUT of airsig train as --model, so that each meets a fold that lacks them"
            )
        return scorers(dataset, DTW if self.row is Row.DTW else self.model)

    def _pen(self, dataset: Dataset) -> Pen:
        """As in the paper, a pad's tilt is left out unless it is asked for."""
        if len({take.kind for take in dataset.takes()}) > 1:
            raise UsageError("the takes must be of one kind: all in the air, or all on a pad")
        layout = dataset.layout()
        allowed = _PENS.get(self.row, (Pen.BOTH, Pen.TIP, Pen.TAIL))
        in_air_with_tail = layout.tail and layout.kind is Kind.AIR
        pen = self.pen or (allowed[0] if in_air_with_tail or Pen.TIP not in allowed else Pen.TIP)
        if pen not in allowed:
            raise UsageError(f"for {self.row} the pen must be {' or '.join(allowed)}, not {pen}")
        if pen is not Pen.TIP and not layout.tail:
            raise UsageError(f"{self.row} with pen {pen} needs the tail, and some takes have none")
        return pen
