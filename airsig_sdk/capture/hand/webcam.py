"""One ordinary camera, or a video in its place, as a stream of a fingertip's points."""

from collections.abc import Iterator
from os import PathLike

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.cameras.device import Address, UsbDevice
from airsig_sdk.capture.cameras.live import WEBCAM_FPS, LiveCamera
from airsig_sdk.capture.cameras.video import VideoReader, is_video
from airsig_sdk.capture.frames import Picture
from airsig_sdk.capture.hand.hand_model import HandModel
from airsig_sdk.capture.hand.hand_tracker import HandTracker
from airsig_sdk.capture.hand.landmarks import Landmarks
from airsig_sdk.capture.hand.optical_flow import warm_up_flow
from airsig_sdk.capture.hand.signer_plane import SignerPlane
from airsig_sdk.capture.tracked_source import TrackedSource
from airsig_sdk.errors import UsageError
from airsig_sdk.modality import FLAT


class SingleCamera(LiveCamera[Picture]):
    def __init__(self, device: Address, size: tuple[int, int] | None, fps: float) -> None:
        super().__init__()
        self._device = UsbDevice(device, size, fps)

    def _start(self) -> Iterator[Picture]:
        self._readers.append(reader := self._device.open())
        return iter(reader.read, None)


class Webcam(TrackedSource[Picture]):
    """Yields `(t, tip, None)` for each frame: the index fingertip's x and y in metres, NaN where it is lost.

    `device` is a camera's number, a path such as /dev/video0, or an unmirrored video. For a preview,
    `picture` and `hand` are those of the latest frame. No picture is ever written.
    """

    modality = FLAT
    camera: SingleCamera | VideoReader

    def __init__(
        self,
        device: Address | PathLike[str] = 0,
        *,
        size: tuple[int, int] | None = None,
        fps: float = WEBCAM_FPS,
    ) -> None:
        if not isinstance(device, int | str | PathLike):
            raise UsageError(f"a webcam is a number or a path, not {type(device).__name__}")
        super().__init__(
            VideoReader(str(device)) if is_video(str(device)) else SingleCamera(str(device), size, fps)
        )
        self.picture: Picture | None = None
        self.hand: Landmarks | None = None
        self._model: HandModel | None = None
        self._tracker: HandTracker | None = None

    def warm_up(self) -> None:
        """Fetch and load the hand model, and compile, so that the first signer does not wait."""
        if self._model is None:
            self._model = HandModel()
            warm_up_flow()

    def close(self) -> None:
        """Also lets go of the pictures. Another thread may call it."""
        super().close()
        self.picture = self.hand = self._tracker = None

    def _begin(self) -> Iterator[Picture]:
        self.warm_up()  # first, so that the camera is off meanwhile
        self._tracker = HandTracker(self._model)
        self._plane = SignerPlane()
        return super()._begin()

    def _track(self, frame: Picture) -> tuple[float, Floats, None]:
        hand = tracker.push(frame) if (tracker := self._tracker) else None
        self.picture, self.hand = frame, hand
        return frame.t, self._plane.place(frame.t, hand, frame.image), None
