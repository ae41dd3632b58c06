"""The colours of the pen's two balls, told by hue and saturation so that shade and exposure do not matter."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.errors import UsageError

LEARNED_SPREAD = 20.0
# A ball's rim and highlight are paler than the spot that was picked.
PALEST_SHARE = 0.6
MIN_SATURATION = 0.25
MIN_CHROMA = 14.0


@dataclass(frozen=True)
class Colour:
    """Hues within `spread` degrees of `hue` (0 red, 120 green, 240 blue), of at least this saturation."""

    hue: float
    spread: float
    saturation: float

    def __post_init__(self) -> None:
        if not (0 <= self.hue <= 360 and 0 < self.spread < 90 and 0 <= self.saturation <= 1):
            raise UsageError("a colour needs a hue of 0 to 360, a spread under 90 and a saturation of 0 to 1")

    def resembles(self, other: Colour) -> bool:
        return abs((self.hue - other.hue + 180) % 360 - 180) < max(self.spread, other.spread)

    @classmethod
    def picked(cls, image: NDArray[np.uint8], x: float, y: float) -> Colour:
        """The colour around a pixel of a BGR image."""
        height, width = image.shape[:2]
        if not (0 <= x < width and 0 <= y < height):
            raise UsageError(f"the pixel ({x}, {y}) is outside the {width} x {height} image")
        patch = image[max(int(y) - 1, 0) : int(y) + 2, max(int(x) - 1, 0) : int(x) + 2, :3]
        blue, green, red = np.median(patch.reshape(-1, 3), axis=0)
        chroma = complex(red - (green + blue) / 2, 0.75**0.5 * (green - blue))
        brightest = max(blue, green, red)
        if abs(chroma) < max(MIN_CHROMA, MIN_SATURATION * brightest):
            raise UsageError("that spot is too grey or too dark to track: pick a vivid part of the ball")
        hue = float(np.angle(chroma, deg=True) % 360)
        return cls(hue, LEARNED_SPREAD, float(PALEST_SHARE * abs(chroma) / brightest))


ORANGE = Colour(27.0, 23.0, 0.42)  # more vivid than most skin
GREEN = Colour(122.0, 54.0, 0.27)  # from a tennis ball's to teal


@dataclass(frozen=True)
class BallColours:
    tip: Colour = ORANGE
    tail: Colour = GREEN

    def __post_init__(self) -> None:
        if self.tip.resembles(self.tail):
            raise UsageError(
                "the tip's and the tail's colours are too alike to tell apart: "
                "for another pen, go back to the default colours first"
            )

    def learn(
        self,
        image: NDArray[np.uint8],
        *,
        tip: tuple[float, float] | None = None,
        tail: tuple[float, float] | None = None,
    ) -> BallColours:
        """These colours, with those of the balls whose (x, y) in a BGR image is given.

        If one ball turns out to have the other's default colour, the other gets the remaining default.
        """
        pixels = {"tip": tip, "tail": tail}
        picked = {ball: Colour.picked(image, *at) for ball, at in pixels.items() if at}
        if len(picked) == 1:
            ((ball, colour),) = picked.items()
            other = "tail" if ball == "tip" else "tip"
            if (kept := getattr(self, other)) in (ORANGE, GREEN) and colour.resembles(kept):
                picked[other] = GREEN if kept == ORANGE else ORANGE
        return replace(self, **picked)

    def to_json(self) -> dict[str, dict[str, float]]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Any) -> BallColours:
        try:
            return cls(Colour(**data["tip"]), Colour(**data["tail"]))
        except (KeyError, TypeError):
            raise UsageError(
                "ball colours need a tip and a tail, each with hue, spread, saturation"
            ) from None
