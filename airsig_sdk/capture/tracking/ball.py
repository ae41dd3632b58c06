"""One ball, followed through both eyes' pictures."""

from __future__ import annotations

import math
from copy import copy
from dataclasses import replace
from itertools import product

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.colours import Colour
from airsig_sdk.capture.frames import Image, StereoFrame
from airsig_sdk.capture.tracking.blobs import find_blobs
from airsig_sdk.capture.tracking.measurement import (
    LengthConstraint,
    Measurement,
    eye_lag,
    measure_outline,
    sideways_m,
)
from airsig_sdk.capture.tracking.outline import NO_DISC, Disc, Outline
from airsig_sdk.capture.tracking.pixels import NO_IMAGE, ColourRange, colour_range
from airsig_sdk.capture.tracking.projection import LEFT, RIGHT, Projection

# Tuned on video rendered from air-signatures w01-w30.
MIN_SUPPORT, CLEAR_SUPPORT, SURE_SUPPORT = 0.45, 0.7, 0.8
MIN_UNCOVERED = 0.3
MAX_SPEED, MAX_ACCELERATION = 2.0, 70.0  # of a signing hand, in metres and seconds
MAX_REACH_M = 0.15
STALE_S = 0.11  # after so long unseen, its velocity says nothing
IN_STEP_S = 0.001
# A prediction error is still motion up to a constant, plus a change of speed, plus a multiple of recent ones.
JUMP_M, JUMP_SPEED, JUMP_RATIO, ERROR_MEMORY_S = 0.015, 1.0, 1.5, 0.5
SIZE_SHOWS_M, SIZE_SHOWS_PX = 0.05, 5.0  # the least change of depth, and radius, at which size shows it
NEW_LIGHT_EVERY_S = 0.05
LEARNED_SPREAD = 17.0  # degrees of hue
Covers = tuple[Disc, Disc]  # what hides part of the ball in each eye
UNCOVERED = (NO_DISC, NO_DISC)


