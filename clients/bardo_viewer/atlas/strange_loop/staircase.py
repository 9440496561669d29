"""Penrose's staircase, engraved in dots: every step is above the last, and it closes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.noise import Floats
from bardo_viewer.paint import braille
from bardo_viewer.paint.caching import cached

# Four flights: which way each goes across and down the screen, and its steps. The two that come
# nearer are longer, and what they lose down the screen is just what all the steps gain in height.
_FLIGHTS = ((1, 1, 7), (1, -1, 2), (-1, -1, 2), (-1, 1, 7))
STAIRS = sum(steps for *_, steps in _FLIGHTS)
_TILT = 0.62
_RISE = sum(down * steps for _, down, steps in _FLIGHTS) * _TILT / STAIRS
_NEAR_WALL = 1.5
_FAR_WALL = 0.5
_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) / 16


class Staircase(NamedTuple):
    """The staircase is Penrose's, as cells for one size."""

    # For each cell: its glyph, its stair, and how much light its dots and its paper take.
    glyphs: NDArray[np.uint32]
    stair: NDArray[np.intp]
    ink: Floats
    paper: Floats
    # In dots: the middle of each tread, the middle of the well, and half a tread's width.
    treads: Floats
    well: tuple[float, float]
    size: float
    # Its edges alone: across, down and stair.
    outline: Floats


@cached(4)
def staircase(columns: int, rows: int) -> Staircase:
    moves = [(right, down * _TILT - _RISE) for right, down, steps in _FLIGHTS for _ in range(steps)]
    treads = np.cumsum([(0, 0), *moves[:-1]], axis=0)
    low, high = (
        treads.min(axis=0) - (1, _TILT),
        np.add(treads.max(axis=0), (1, _TILT + _NEAR_WALL * 0.6)),
    )
    down = max(min((rows * 4 - 1) / (high[1] - low[1]), columns * 2 / (high[0] - low[0])), 1e-3)
    across = min(down * 1.3, columns * 2 / (high[0] - low[0]))
    treads = (treads - (low + high) / 2) * (across, down) + (columns, rows * 2)
    face = np.zeros((rows * 4, columns * 2), np.intp)
    tone = np.zeros((rows * 4, columns * 2))
    for stair in np.argsort(treads[:, 1]).tolist():  # the nearer cover the farther
        wall = _NEAR_WALL if stair <= _FLIGHTS[0][2] + _FLIGHTS[1][2] else _FAR_WALL
        _raise_pillar(face, tone, stair, treads[stair], (across, down), wall)
    face[-1] = 0
    face[:, -1] = 0
    tone[-1] = 0
    tone[:, -1] = 0  # or they would roll round
    edge = (face != np.roll(face, 1, 0)) | (face != np.roll(face, 1, 1))
    edge &= np.maximum(tone, np.maximum(np.roll(tone, 1, 0), np.roll(tone, 1, 1))) > 0.08
    edge[-1] = False
    face = np.maximum(face, np.maximum(np.roll(face, 1, 0), np.roll(face, 1, 1)) * (face == 0))
    is_tread = tone == 1
    hatch = np.tile(_BAYER, (rows, columns // 2 + 1))[:, : columns * 2] < tone * 0.5 - 0.06
    cells = rows, 4, columns, 2
    y, x = np.nonzero(edge)
    return Staircase(
        braille.from_bitmap(edge | (hatch & ~is_tread)),
        np.maximum(face.reshape(cells).max(axis=(1, 3)) - 1, 0) // 3,
        np.maximum(tone, edge * (tone * 0.6 + 0.4)).reshape(cells).max(axis=(1, 3)).astype("f4"),
        (tone**1.5).reshape(cells).mean(axis=(1, 3)).astype(np.float32),
        treads.astype(np.float32),
        (
            float(treads[7, 0] - 1.05 * across),
            float(treads[7, 1] + treads[11, 1]) / 2 + 0.12 * down,
        ),
        across,
        np.array([x, y, (face[y, x] - 1) // 3], np.float32),
    )


def _raise_pillar(
    face: NDArray[np.intp],
    tone: Floats,
    stair: int,
    tread: Floats,
    scale: tuple[float, float],
    wall: float,
) -> None:
    """Draw a tread, and under it a lit wall and a shaded one, which fade into the dark."""
    left, top = max(int(tread[0] - scale[0]), 0), max(int(tread[1] - scale[1]), 0)
    box = slice(top, int(tread[1] + 3 * scale[1])), slice(left, int(tread[0] + scale[0]) + 2)
    height, width = face[box].shape
    x = (np.arange(width) + left - tread[0]) / scale[0]
    y = (np.arange(height)[:, None] + top - tread[1]) / scale[1]
    half = (1 - np.abs(x)) * _TILT
    depth = (y - half) / wall
    is_tread = np.abs(y) <= half
    is_wall = (half >= 0) & (depth > 0) & (depth < 1)
    np.copyto(face[box], 3 * stair + np.where(is_tread, 1, 2 + (x > 0)), where=is_tread | is_wall)
    shade = np.where(is_tread, 1, np.where(x > 0, 0.3, 0.68) * (1 - depth))
    np.copyto(tone[box], shade, where=is_tread | is_wall)
