"""Stereo frames to the pen's tip and tail.

`blobs` finds discs of a colour, and `edge` and `outline` measure one. Both eyes' outlines make a
`measurement`. `ball` follows one ball and `pen` two, once `detection` has found them. `shifts` tells torn
frames from motion. `tracker` runs these live, and `offline` also runs them backwards through a recording.
"""

from airsig_sdk.capture.tracking.offline import track_recording, track_video
from airsig_sdk.capture.tracking.pen import PenPose
from airsig_sdk.capture.tracking.pixels import ball_mask
from airsig_sdk.capture.tracking.tracker import PenTracker

__all__ = ["PenPose", "PenTracker", "ball_mask", "track_recording", "track_video"]
