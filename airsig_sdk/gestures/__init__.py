"""Points to commands, and the gate that cuts a signature out of a stream."""

from airsig_sdk.gestures.commands import Command, Detector, Gesture
from airsig_sdk.gestures.default.detector import GestureDetector
from airsig_sdk.gestures.events import Event, Step
from airsig_sdk.gestures.segmentation import Gate, State

__all__ = ["Command", "Detector", "Event", "Gate", "Gesture", "GestureDetector", "State", "Step"]
