"""How long and how fast a network trains. The command line reads this, so it imports nothing slow."""

from collections.abc import Callable
from dataclasses import dataclass

Progress = Callable[[int, int], None]  # steps done, and steps in all

# The rate is the paper's. The epochs and batch size are from its authors' script.
EPOCHS, BATCH, RATE = 80, 32, 1e-5


@dataclass(frozen=True)
class Schedule:
    """Training lasts `steps` batches, or EPOCHS without them.

    With `patience`, it stops once validation has not improved for that many batches.
    """

    steps: int | None = None
    batch: int = BATCH
    rate: float = RATE
    augment: bool = True
    patience: int | None = None
    bfloat16: bool = False
