"""The base of every feed: it runs a camera's points through the gate, and says which take is under way."""

import math
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import asdict, replace
from itertools import chain, islice
from typing import Any, NamedTuple

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import AirSigError, UsageError
from airsig_sdk.gestures.events import Event, Step
from airsig_sdk.gestures.segmentation import Gate, State
from airsig_sdk.modality import Modality
from airsig_sdk.sample import Sample
from airsig_sdk.studio.feeds.watchers import Watchers
from airsig_sdk.studio.signature_plots import Json
from airsig_sdk.studio.take_queue import TakeQueue
from airsig_sdk.studio.takes import Input, Purpose, Take

IDLE_TRAIL_S = 2.0
TRAIL_POINTS, SHOWN_POINTS = 5000, 600
CLOSING_S = 5.0

Caller = Callable[[Callable[[], Any]], Any]  # runs a job, on whichever thread it must


class TrackedFrame(NamedTuple):
    """`drawn` is where the page draws the tip, and `seen` says which of tip and tail were found."""

    t: float
    tip: Floats
    tail: Floats | None
    drawn: tuple[float, float]
    seen: tuple[bool, ...]


class CameraFeed(ABC):
    """A take begins when the gate is armed, with the purpose that the steering page shows at that moment."""

    input = Input.CAMERA
    modality: Modality

    def __init__(self, queue: TakeQueue, start: str, watchers: Watchers, *, live: bool) -> None:
        self.watchers = watchers
        self.ended: str | None = None
        self._queue, self._live = queue, live
        self._gate = Gate(start=start, on_event=self._on_event)
        self._take: Take | None = None
        self._signed: Take | None = None
        self._seen: tuple[bool, ...] = ()
        self._trail: deque[tuple[float, float, float]] = deque(maxlen=TRAIL_POINTS)
        self._arrivals: deque[float] = deque(maxlen=100)
        self._orders: deque[Callable[[], None]] = deque()  # the gate is for the feed's thread alone
        self._closing = threading.Event()

    def start(self, opener: Caller) -> None:
        """`opener` reads the first frame, which opens the camera."""
        self._thread = threading.Thread(target=self._run, args=[opener], name="airsig-studio", daemon=True)
        self._thread.start()

    def status(self) -> Json:
        ended, take, arrivals, trail = self.ended, self._take, list(self._arrivals), list(self._trail)
        return {
            "ended": ended,
            "modality": self.modality.name,
            "state": self._gate.state if arrivals else "opening",
            "take": take and asdict(take),
            "fps": (len(arrivals) - 1) / (time.perf_counter() - arrivals[0]) if len(arrivals) > 9 else 0,
            "seen": self._seen,
            "trail": [(round(x, 4), round(y, 4)) for _, x, y in trail[:: len(trail) // SHOWN_POINTS + 1]],
        }

    def begin(self, page: str, purpose: Purpose, *, hurry: bool) -> None:
        """Start a take without the gesture. Only a simulated signer can `hurry`."""

        def arm() -> None:
            if self._take is None:  # else the signer has just begun one
                self._gate.arm()
                self._take = Take(self.input, purpose, page)

        self._require_idle()
        self._orders.append(arm)

    def cancel(self, number: int) -> None:
        def drop() -> None:
            if self._take and self._take.number == number:
                self._drop("it was cancelled")

        self._orders.append(drop)

    def close(self) -> None:
        self._closing.set()
        self._thread.join(CLOSING_S)

    @abstractmethod
    def picture(self) -> tuple[int, bytes]:
        """The newest frame's number, and a JPEG of it for the page."""

    @abstractmethod
    def _frames(self) -> Generator[TrackedFrame]:
        """Open the camera at the first read, and close it when closed."""

    @property
    def _paced(self) -> bool:
        """Whether frames must be held back to play in real time."""
        return not self._live

    def _require_idle(self) -> None:
        if self._take:
            raise UsageError("a take is under way: let it finish, or cancel it")

    def _run(self, opener: Caller) -> None:
        ended = "the capture failed: see the terminal"
        try:
            with closing(self._frames()) as frames:
                ended = self._play(chain(opener(lambda: list(islice(frames, 1))), frames))
        except AirSigError as error:
            ended = str(error)
        finally:
            self._drop(ended)
            self.ended = ended

    def _play(self, frames: Iterable[TrackedFrame]) -> str:
        """Follow the frames until the feed stops, and return the reason."""
        offset = -math.inf
        for frame in frames:
            now = time.perf_counter()
            # A recording that fell behind goes on from there, and does not race to catch up.
            offset = max(offset, now - frame.t - 0.05) if self._paced else -math.inf
            if self._closing.wait(max(frame.t + offset - now, 0)) or not (self.watchers or self._take):
                return "the camera was let go while no page watched it"
            while self._orders:
                self._orders.popleft()()
            self._follow(frame)
            self._arrivals.append(time.perf_counter())
        self._hand_in(self._gate.finish())
        return "the recording has ended"

    def _follow(self, frame: TrackedFrame) -> None:
        self._hand_in(self._gate.push(frame.t, frame.tip, frame.tail))
        self._seen = frame.seen
        if frame.seen[0]:
            self._trail.append((frame.t, *frame.drawn))
        kept_s = math.inf if self._gate.state is State.RECORDING else IDLE_TRAIL_S
        while self._trail and frame.t - self._trail[0][0] > kept_s:
            self._trail.popleft()

    def _hand_in(self, sample: Sample | None) -> None:
        if sample is not None and self._signed:
            self._queue.add(self._signed, sample)

    def _on_event(self, event: Event) -> None:
        # One frame can finish a take and arm the gate for the next.
        if event.step is Step.FINISHED:
            self._signed, self._take = self._take, None
            self._trail.clear()
        elif event.step is Step.ARMED:
            self._take = self._armed_take()
            self._trail.clear()
        elif event.step is Step.CANCELLED:
            self._drop("the signer drew the cancel command")
        elif event.step is Step.EXPIRED:
            self._drop(event.message)

    def _armed_take(self) -> Take | None:
        page, purpose = self.watchers.steering
        # What a closed page last showed says nothing of who signs now.
        return Take(self.input, purpose if page else replace(purpose, name=""), page)

    def _drop(self, why: str) -> None:
        take, self._take = self._take, None
        self._gate.disarm()
        if take:
            self._queue.announce(take, {"dropped": why})
