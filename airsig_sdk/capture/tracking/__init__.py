"""Stereo frames to the pen's tip and tail.

`spots` finds discs of a colour; `edge` and `outline` measure one. Both eyes' outlines make a `fix`, a `ball`
is followed from fix to fix, two make a `pen`, and `search` decides which two. `tracker` runs these live, and
`recording` adds hindsight.
"""

from airsig_sdk.capture.tracking.offline import track_recording, track_video
from airsig_sdk.capture.tracking.pen import Sighting
from airsig_sdk.capture.tracking.pixels import ball_mask
from airsig_sdk.capture.tracking.tracker import PenTracker

__all__ = ["PenTracker", "Sighting", "ball_mask", "track_recording", "track_video"]
