"""Fields of dots become braille here.

A field is kept as (rows, columns, 8), in the order of braille's bits. So a picture of bytes is one
comparison and one `packbits` away from its glyphs.
"""

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.noise import Floats, hashed
from bardo_viewer.draw.array_types import Bytes, Codes, Indices, Mask
from bardo_viewer.paint.braille import BLANK
from bardo_viewer.paint.cached_layers import Marks, cells_in
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import SPACE, Canvas, Rect
from bardo_viewer.paint.colour import Colours

_GLYPHS = np.array([SPACE, *range(BLANK + 1, BLANK + 256)], np.uint32)
_ACROSS = np.array([0, 0, 0, 1, 1, 1, 0, 1], np.float32) + 0.5
_DOWN = np.array([0, 1, 2, 0, 1, 2, 3, 3], np.float32) + 0.5


def dot_offsets(width: int, height: int) -> tuple[Floats, Floats]:
    """Give each dot's distance in dots from the middle: across, and down. They broadcast."""
    across = np.arange(width, dtype=np.float32)[None, :, None] * 2 + _ACROSS - width
    return across, np.arange(height, dtype=np.float32)[:, None, None] * 4 + _DOWN - height * 2


@cached(12)
def stipple_thresholds(width: int, height: int) -> Bytes:
    """Give thresholds that turn a brightness into stipple."""
    lot = hashed("grain", 0, np.arange(width * height * 8)).reshape(height, width, 8)
    return (lot * 255).astype(np.uint8)


def glyphs_of_dots(dots: NDArray[np.bool_]) -> Codes:
    return _GLYPHS.take(np.packbits(dots.ravel(), bitorder="little")).reshape(dots.shape[:2])


def marks_of_dots(dots: Mask, area: Rect, width: int, levels: Indices) -> Marks:
    """Give the cells that have any, on a canvas of that width, each with its own of `levels`."""
    bits = np.packbits(dots.ravel(), bitorder="little")
    drawn = (bits != 0).nonzero()[0]
    cells = cells_in(area, width).take(drawn)
    return Marks(cells, _GLYPHS.take(bits.take(drawn)), levels.take(drawn))


def fill_area(canvas: Canvas, area: Rect, glyphs: Codes, inks: Colours) -> None:
    """An empty cell gets no ink, or it would be sent again whenever that changed."""
    canvas.glyph[area.cells] = glyphs
    np.multiply(inks, glyphs != SPACE, out=canvas.ink[area.cells])


def stamp_behind(canvas: Canvas, area: Rect, glyphs: NDArray[np.uint32], ink: Colours) -> None:
    is_free = (canvas.glyph[area.cells] == SPACE) & (canvas.style[area.cells] == 0)
    is_free &= glyphs != 0
    np.copyto(canvas.glyph[area.cells], glyphs, where=is_free)
    np.copyto(canvas.ink[area.cells], ink, where=is_free)


def draw_behind(canvas: Canvas, marks: Marks, inks: Colours) -> None:
    taken = canvas.glyph.take(marks.cells) ^ SPACE | canvas.style.take(marks.cells)
    free = (taken == 0).nonzero()[0]
    cells = marks.cells.take(free)
    canvas.glyph.ravel()[cells] = marks.glyphs.take(free)
    canvas.ink.ravel()[cells] = inks.take(marks.levels.take(free), mode="clip")
