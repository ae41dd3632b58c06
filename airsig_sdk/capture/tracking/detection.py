"""Finding the pen: balls that both eyes agree on are followed, until two prove to move as one stick."""

import math
from itertools import product
from statistics import median

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.colours import BallColours, Colour
from airsig_sdk.capture.frames import Image, StereoFrame
from airsig_sdk.capture.tracking.ball import CLEAR_SUPPORT, MAX_SPEED, STALE_S, SURE_SUPPORT, Ball
from airsig_sdk.capture.tracking.blobs import Box, find_spots
from airsig_sdk.capture.tracking.measurement import Fix, lag, measure
from airsig_sdk.capture.tracking.outline import Outline
from airsig_sdk.capture.tracking.pen import TAIL, TIP, Pen
from airsig_sdk.capture.tracking.pixels import NO_IMAGE, ball_mask, band
from airsig_sdk.capture.tracking.stereo import LEFT, RIGHT, Stereo

# What a pen can be, with a margin for how roughly one frame measures it.
BALL_RADIUS_M = (0.007, 0.033)
LENGTH_M = (0.08, 0.27)
DEPTH_M = (0.22, 1.5)
MAX_SIZE_RATIO = 1.8

SWEEP_S = 0.13  # the picture is searched a strip a frame, so that no one frame takes long
REFERENCE_S = 0.25  # change is judged against a picture this much older or more, so that a slow pen shows
PATIENCE_S = 0.4  # for a candidate to move
DOZE_S = 0.025  # between looks at one that has yet to, and one miss drops it: most are only the room
STILL_EVERY_S = (0.06, 1.0)  # at first, for the sake of short clips, and in the end
MOST_SPOTS, MOST_CANDIDATES = 6, 4
STILL_MOST_COLOURED = 0.15  # of the picture; with more, something else is likely to look like a ball
STILL_MOST_ROUND = 3
PROOF_FRAMES = 4
LONE_TIP_TRAVEL_M, LONE_TIP_S = 0.05, 0.4


