"""Renders one eye's picture of a scene by tracing rays through its lens."""

from functools import lru_cache

import cv2
import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.frames import Image
from airsig_sdk.compiled import compiled
from airsig_sdk.simulation.scene import Scene
from airsig_sdk.stereo.rig import Eye, Rig

STICK, SKIN = (60.0, 70.0, 80.0), (115.0, 145.0, 200.0)
STICK_RADIUS_M, FINGER_RADIUS_M = 0.0035, 0.012
LIGHT = np.array([-0.4, -0.6, -0.69])  # towards it: above the camera, to one side


class Painter:
    def __init__(self, rig: Rig, right: bool, scene: Scene) -> None:
        self._scene = scene
        self._eye = rig.right if right else rig.left
        self._rotation = rig.rotation if right else np.eye(3)
        self._translation = rig.translation if right else np.zeros(3)
        self._rays = _rays(self._eye, rig.size)
        self.wall = self._wall(rig)

    def paint(self, picture: Image, poses: Floats, covered: bool) -> None:
        """Draw the mean of `poses` (steps, 2, 3): tip and tail in the left eye's frame, NaN if absent."""
        poses = poses @ self._rotation.T + self._translation
        if not poses[:, 0, 2].min() > 0.1:
            return
        shapes = np.array([self._shapes(tip, tail, covered) for tip, tail in poses])
        ends = shapes[..., :6].reshape(*shapes.shape[:2], 2, 3)
        pixels = self._eye.project(ends)
        slope = np.linalg.norm(ends, axis=-1) / ends[..., 2]
        margin = (2 + 1.1 * self._eye.focal[0] * shapes[..., 6:7] * slope / ends[..., 2])[..., None]
        boxes = np.concatenate([(pixels - margin).min(axis=2), (pixels + margin).max(axis=2) + 1], axis=-1)
        boxes = np.clip(np.nan_to_num(boxes), 0, picture.shape[1::-1] * 2).astype(np.int64)
        (left, top), (right, bottom) = boxes[..., :2].min(axis=(0, 1)), boxes[..., 2:].max(axis=(0, 1))
        patch, total = picture[top:bottom, left:right], np.zeros((bottom - top, right - left, 3), np.float32)
        for moment, places in zip(shapes, boxes, strict=True):
            layer = patch.astype(np.float32)
            _draw(layer, left, top, self._rays, moment, places, self._scene.edge_px / self._eye.focal[0])
            total += layer
        patch[:] = np.minimum(total / len(poses) + 0.5, 255)

    def _shapes(self, tip: Floats, tail: Floats, covered: bool) -> list[list[float]]:
        """Rounded rods, the farthest first: two ends, radius, colour, shading and highlight."""
        scene, radius = self._scene, self._scene.ball_m / 2
        shapes = [[*tip, *tip, radius, *scene.tip, scene.shading, scene.highlight]]
        if tail[2] > 0.1:
            shapes.append([*tail, *tail, radius, *scene.tail, scene.shading, scene.highlight])
            inset = (tail - tip) * radius / np.linalg.norm(tail - tip)
            if scene.stick:
                shapes.append([*(tip + inset), *(tail - inset), STICK_RADIUS_M, *STICK, 0.3, 0])
            if scene.hand:
                grip = (tip + tail) / 2
                wrist = grip + np.array([0.0, 0.09, 0.02])
                shapes.append([*grip, *wrist, FINGER_RADIUS_M, *SKIN, 0.4, 0])
            if covered:
                palm = tail * (1 - 1.5 * radius / np.linalg.norm(tail))
                shapes.append([*palm, *palm + np.array([0, 0.05, 0]), 1.4 * radius, *SKIN, 0.4, 0])
        return sorted(shapes, key=lambda shape: -shape[2] - shape[5])

    def _wall(self, rig: Rig) -> Image:
        wall = np.asarray(self._scene.wall, np.uint8)
        if wall.ndim == 1:
            return np.tile(wall, (*self._rays.shape[:2], 1))
        rays, origin = self._rays @ self._rotation, -self._translation @ self._rotation
        on_wall = (origin + rays * (self._scene.wall_m - origin[2]) / rays[..., 2:])[..., :2]
        scale = wall.shape[1] * rig.left.focal[0] / (rig.size[0] * self._scene.wall_m)
        places = (on_wall * scale + np.array(wall.shape[1::-1]) / 2).astype(np.float32)
        soft = cv2.GaussianBlur(wall, (0, 0), 0.5 * wall.shape[1] / rig.size[0])
        return np.asarray(
            cv2.remap(soft, places[..., 0], places[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
        )


@lru_cache(maxsize=4)
def _rays(eye: Eye, size: tuple[int, int]) -> Floats:
    rays = eye.rays(np.stack(np.meshgrid(np.arange(size[0]), np.arange(size[1])), axis=-1))
    return rays / np.linalg.norm(rays, axis=-1, keepdims=True)


@compiled
def _draw(
    layer: np.ndarray, left: int, top: int, rays: Floats, shapes: Floats, boxes: np.ndarray, softness: float
) -> None:
    for index in range(len(shapes)):
        ax, ay, az, bx, by, bz, radius, blue, green, red, shading, highlight = shapes[index]
        ux, uy, uz = bx - ax, by - ay, bz - az
        for row in range(boxes[index, 1], boxes[index, 3]):
            for column in range(boxes[index, 0], boxes[index, 2]):
                x, y, z = rays[row, column, 0], rays[row, column, 1], rays[row, column, 2]
                # The point of the rod's axis that is nearest to the ray, and the step from there to the ray.
                start, run = ax * x + ay * y + az * z, ux * x + uy * y + uz * z
                share = (start * run - ax * ux - ay * uy - az * uz) / (ux**2 + uy**2 + uz**2 - run**2 + 1e-12)
                share = min(max(share, 0.0), 1.0)
                depth = start + share * run
                dx, dy = depth * x - ax - share * ux, depth * y - ay - share * uy
                dz = depth * z - az - share * uz
                gap = np.sqrt(dx * dx + dy * dy + dz * dz)
                cover = min(0.5 + (radius - gap) / (softness * depth + 1e-9), 1.0)
                if cover <= 0:
                    continue
                bulge = np.sqrt(max(radius**2 - gap**2, 0.0))
                lit = (dx - bulge * x) * LIGHT[0] + (dy - bulge * y) * LIGHT[1] + (dz - bulge * z) * LIGHT[2]
                lit = max(lit / max(radius, gap), 0.0)
                light, shine = 1 - shading * (1 - lit), 255 * highlight * lit**30
                for channel, colour in enumerate((blue, green, red)):
                    under = layer[row - top, column - left, channel]
                    layer[row - top, column - left, channel] += cover * (colour * light + shine - under)
