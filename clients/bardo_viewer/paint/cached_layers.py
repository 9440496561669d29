"""Drawing that is done once for its arguments, and laid on each frame that has the same."""

from collections.abc import Callable
from typing import Any, Concatenate, NamedTuple, ParamSpec

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import UNTOUCHED, Canvas, Rect
from bardo_viewer.paint.colour import Colours

_P = ParamSpec("_P")
_KEPT = 8


def layer(draw: Callable[Concatenate[Canvas, _P], None]) -> Callable[Concatenate[Canvas, _P], None]:
    """Cache a function of a canvas and hashable arguments that only writes, and reads no cell."""

    @cached(_KEPT)
    def record(width: int, height: int, *args: Any, **named: Any) -> tuple[Any, ...]:
        spare = _spare_sheets(width, height)
        sheet = spare.pop() if spare else _blank(width, height)
        sheet.clusters = {}
        sheet.wide_codes = set()
        sheet.hotspots = []
        draw(sheet, *args, **named)
        planes = sheet.planes.ravel()
        places = (planes != UNTOUCHED).nonzero()[0]
        drawn = places, planes.take(places), sheet.clusters, sheet.wide_codes, sheet.hotspots
        planes[places] = UNTOUCHED
        spare.append(sheet)
        return drawn

    def lay(canvas: Canvas, /, *args: Any, **named: Any) -> None:
        places, values, clusters, wide, spots = record(canvas.width, canvas.height, *args, **named)
        canvas.planes.ravel()[places] = values  # quicker than `put`
        canvas.hotspots += spots
        if clusters or wide:
            canvas.clusters |= clusters
            canvas.wide_codes |= wide

    return lay


@cached(2)
def _spare_sheets(width: int, height: int) -> list[Canvas]:
    """Wiping what was drawn is much quicker than making a new one."""
    return []


def _blank(width: int, height: int) -> Canvas:
    sheet = Canvas(width, height)
    sheet.planes.fill(UNTOUCHED)
    return sheet


class Marks(NamedTuple):
    """Marks are glyphs with a level of light in place of an ink, so they outlast a change of
    colour.
    """

    cells: NDArray[np.intp]
    glyphs: NDArray[np.uint32]
    levels: NDArray[np.intp]

    def draw(self, canvas: Canvas, inks: Colours) -> None:
        canvas.glyph.ravel()[self.cells] = self.glyphs
        canvas.ink.ravel()[self.cells] = inks.take(self.levels, mode="clip")


NO_MARKS = Marks(np.zeros(0, np.intp), np.zeros(0, np.uint32), np.zeros(0, np.intp))


def marks_of(
    area: Rect, width: int, glyphs: NDArray[np.uint32], light: NDArray[np.floating], steps: int
) -> Marks:
    """Give marks as `Canvas.stamp` and `pick` would draw them on a canvas of that width."""
    drawn = (glyphs.ravel() != 0).nonzero()[0]
    levels = (light.take(drawn) * steps).astype(np.intp)
    return Marks(cells_in(area, width).take(drawn), glyphs.take(drawn), levels)


@cached(16)
def cells_in(area: Rect, width: int) -> NDArray[np.intp]:
    return np.arange(area.y, area.bottom)[:, None] * width + np.arange(area.x, area.right)
