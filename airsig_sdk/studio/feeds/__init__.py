"""Cameras as the studio runs them: each on a thread, through its tracker and the gate."""
