"""The state machine that cuts signatures out of an endless stream of pen points."""

from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import UsageError
from airsig_sdk.gestures import signature_ends
from airsig_sdk.gestures.commands import Command, Detector, Gesture
from airsig_sdk.gestures.default.detector import GestureDetector
from airsig_sdk.gestures.events import Event, Listener, Step, ignore
from airsig_sdk.gestures.point_buffer import TIP, PointBuffer, T, as_row
from airsig_sdk.gestures.unit_check import UnitCheck
from airsig_sdk.sample import MAX_POINTS, Sample

# A square has the fewest false alarms. A cross has nearly as few as the next, a v, and is missed less.
START_COMMAND, CANCEL_COMMAND = Command.SQUARE, Command.CROSS
ARMED_S = 15.0
RECORDING_S = 45.0  # the longest take of air-signatures w01-w30 lasts 22 s
_CHECK_EVERY_S = 0.1
# A detector may decide this long after the command ends, by when the signer may have set off.
_LATE_S = 0.6
# A command stands alone if it makes up this share of the way travelled, and winds no more than this.
_ALONE_SHARE, _COMMAND_WINDING = 0.7, 3.5
_COMMAND_S, _BEFORE_S = 5.0, 1.5  # the slowest command, and how much of what led up to it is looked at
_FORGOTTEN_S = 5.5  # longer than a rest, a move into position and another rest
_CLOCK_RESTART_S = 1.0
_UNDER_WAY_S = 0.3  # a detector may place the start this much too early


class State(StrEnum):
    WAITING = "waiting"
    ARMED = "armed"
    RECORDING = "recording"


