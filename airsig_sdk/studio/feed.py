"""Runs a camera, the tracker and the gate on a thread, and reports their state to the page."""

import math
import threading
import time
from collections import deque
from dataclasses import replace

from airsig_sdk.capture.cameras.live import LiveCamera
from airsig_sdk.capture.colours import BallColours
from airsig_sdk.capture.configuration import Setup
from airsig_sdk.capture.exposure import ExposureControl
from airsig_sdk.capture.frames import Camera
from airsig_sdk.capture.tracking import PenPose, PenTracker
from airsig_sdk.errors import AirSigError, UsageError
from airsig_sdk.gestures.events import Event, Step
from airsig_sdk.gestures.segmentation import Gate, State
from airsig_sdk.studio.preview import BallName, Preview
from airsig_sdk.studio.signature_plots import Json
from airsig_sdk.studio.simulated_users import Cast, Role, Stage
from airsig_sdk.studio.takes import Input, Takes

UNWATCHED_S = 15.0  # after which a page is taken to be closed, and the camera is let go
IDLE_TRAIL_S = 2.0
TRAIL_POINTS, SHOWN_POINTS = 5000, 600
CLOSING_S = 5.0


class CameraFeed:
    def __init__(
        self, camera: Camera, colours: BallColours, made_on: Input, takes: Takes, start: str
    ) -> None:
        self.preview = Preview(colours)
        self._camera, self._input, self._takes = camera, made_on, takes
        self._gate = Gate(start=start, on_event=self._on_event)
        self._events: list[Json] = []
        self._trail: deque[tuple[float, float, float]] = deque(maxlen=TRAIL_POINTS)
        self._arrivals: deque[float] = deque(maxlen=100)
        self._watched_at = time.perf_counter()
        self._arming, self._closing = threading.Event(), threading.Event()
        self._ended: str | None = None
        self._thread = threading.Thread(target=self._run, name="airsig-studio", daemon=True)
        self._thread.start()

    def status(self, seen: int) -> Json:
        """The current state, and the events after the first `seen`. A signature's last has its `take`."""
        self._watched_at = now = time.perf_counter()
        ended, latest, busy = self._ended, self.preview.latest, self._busy
        arrivals, trail = list(self._arrivals), list(self._trail)
        return {
            "ended": ended,
            "busy": busy,
            "pictured": latest is not None,
            "state": self._gate.state,
            "start": self._gate.start,
            "fps": (len(arrivals) - 1) / (now - arrivals[0]) if len(arrivals) > 9 else 0,
            "balls": latest[1].seen if latest else (False, False),
            "trail": [(round(x, 4), round(y, 4)) for _, x, y in trail[:: len(trail) // SHOWN_POINTS + 1]],
            "events": self._events[max(seen, 0) :],
        }

    def arm(self) -> None:
        self._arming.set()

    def learn(self, ball: BallName, picture: int, x: float, y: float) -> None:
        self._use(self.preview.learned(ball, picture, x, y))

    def forget_colours(self) -> None:
        self._use(BallColours())

    def act(self, name: str, role: Role, *, hurry: bool) -> None:
        raise UsageError("only the simulated camera has actors")

    def close(self) -> None:
        self._closing.set()
        self._thread.join(CLOSING_S)

    @property
    def _busy(self) -> bool:
        return False

    @property
    def _paced(self) -> bool:
        """Whether frames must be held back to play in real time."""
        return not isinstance(self._camera, LiveCamera)

    def _use(self, colours: BallColours) -> None:
        self.preview.colours = colours

    def _run(self) -> None:
        ended = "the capture failed: see the terminal"
        try:
            with self._camera as camera:
                ended = self._track(camera)
        except AirSigError as error:
            ended = str(error)
        finally:
            self._ended = ended

    def _track(self, camera: Camera) -> str:
        """Track until the feed stops, and return the reason."""
        colours, offset = None, -math.inf
        exposure = ExposureControl(camera)
        for frame in camera:
            now = time.perf_counter()
            # A recording that fell behind goes on from there, and does not race to catch up.
            offset = max(offset, now - frame.t - 0.05) if self._paced else -math.inf
            if self._closing.wait(max(frame.t + offset - now, 0)) or now - self._watched_at > UNWATCHED_S:
                return "the camera was let go while no page watched it"
            if colours is not self.preview.colours:
                colours = self.preview.colours
                tracker = PenTracker(camera.rig, colours)
            pose = tracker.push(frame)
            exposure.update(frame, pose.seen)
            self._follow(pose)
            self.preview.latest = frame.left, pose
            self._arrivals.append(time.perf_counter())
        if (sample := self._gate.finish()) is not None:
            self._events.append({"take": self._takes.add(sample, self._input)})
        return "the recording has ended"

    def _follow(self, pose: PenPose) -> None:
        if self._arming.is_set():
            self._arming.clear()
            self._gate.arm()
        if (sample := self._gate.push(pose.t, pose.tip, pose.tail)) is not None:
            self._events.append({"take": self._takes.add(sample, self._input)})
        if pose.seen[0]:
            self._trail.append((pose.t, float(pose.tip[0]), float(pose.tip[1])))
        kept_s = math.inf if self._gate.state is State.RECORDING else IDLE_TRAIL_S
        while self._trail and pose.t - self._trail[0][0] > kept_s:
            self._trail.popleft()

    def _on_event(self, event: Event) -> None:
        if event.step in (Step.ARMED, Step.FINISHED):
            self._trail.clear()
        elif event.step in (Step.CANCELLED, Step.EXPIRED):
            self._events.append({"step": event.step, "message": event.message})


class SavedCameraFeed(CameraFeed):
    """The camera of `airsig setup`, which also keeps the colours that are learned."""

    def __init__(self, takes: Takes, start: str) -> None:
        setup = Setup.load()
        super().__init__(setup.camera(), setup.colours, Input.CAMERA, takes, start)

    def _use(self, colours: BallColours) -> None:
        replace(Setup.load(), colours=colours).save()
        super()._use(colours)


class SimulatedCameraFeed(CameraFeed):
    def __init__(self, takes: Takes, start: str, cast: Cast) -> None:
        self._cast, self._stage, self._hurry = cast, Stage(start), False
        super().__init__(self._stage.camera(), BallColours(), Input.SIMULATED, takes, start)

    def act(self, name: str, role: Role, *, hurry: bool) -> None:
        self._hurry = hurry
        self._stage.cue(self._cast.signature(name, role))

    @property
    def _busy(self) -> bool:
        return self._stage.busy

    @property
    def _paced(self) -> bool:
        return not (self._hurry and self._stage.busy)
