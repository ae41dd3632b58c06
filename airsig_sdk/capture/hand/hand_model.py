"""MediaPipe's two networks on LiteRT: one finds palms, and the other places a hand's landmarks."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.frames import Image
from airsig_sdk.capture.hand.landmarks import PALM_JOINTS, Landmarks, Region, direction, transform
from airsig_sdk.capture.hand.model_files import LANDMARKS, PALM, read_models
from airsig_sdk.extras import require_webcam

PALM_PIXELS, HAND_PIXELS = 192, 224
MIN_PALM_LOGIT = -0.5  # lenient, as the landmark network has the last word
MAX_PALMS = 4
HAND_IN_PALMS = 2.6
DIM, MIN_GAMMA = 0.4, 0.5  # the networks miss dark skin and hands in poor light
# The root mean square distance of an adult's palm joints from their centre. With the landmarks' depth it
# hardly changes as the hand turns, whereas the network's own metric landmarks vary by a factor of two.
PALM_SPREAD_M = 0.042


def _anchors(cells: int, each: int) -> Floats:
    y, x = (np.mgrid[:cells, :cells] + 0.5) * PALM_PIXELS / cells
    return np.repeat(np.column_stack([x.ravel(), y.ravel()]), each, axis=0)


_ANCHORS = np.vstack([_anchors(24, 2), _anchors(12, 6)])


class HandModel:
    """For one thread. Making one fetches the model if need be."""

    def __init__(self) -> None:
        require_webcam()
        models = read_models()
        self._palms, self._landmarks = _Network(models[PALM]), _Network(models[LANDMARKS])

    def find_palms(self, image: Image, within: Region) -> list[Region]:
        """Where hands may be, the likeliest first."""
        # Shrinking in one step would turn a sensor's noise into texture.
        crop = cv2.resize(within.crop(image, 2 * PALM_PIXELS), None, fx=0.5, fy=0.5)
        boxes, logits = self._palms.run(np.asarray(crop))
        likely = np.flatnonzero(logits > MIN_PALM_LOGIT)
        likely = likely[np.argsort(-logits[likely])]
        boxes, weights = boxes.reshape(len(_ANCHORS), -1, 2)[likely], 1 / (1 + np.exp(-logits[likely]))
        sides = boxes[:, 1].max(axis=1) * within.side / PALM_PIXELS
        # The box's centre, the wrist and the middle knuckle.
        points = transform(within.to_picture(PALM_PIXELS), boxes[:, [0, 2, 4]] + _ANCHORS[likely, None])
        regions: list[Region] = []
        while len(points) and sides[0] > 0 and len(regions) < MAX_PALMS:
            same = np.linalg.norm(points[:, 0] - points[0, 0], axis=1) < sides[0] / 2
            centre, wrist, knuckle = np.average(points[same], axis=0, weights=weights[same])
            side, up = float(np.average(sides[same], weights=weights[same])), direction(knuckle - wrist)
            regions.append(Region(centre + up * side / 2, HAND_IN_PALMS * side, up))
            points, sides, weights = points[~same], sides[~same], weights[~same]
        return regions

    def place_landmarks(self, image: Image, region: Region, *, mirrored: bool = False) -> Landmarks:
        """The network always answers: `presence` says whether there is a hand.

        Shown the `mirrored` hand, it errs differently, so the mean of both answers is nearer the truth.
        """
        crop = region.crop(image, HAND_PIXELS)
        flat, presence, rightness, _ = self._landmarks.run(crop[:, ::-1] if mirrored else crop)
        points = flat.reshape(-1, 3)
        if mirrored:
            points[:, 0], rightness = HAND_PIXELS - 1 - points[:, 0], 1 - rightness
        metres = PALM_SPREAD_M / math.sqrt(points[PALM_JOINTS].var(axis=0).sum())
        return Landmarks(
            transform(region.to_picture(HAND_PIXELS), points[:, :2]),
            metres * HAND_PIXELS / region.side,
            float(rightness[0]),
            float(presence[0]),
        )


def _tone_curve(crop: Image) -> NDArray[np.float32]:
    """From grey levels to the networks' 0 to 1, brightening a crop whose middle is dim."""
    quarter = len(crop) // 4
    middle = max(sum(cv2.mean(crop[quarter:-quarter, quarter:-quarter])) / 3, 1) / 255
    gamma = max(math.log(DIM) / math.log(middle), MIN_GAMMA) if middle < DIM else 1
    return np.linspace(0, 1, 256, dtype=np.float32) ** gamma


class _Network:
    def __init__(self, content: bytes) -> None:
        from ai_edge_litert.interpreter import Interpreter

        self._interpreter = Interpreter(model_content=content, num_threads=1)
        self._interpreter.allocate_tensors()
        self._input = self._interpreter.tensor(self._interpreter.get_input_details()[0]["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def run(self, bgr: Image) -> list[Floats]:
        cv2.LUT(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), _tone_curve(bgr), self._input()[0])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index).ravel().astype(np.float64) for index in self._outputs]
