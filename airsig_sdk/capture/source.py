"""A stereo camera and the tracker, as a stream of pen points."""

from collections.abc import Iterator

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.colours import BallColours
from airsig_sdk.capture.exposure import ExposureControl
from airsig_sdk.capture.frames import Camera, StereoFrame
from airsig_sdk.capture.tracked_source import TrackedSource
from airsig_sdk.capture.tracking import PenTracker


class PenSource(TrackedSource[StereoFrame]):
    """Yields `(t, tip, tail)` for each frame, in metres and the signer's axes, NaN where a ball is unseen."""

    camera: Camera

    def __init__(self, camera: Camera, colours: BallColours | None = None) -> None:
        super().__init__(camera)
        self.colours = colours

    def _begin(self) -> Iterator[StereoFrame]:
        frames = super()._begin()
        self._tracker = PenTracker(self.camera.rig, self.colours)
        self._exposure = ExposureControl(self.camera)
        return frames

    def _track(self, frame: StereoFrame) -> tuple[float, Floats, Floats]:
        pose = self._tracker.push(frame)
        self._exposure.update(frame, pose.seen)
        return pose.t, pose.tip, pose.tail
