"""Turn a class for each frame into one decision for each gesture."""

from dataclasses import dataclass

from airsig_sdk.training.gestures.contest.sequence_training import NO_GESTURE

DEBOUNCE = 5  # frames in a row that begin or end a gesture: DeA's n


@dataclass
class OnsetTrigger:
    """Fires once a class has held for `confirmations` more frames, then not until the gesture is over."""

    confirmations: int = 0
    label: int = NO_GESTURE
    held: int = 0
    fired: bool = False

    def see(self, label: int) -> tuple[int, int] | None:
        self.label, self.held = label, self.held + 1 if label == self.label else 1
        if label == NO_GESTURE:
            self.fired &= self.held < DEBOUNCE
        elif not self.fired and self.held > self.confirmations:
            self.fired = True
            return label, self.held - 1
        return None


@dataclass
class SpanTracker:
    """Opens after DEBOUNCE gesture frames in a row, and closes after as many others."""

    is_open: bool = False
    against: int = 0
    frames: int = 0  # since the gesture began; 0 while there is none, not even a tentative one

    def see(self, in_gesture: bool) -> int | None:
        """On closing, how many frames ago the gesture began."""
        self.against = self.against + 1 if in_gesture != self.is_open else 0
        self.frames = self.frames + 1 if self.is_open or in_gesture else 0
        if self.against < DEBOUNCE:
            return None
        self.is_open, self.against = in_gesture, 0
        if self.is_open:
            return None
        frames, self.frames = self.frames, 0
        return frames - 1
