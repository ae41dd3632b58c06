"""Searches a picture for hands, and tells the one that was lost from any others."""

import math
from collections.abc import Sequence
from itertools import chain, product

import cv2
import numpy as np

from airsig_sdk.capture.frames import Image, Picture
from airsig_sdk.capture.hand.hand_model import HandModel
from airsig_sdk.capture.hand.landmarks import Landmarks, Region

SURE_PRESENCE = 0.8
SAME_HAND_M = 0.07
TILE_IN_WIDTHS = 0.45  # the palm network misses a far hand in the whole picture
NEARBY_M, MAX_SIZE_RATIO = 0.12, 1.6
OTHERS_KEPT_S = 2.0
MATCH_PIXEL_M = 0.007
_UP = np.array([0.0, -1.0])


def whole(image: Image) -> Region:
    height, width = image.shape[:2]
    return Region(np.array([width, height]) / 2, max(width, height), _UP)


def tiles(image: Image) -> list[Region]:
    """Overlapping squares that cover the picture, from the middle outwards."""
    middle, side = whole(image).centre, TILE_IN_WIDTHS * max(image.shape[:2])
    steps = [
        np.linspace(side / 2, length - side / 2, max(math.ceil((length - side) / (0.75 * side)), 0) + 1)
        for length in 2 * middle
    ]
    centres = sorted(product(*steps), key=lambda centre: math.dist(centre, middle))
    return [Region(np.array(centre), side, _UP) for centre in centres]


def around(hand: Landmarks) -> Region:
    return Region(hand.palm, 0.5 / hand.metres_per_pixel, _UP)


def find_hands(
    model: HandModel, image: Image, regions: list[Region], guesses: Sequence[Region] = ()
) -> list[Landmarks]:
    """Each hand once, the nearest to the camera first. `guesses` are tried besides the palms in `regions`."""
    hands: list[Landmarks] = []
    for palm in chain(guesses, *(model.find_palms(image, region) for region in regions)):
        if any(math.dist(palm.centre, hand.region().centre) < palm.side / 5 for hand in hands):
            continue
        hand = model.place_landmarks(image, palm)
        if hand.presence > 1 - SURE_PRESENCE:  # a palm frames the hand only roughly, so look again
            hand = model.place_landmarks(image, hand.region())
        if hand.presence > SURE_PRESENCE and all(hand.metres_to(other) > SAME_HAND_M for other in hands):
            mirrored = model.place_landmarks(image, hand.region(), mirrored=True)
            if mirrored.presence > SURE_PRESENCE:
                hand = hand.at((hand.points + mirrored.points) / 2)
            hands.append(hand)
    return sorted(hands, key=lambda hand: hand.metres_per_pixel)


def best_match(seen_in: Image, hand: Landmarks, image: Image) -> Region:
    """The part of `image` that looks most as `hand` did. The palm network often misses one before a face."""
    shrink = min(hand.metres_per_pixel / MATCH_PIXEL_M, 1)
    before, now = (
        cv2.resize(each, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        for each in (seen_in, image)
    )
    mask = np.zeros(before.shape[:2], np.uint8)
    cv2.fillConvexPoly(mask, cv2.convexHull(np.rint(hand.points * shrink).astype(np.int32)), 1)
    left, top, width, height = cv2.boundingRect(mask)
    region, box = hand.region(), np.s_[top : top + height, left : left + width]
    if not width:
        return region
    corner = cv2.minMaxLoc(cv2.matchTemplate(now, before[box], cv2.TM_SQDIFF, mask=mask[box]))[2]
    return region._replace(centre=region.centre + np.subtract(corner, (left, top)) / shrink)


class LostHand:
    """A hand as it was last seen, and the other hands that were in view with it."""

    def __init__(self, model: HandModel, picture: Picture, hand: Landmarks) -> None:
        self.hand, self.t = hand, picture.t
        self._model, self._last_image = model, picture.image
        self._others: list[tuple[float, Landmarks]] | None = None

    def without_others(self, t: float, hands: list[Landmarks]) -> list[Landmarks]:
        """Those of `hands` that were never in view beside this one, the closest to its last place first."""
        if self._others is None:
            beside = find_hands(self._model, self._last_image, [whole(self._last_image), *map(around, hands)])
            self._others = [(t, hand) for hand in beside if self.hand.metres_to(hand) > SAME_HAND_M]
        others = [(seen_at, other) for seen_at, other in self._others if t - seen_at < OTHERS_KEPT_S]
        hands = sorted(hands, key=self.hand.metres_to)
        for index, (_, other) in enumerate(others):
            match = min(hands, key=other.metres_to, default=None)
            if match and other.metres_to(match) < min(2 * NEARBY_M, self.hand.metres_to(match)):
                hands.remove(match)
                others[index] = t, match
        self._others = others
        return hands

    def resembles(self, hand: Landmarks) -> bool:
        """By size, as an eye can pass for a small hand; and by side or place, as the side can be mistaken."""
        same_side = abs(hand.rightness - self.hand.rightness) < 0.7
        nearby = self.hand.metres_to(hand) < NEARBY_M
        return self.hand.size_ratio(hand) < MAX_SIZE_RATIO and (same_side or nearby)
