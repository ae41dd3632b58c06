"""Tells a copy of an earlier signature from a fresh one."""
