"""Curves are drawn in braille, from points in several colours."""

from typing import NamedTuple

import numpy as np

from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import VOID
from bardo_viewer.draw.array_types import Codes
from bardo_viewer.draw.light import fade_ramp
from bardo_viewer.paint import braille
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import pick

_SHADES = 12


class GlyphLayer(NamedTuple):
    """A layer holds glyphs and their ink."""

    glyphs: Codes
    ink: Codes

    def draw(self, canvas: Canvas, area: Rect) -> None:
        canvas.stamp(area, self.glyphs, self.ink)


@cached(128)
def _ranked(colour: int) -> Codes:
    """Give a colour's shades, each under its rank: the brightest point in a cell gives the ink."""
    ranks = np.arange(1, _SHADES + 1) << 24
    return np.asarray(fade_ramp(VOID, colour, 1, _SHADES) | ranks, np.uint32)


class Sketch:
    """A sketch takes curves and stipple, at places in dots from the top left of an area."""

    def __init__(self, width: int, height: int) -> None:
        self._size = width, height
        self._points: list[tuple[Floats, Floats, Codes]] = []

    def add(self, x: Floats, y: Floats, colour: int, light: Floats | float = 1.0) -> None:
        """The three broadcast to the shape of `x`. A point with no light is left out."""
        light = np.asarray(light)
        ink = np.empty(x.shape, np.uint32)
        ink[...] = pick(_ranked(colour), light) * (light > 0)
        self._points.append((x.ravel(), (y + 0 * x if y.shape != x.shape else y).ravel(), ink))

    def layer(self) -> GlyphLayer:
        if not self._points:
            nothing = np.zeros(self._size[::-1], np.uint32)
            return GlyphLayer(nothing, nothing)
        x, y, ink = (np.concatenate(part, axis=None) for part in zip(*self._points, strict=True))
        glyphs, ranked = braille.scatter(x, y, ink, *self._size)
        return GlyphLayer(glyphs, np.asarray(ranked, np.uint32) & np.uint32(0xFFFFFF))
