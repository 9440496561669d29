"""Dots and lamps are kept without their colours, so that they last from one frame to the next.

A picture is a few layers, each redrawn on a turn of its own, and drawn together.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.noise import Floats
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.light import add_pool, hue_unless_stale
from bardo_viewer.paint import braille
from bardo_viewer.paint.cached_layers import Marks, cells_in
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, ramp

WHITE = 0xF4ECEC
_LEVELS = 12
_MOST_HUES = 32
# Where a level starts among the inks, so a cell takes its brightest dot's hue. The lowest is dark.
_FIRST_SHADES = np.array([-1, *range(1, _LEVELS)], np.float32) * _MOST_HUES
# Its centre and half-axes in cells, its hue's place, and its gain.
Lamp = tuple[Rect, int, float]


@dataclass(eq=False, slots=True)
class DotLayer:
    """A layer holds dots and their shades, without their colours."""

    # For each cell: a bit for each dot, and the brightest's place among the inks.
    bits: NDArray[np.uint8]
    shades: NDArray[np.int16]


class DotCanvas:
    """This gathers points, given in dots within an area. A hue is a place among its printing's."""

    def __init__(self, area: Rect) -> None:
        self.area = area
        self._parts = list[Floats]()

    def add(self, x: Floats, y: Floats, light: Floats | float, hue: Floats | int = 0) -> None:
        """`x` has the full shape. Light is in 0..1, and a hue is at its purest at two thirds."""
        part = np.empty((4, *x.shape), np.float32)
        part[0], part[1], part[2], part[3] = x, y, light, hue
        self._parts.append(part.reshape(4, -1))

    def layer(self) -> DotLayer:
        parts, (_, _, width, height) = self._parts, self.area
        if not parts:
            return DotLayer(np.zeros(width * height, np.uint8), np.zeros(width * height, np.int16))
        points = np.concatenate(parts, axis=1) if len(parts) > 1 else parts[0]
        shades = _FIRST_SHADES.take((points[2] * _LEVELS).astype(np.intp), mode="clip")
        shades += points[3]
        return DotLayer(
            *braille.gather(points[0], points[1], shades.astype(np.int16), width, height)
        )


def lamp(at: Rect, hue: int, gain: float) -> Lamp:
    """Describe a pool of light. `at` holds its centre and its half-axes, in cells of the canvas."""
    return at, hue, round(gain * 8) / 8


def draw_layers(
    canvas: Canvas,
    scene: Scene,
    area: Rect,
    hues: tuple[int, ...],
    *layers: DotLayer,
    lamps: tuple[Lamp, ...] = (),
    lit: Rect | None = None,
) -> None:
    """The lamps' light keeps within `lit`, or else the area."""
    if area.empty or not canvas.holds(area):
        return
    hues = tuple(hue_unless_stale(scene, hue) for hue in hues) if scene.is_stale else hues
    void = scene.tones.void
    if lamps:
        lit = lit if lit and canvas.holds(lit) else area
        paper = canvas.paper[lit.cells]
        np.maximum(paper, _lamplight(lit, void, hues, lamps), out=paper)
    _together(area, canvas.width, layers).draw(canvas, _inks(void, hues))


@cached(3)
def _together(area: Rect, width: int, layers: tuple[DotLayer, ...]) -> Marks:
    bits = layers[0].bits
    shades = layers[0].shades
    for more in layers[1:]:
        bits = bits | more.bits
        shades = np.maximum(shades, more.shades)
    drawn = (bits != 0).nonzero()[0]
    glyphs = braille.GLYPHS_IN_ORDER.take(bits.take(drawn))
    return Marks(cells_in(area, width).take(drawn), glyphs, shades.take(drawn).astype(np.intp))


@cached(16)
def _inks(void: int, hues: tuple[int, ...]) -> Colours:
    table = np.zeros((_LEVELS, _MOST_HUES), np.uint32)
    table.T[: len(hues)] = [_levels(void, hue) for hue in hues]
    return table


@cached(2 * _MOST_HUES)
def _levels(void: int, hue: int) -> Colours:
    return ramp([void, mix(void, hue, 0.55), hue, mix(hue, WHITE, 0.6)], _LEVELS)


@cached(4)
def _lamplight(area: Rect, void: int, hues: tuple[int, ...], lamps: tuple[Lamp, ...]) -> Colours:
    light = np.zeros((area.bottom, area.right), np.uint32)
    for at, hue, gain in lamps:
        add_pool(light, area, at, void, hues[hue], gain)
    return light[area.cells]
