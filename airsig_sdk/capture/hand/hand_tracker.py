"""Finds a hand, stays on it, and finds it again when it is lost."""

import math

from airsig_sdk.capture.frames import Image, Picture
from airsig_sdk.capture.hand.fingertip_filter import HandTrack
from airsig_sdk.capture.hand.hand_model import HandModel
from airsig_sdk.capture.hand.hand_search import (
    SURE_PRESENCE,
    LostHand,
    around,
    best_match,
    find_hands,
    tiles,
    whole,
)
from airsig_sdk.capture.hand.landmarks import Landmarks, Region, in_view

# Longer than the rest that ends a signature, so that no signature is made by two hands.
HANDOVER_S = 3.0
EAGER_S = 0.3  # a hand that was lost this recently is sought in every picture
SEARCH_EVERY_S = 0.06


class HandTracker:
    """Takes the nearest hand, and no other until that one has been gone for `HANDOVER_S`.

    Without `handover`, a hand that was in view beside it is never taken. For one thread.
    """

    def __init__(self, model: HandModel | None = None, *, handover: bool = True) -> None:
        self._model, self._handover = model or HandModel(), handover
        self.track: HandTrack | None = None
        self._lost: LostHand | None = None
        self._searches, self._searched_at = 0, -math.inf

    def push(self, picture: Picture) -> Landmarks | None:
        """The hand, if its fingertip is in this picture. Times must rise."""
        if self.track and not self.track.follow(picture):
            self._lost, self.track = LostHand(self._model, self._previous, self.track.hand), None
        if self.track is None and (found := self._search(picture)):
            self._lost, self.track = None, HandTrack(self._model, picture, found)
        self._previous: Picture = picture
        if self.track and self.track.hand.presence > SURE_PRESENCE:
            self._clear_view = picture.image, self.track.hand
        return in_view(self.track.hand, picture.image) if self.track else None

    def _search(self, picture: Picture) -> Landmarks | None:
        gone_s = picture.t - self._lost.t if self._lost else math.inf
        if gone_s > HANDOVER_S and self._handover:
            self._lost = None
        if gone_s > EAGER_S and picture.t - self._searched_at < SEARCH_EVERY_S:
            return None
        # Its looks are no help once the hand has left the picture.
        mislaid = self._lost and gone_s <= HANDOVER_S and in_view(self._lost.hand, picture.image)
        guesses = [best_match(*self._clear_view, picture.image)] if mislaid else []
        hands = find_hands(self._model, picture.image, self._regions(picture.image, gone_s), guesses)
        self._searches, self._searched_at = self._searches + 1, picture.t
        if (lost := self._lost) and hands:
            hands = lost.without_others(picture.t, hands)
            hands = [hand for hand in hands if gone_s > HANDOVER_S or lost.resembles(hand)]
        return hands[0] if hands else None

    def _regions(self, image: Image, gone_s: float) -> list[Region]:
        """Mostly one at a time, so that an empty room costs no more than a hand."""
        if self._lost and gone_s <= EAGER_S:
            return [around(self._lost.hand), whole(image)]
        parts = tiles(image)
        if self._searches == 0:
            return [whole(image), *parts]
        return [parts[self._searches // 2 % len(parts)] if self._searches % 2 else whole(image)]
