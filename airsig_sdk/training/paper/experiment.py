"""One row of the comparison, from writers to figures."""

from dataclasses import dataclass, field
from pathlib import Path
from time import process_time
from typing import Any

from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation.scorers import DTW, scorers, seen_writers
from airsig_sdk.evaluation.selection import Dataset
from airsig_sdk.formats.renditions import IMAGE_SIZE, POINTS
from airsig_sdk.matching import Scorer
from airsig_sdk.modality import Kind
from airsig_sdk.training.paper.closed_set import figures, split
from airsig_sdk.training.paper.rows import PenEnd, Row
from airsig_sdk.training.paper.schedule import Progress, Schedule
from airsig_sdk.training.paper.template_scores import template_scores

# The pen ends that a row allows, its default first. A row not listed allows all.
_PENS = {
    Row.SLIT_CNN_2: (PenEnd.BOTH,),
    Row.VGG16: (PenEnd.TIP, PenEnd.TAIL),
    Row.DTW: (PenEnd.BOTH, PenEnd.TIP),
    Row.OURS: (PenEnd.BOTH, PenEnd.TIP),
}


@dataclass(frozen=True)
class Experiment:
    """`model` is for our verifier, `image_size` and `weights` for VGG16, `points` for GRU and LSTM."""

    row: Row
    pen: PenEnd | None = None
    in_order: bool = False
    seed: int = 0
    schedule: Schedule = field(default_factory=Schedule)
    model: str = "default"
    image_size: int = IMAGE_SIZE
    weights: Path | None = None
    points: int = POINTS

    def run(self, dataset: Dataset, progress: Progress = lambda *_: None) -> dict[str, Any]:
        started = process_time()
        takes, pen = split(dataset.writers, self.seed, in_order=self.in_order), self._pen(dataset)
        training: dict[str, float] = {}
        if self.row.trains:
            # Imported here, as the other rows need no torch.
            from airsig_sdk.training.paper.network_scores import network_scores
            from airsig_sdk.training.paper.networks import network_builder

            build = network_builder(self.row, self.points, self.image_size, self.weights)
            scores, training = network_scores(build, takes, pen, self.schedule, self.seed, progress)
        else:
            layout = dataset.layout(without=["pressure", "tail"] if pen is PenEnd.TIP else ["pressure"])
            scores = template_scores(self._scorers(dataset), takes, layout, progress)
        return {
            "row": self.row,
            "pen": pen,
            "writers": takes.classes,
            "tests": len(scores.test),
            "forgeries": len(scores.forgeries),
            **figures(takes, scores),
            **training,
            "cpu_seconds": round(process_time() - started, 1),
        }

    def _scorers(self, dataset: Dataset) -> list[Scorer]:
        if self.row is Row.OURS and (seen := seen_writers(dataset, self.model)):
            raise UsageError(
                f"the model was trained on {len(seen)} of these writers: leave them out with --writers, "
                "or give the OUT of airsig train as --model, so that each meets a fold that lacks them"
            )
        return scorers(dataset, DTW if self.row is Row.DTW else self.model)

    def _pen(self, dataset: Dataset) -> PenEnd:
        """The pen ends to use. As in the paper, a pad's tilt is left out unless it is asked for."""
        if len({take.kind for take in dataset.takes()}) > 1:
            raise UsageError("the takes must be of one kind: all in the air, or all on a pad")
        layout = dataset.layout()
        allowed = _PENS.get(self.row, (PenEnd.BOTH, PenEnd.TIP, PenEnd.TAIL))
        in_air_with_tail = layout.tail and layout.kind is Kind.AIR
        pen = self.pen or (allowed[0] if in_air_with_tail or PenEnd.TIP not in allowed else PenEnd.TIP)
        if pen not in allowed:
            raise UsageError(f"for {self.row} the pen must be {' or '.join(allowed)}, not {pen}")
        if pen is not PenEnd.TIP and not layout.tail:
            raise UsageError(f"{self.row} with pen {pen} needs the tail, and some takes have none")
        return pen
