"""Hands-free captures: a source read through the gate, with time-outs, cancellation and second tries."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from airsig_sdk.errors import (
    CaptureCancelledError,
    CaptureTimeoutError,
    EnrolmentError,
    SampleError,
    SourceEndedError,
    UsageError,
)
from airsig_sdk.gestures.commands import Detector
from airsig_sdk.gestures.events import Event, Listener, Step
from airsig_sdk.gestures.segmentation import ARMED_S, RECORDING_S, Gate, State, listener
from airsig_sdk.results import Enrolment, EnrolmentProgress
from airsig_sdk.sample import Sample

TIMEOUT_S = 60.0
MAX_TRIES = 10
# A clock that gains less than this over so many frames has stalled: no tracker runs at 2 kHz.
_STALL_S, _STALL_FRAMES = 0.5, 1000
_MISSED_S = 0.5  # with more of the stream unread between two takes, the signature may have begun


class CaptureSession:
    """One capture or enrolment at a time: other threads wait their turn. `points()` gives the source."""

    def __init__(
        self,
        points: Callable[[], Iterator[Any]],
        *,
        start: str | None,
        cancel: str | None,
        detector: Detector | None,
        on_event: Listener | None,
        timeout: float,
    ) -> None:
        if not isinstance(timeout, int | float) or not timeout > 0:
            raise UsageError("timeout must be a positive number of seconds")
        self._points, self._timeout = points, timeout
        self._notify = listener(on_event)
        self._gate = Gate(start=start, cancel=cancel, detector=detector, on_event=self._relay)
        self._turn = threading.RLock()
        self._busy = self._closed = False
        self._cancelled = threading.Event()
        self._taken_at = 0.0
        self._source_has_tail = False

    def capture(self, user: str | None = None) -> Sample:
        with self._exclusive():
            take = self._take()
        # A tail that was hidden throughout is lost, not absent, so that the signer is asked again.
        hidden = take.tail is None and self._source_has_tail
        tail = np.full((len(take), 3), np.nan) if hidden else take.tail
        return Sample(take.tip, tail, take.t, user=user, kind=take.kind)

    def enrol(self, add: Callable[[Sample], EnrolmentProgress]) -> Enrolment:
        """Capture takes and hand each to `add`, until it has enough."""
        with self._exclusive():
            for _ in range(MAX_TRIES):
                progress = add(self._take())
                step = Step.TAKE_REFUSED if progress.flaw else Step.TAKE_ACCEPTED
                message, flaw, takes = progress.message, progress.flaw, progress.takes
                self._notify(Event(step, message, flaw=flaw, takes=takes, needed=progress.needed))
                if progress.enrolment:
                    return progress.enrolment  # it is stored, so a cancellation now comes too late
                if flaw:
                    refusal = (
                        f"gave up after {MAX_TRIES} tries: {message.lower().rstrip('.')}",
                        takes + 1,
                        flaw,
                    )
                self._stop_if_cancelled()
            raise EnrolmentError(*refusal)

    def cancel(self) -> None:
        self._cancelled.set()

    def close(self) -> None:
        """Cancel, and refuse later captures, which would open the camera again."""
        self._closed = True
        self.cancel()

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        with self._turn:
            if self._busy:
                raise UsageError("a capture is under way: on_event cannot start another")
            self._cancelled.clear()
            if self._closed:
                raise UsageError("this AirSig is closed")
            self._busy = True
            try:
                yield
            except BaseException:
                self._gate.disarm()
                raise
            finally:
                self._busy = False

    def _take(self) -> Sample:
        gate, clock, points = self._gate, _Stopwatch(), self._points()
        self._stop_if_cancelled()
        armed_ahead = gate.state is not State.WAITING  # by the command that ended the last take
        if gate.start is None:
            gate.arm()
        elif not armed_ahead:
            self._prompt()
        for frame in points:
            try:
                t, tip, tail = frame
            except (TypeError, ValueError):
                raise SampleError("a source must give (t, tip, tail or None) for each frame") from None
            sample = gate.push(t, tip, tail)
            self._source_has_tail |= tail is not None
            self._stop_if_cancelled()
            if armed_ahead and gate.state is not State.WAITING and float(t) - self._taken_at > _MISSED_S:
                gate.disarm()
                self._prompt()
            elif sample is not None:
                self._taken_at = float(t)
                return sample
            armed_ahead = False
            # A signer who began in time may finish.
            grace = 0.0 if gate.state is State.WAITING else ARMED_S + RECORDING_S
            if clock.read(float(t)) > self._timeout + grace and not gate.units.clock_in_doubt:
                raise self._timed_out(f"no signature was begun within {self._timeout:g} s")
        sample = gate.finish()
        self._stop_if_cancelled()
        if sample is None:
            raise SourceEndedError("the source ended before a signature was made")
        return sample

    def _relay(self, event: Event) -> None:
        self._notify(event)
        if event.step is Step.CANCELLED:
            self.cancel()
        elif event.step is Step.EXPIRED:
            if self._gate.start is None:
                raise self._timed_out(event.message.lower().rstrip("."))
            self._prompt()

    def _timed_out(self, cause: str) -> CaptureTimeoutError:
        return CaptureTimeoutError(
            "; ".join(filter(None, [f"timed out: {cause}", self._gate.units.clock_advice()]))
        )

    def _prompt(self) -> None:
        start, cancel = self._gate.start, self._gate.cancel
        way_out = f", or a {cancel} and hold still to cancel" if cancel else ""
        self._notify(Event(Step.WAITING, f"Draw a {start} to start{way_out}.", start))

    def _stop_if_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise CaptureCancelledError("the capture was cancelled")


def warm_up_gate() -> None:
    """Run the default detector once, on a pen that draws loops and then rests."""
    gate = Gate()
    for t in np.arange(0, 3, 0.02):
        angle = 6 * min(t, 2)
        gate.push(t, [0.1 * np.cos(angle), 0.1 * np.sin(angle), 0.0])


class _Stopwatch:
    """The seconds that have passed on a source's clock, which may restart or stall."""

    def __init__(self) -> None:
        self._last: float | None = None
        self._elapsed = self._checked = 0.0
        self._frames = 0

    def read(self, t: float) -> float:
        self._elapsed += 0.0 if self._last is None else max(t - self._last, 0.0)
        self._last = t
        self._frames += 1
        if self._frames % _STALL_FRAMES == 0:
            if self._elapsed - self._checked < _STALL_S:
                raise CaptureTimeoutError("timed out: the source's clock has stalled, or is not in seconds")
            self._checked = self._elapsed
        return self._elapsed
