"""One ball, followed through both eyes' pictures."""

from __future__ import annotations

import math
from copy import copy
from itertools import product

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.colours import Colour
from airsig_sdk.capture.frames import StereoFrame
from airsig_sdk.capture.tracking.blobs import find_spots
from airsig_sdk.capture.tracking.measurement import Fix, Tether, lag, measure
from airsig_sdk.capture.tracking.outline import NO_DISC, Disc, Outline
from airsig_sdk.capture.tracking.pixels import NO_IMAGE, band
from airsig_sdk.capture.tracking.stereo import LEFT, RIGHT, Stereo

# Tuned on video rendered from air-signatures w01-w30.
MIN_SUPPORT, CLEAR_SUPPORT, SURE_SUPPORT = 0.45, 0.7, 0.8
MIN_UNCOVERED = 0.3
MAX_SPEED, MAX_ACCELERATION = 2.0, 70.0  # of a signing hand, in metres and seconds
MAX_REACH_M = 0.15
STALE_S = 0.11  # after so long unseen, its velocity says nothing
IN_STEP_S = 0.001
OWN_SPREAD = 17.0
UNCOVERED = (NO_DISC, NO_DISC)


class Ball:
    """Learns its own size and shade as it goes. Its state is replaced, never changed, so copies are cheap."""

    def __init__(self, stereo: Stereo, colour: Colour, frame: StereoFrame, fix: Fix) -> None:
        self._stereo = stereo
        self._hue, self._saturation = colour.hue, colour.saturation
        self._trail: tuple[tuple[float, float, float], ...] = ()  # the right eye's last times and pixels
        self._stretches = (1e-3, 1e-3)
        self._rest = self.point = fix.point
        self.velocity = np.zeros(3)
        self.radius_m = 0.0
        self.born_at = self.seen_at = frame.t
        self.moved_at: float | None = None
        self.fixes = self._lessons = 0
        self.travel_m = self.support = 0.0
        self.accept(frame, fix)

    def predict(self, t: float) -> Floats:
        return self.point + self.velocity * min(t - self.seen_at, STALE_S / 2)

    def discs(self, point: Floats) -> tuple[Disc, Disc]:
        return self._stereo.disc(LEFT, point, self.radius_m), self._stereo.disc(RIGHT, point, self.radius_m)

    def look(
        self, frame: StereoFrame, covers: tuple[Disc, Disc] = UNCOVERED, tether: Tether | None = None
    ) -> tuple[Fix | None, list[list[Outline]]]:
        """Its best fix near where it should be, and what each eye alone made of it."""
        unseen_s = frame.t - self.seen_at + abs(lag(frame))
        drift = MAX_ACCELERATION / 2 * unseen_s**2 if self.fixes > 1 else MAX_SPEED * unseen_s
        reach_m, expected = min(0.004 + drift, MAX_REACH_M), self.predict(frame.t)
        if tether and unseen_s > STALE_S:  # it went along with the other ball
            expected = tether.point + tether.offset * (tether.length_m / math.hypot(*tether.offset))
        guesses = self._guesses(frame, expected)
        images, sized = (frame.left, frame.right), self._lessons > 3

        def outline(eye: int, guess: Disc) -> Outline:
            return measure(self._stereo, eye, images[eye], guess, self._band, sized, covers[eye])

        found = [[outline(LEFT, guesses[LEFT])], [outline(RIGHT, guesses[RIGHT])]]
        fix = self._pair(frame, found, expected, reach_m, tether)
        if fix and fix.support > SURE_SUPPORT:
            return fix, found
        for eye, (x, y, radius) in enumerate(guesses):
            first, reach = found[eye][0], reach_m * radius / self.radius_m + 1
            if fix and first.support > SURE_SUPPORT:
                continue
            box = x - reach, y - reach, x + reach, y + reach
            most = 3 if unseen_s < STALE_S else 5
            for spot in find_spots(images[eye], NO_IMAGE, self._band, box, np.array([radius]), most).tolist():
                if first.support < 0.6 or math.dist(spot[:2], first[:2]) > 0.4 * radius:
                    found[eye].append(outline(eye, (spot[0], spot[1], radius)))
        fix = self._pair(frame, found, expected, reach_m, tether)
        if fix and fix.support > CLEAR_SUPPORT:
            return fix, found
        # Where it blends into one eye's background, the other eye says where to look.
        for eye, best in enumerate([max(outlines, key=_whole) for outlines in found]):
            if best.support > CLEAR_SUPPORT:
                point = self._on_ray(eye, best, expected, tether)
                found[1 - eye].append(outline(1 - eye, self._guesses(frame, point)[1 - eye]))
        return self._pair(frame, found, expected, reach_m, tether), found

    def accept(self, frame: StereoFrame, fix: Fix) -> None:
        elapsed = frame.t - self.seen_at
        if elapsed > 0:
            self.velocity = (fix.point - self.point) / elapsed if elapsed < STALE_S else np.zeros(3)
        self.point, self.seen_at = fix.point, frame.t
        self.fixes += 1
        self.support += max(1 / self.fixes, 0.1) * (fix.support - self.support)
        left, right = fix.outlines
        if right and frame.right_t is not None:
            self._trail = self._trail_with(frame.right_t, right)
        if left and right and (self.fixes == 1 or min(_whole(left), _whole(right)) > CLEAR_SUPPORT):
            self._learn(fix.point, left, right)
        # Judged across the picture only: depth is too noisy to tell rest from motion.
        (x, y, z), (rest_x, rest_y, rest_z) = fix.point.tolist(), self._rest.tolist()
        shift = z * math.hypot(x / z - rest_x / rest_z, y / z - rest_y / rest_z)
        if shift > max(0.5 * self.radius_m, 2.5 * z / self._stereo.focal) and fix.support > 0.6:
            self._rest, self.moved_at, self.travel_m = fix.point, frame.t, self.travel_m + shift

    def centre(self, fix: Fix) -> Floats:
        """A sphere's outline is centred a little outwards of its centre, which reads as nearer."""
        seen, due = self._stretches
        # A flat marker shows neither effect, though the fit's pull leaves it two thirds of the stretch.
        roundness = min(max(3 * seen / due - 2, 0.0), 1.0)
        return fix.point + np.array([0.0, 0.0, roundness * self.radius_m**2 / fix.point[2]])

    def reversed(self) -> Ball:
        """The same ball with its clock running backwards."""
        ball = copy(self)
        ball.seen_at, ball.velocity = -self.seen_at, -self.velocity
        ball._trail = tuple((-t, x, y) for t, x, y in self._trail[-2:])
        return ball

    def _guesses(self, frame: StereoFrame, point: Floats) -> tuple[Disc, Disc]:
        later = point if frame.right_t is None else point + self.velocity * lag(frame)
        return self._stereo.disc(LEFT, point, self.radius_m), self._stereo.disc(RIGHT, later, self.radius_m)

    def _on_ray(self, eye: int, outline: Outline, expected: Floats, tether: Tether | None) -> Floats:
        ray, origin = self._stereo.ray(eye, outline.x, outline.y), self._stereo.origins[eye]
        distance = float(ray @ (expected - origin))
        if tether and (crossings := tether.crossings(origin, ray)):
            distance = min(crossings, key=lambda one: abs(one - distance))
        return origin + distance * ray

    def _pair(
        self,
        frame: StereoFrame,
        found: list[list[Outline]],
        expected: Floats,
        reach_m: float,
        tether: Tether | None,
    ) -> Fix | None:
        stale = frame.t - self.seen_at > STALE_S
        least = CLEAR_SUPPORT if stale else MIN_SUPPORT + 0.1
        usable = [
            [one for one in eye if one.support > MIN_SUPPORT and one.uncovered > MIN_UNCOVERED]
            for eye in found
        ]
        best, best_merit = None, -math.inf
        for left, right in product(*usable):
            in_step, timely = self._in_step(frame, right)
            point, miss = self._stereo.triangulate((left.x, left.y), in_step)
            support, depth = (left.support + right.support) / 2, float(point[2])
            slip = abs(lag(frame)) * self._stereo.focal / depth * (0.2 if timely else MAX_SPEED)
            misfit = miss / (1.5 + 0.06 * left.radius + slip)
            if not misfit < 1 or support < least:
                continue
            radius = self._stereo.disc(LEFT, point, self.radius_m)[2]
            misfit += abs((left.radius + right.radius) / 2 - radius) / (0.6 + 0.25 * radius)
            leeway = reach_m + (1.5 + slip) * self._stereo.depth_per_pixel(depth)
            surprise = math.dist(point.tolist(), expected.tolist()) / leeway
            merit = support - 0.2 * misfit - 0.3 * surprise
            if tether:
                strain = abs(math.dist(point.tolist(), tether.point.tolist()) - tether.length_m)
                merit -= 0.3 * min(strain / self._stereo.length_slack(depth), 2.0)
            if misfit < 1.3 and surprise < 1.2 and merit > best_merit:
                best, best_merit = Fix(point, (left, right), support, timely), merit
        return best

    def _in_step(self, frame: StereoFrame, right: Outline) -> tuple[tuple[float, float], bool]:
        """Where the right eye would have seen it at the left eye's moment, and whether that is known."""
        if frame.right_t is None:
            return (right.x, right.y), True
        trail = self._trail_with(frame.right_t, right)
        x = y = 0.0
        for t, column, row in trail:  # Lagrange's polynomial through them
            weight = math.prod((frame.t - other) / (t - other) for other, _, _ in trail if other != t)
            x, y = x + weight * column, y + weight * row
        return (x, y), len(trail) > 1 or abs(lag(frame)) < IN_STEP_S

    def _trail_with(self, t: float, right: Outline) -> tuple[tuple[float, float, float], ...]:
        recent = [entry for entry in self._trail if IN_STEP_S < abs(t - entry[0]) < STALE_S]
        return (*recent[-2:], (t, right.x, right.y))

    def _learn(self, point: Floats, left: Outline, right: Outline) -> None:
        self._lessons += 1
        rate = max(1 / self._lessons, 0.05)
        radius_m = (left.radius + right.radius) / 2 / self._stereo.disc(LEFT, point, 1.0)[2]
        self.radius_m += rate * (radius_m - self.radius_m)
        self._hue += rate * ((left.hue - self._hue + 180) % 360 - 180)
        self._saturation += rate * (left.saturation - self._saturation)
        self._band = band(self._hue, OWN_SPREAD, 0.55 * self._saturation)
        seen, due = self._stretches
        for eye, outline in enumerate((left, right)):
            stretch = self._stereo.slant(eye, outline.x, outline.y)[2]
            seen, due = seen + stretch * outline.stretch, due + stretch * stretch
        self._stretches = seen, due


def _whole(outline: Outline) -> float:
    return outline.support * outline.uncovered
