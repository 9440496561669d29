"""A frame as arrays of glyph, colour and style."""

import copy
import struct
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.paint.caching import Freezable
from bardo_viewer.paint.colour import Colours
from bardo_viewer.paint.hotspots import Command
from bardo_viewer.paint.typeset import FIRST_CLUSTER, TAIL, TextRun, typeset

SPACE = 32
BOLD = 1
ITALIC = 2
UNDERLINE = 4
REVERSE = 8
LOOKS = BOLD | ITALIC | UNDERLINE | REVERSE
# Words and markers: sent even when the terminal is too slow for the rest.
URGENT = 16
WIDE = 32
# Out of decay's reach.
SPARED = 64
KEPT = URGENT | SPARED
# The frame and the eyes, which particles and scanlines leave alone.
BONE = 128
# In every plane of a cached layer, this is a cell that was not drawn on.
UNTOUCHED = 0xFFFFFFFF
_as_cell = struct.Struct("I").pack


class Rect(NamedTuple):
    """A rectangle is an area of cells."""

    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def empty(self) -> bool:
        return self.width <= 0 or self.height <= 0

    @property
    def cells(self) -> tuple[slice, slice]:
        x, y, width, height = self
        return slice(y, y + height), slice(x, x + width)


def differing(one: NDArray[np.uint32], other: NDArray[np.uint32]) -> NDArray[np.intp]:
    """Give the cells in which two sets of planes differ, counted along the rows."""
    differs: NDArray[np.bool_] = np.logical_or.reduce((one != other).reshape(4, -1))
    return differs.nonzero()[0]


class Canvas(Freezable):
    """A canvas is a frame, as arrays of glyph, colour and style."""

    def __init__(self, width: int, height: int, paper: int = 0) -> None:
        self.width, self.height = width, height
        self._take_up(np.zeros((4, height, width), np.uint32))
        self.glyph.fill(SPACE)
        self.paper.fill(paper)
        self.clusters: dict[int, str] = {}
        self.wide_codes: set[int] = set()
        # What a click does, and where. Later ones lie on top.
        self.hotspots: list[tuple[Rect, Command]] = []
        # No floating word may cover these.
        self.faces: tuple[Rect, ...] = ()

    def _take_up(self, planes: NDArray[np.uint32]) -> None:
        self.planes = planes
        self.glyph = planes[0]
        self.ink = planes[1]
        self.paper = planes[2]
        self.style = planes[3]
        # For a few cells, writing bytes is several times quicker than going through numpy.
        self._bytes = planes.ravel().data.cast("B")

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.clusters = dict(self.clusters)
        twin._take_up(self.planes.copy())
        return twin

    def freeze(self) -> None:
        """Make it read-only, so that it can be shared."""
        self.planes.setflags(write=False)
        self._take_up(self.planes)

    @property
    def has_wide(self) -> bool:
        return bool(self.wide_codes)

    def holds(self, area: Rect) -> bool:
        return min(area.x, area.y) >= 0 and area.right <= self.width and area.bottom <= self.height

    def write(
        self, x: int, y: int, text: str, ink: int, style: int = URGENT, limit: int | None = None
    ) -> int:
        """Draw at most `limit` cells of a line, clipped to the canvas. Give the x after it."""
        return self.place(x, y, typeset(text), ink, style, limit)

    def place(
        self, x: int, y: int, run: TextRun, ink: int, style: int = URGENT, limit: int | None = None
    ) -> int:
        codes = run.codes if limit is None else run.codes[:limit]
        width = self.width
        after = x + len(codes)
        if x < 0 or after > width:
            codes = codes[max(-x, 0) : max(width - x, 0)]
            x = max(x, 0)
        if 0 <= y < self.height and (count := len(codes)):
            cells = self._bytes
            plane = 4 * width * self.height
            at = 4 * (y * width + x)
            end = at + 4 * count
            cells[at:end] = codes.tobytes()
            cells[at + plane : end + plane] = _as_cell(ink) * count
            cells[at + 3 * plane : end + 3 * plane] = _as_cell(style) * count
            if run.clusters:
                self.clusters |= run.clusters
            if run.has_wide:
                self.wide_codes.update(run.codes[:-1][run.codes[1:] == TAIL].tolist())
        return after

    def stamp(self, area: Rect, glyphs: NDArray[np.uint32], ink: Colours | int) -> None:
        """Draw an array of narrow glyphs, in which 0 leaves a cell as it is."""
        drawn = glyphs != 0
        np.copyto(self.glyph[area.cells], glyphs, where=drawn)
        np.copyto(self.ink[area.cells], np.asarray(ink, np.uint32), where=drawn)

    def mend(self) -> None:
        """Mark the wide glyphs, and blank what is left of those that were cut or drawn over."""
        if not self.has_wide:
            return
        heads = np.isin(self.glyph, list(self.wide_codes))
        tails = self.glyph == TAIL
        whole = heads[:, :-1] & tails[:, 1:]
        heads[:, :-1] &= ~whole
        tails[:, 1:] &= ~whole
        self.glyph[heads | tails] = SPACE
        self.style &= ~np.uint32(WIDE)
        self.style[:, :-1][whole] |= WIDE

    def char(self, code: int) -> str:
        if code >= FIRST_CLUSTER:
            return self.clusters[code]
        return "" if code == TAIL else chr(code)

    def text(self) -> str:
        plain = ((self.glyph < FIRST_CLUSTER) & (self.glyph != TAIL)).all(axis=1).tolist()
        rows = zip(plain, self.glyph.tolist(), strict=True)
        return "\n".join(
            "".join(map(chr if is_plain else self.char, row)) for is_plain, row in rows
        )
