"""Dots and lamps without their colours, so that they can be kept from one frame to the next.

A picture is a few etchings, each redrawn on a turn of its own, and printed together.
"""

from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import ASH
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint import braille
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, pick, ramp
from bardo_viewer.paint.layers import cells_in

WHITE = 0xF4ECEC
_LEVELS, _MOST_HUES = 12, 32
# Its centre and half-axes in cells, its hue's place, and its gain.
_Lamp = tuple[Rect, int, float]


class Etching(NamedTuple):
    # For each cell: a bit for each dot, and the brightest's place among the inks.
    bits: NDArray[np.uint8]
    shades: NDArray[np.uint16]
    lamps: tuple[_Lamp, ...]


class Plate:
    """Gathers points, given in dots within an area. A hue is a place among its printing's."""

    def __init__(self, area: Rect) -> None:
        self.area, self._parts, self._lamps = area, list[Floats](), list[_Lamp]()

    def add(self, x: Floats, y: Floats, light: Floats | float, hue: Floats | int = 0) -> None:
        """`x` has the full shape. Light is in 0..1, and a hue is at its purest at two thirds."""
        part = np.empty((4, *x.shape), np.float32)
        part[0], part[1], part[2], part[3] = x, y, light, hue
        self._parts.append(part.reshape(4, -1))

    def shine(self, at: Rect, hue: int, gain: float) -> None:
        """A pool of light. `at` holds its centre and its half-axes, in cells of the canvas."""
        self._lamps.append((at, hue, round(gain * 8) / 8))

    def etched(self) -> Etching:
        x, y, light, hue = np.concatenate(self._parts or [np.zeros((4, 0), np.float32)], axis=1)
        level = (np.minimum(np.maximum(light, 0), 0.99) * _LEVELS).astype(np.uint16)
        # So a cell takes its brightest dot's hue.
        shade = (level * _MOST_HUES + hue.astype(np.uint16)) * (level > 0)
        bits, shades = braille.gather(x, y, shade, self.area.width, self.area.height)
        return Etching(bits, shades, tuple(self._lamps))


def imprint(
    canvas: Canvas,
    scene: Scene,
    area: Rect,
    hues: tuple[int, ...],
    *etchings: Etching,
    lit: Rect | None = None,
) -> None:
    """The lamps' light keeps within `lit`, or else the area."""
    if area.empty or not canvas.holds(area):
        return
    hues = tuple(living(scene, hue) for hue in hues) if scene.is_stale else hues
    bits, shades, lamps = etchings[0]
    for more in etchings[1:]:
        bits, shades, lamps = bits | more.bits, np.maximum(shades, more.shades), lamps + more.lamps
    if lamps:
        lit = lit if lit and canvas.holds(lit) else area
        paper = canvas.paper[lit.cells]
        np.maximum(paper, _lamplight(lit, scene.tones.void, hues, lamps), out=paper)
    drawn = (bits != 0).nonzero()[0]
    cells = cells_in(area, canvas.width).take(drawn)
    canvas.glyph.ravel()[cells] = braille.GLYPHS_IN_ORDER.take(bits.take(drawn))
    canvas.ink.ravel()[cells] = _inks(scene.tones.void, hues).take(shades.take(drawn))


class _Fading(Protocol):
    @property
    def is_stale(self) -> bool: ...


def living(scene: _Fading, hue: int) -> int:
    return mix(hue, ASH, 0.8) if scene.is_stale else hue


@lru_cache(maxsize=16)
def _inks(void: int, hues: tuple[int, ...]) -> Colours:
    table = np.zeros((_LEVELS, _MOST_HUES), np.uint32)
    for index, hue in enumerate(hues):
        table[:, index] = ramp([void, mix(void, hue, 0.55), hue, mix(hue, WHITE, 0.6)], _LEVELS)
    return table


@lru_cache(maxsize=4)
def _lamplight(area: Rect, void: int, hues: tuple[int, ...], lamps: tuple[_Lamp, ...]) -> Colours:
    light = np.zeros((area.bottom, area.right), np.uint32)
    for at, hue, gain in lamps:
        add_pool(light, area, at, void, hues[hue], gain)
    return light[area.cells]


def add_pool(paper: Colours, within: Rect, at: Rect, void: int, hue: int, gain: float) -> None:
    left, top = at.x - at.width, at.y - at.height
    x, y = max(left, within.x, 0), max(top, within.y, 0)
    right = min(at.x + at.width + 1, within.right, paper.shape[1])
    bottom = min(at.y + at.height + 1, within.bottom, paper.shape[0])
    if x < right and y < bottom and gain > 0:
        pool, under = _pool(at.width, at.height, void, hue, gain), paper[y:bottom, x:right]
        np.maximum(under, pool[y - top : bottom - top, x - left : right - left], out=under)


@lru_cache(maxsize=160)
def _pool(across: int, down: int, void: int, hue: int, gain: float) -> Colours:
    return pick(ramp([void, mix(void, hue, 0.3)], 24), _falloff(across, down) * gain)


@lru_cache(maxsize=16)
def _falloff(across: int, down: int) -> Floats:
    x = np.arange(-across, across + 1, dtype=np.float32) / (across + 1)
    y = np.arange(-down, down + 1, dtype=np.float32)[:, None] / (down + 1)
    return np.maximum(1 - x * x - y * y, 0) ** 2
