"""Finds the pen: candidate balls are followed until two of them move as one stick."""

import math
from itertools import product
from statistics import median

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.colours import BallColours, Colour
from airsig_sdk.capture.frames import Image, StereoFrame
from airsig_sdk.capture.tracking.ball import CLEAR_SUPPORT, MAX_SPEED, STALE_S, SURE_SUPPORT, TrackedBall
from airsig_sdk.capture.tracking.blobs import Box, find_blobs
from airsig_sdk.capture.tracking.measurement import Measurement, eye_lag, measure_outline
from airsig_sdk.capture.tracking.outline import Outline
from airsig_sdk.capture.tracking.pen import TAIL, TIP, TrackedPen
from airsig_sdk.capture.tracking.pixels import NO_IMAGE, ball_mask, colour_range
from airsig_sdk.capture.tracking.projection import LEFT, RIGHT, Projection

# What a pen can be, with a margin for how roughly one frame measures it.
BALL_RADIUS_M = (0.007, 0.033)
LENGTH_M = (0.08, 0.27)
DEPTH_M = (0.22, 1.5)
MAX_SIZE_RATIO = 1.8

SWEEP_S = 0.13  # the picture is searched a strip a frame, so that no one frame takes long
REFERENCE_S = 0.25  # change is judged against a picture this much older or more, so that a slow pen shows
MAX_STILL_S = 0.4  # for a candidate to move
STILL_CHECK_S = 0.025  # between checks of a candidate that has not moved; most of those are background
STILL_EVERY_S = (0.06, 1.0)  # between searches for a still pen: at first, and at most
MAX_BLOBS, MAX_CANDIDATES = 6, 4
STILL_MAX_COLOURED = 0.15  # of the picture; with more, something else is likely to look like a ball
STILL_MAX_ROUND = 3
CONFIRMING_FRAMES = 4
LONE_TIP_TRAVEL_M, LONE_TIP_S = 0.05, 0.4


