"""The feed of a bare finger before one webcam."""

from collections.abc import Generator

import cv2

from airsig_sdk.capture.cameras.live import LiveCamera
from airsig_sdk.capture.configuration import Setup
from airsig_sdk.errors import UsageError
from airsig_sdk.modality import FLAT
from airsig_sdk.studio.feeds.camera_feed import CameraFeed, TrackedFrame
from airsig_sdk.studio.feeds.watchers import Watchers
from airsig_sdk.studio.take_queue import TakeQueue

WIDTH = 640


class WebcamFeed(CameraFeed):
    """The picture and the trail are mirrored, and the trail is in shares of the picture's width and height.

    Only the newest frame is in memory. If no camera is saved yet, this one is saved at its first picture.
    """

    modality = FLAT

    def __init__(self, setup: Setup, queue: TakeQueue, start: str, watchers: Watchers) -> None:
        self._setup, self._webcam = setup, setup.webcam()
        super().__init__(queue, start, watchers, live=isinstance(self._webcam.camera, LiveCamera))

    def picture(self) -> tuple[int, bytes]:
        if (picture := self._webcam.picture) is None:
            raise UsageError("the camera has sent no picture yet")
        scale = WIDTH / picture.image.shape[1]
        view = cv2.flip(cv2.resize(picture.image, None, fx=scale, fy=scale), 1)
        return 0, cv2.imencode(".jpg", view, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()

    def _frames(self) -> Generator[TrackedFrame]:
        with self._webcam as webcam:
            for number, (t, tip, _) in enumerate(webcam):
                if number == 0 and not Setup.path().is_file():
                    self._setup.save()
                x = y = 0.0
                if webcam.hand and webcam.picture:
                    x, y = webcam.hand.tip / webcam.picture.image.shape[1::-1]
                yield TrackedFrame(t, tip, None, (1 - x, y), (webcam.hand is not None,))