class Gate:
    """Waits for the `start` command, is armed, records once the signer sets off, and finishes at a rest.

    With `start=None` only `arm()` starts it. Once it is armed, a command counts only if it is all that
    is drawn between rests, so that nothing within a signature can trigger anything. For one thread.
    """

    def __init__(
        self,
        *,
        start: str | None = START_COMMAND,
        cancel: str | None = CANCEL_COMMAND,
        detector: Detector | None = None,
        on_event: Listener | None = None,
    ) -> None:
        self.start, self.cancel = _commands(start, cancel, detector)
        self.state = State.WAITING
        self.units = UnitCheck()
        self._detector = detector
        self._notify = listener(on_event)
        self._points = PointBuffer()
        self._gesture: Gesture | None = None
        self._now = self._checked_at = self._seen_at = -np.inf
        self._armed_at = self._writing_at = -np.inf
        self._amid_writing = False

    def push(self, t: float, tip: ArrayLike, tail: ArrayLike | None = None) -> Sample | None:
        """One frame, in seconds and metres, NaN where lost. Gives a signature when one is complete.

        A tip of two numbers, as one camera sees it, makes a flat signature.
        """
        row = as_row(t, tip, tail)
        t, sample = float(row[T]), None
        self.units.push(t, row[TIP])
        if self.units.clock_in_doubt:
            return None
        if t < self._now - _CLOCK_RESTART_S:
            self._restart()
        elif t <= self._now:
            return None
        elif self.state is State.RECORDING and t - self._seen_at > signature_ends.REST_S:
            sample = self._rested()
        if t - self._now > signature_ends.REST_S:  # some trackers send nothing while the pen is away
            self._points.forget(t)
        self._now = t
        if not np.isnan(row[TIP]).any():
            self._seen_at = t
        if self.state is State.ARMED and np.isinf(self._armed_at):
            self._armed_at = t
        self._points.append(row)
        if gesture := self._detect(t, row[TIP]):
            self._handle(gesture)
        if sample is None and t - self._checked_at >= _CHECK_EVERY_S:
            self._checked_at = t
            sample = self._check()
        return sample

    def arm(self) -> None:
        """Do what the start command does, from the next frame on: for a button."""
        self._points.forget(np.inf)
        self._arm(-np.inf)

    def disarm(self) -> None:
        """Drop any signature under way, and wait for the start command."""
        self.state, self._gesture = State.WAITING, None
        self._points.forget(np.inf)

    def finish(self) -> Sample | None:
        """Call this when the stream ends. Gives the signature that was under way, if any."""
        sample = None if self.state is State.WAITING else self._rested()
        self.disarm()
        return sample

    def _restart(self) -> None:
        if self.state is not State.WAITING and np.isfinite(self._armed_at):
            self._give_up(Step.EXPIRED, "The sensor's clock jumped back.")
        self._points.forget(np.inf)
        self._gesture, self._checked_at = None, -np.inf
        if self._detector:
            self._detector.reset()

    def _detect(self, t: float, tip: Floats) -> Gesture | None:
        if self.start is None and self.cancel is None and self._detector is None:
            return None
        if self._detector is None:
            self._detector = GestureDetector()
        return self._detector.push(t, tip)

    def _handle(self, gesture: Gesture) -> None:
        if self.state is State.WAITING and gesture.name == self.start:
            times, path = self._points.path(self._now)
            before = path[_frame(times, gesture.start - _BEFORE_S) : _frame(times, gesture.start)]
            self._arm(self._now, amid_writing=signature_ends.is_writing(before))
        elif gesture.name in (self.start, self.cancel):
            self._gesture = gesture  # whether it stands alone shows only at the next rest
        elif self.state is State.WAITING:
            self._notify(Event(Step.COMMAND, f"Saw a {gesture.name}.", gesture.name))

    def _check(self) -> Sample | None:
        if self.state is State.WAITING:
            self._check_waiting()
            return None
        times, path = self._points.path(self._now)
        if self.state is State.ARMED:
            start = signature_ends.writing_start(path, self._armed_frame(times))
            if start is not None:
                self.state, self._writing_at = State.RECORDING, times[start]
                self._notify(Event(Step.RECORDING, "Recording. Hold still when you have finished."))
        recording = self.state is State.RECORDING
        first = _frame(times, self._writing_at if recording else self._armed_at)
        writing = path[first:]
        if self._starts_over(times[first:], writing):
            self._arm(self._now)
            return None
        if recording and (sample := self._take_before_command(times, path)) is not None:
            return sample
        rest = signature_ends.resting_since(writing, signature_ends.size(writing))
        if rest is not None and (sample := self._rested(len(writing) - rest)) is not None:
            return sample
        if self.state is State.ARMED and self._now - self._armed_at > ARMED_S:
            self._give_up(Step.EXPIRED, "No signature followed.")
        elif self.state is State.RECORDING and self._now - self._writing_at > RECORDING_S:
            self._give_up(Step.EXPIRED, "The hand never came to rest.")
        elif len(self._points) >= MAX_POINTS // 2:
            self._give_up(Step.EXPIRED, "The sensor sends too many points.")
        return None

    def _check_waiting(self) -> None:
        self._points.forget(self._now - _COMMAND_S - _BEFORE_S)
        if self._gesture is None:
            return
        if signature_ends.resting_since(self._points.path(self._now)[1], np.inf) is not None:
            self._give_up(Step.CANCELLED, "Cancelled.")
        elif self._now - self._gesture.decided_at > signature_ends.REST_S + _LATE_S:
            self._gesture = None

    def _rested(self, resting_frames: int = 0) -> Sample | None:
        """What came before a rest is a signature, a command on its own, or only a move into position."""
        times, path = self._points.path(self._now)
        if self._amid_writing and signature_ends.runs_on(path, self._armed_frame(times)):
            self._give_up(Step.EXPIRED, "That command was a part of other writing.")
            return None
        span = signature_ends.signature_span(path, self._armed_frame(times), len(path) - resting_frames)
        gesture, self._gesture = self._gesture, None
        if gesture and (span is None or _stands_alone(gesture, times[slice(*span)], path[slice(*span)])):
            if gesture.name == self.cancel:
                self._give_up(Step.CANCELLED, "Cancelled.")
            else:
                self._arm(self._now)
            return None
        sample = self._points.sample(times[span[0]], times[span[1]]) if span else None
        if sample is None:
            if self.state is State.RECORDING:
                self.state = State.ARMED
                self._points.forget(self._now - signature_ends.REST_S)
            return None
        self.disarm()
        self._notify(Event(Step.FINISHED, "Got it."))
        return sample

    def _take_before_command(self, times: Floats, path: Floats) -> Sample | None:
        """A start command drawn alone ends the take before it, and arms the gate for the next."""
        gesture = self._gesture
        if gesture is None or gesture.name != self.start:
            return None
        begun, ended = gesture.start + _UNDER_WAY_S, gesture.decided_at - _LATE_S
        if (apart := signature_ends.command_apart(path, _frame(times, begun), _frame(times, ended))) is None:
            return None
        rest, command = apart
        armed = self._armed_frame(times)
        if self._amid_writing and signature_ends.runs_on(path, armed):
            return None
        span = signature_ends.signature_span(path[: rest.stop], armed, rest.start)
        if span is None or not _stands_alone(gesture, times[command], path[command]):
            return None
        if (sample := self._points.sample(times[span[0]], times[span[1]])) is not None:
            self._notify(Event(Step.FINISHED, "Got it."))
            self._arm(gesture.decided_at)
        return sample

    def _starts_over(self, times: Floats, writing: Floats) -> bool:
        """Whether someone who was armed long ago, and never signed, has drawn the start command again."""
        gesture = self._gesture
        if gesture is None or gesture.name != self.start or gesture.start - self._armed_at < _FORGOTTEN_S:
            return False
        return signature_ends.pauses(writing) and _stands_alone(gesture, times, writing)

    def _armed_frame(self, times: Floats) -> int:
        return _frame(times, self._armed_at) if times[0] < self._armed_at else -1

    def _arm(self, t: float, *, amid_writing: bool = False) -> None:
        self._points.forget(t - _LATE_S)
        self.state, self._armed_at, self._gesture = State.ARMED, t, None
        self._amid_writing = amid_writing
        self._notify(Event(Step.ARMED, "Ready. Move into position, pause, and sign."))

    def _give_up(self, step: Step, message: str) -> None:
        self.disarm()
        self._notify(Event(step, message))


