"""The geometry of a stereo camera, and its calibration files."""