class TrackedBall:
    """A ball's position and velocity, with the size and colour learned from it so far.

    Its arrays are replaced, never changed in place, so that a shallow copy is independent.
    """

    def __init__(
        self, projection: Projection, colour: Colour, frame: StereoFrame, measurement: Measurement
    ) -> None:
        self._projection = projection
        self._hue, self._saturation = colour.hue, colour.saturation
        self._wide_range = colour_range(colour.hue, colour.spread, colour.saturation)
        self._right_path: tuple[tuple[float, float, float], ...] = ()  # the right eye's last times and pixels
        self._new_light_failed_at = -math.inf
        self._stretches = (1e-3, 1e-3)
        self._rest = self.point = measurement.point
        self.velocity = np.zeros(3)
        self.radius_m = 0.0
        self.first_seen_at = self.seen_at = frame.t
        self.moved_at: float | None = None
        self.measured = self._updates = 0
        self.travel_m = self.support = self._recent_error_m = 0.0
        self.accept(frame, measurement)

    def predict(self, t: float) -> Floats:
        return self.point + self.velocity * min(t - self.seen_at, STALE_S / 2)

    def max_error(self, t: float) -> float:
        """The largest prediction error that the hand's motion could explain."""
        return JUMP_M + JUMP_SPEED * (t - self.seen_at) + JUMP_RATIO * self._recent_error_m

    def disc(self, eye: int, point: Floats) -> Disc:
        return self._projection.disc(eye, point, self.radius_m)

    def find(
        self, frame: StereoFrame, covers: Covers = UNCOVERED, constraint: LengthConstraint | None = None
    ) -> tuple[Measurement | None, list[list[Outline]]]:
        """The best measurement near the predicted place, and every outline that was tried in each eye."""
        return self._find(frame, self._range, covers, constraint)

    def find_in_new_light(
        self, frame: StereoFrame, covers: Covers, constraint: LengthConstraint | None
    ) -> Measurement | None:
        """Search with the configured colour, as a new tracker would. Only a sure measurement counts."""
        if abs(frame.t - self._new_light_failed_at) < NEW_LIGHT_EVERY_S:  # most often the ball is only hidden
            return None
        found = self._find(frame, self._wide_range, covers, constraint)[0]
        if found and found.support > SURE_SUPPORT:
            return replace(found, recoloured=True)
        self._new_light_failed_at = frame.t
        return None

    def find_shifted(self, frame: StereoFrame, before: Image = NO_IMAGE) -> Measurement | None:
        """The nearest match anywhere that is shifted alike in both eyes, where the left one has changed."""
        expected = self.predict(frame.t)
        (x, y, radius), (right_x, right_y, _) = self._guesses(frame, expected)
        whole, radii = (0.0, 0.0, *map(float, frame.size)), np.array([radius])
        blobs = find_blobs(frame.left, before, self._range, whole, radii, 4)[:, :2].tolist()
        for u, v in sorted(blobs, key=lambda blob: math.dist(blob, (x, y))):
            guesses = (frame.left, (u, v, radius)), (frame.right, (u + right_x - x, v + right_y - y, radius))
            left, right = (
                measure_outline(self._projection, eye, image, guess, self._range, True)
                for eye, (image, guess) in enumerate(guesses)
            )
            point, miss = self._projection.triangulate(left[:2], right[:2])
            # The lens model does not fit a shifted picture, so the match cannot be asked to be exact.
            if min(left.support, right.support) > MIN_SUPPORT and miss < radius / 2:
                support = (left.support + right.support) / 2
                return Measurement(point, (left, right), support, error_m=sideways_m(point, expected))
        return None

    def jump_to(self, t: float, point: Floats) -> None:
        """Move the ball without taking the step for motion."""
        self.point, self.seen_at, self._right_path = point, t, ()

    def _find(
        self, frame: StereoFrame, colour: ColourRange, covers: Covers, constraint: LengthConstraint | None
    ) -> tuple[Measurement | None, list[list[Outline]]]:
        unseen_s = frame.t - self.seen_at + abs(eye_lag(frame))
        drift = MAX_ACCELERATION / 2 * unseen_s**2 if self.measured > 1 else MAX_SPEED * unseen_s
        reach_m = min(0.004 + drift, MAX_REACH_M)
        expected = constraint.likeliest if constraint and unseen_s > STALE_S else self.predict(frame.t)
        guesses = self._guesses(frame, expected)
        images, sized = (frame.left, frame.right), self._updates > 3

        def outline(eye: int, guess: Disc) -> Outline:
            return measure_outline(self._projection, eye, images[eye], guess, colour, sized, covers[eye])

        found = [[outline(LEFT, guesses[LEFT])], [outline(RIGHT, guesses[RIGHT])]]
        best = self._pair(frame, found, expected, reach_m, constraint)
        if best and best.support > SURE_SUPPORT:
            return best, found
        for eye, (x, y, radius) in enumerate(guesses):
            first, reach = found[eye][0], reach_m * radius / self.radius_m + 1
            if best and first.support > SURE_SUPPORT:
                continue
            box, limit = (x - reach, y - reach, x + reach, y + reach), 3 if unseen_s < STALE_S else 5
            for blob in find_blobs(images[eye], NO_IMAGE, colour, box, np.array([radius]), limit).tolist():
                if first.support < 0.6 or math.dist(blob[:2], first[:2]) > 0.4 * radius:
                    found[eye].append(outline(eye, (blob[0], blob[1], radius)))
        best = self._pair(frame, found, expected, reach_m, constraint)
        if best and best.support > CLEAR_SUPPORT:
            return best, found
        # Where it blends into one eye's background, the other eye says where to look.
        for eye, clearest in enumerate([max(outlines, key=rim_seen) for outlines in found]):
            if clearest.support > CLEAR_SUPPORT:
                point = self._on_ray(eye, clearest, expected, constraint)
                found[1 - eye].append(outline(1 - eye, self._guesses(frame, point)[1 - eye]))
        return self._pair(frame, found, expected, reach_m, constraint), found

    def accept(self, frame: StereoFrame, measurement: Measurement) -> None:
        """Update the position, the velocity and what is learned."""
        elapsed = frame.t - self.seen_at
        if 0 < elapsed < STALE_S:
            faded = self._recent_error_m * math.exp(-elapsed / ERROR_MEMORY_S)
            self._recent_error_m = max(faded, measurement.error_m)
        if elapsed > 0:
            self.velocity = (measurement.point - self.point) / elapsed if elapsed < STALE_S else np.zeros(3)
        self.point, self.seen_at = measurement.point, frame.t
        self.measured += 1
        self.support += max(1 / self.measured, 0.1) * (measurement.support - self.support)
        left, right = measurement.outlines
        if right and frame.right_t is not None:
            self._right_path = self._right_path_with(frame.right_t, right)
        if left and right and (self.measured == 1 or min(rim_seen(left), rim_seen(right)) > CLEAR_SUPPORT):
            if measurement.recoloured:
                self._hue, self._saturation = left.hue, left.saturation
            self._learn(measurement.point, left, right)
        z, shift = self.point.item(2), sideways_m(self.point, self._rest)
        if shift > max(0.5 * self.radius_m, 2.5 * z / self._projection.focal) and measurement.support > 0.6:
            self._rest, self.moved_at, self.travel_m = measurement.point, frame.t, self.travel_m + shift

    def centre(self, measurement: Measurement) -> Floats:
        """The ball's true centre. A sphere's outline is centred a little outwards, which reads as nearer."""
        seen, expected = self._stretches
        # A flat marker shows neither effect, though the fit's pull leaves it two thirds of the stretch.
        roundness = min(max(3 * seen / expected - 2, 0.0), 1.0)
        return measurement.point + np.array([0.0, 0.0, roundness * self.radius_m**2 / measurement.point[2]])

    def reversed(self) -> TrackedBall:
        """The same ball with its clock running backwards."""
        ball = copy(self)
        ball.seen_at, ball.velocity = -self.seen_at, -self.velocity
        ball._right_path = tuple((-t, x, y) for t, x, y in self._right_path[-2:])
        return ball

    def _guesses(self, frame: StereoFrame, point: Floats) -> tuple[Disc, Disc]:
        later = point if frame.right_t is None else point + self.velocity * eye_lag(frame)
        return self.disc(LEFT, point), self.disc(RIGHT, later)

    def _on_ray(
        self, eye: int, outline: Outline, expected: Floats, constraint: LengthConstraint | None
    ) -> Floats:
        ray, origin = self._projection.ray(eye, outline.x, outline.y), self._projection.origins[eye]
        distance = float(ray @ (expected - origin))
        if constraint and (crossings := constraint.crossings(origin, ray)):
            distance = min(crossings, key=lambda one: abs(one - distance))
        return origin + distance * ray

    def _pair(
        self,
        frame: StereoFrame,
        found: list[list[Outline]],
        expected: Floats,
        reach_m: float,
        constraint: LengthConstraint | None,
    ) -> Measurement | None:
        """The pair of left and right outlines that best fits the geometry, the size and the prediction."""
        stale = frame.t - self.seen_at > STALE_S
        least = CLEAR_SUPPORT if stale else MIN_SUPPORT + 0.1
        usable = [
            [one for one in eye if one.support > MIN_SUPPORT and one.uncovered > MIN_UNCOVERED]
            for eye in found
        ]
        best, best_score = None, -math.inf
        for left, right in product(*usable):
            in_step, synchronised = self._in_step(frame, right)
            point, miss = self._projection.triangulate((left.x, left.y), in_step)
            support, depth = (left.support + right.support) / 2, float(point[2])
            slip = abs(eye_lag(frame)) * self._projection.focal / depth * (0.2 if synchronised else MAX_SPEED)
            misfit = miss / (1.5 + 0.06 * left.radius + slip)
            if not misfit < 1 or support < least:
                continue
            radius = self.disc(LEFT, point)[2]
            misfit += abs((left.radius + right.radius) / 2 - radius) / (0.6 + 0.25 * radius)
            tolerance = reach_m + (1.5 + slip) * self._projection.depth_per_pixel(depth)
            off_course = math.dist(point.tolist(), expected.tolist()) / tolerance
            score = support - 0.2 * misfit - 0.3 * off_course
            if constraint:
                strain = abs(math.dist(point.tolist(), constraint.point.tolist()) - constraint.length_m)
                score -= 0.3 * min(strain / self._projection.length_tolerance(depth), 2.0)
            if misfit < 1.3 and off_course < 1.2 and score > best_score:
                error_m = self._error_m(point, expected, left, slip)
                best = Measurement(point, (left, right), support, synchronised, error_m)
                best_score = score
        return best

    def _error_m(self, point: Floats, expected: Floats, left: Outline, slip: float) -> float:
        """How far a point is from where it was expected. A shift of one eye alone reads as depth."""
        depth = expected.item(2)
        depth_error = abs(point.item(2) - depth) - (1.5 + slip) * self._projection.depth_per_pixel(depth)
        if depth_error > SIZE_SHOWS_M and left.radius > SIZE_SHOWS_PX:
            moved, stayed = (abs(self.disc(LEFT, place)[2] - left.radius) for place in (point, expected))
            depth_error *= 2 if stayed < moved else 1  # its size says that it has not moved
        return max(sideways_m(point, expected), depth_error if left.support > SURE_SUPPORT else 0.0)

    def _in_step(self, frame: StereoFrame, right: Outline) -> tuple[tuple[float, float], bool]:
        """The right eye's pixel, interpolated to the left eye's time, and whether that was possible."""
        if frame.right_t is None:
            return (right.x, right.y), True
        path = self._right_path_with(frame.right_t, right)
        x = y = 0.0
        for t, column, row in path:  # Lagrange's polynomial through them
            weight = math.prod((frame.t - other) / (t - other) for other, _, _ in path if other != t)
            x, y = x + weight * column, y + weight * row
        return (x, y), len(path) > 1 or abs(eye_lag(frame)) < IN_STEP_S

    def _right_path_with(self, t: float, right: Outline) -> tuple[tuple[float, float, float], ...]:
        recent = [entry for entry in self._right_path if IN_STEP_S < abs(t - entry[0]) < STALE_S]
        return (*recent[-2:], (t, right.x, right.y))

    def _learn(self, point: Floats, left: Outline, right: Outline) -> None:
        self._updates += 1
        rate = max(1 / self._updates, 0.05)
        radius_m = (left.radius + right.radius) / 2 / self._projection.disc(LEFT, point, 1.0)[2]
        self.radius_m += rate * (radius_m - self.radius_m)
        self._hue += rate * ((left.hue - self._hue + 180) % 360 - 180)
        self._saturation += rate * (left.saturation - self._saturation)
        self._range = colour_range(self._hue, LEARNED_SPREAD, 0.55 * self._saturation)
        seen, expected = self._stretches
        for outline in (left, right):
            stretch = outline.sphere_stretch
            seen, expected = seen + stretch * outline.stretch, expected + stretch * stretch
        self._stretches = seen, expected


def rim_seen(outline: Outline) -> float:
    return outline.support * outline.uncovered