def listener(on_event: Listener | None) -> Listener:
    if on_event is not None and not callable(on_event):
        raise UsageError("on_event must be a function that takes an Event")
    return on_event or ignore


def _frame(times: Floats, t: float) -> int:
    return min(int(np.searchsorted(times, t)), len(times) - 1)


def _stands_alone(gesture: Gesture, times: Floats, path: Floats) -> bool:
    during = path[(times >= gesture.start - 0.2) & (times <= gesture.decided_at + 0.2)]
    whole = signature_ends.length(path)
    return signature_ends.length(
        during
    ) >= _ALONE_SHARE * whole and whole <= _COMMAND_WINDING * signature_ends.size(path)


def _commands(
    start: str | None, cancel: str | None, detector: Detector | None
) -> tuple[str | None, str | None]:
    if detector is not None and not all(hasattr(detector, name) for name in ("push", "reset")):
        raise UsageError(f"detector must be a gesture detector, not {type(detector).__name__}")
    if (joints := getattr(detector, "joints", 1)) != 1:
        raise UsageError(f"this detector needs {joints} joints of a hand, and a source gives one pen tip")
    names = getattr(detector, "names", tuple(Command))
    if start == cancel == CANCEL_COMMAND:  # the two defaults change places
        cancel = START_COMMAND
    for option, name in (("start", start), ("cancel", cancel)):
        if name is not None and name not in names:
            raise UsageError(f"{option} must be one of {', '.join(names)} or None, not {name!r}")
    if start is not None and start == cancel:
        raise UsageError("start and cancel must be different commands")
    return start, cancel