class Search:
    def __init__(self, stereo: Stereo, colours: BallColours) -> None:
        self._stereo = stereo
        self._colours = colours.tip, colours.tail
        smallest, largest = max(2.4, stereo.focal * 0.009 / 1.1), stereo.focal * 0.025 / 0.3
        self._radii = np.geomspace(smallest, largest, max(2, round(math.log(largest / smallest, 1.28)) + 1))
        self._scanned_at = self._still_due = -math.inf
        self._still_every_s = STILL_EVERY_S[0]
        self._row = 0.0
        self.reset()

    def reset(self) -> None:
        self._candidates: list[list[Ball]] = [[], []]
        self._lengths: dict[tuple[Ball, Ball], list[float]] = {}
        self._references: list[tuple[float, Image]] = []

    def moving_pen(self, frame: StereoFrame, lone_tip: bool) -> Pen | None:
        """Call on every frame. With `lone_tip`, a tip that has moved for long enough will do."""
        self._follow(frame)
        self._scan(frame)
        pairs = [pair for pair in self._lengths if self._proven(frame.t, *pair)]
        if pairs:
            tip, tail = max(pairs, key=lambda pair: pair[TIP].support + pair[TAIL].support)
            return Pen(self._stereo, [tip, tail], median(self._lengths[tip, tail]))
        for tip in self._candidates[TIP] if lone_tip else ():
            if tip.travel_m > LONE_TIP_TRAVEL_M and frame.t - tip.born_at > LONE_TIP_S and tip.support > 0.85:
                return Pen(self._stereo, [tip])
        return None

    def still_pen(self, frame: StereoFrame) -> Pen | None:
        """With no motion to go by, the rarer colour must show one ball only, and that have one partner."""
        if frame.t < self._still_due:
            return None
        self._still_due = frame.t + self._still_every_s
        self._still_every_s = min(4 * self._still_every_s, STILL_EVERY_S[1])
        shares = [ball_mask(frame.left[::8, ::8], colour).mean() / 255 for colour in self._colours]
        rare = TIP if shares[TIP] < shares[TAIL] else TAIL
        if shares[rare] > STILL_MOST_COLOURED:
            return None
        width, height = self._stereo.size
        balls = self._still_balls(frame, rare, (0.0, 0.0, float(width), float(height)), self._radii)
        if len(balls) != 1:
            return None
        (ball,) = balls
        x, y, radius = ball.discs(ball.point)[LEFT]
        reach = radius * LENGTH_M[1] / ball.radius_m
        radii = radius * MAX_SIZE_RATIO ** np.linspace(-1, 1, 5)
        partners = [
            other
            for other in self._still_balls(
                frame, 1 - rare, (x - reach, y - reach, x + reach, y + reach), radii
            )
            if _could_be_pen(ball, other, math.dist(ball.point, other.point))
        ]
        if len(partners) != 1:
            return None
        pair = [ball, *partners] if rare == TIP else [*partners, ball]
        return Pen(self._stereo, pair, math.dist(ball.point, partners[0].point))

    def _still_balls(self, frame: StereoFrame, end: int, box: Box, radii: Floats) -> list[Ball]:
        """The clear balls of one colour in a box, unless it is too full of round things to tell."""
        colour = self._colours[end]
        outlines = self._outlines(frame.left, NO_IMAGE, colour, [], box, radii)
        if sum(outline.support > SURE_SUPPORT for outline in outlines) > STILL_MOST_ROUND:
            return []
        balls = (self._matched(frame, colour, outline) for outline in outlines)
        return [ball for ball in balls if ball and ball.support > CLEAR_SUPPORT]

    def _follow(self, frame: StereoFrame) -> None:
        for balls in self._candidates:
            for ball in balls:
                dozing = ball.moved_at is None and ball.fixes > 2 and frame.t - ball.seen_at < DOZE_S
                if not dozing and (fix := ball.look(frame)[0]):
                    ball.accept(frame, fix)
            balls[:] = [
                ball
                for ball in balls
                if frame.t - ball.seen_at < (DOZE_S if ball.moved_at is None else STALE_S)
                and frame.t - (ball.born_at if ball.moved_at is None else ball.moved_at) < PATIENCE_S
            ]
        pairs = product(self._candidates[TIP], self._candidates[TAIL])
        self._lengths = {pair: self._lengths.get(pair, [])[-15:] for pair in pairs}
        for (tip, tail), lengths in self._lengths.items():
            if tip.seen_at == tail.seen_at == frame.t:
                lengths.append(math.dist(tip.point, tail.point))

    def _proven(self, t: float, tip: Ball, tail: Ball) -> bool:
        lengths = self._lengths[tip, tail]
        if len(lengths) < PROOF_FRAMES or not all(
            ball.moved_at is not None and ball.seen_at == t and ball.support > CLEAR_SUPPORT
            for ball in (tip, tail)
        ):
            return False
        length, slack = median(lengths), self._stereo.length_slack(tail.point[2]) / 2
        steady = all(abs(one - length) < slack for one in lengths[-PROOF_FRAMES:])
        return steady and _could_be_pen(tip, tail, length)

    def _scan(self, frame: StereoFrame) -> None:
        width, height = self._stereo.size
        top = self._row
        bottom = min(top + height * min(frame.t - self._scanned_at, SWEEP_S / 2) / SWEEP_S, height)
        self._scanned_at, self._row = frame.t, bottom % height
        if not self._references or frame.t - self._references[-1][0] > REFERENCE_S:
            self._references = [*self._references[-1:], (frame.t, frame.left.copy())]
        strip = 0.0, float(top), float(width), float(bottom)
        for colour, balls in zip(self._colours, self._candidates, strict=True):
            for outline in self._outlines(
                frame.left, self._references[0][1], colour, balls, strip, self._radii
            ):
                if len(balls) < MOST_CANDIDATES and (ball := self._matched(frame, colour, outline)):
                    balls.append(ball)

    def _outlines(
        self, image: Image, before: Image, colour: Colour, known: list[Ball], box: Box, radii: Floats
    ) -> list[Outline]:
        """Round things in the left picture, other than those already followed."""
        wide = band(colour.hue, colour.spread, colour.saturation)
        taken = [ball.discs(ball.point)[LEFT] for ball in known]
        outlines = []
        for x, y, radius, _ in find_spots(image, before, wide, box, radii, MOST_SPOTS).tolist():
            if any(math.dist((x, y), disc[:2]) < disc[2] for disc in taken):
                continue
            outline = measure(self._stereo, LEFT, image, (x, y, radius), wide, False)
            new = all(math.dist(outline[:2], disc[:2]) > disc[2] for disc in taken)
            if new and outline.support > CLEAR_SUPPORT - 0.05 and outline.uncovered > 0.9:
                outlines.append(outline)
                taken.append(outline[:3])
        return outlines

    def _matched(self, frame: StereoFrame, colour: Colour, left: Outline) -> Ball | None:
        """The same ball in the right picture: on the epipolar line, at a depth that suits its size."""
        stereo = self._stereo
        ray = stereo.ray(LEFT, left.x, left.y)
        near, far = (stereo.focal * radius_m / left.radius for radius_m in BALL_RADIUS_M)
        near, far = max(near, DEPTH_M[0]), min(far, DEPTH_M[1])
        if near > far:
            return None
        xs, ys, _ = zip(*(stereo.disc(RIGHT, ray * z / ray[2], 0.0) for z in (near, far)), strict=True)
        slip = 1.5 + 0.06 * left.radius + abs(lag(frame)) * MAX_SPEED * stereo.focal / far
        box = min(xs) - slip, min(ys) - slip - 1, max(xs) + slip, max(ys) + slip + 1
        own = band(left.hue, colour.spread / 2 + 5, 0.55 * left.saturation)
        best, best_merit = None, 0.0
        for x, y, _, _ in find_spots(frame.right, NO_IMAGE, own, box, np.array([left.radius]), 3).tolist():
            right = measure(stereo, RIGHT, frame.right, (x, y, left.radius), own, False)
            point, miss = stereo.triangulate((left.x, left.y), (right.x, right.y))
            unlike = abs(right.radius - left.radius) / (0.5 + 0.12 * left.radius)
            merit = right.support - 0.2 * (unlike + miss / slip)
            agrees = miss < slip and unlike < 1 and near < point[2] < far
            if agrees and right.support > CLEAR_SUPPORT - 0.1 and merit > best_merit:
                best, best_merit = Fix(point, (left, right), (left.support + right.support) / 2), merit
        return Ball(stereo, colour, frame, best) if best else None


def _could_be_pen(tip: Ball, tail: Ball, length_m: float) -> bool:
    alike = 1 / MAX_SIZE_RATIO < tip.radius_m / tail.radius_m < MAX_SIZE_RATIO
    return alike and LENGTH_M[0] < length_m < LENGTH_M[1]
