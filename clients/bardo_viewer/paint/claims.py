"""The one rule for floating words: they stand clear of other words and of faces, or are left out.

Words with a place of their own are drawn first. Whatever floats then asks what they have claimed.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import SPACE, UNTOUCHED, URGENT, Canvas, Rect

# With one column between them, two phrases would read as one.
GAP = 2


class Claims(NamedTuple):
    """Claims are the cells of an area that are taken. They can be the key of a cache."""

    area: Rect
    # A bit for each cell, counted along the rows.
    taken: int

    def allow(self, box: Rect) -> bool:
        return not self.taken & _bits(self.area, _with_gap(box))

    def first_free(self, boxes: Iterable[Rect]) -> Rect | None:
        return next(filter(self.allow, boxes), None)

    def including(self, box: Rect) -> "Claims":
        return Claims(self.area, self.taken | _bits(self.area, box))


def claims_around(canvas: Canvas, area: Rect) -> Claims:
    """Give what words within an area must avoid. A cached layer sees only its own words."""
    area = _shared(_with_gap(area), Rect(0, 0, canvas.width, canvas.height))
    cells = area.cells
    style = canvas.style[cells]
    taken = 0
    if np.count_nonzero(urgent := style & URGENT):
        letters = (urgent != 0) & (canvas.glyph[cells] != SPACE) & (style != UNTOUCHED)
        taken = int.from_bytes(np.packbits(letters, bitorder="little").tobytes(), "little")
    for face in canvas.faces:
        taken |= _bits(area, face)
    return Claims(area, taken)


def is_free(canvas: Canvas, box: Rect) -> bool:
    """Say whether words may float in a box."""
    return canvas.holds(box) and not claims_around(canvas, box).taken


def _with_gap(box: Rect) -> Rect:
    return Rect(box.x - GAP, box.y, box.width + 2 * GAP, box.height)


def _shared(one: Rect, other: Rect) -> Rect:
    x = max(one.x, other.x)
    y = max(one.y, other.y)
    width = min(one.right, other.right) - x
    height = min(one.bottom, other.bottom) - y
    return Rect(x, y, max(width, 0), max(height, 0))


@cached(256)
def _bits(area: Rect, box: Rect) -> int:
    x, y, width, height = _shared(area, box)
    row = ((1 << width) - 1) << (x - area.x)
    return sum(row << ((y - area.y + down) * area.width) for down in range(height))