class PenDetector:
    def __init__(self, projection: Projection, colours: BallColours) -> None:
        self._projection = projection
        self._colours = colours.tip, colours.tail
        smallest, largest = max(2.4, projection.focal * 0.009 / 1.1), projection.focal * 0.025 / 0.3
        self._radii = np.geomspace(smallest, largest, max(2, round(math.log(largest / smallest, 1.28)) + 1))
        self._scanned_at = self._still_due = -math.inf
        self._still_every_s = STILL_EVERY_S[0]
        self._row = 0.0
        self.reset()

    def reset(self) -> None:
        self._candidates: list[list[TrackedBall]] = [[], []]
        self._lengths: dict[tuple[TrackedBall, TrackedBall], list[float]] = {}
        self._references: list[tuple[float, Image]] = []

    def moving_pen(self, frame: StereoFrame, lone_tip: bool) -> TrackedPen | None:
        """Find a moving pen; call it on every frame. With `lone_tip`, a tip that moves far enough counts."""
        self._follow(frame)
        self._scan(frame)
        pairs = [pair for pair in self._lengths if self._confirmed(frame.t, *pair)]
        if pairs:
            tip, tail = max(pairs, key=lambda pair: pair[TIP].support + pair[TAIL].support)
            return TrackedPen(self._projection, [tip, tail], median(self._lengths[tip, tail]))
        for tip in self._candidates[TIP] if lone_tip else ():
            if (
                tip.travel_m > LONE_TIP_TRAVEL_M
                and frame.t - tip.first_seen_at > LONE_TIP_S
                and tip.support > 0.85
            ):
                return TrackedPen(self._projection, [tip])
        return None

    def still_pen(self, frame: StereoFrame) -> TrackedPen | None:
        """Find a pen at rest. The rarer colour must show exactly one ball, with exactly one partner."""
        if frame.t < self._still_due:
            return None
        self._still_due = frame.t + self._still_every_s
        self._still_every_s = min(4 * self._still_every_s, STILL_EVERY_S[1])
        shares = [ball_mask(frame.left[::8, ::8], colour).mean() / 255 for colour in self._colours]
        rare = TIP if shares[TIP] < shares[TAIL] else TAIL
        if shares[rare] > STILL_MAX_COLOURED:
            return None
        width, height = self._projection.size
        balls = self._still_balls(frame, rare, (0.0, 0.0, float(width), float(height)), self._radii)
        if len(balls) != 1:
            return None
        (ball,) = balls
        x, y, radius = ball.disc(LEFT, ball.point)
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
        return TrackedPen(self._projection, pair, math.dist(ball.point, partners[0].point))

    def _still_balls(self, frame: StereoFrame, end: int, box: Box, radii: Floats) -> list[TrackedBall]:
        """The clear balls of one colour in a box. None count if it holds too many round things."""
        colour = self._colours[end]
        outlines = self._outlines(frame.left, NO_IMAGE, colour, [], box, radii)
        if sum(outline.support > SURE_SUPPORT for outline in outlines) > STILL_MAX_ROUND:
            return []
        balls = (self._matched(frame, colour, outline) for outline in outlines)
        return [ball for ball in balls if ball and ball.support > CLEAR_SUPPORT]

    def _follow(self, frame: StereoFrame) -> None:
        for balls in self._candidates:
            for ball in balls:
                checked_lately = (
                    ball.moved_at is None and ball.measured > 2 and frame.t - ball.seen_at < STILL_CHECK_S
                )
                if not checked_lately and (measurement := ball.find(frame)[0]):
                    ball.accept(frame, measurement)
            balls[:] = [
                ball
                for ball in balls
                if frame.t - ball.seen_at < (STILL_CHECK_S if ball.moved_at is None else STALE_S)
                and frame.t - (ball.first_seen_at if ball.moved_at is None else ball.moved_at) < MAX_STILL_S
            ]
        pairs = product(self._candidates[TIP], self._candidates[TAIL])
        self._lengths = {pair: self._lengths.get(pair, [])[-15:] for pair in pairs}
        for (tip, tail), lengths in self._lengths.items():
            if tip.seen_at == tail.seen_at == frame.t:
                lengths.append(math.dist(tip.point, tail.point))

    def _confirmed(self, t: float, tip: TrackedBall, tail: TrackedBall) -> bool:
        lengths = self._lengths[tip, tail]
        if len(lengths) < CONFIRMING_FRAMES or not all(
            ball.moved_at is not None and ball.seen_at == t and ball.support > CLEAR_SUPPORT
            for ball in (tip, tail)
        ):
            return False
        length, tolerance = median(lengths), self._projection.length_tolerance(tail.point[2]) / 2
        steady = all(abs(one - length) < tolerance for one in lengths[-CONFIRMING_FRAMES:])
        return steady and _could_be_pen(tip, tail, length)

    def _scan(self, frame: StereoFrame) -> None:
        width, height = self._projection.size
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
                if len(balls) < MAX_CANDIDATES and (ball := self._matched(frame, colour, outline)):
                    balls.append(ball)

    def _outlines(
        self, image: Image, before: Image, colour: Colour, known: list[TrackedBall], box: Box, radii: Floats
    ) -> list[Outline]:
        """Round things in the left picture, other than those already followed."""
        wide = colour_range(colour.hue, colour.spread, colour.saturation)
        taken = [ball.disc(LEFT, ball.point) for ball in known]
        outlines = []
        for x, y, radius, _ in find_blobs(image, before, wide, box, radii, MAX_BLOBS).tolist():
            if any(math.dist((x, y), disc[:2]) < disc[2] for disc in taken):
                continue
            outline = measure_outline(self._projection, LEFT, image, (x, y, radius), wide, False)
            new = all(math.dist(outline[:2], disc[:2]) > disc[2] for disc in taken)
            if new and outline.support > CLEAR_SUPPORT - 0.05 and outline.uncovered > 0.9:
                outlines.append(outline)
                taken.append(outline[:3])
        return outlines

    def _matched(self, frame: StereoFrame, colour: Colour, left: Outline) -> TrackedBall | None:
        """The same ball in the right picture: on the epipolar line, at a depth that suits its size."""
        projection = self._projection
        ray = projection.ray(LEFT, left.x, left.y)
        near, far = (projection.focal * radius_m / left.radius for radius_m in BALL_RADIUS_M)
        near, far = max(near, DEPTH_M[0]), min(far, DEPTH_M[1])
        if near > far:
            return None
        xs, ys, _ = zip(*(projection.disc(RIGHT, ray * z / ray[2], 0.0) for z in (near, far)), strict=True)
        slip = 1.5 + 0.06 * left.radius + abs(eye_lag(frame)) * MAX_SPEED * projection.focal / far
        box = min(xs) - slip, min(ys) - slip - 1, max(xs) + slip, max(ys) + slip + 1
        own = colour_range(left.hue, colour.spread / 2 + 5, 0.55 * left.saturation)
        best, best_score = None, 0.0
        for x, y, _, _ in find_blobs(frame.right, NO_IMAGE, own, box, np.array([left.radius]), 3).tolist():
            right = measure_outline(projection, RIGHT, frame.right, (x, y, left.radius), own, False)
            point, miss = projection.triangulate((left.x, left.y), (right.x, right.y))
            size_error = abs(right.radius - left.radius) / (0.5 + 0.12 * left.radius)
            score = right.support - 0.2 * (size_error + miss / slip)
            agrees = miss < slip and size_error < 1 and near < point[2] < far
            if agrees and right.support > CLEAR_SUPPORT - 0.1 and score > best_score:
                best, best_score = (
                    Measurement(point, (left, right), (left.support + right.support) / 2),
                    score,
                )
        return TrackedBall(projection, colour, frame, best) if best else None


def _could_be_pen(tip: TrackedBall, tail: TrackedBall, length_m: float) -> bool:
    alike = 1 / MAX_SIZE_RATIO < tip.radius_m / tail.radius_m < MAX_SIZE_RATIO
    return alike and LENGTH_M[0] < length_m < LENGTH_M[1]
