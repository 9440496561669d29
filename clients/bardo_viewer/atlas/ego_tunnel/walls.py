"""The Ego Tunnel's shaft and walls, which depend on its size and its mouth alone."""

from typing import NamedTuple

import numpy as np

from bardo_viewer.body.noise import Floats, hashed
from bardo_viewer.draw.array_types import Bytes, Indices, Mask, as_bytes, looked_up
from bardo_viewer.draw.geometry import REACH
from bardo_viewer.draw.stipple import dot_offsets
from bardo_viewer.paint.caching import cached

# An inscription keeps its slots on the wall for as long as it is in mind, so the wall holds still.
SLOTS = 64
SLOT_CELLS = 48
_RINGS = 22
_RECEDES = 0.82
_LEGIBLE_ROWS = 2.6
_SQUARENESS = 2.8
CORNER = 1.35


class TunnelShape(NamedTuple):
    """The shape is all that the tunnel's walls depend on."""

    width: int
    height: int
    mouth: float


class _Shaft(NamedTuple):
    # For each dot: how far it is from the far end, in logarithms; and a lot for its ray.
    depth: Bytes
    ray: Bytes
    line: Bytes
    # For each cell: the size of the ring that it is on, where 255 is the view's corner.
    cells: Indices


def _bend(size: Floats) -> tuple[Floats, Floats]:
    """Say where the centre of a ring is.

    The tunnel curves away, so its end is never straight ahead.
    """
    far = np.maximum(1 - size, 0) ** 2
    return 0.2 * far, -0.05 * far


@cached(2)
def shaft_of(width: int, height: int) -> _Shaft:
    across, down = dot_offsets(width, height)
    across, down = across / width, down / (height * 2)
    size: Floats = np.full((height, width, 8), 0.5, np.float32)
    for _ in range(4):
        right, below = _bend(size)
        x, y = across - right, down - below
        size = (np.abs(x) ** _SQUARENESS + np.abs(y) ** _SQUARENESS) ** (1 / _SQUARENESS) + 1e-4
    turn = (np.arctan2(y, x) / np.pi + 1) * 18
    spoke = np.abs(turn - np.rint(turn)) * size * height < 1.1
    lot = hashed("spokes", 0, np.arange(37)).take(np.rint(turn).astype(np.intp) % 36)
    return _Shaft(
        ((np.log(size) * 2 + lot) * 256).astype(np.int32).astype(np.uint8),
        spoke * np.uint8(36),
        as_bytes(size / CORNER),
        as_bytes(size.mean(axis=2) / CORNER).astype(np.intp),
    )


class _Walls(NamedTuple):
    """The cells that bear words: where each is, its ring, and how far along the wall it lies."""

    rows: Indices
    columns: Indices
    ring: Indices
    along: Indices
    sizes: Floats
    # For each dot: whether it is on a hoop, and how long its streak is.
    hoops: Mask
    rays: Bytes
    # For each size: how much light the wall has there, most just inside each hoop.
    ribs: Floats


@cached(4)
def walls_of(width: int, height: int, mouth: float) -> _Walls:
    # The near rings are rows apart, whatever the size of the screen.
    recedes = min(_RECEDES, 1 - 5.6 / max(height, 12))
    sizes = CORNER * recedes ** np.arange(1, _RINGS, dtype=np.float32)
    sizes = sizes[(sizes <= mouth * CORNER) & (sizes * height > 0.5)]
    legible = sizes[sizes * height / 2 >= _LEGIBLE_ROWS]
    parts = [np.zeros((4, 0), np.intp)]
    start = 0
    for ring, size in enumerate(legible.tolist()):
        parts.append(_ring(width, height, size) + np.array([[0], [0], [ring], [start]]))
        # Far apart along the wall, or a near ring would soon be saying what the next one says.
        start += max(parts[-1].shape[1] // SLOT_CELLS + 1, SLOTS // len(legible)) * SLOT_CELLS
    # Hoops lie halfway between the rings of words, and go on alone where those are too far to read.
    bay = np.log(REACH + 0.002) / np.log(np.float32(recedes)) + 0.5
    edges = (np.diff(np.floor(bay), append=0) != 0) & (mouth >= REACH)
    ribs = (1 - bay % 1) * (0.6 + 0.4 * (bay % 2 < 1))
    ribs = 0.4 + (ribs - 0.4) * np.clip(
        REACH * height / 7 - 0.6, 0, 1
    )  # finer than a cell, far off
    rows, columns, rings, along = np.concatenate(parts, axis=1)
    shaft = shaft_of(width, height)
    hoops = looked_up(edges.view(np.uint8), shaft.line).view(np.bool_)
    rays = shaft.ray * (shaft.line < int(mouth * 255))
    return _Walls(rows, columns, rings, along, legible, hoops, rays, ribs * (1 - 0.7 * REACH))


@cached(64)
def _ring(width: int, height: int, size: float) -> Indices:
    """Give its upper half and then its lower, both from left to right, so that both can be read."""
    angle = np.linspace(np.pi, 0, round(6 * size * (width + height)) + 8)
    right, below = _bend(np.array(size))
    power = 2 / _SQUARENESS
    x = np.sign(np.cos(angle)) * np.abs(np.cos(angle)) ** power * size + right
    y = np.abs(np.sin(angle)) ** power * size
    x, y = np.tile(x, 2), np.concatenate([below - y, below + y])
    cells = np.floor([(y + 1) * height / 2, (x + 1) * width / 2]).astype(np.intp)
    cells = cells[:, np.any(np.diff(cells, prepend=-1), axis=0)]
    # A corner's cell would double the line where it steps.
    is_corner = np.all(np.abs(np.roll(cells, -1, 1) - np.roll(cells, 1, 1)) == 1, axis=0)
    cells = cells[:, ~(is_corner & ~np.roll(is_corner, 1))]
    cells = cells[:, (cells >= 0).all(axis=0) & (cells[0] < height) & (cells[1] < width)]
    count = cells.shape[1]
    return np.vstack([cells, np.zeros(count, np.intp), np.arange(count)])
