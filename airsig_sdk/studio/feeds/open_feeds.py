"""The feeds that are running: one for each input, shared by every page that shows it."""

import threading

from airsig_sdk.capture.cameras.live import WEBCAM_FPS
from airsig_sdk.capture.configuration import CameraKind, Setup
from airsig_sdk.errors import UsageError
from airsig_sdk.studio.feeds.camera_feed import Caller, CameraFeed
from airsig_sdk.studio.feeds.pen_feed import PenFeed, SimulatedFeed
from airsig_sdk.studio.feeds.watchers import Watchers
from airsig_sdk.studio.feeds.webcam_feed import WebcamFeed
from airsig_sdk.studio.simulated_users import SimulatedUsers
from airsig_sdk.studio.take_queue import TakeQueue
from airsig_sdk.studio.takes import Input, Purpose

FIRST_WEBCAM = Setup(CameraKind.WEBCAM, ("0",), fps=WEBCAM_FPS)


class NoCameraError(UsageError):
    """The page answers this by offering the webcam."""


class OpenFeeds:
    def __init__(self, queue: TakeQueue, start: str, on_main_thread: Caller) -> None:
        self._queue, self._start, self._on_main_thread = queue, start, on_main_thread
        self._users = SimulatedUsers()
        self._feeds: dict[Input, CameraFeed] = {}
        self._turn = threading.Lock()

    def open(self, wanted: Input, page: str, purpose: Purpose, *, webcam: bool) -> None:
        """Join the input's feed, or start it. `webcam` allows the first webcam, if no camera is saved."""
        with self._turn:
            if (feed := self._feeds.get(wanted)) and not feed.ended:
                feed.watchers.watch(page, purpose)
                return
            self._feeds.pop(wanted, None)
            feed = self._new_feed(wanted, Watchers(page, purpose), webcam=webcam)
            feed.start(self._on_main_thread if wanted is Input.CAMERA else lambda job: job())
            self._feeds[wanted] = feed

    def get(self, wanted: Input) -> CameraFeed | None:
        return self._feeds.get(wanted)

    def close(self) -> None:
        for feed in list(self._feeds.values()):
            feed.close()

    def _new_feed(self, wanted: Input, watchers: Watchers, *, webcam: bool) -> CameraFeed:
        common = self._queue, self._start, watchers
        if wanted is Input.PAD:
            raise UsageError("the pad has no camera")
        if wanted is Input.SIMULATED:
            return SimulatedFeed(self._users, *common)
        if not (setup := Setup.saved() or (FIRST_WEBCAM if webcam else None)):
            raise NoCameraError("no camera is set up yet")
        if setup.is_webcam:
            return WebcamFeed(setup, *common)
        return PenFeed(setup.camera(), setup.colours, *common)
