"""Feeds of a two-ball pen before a stereo camera: the saved one, or a simulated one."""

from collections.abc import Generator
from dataclasses import replace

from airsig_sdk.capture.cameras.live import LiveCamera
from airsig_sdk.capture.colours import BallColours
from airsig_sdk.capture.configuration import Setup
from airsig_sdk.capture.exposure import ExposureControl
from airsig_sdk.capture.frames import Camera
from airsig_sdk.capture.tracking import PenTracker
from airsig_sdk.errors import UsageError
from airsig_sdk.modality import AIR
from airsig_sdk.studio.feeds.camera_feed import CameraFeed, TrackedFrame
from airsig_sdk.studio.feeds.preview import BallName, Preview
from airsig_sdk.studio.feeds.watchers import Watchers
from airsig_sdk.studio.signature_plots import Json
from airsig_sdk.studio.simulated_users import SimulatedPen, SimulatedUsers
from airsig_sdk.studio.take_queue import TakeQueue
from airsig_sdk.studio.takes import Input, Purpose, Take


class PenFeed(CameraFeed):
    modality = AIR

    def __init__(
        self, camera: Camera, colours: BallColours, queue: TakeQueue, start: str, watchers: Watchers
    ) -> None:
        super().__init__(queue, start, watchers, live=isinstance(camera, LiveCamera))
        self._camera, self._preview = camera, Preview(colours)

    def picture(self) -> tuple[int, bytes]:
        return self._preview.picture()

    def learn(self, ball: BallName, picture: int, x: float, y: float) -> None:
        self.use_colours(self._preview.learned(ball, picture, x, y))

    def use_colours(self, colours: BallColours) -> None:
        """Track these colours. For a real camera they are also saved, for every app that opens it."""
        self._require_idle()
        if self.input is Input.CAMERA:
            replace(Setup.load(), colours=colours).save()
        self._preview.colours = colours

    def _frames(self) -> Generator[TrackedFrame]:
        with self._camera as camera:
            colours, exposure = None, ExposureControl(camera)
            for frame in camera:
                if colours is not self._preview.colours:
                    colours = self._preview.colours
                    tracker = PenTracker(camera.rig, colours)
                pose = tracker.push(frame)
                exposure.update(frame, pose.seen)
                self._preview.latest = frame.left, pose
                yield TrackedFrame(pose.t, pose.tip, pose.tail, (pose.tip[0], pose.tip[1]), pose.seen)


class SimulatedFeed(PenFeed):
    """Here a take begins when the operator asks someone to sign, before they draw the start command."""

    input = Input.SIMULATED

    def __init__(self, users: SimulatedUsers, queue: TakeQueue, start: str, watchers: Watchers) -> None:
        self._users, self._pen, self._hurry = users, SimulatedPen(start), False
        super().__init__(self._pen.camera(), BallColours(), queue, start, watchers)

    def status(self) -> Json:
        return super().status() | {"busy": self._pen.busy}

    def begin(self, page: str, purpose: Purpose, *, hurry: bool) -> None:
        def sign() -> None:
            if self._take is None:  # else this was a second click
                self._take, self._hurry = Take(self.input, purpose, page), hurry
                self._pen.sign(signature)

        self._require_idle()
        if not purpose.name:
            raise UsageError("type a name first: it picks the simulated person")
        signature = self._users.signature(purpose.name, purpose.role)
        self._orders.append(sign)

    @property
    def _paced(self) -> bool:
        return not (self._hurry and self._pen.busy)

    def _follow(self, frame: TrackedFrame) -> None:
        super()._follow(frame)
        if self._take and not self._pen.busy:
            self._drop("the camera missed the start command or the signature")

    def _armed_take(self) -> Take | None:
        return self._take

    def _drop(self, why: str) -> None:
        self._pen.stop()
        super()._drop(why)
