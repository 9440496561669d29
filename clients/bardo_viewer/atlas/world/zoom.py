"""The way between two scales: the nearer picture shrinks into its place in the farther one."""

from typing import NamedTuple

import numpy as np

from bardo_viewer.atlas.world.colours import cells_at, sprinkle
from bardo_viewer.body.noise import Floats
from bardo_viewer.paint.braille import BLANK, DOT_BITS
from bardo_viewer.paint.canvas import SPACE, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import Colours, scaled
from bardo_viewer.paint.easing import smooth

# The nearer picture ends this many times smaller, which is about a sibling's size in its clade.
_RATIO = 4.0
_DOTS_IN_A_CELL = np.array([[2], [4]], np.float32)


class Picture(NamedTuple):
    """A picture is one scale as it is drawn at rest."""

    canvas: Canvas
    # The part that zooms, without the headings and lists beside it.
    area: Rect
    # The point that both scales have in common, in dots of the canvas, with the shape (2, 1).
    pivot: Floats


def draw_zoom(
    canvas: Canvas, area: Rect, near: Picture, far: Picture, share: float, void: int
) -> None:
    """Draw both, at a `share` of the way out. Words cannot shrink, so they are left out."""
    share = smooth(share)
    pivot = near.pivot + (far.pivot - near.pivot) * share - _corner(area)
    pictures = (far, _RATIO ** (1 - share), share), (near, _RATIO**-share, 1 - share)
    # Each weight is a little short, so that rounding cannot carry into the next channel.
    far_paper, near_paper = (
        scaled(_paper(picture, area, pivot, scale, void), max(weight - 0.005, 0))
        for picture, scale, weight in pictures
    )
    canvas.paper[area.cells] = far_paper + near_paper
    for picture, scale, weight in pictures:
        if (light := min(weight * 3, 1.0)) > 0.1:
            _draw_marks(canvas, area, picture, pivot, scale, light)


def point_in(area: Rect, dots: Floats | None = None) -> Floats:
    """Give some dots' mean, or else the area's middle, as a pivot."""
    middle = np.array([[area.width], [area.height * 2]], np.float32)
    return np.asarray(_corner(area) + (middle if dots is None else dots.mean(1, keepdims=True)))


def _corner(area: Rect) -> Floats:
    return np.array([[area.x], [area.y]], np.float32) * _DOTS_IN_A_CELL


def _paper(picture: Picture, area: Rect, pivot: Floats, scale: float, void: int) -> Colours:
    source = picture.area
    x, y = (
        ((np.arange(count) + 0.5) * size - pivot[axis]) / scale + picture.pivot[axis]
        for axis, (count, size) in enumerate([(area.width, 2), (area.height, 4)])
    )
    columns = (x // 2 - source.x + 1).astype(np.intp)
    rows = (y // 4 - source.y + 1).astype(np.intp)
    bordered = np.pad(picture.canvas.paper[source.cells], 1, constant_values=void)
    return np.asarray(bordered.take(rows, 0, mode="clip").take(columns, 1, mode="clip"))


def _draw_marks(
    canvas: Canvas, area: Rect, picture: Picture, pivot: Floats, scale: float, light: float
) -> None:
    """Dots move one by one. Any other sign moves whole, or becomes a dot once it is small."""
    glyph, ink, _, style = picture.canvas.planes[:, *picture.area.cells]
    ink = scaled(np.ascontiguousarray(ink), light)
    origin = _corner(picture.area) - picture.pivot
    is_dotted = glyph >> 8 == BLANK >> 8
    rows, columns, down, across = np.nonzero((glyph * is_dotted)[..., None, None] & DOT_BITS)
    dots = np.array([columns * 2 + across + 0.5, rows * 4 + down + 0.5])
    x, y = (dots + origin) * scale + pivot
    sprinkle(canvas, area, x, y, ink[rows, columns])

    rows, columns = np.nonzero(~is_dotted & (glyph > SPACE) & (style & URGENT == 0))
    x, y = (np.array([columns * 2 + 1, rows * 4 + 2]) + origin) * scale + pivot
    if scale < 0.6:
        sprinkle(canvas, area, x, y, ink[rows, columns])
        return
    inside = (x >= 0) & (x < area.width * 2) & (y >= 0) & (y < area.height * 4)
    cells = cells_at(canvas, area, x[inside], y[inside])
    canvas.glyph.put(cells, glyph[rows, columns][inside])
    canvas.ink.put(cells, ink[rows, columns][inside])
