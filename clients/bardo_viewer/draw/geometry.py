"""Mechanisms share these circles, spheres, shafts and parts of the screen."""

import math
from typing import NamedTuple

import numpy as np

from bardo_viewer.body.noise import Floats, hashed
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.array_types import Bytes, Indices, as_bytes
from bardo_viewer.draw.stipple import dot_offsets
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Rect

# Light is worked out for so many distances from the centre, and then looked up for each cell.
REACH = np.linspace(0, 1, 256, dtype=np.float32)


class Circle(NamedTuple):
    """This is the largest circle that fits an area, in dots within it."""

    x: float
    y: float
    radius: float


def circle_in(area: Rect) -> Circle:
    return Circle(
        area.width // 2 * 2 + 1, area.height * 2, max(min(area.width, area.height * 2), 1)
    )


@cached(64)
def evenly_spaced(count: int) -> Floats:
    """Give values evenly from 0 to just short of 1."""
    return np.arange(count, dtype=np.float32) / np.float32(max(count, 1))


@cached(16)
def circle(count: int) -> tuple[Floats, Floats]:
    """Give cosines and sines, evenly round."""
    angle = evenly_spaced(count) * math.tau
    return np.cos(angle), np.sin(angle)


@cached(2)
def globe(count: int, clock: float) -> tuple[Floats, Floats, Floats]:
    """Give points spread over a turning unit sphere: across, up, and toward the viewer."""
    up, angle, girth = _sphere(count)
    angle = angle + clock * 0.6
    return girth * np.sin(angle), up, girth * np.cos(angle)


@cached(4)
def _sphere(count: int) -> tuple[Floats, Floats, Floats]:
    up = evenly_spaced(count) * 2 - 1 + 1 / max(count, 1)
    return up, evenly_spaced(count) * (count * 2.39996), np.sqrt(1 - up * up)


class Shaft(NamedTuple):
    """A shaft is round, and seen down its axis."""

    # For each dot: its distance from the centre, of the corner's; and its bearing.
    reach: Bytes
    bearing: Bytes
    # Its depth, which wraps at each ring; how much of that a line takes; and a lot for its ray.
    depth: Bytes
    line: Bytes
    ray: Bytes
    # `reach` for each cell.
    cells: Indices


@cached(4)
def shaft_of(width: int, height: int, rings_per_e: float = 3.2) -> Shaft:
    across, down = dot_offsets(width, height)
    distance = np.sqrt(across**2 + down**2)
    turn = np.arctan2(down, across) / np.float32(np.pi)
    reach = as_bytes(distance / np.float32(np.hypot(width, height * 2)))
    rays = hashed("rays", 0, np.arange(721))
    return Shaft(
        reach,
        (turn * 128).astype(np.int16).astype(np.uint8),
        (np.log(distance) * (256 * rings_per_e)).astype(np.int32).astype(np.uint8),
        as_bytes(1.15 * rings_per_e / distance),
        as_bytes(rays.take(((turn + 1) * 360).astype(np.intp))),
        ((reach[..., 1].astype(np.intp) + reach[..., 5]) >> 1),
    )


def sky(scene: Scene) -> Rect:
    """Give all of the screen above the ground."""
    return Rect(0, 0, scene.width, scene.zones.ground.y)


def last_row(scene: Scene) -> int:
    """Give the last row for words. Below it, a marker would be drawn over them."""
    return scene.zones.gut.y - 1
