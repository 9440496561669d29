"""Fine drawing: a braille glyph is a cell of two by four dots, which are about square."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.paint.caching import cached

BLANK = 0x2800
DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]], np.uint32)
_GLYPHS = np.array([0, *range(BLANK + 1, BLANK + 256)], np.uint32)
# The same glyphs, for bits that count the dots in reading order.
GLYPHS_IN_ORDER = _GLYPHS.take((np.arange(256)[:, None] >> np.arange(8) & 1) @ DOT_BITS.ravel())

Floats = NDArray[np.floating]


def from_bitmap(dots: NDArray[np.bool_]) -> NDArray[np.uint32]:
    """Give glyphs for `Canvas.stamp`, from an array four times as high and twice as wide."""
    rows, columns = dots.shape[0] // 4, dots.shape[1] // 2
    halves = dots.reshape(rows, 4, columns * 2).astype(np.uint8, copy=False)
    left = halves[:, 0] + 4 * halves[:, 1] + 16 * halves[:, 2] + 64 * halves[:, 3]
    return np.asarray(GLYPHS_IN_ORDER.take(left[:, ::2] + 2 * left[:, 1::2]))


def curve(heights: Floats, rows: int) -> NDArray[np.uint32]:
    """Give an unbroken line through one height, in dots from the top, for each column of dots."""
    here = np.minimum(np.maximum(np.rint(heights), 0), rows * 4 - 1)
    halfway = np.concatenate([here[:1], (here[1:] + here[:-1]) / 2, here[-1:]])
    low = np.minimum(np.minimum(halfway[:-1], halfway[1:]), here)
    high = np.maximum(np.maximum(halfway[:-1], halfway[1:]), here)
    from_here, down_to = _runs(rows)
    bits = from_here.take(np.ceil(low).astype(np.intp), axis=1, mode="clip")
    bits &= down_to.take(high.astype(np.intp), axis=1, mode="clip")
    return np.asarray(GLYPHS_IN_ORDER.take(bits[:, ::2] + 2 * bits[:, 1::2]))


@cached(8)
def _runs(rows: int) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Give, for each cell down a column, its left dots from each height down, and down to each."""
    dots = np.arange(rows * 4).reshape(rows, 1, 4)
    ends = np.arange(rows * 4)[:, None]
    weights = np.array([1, 4, 16, 64], np.uint8)
    return (dots >= ends) @ weights, (dots <= ends) @ weights


def scatter(
    x: Floats, y: Floats, light: Floats, columns: int, rows: int
) -> tuple[NDArray[np.uint32], Floats]:
    """Give glyphs for points given in dots, and the brightest light that falls in each cell."""
    bits, brightest = gather(x, y, light, columns, rows)
    return GLYPHS_IN_ORDER.take(bits).reshape(rows, columns), brightest.reshape(rows, columns)


def gather(
    x: Floats, y: Floats, light: NDArray[Any], columns: int, rows: int
) -> tuple[NDArray[np.uint8], NDArray[Any]]:
    """Do as `scatter`, but along the rows, and with each cell's dots as bits in reading order."""
    inside = (x >= 0) & (x < columns * 2) & (y >= 0) & (y < rows * 4) & (light > 0)
    kept, (by_row, by_column) = inside.ravel().nonzero()[0], _dot_places(columns, rows)
    places = by_row.take(y.take(kept).astype(np.intp))
    places += by_column.take(x.take(kept).astype(np.intp))
    dots = np.zeros(rows * columns * 8, np.uint8)
    brightest = np.zeros(rows * columns, light.dtype)
    dots[places] = 1
    np.maximum.at(brightest, places >> 3, light.take(kept))
    return np.packbits(dots, bitorder="little"), brightest


@cached(64)
def _dot_places(columns: int, rows: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Give what a dot's row and its column add to its place, where each cell has eight in a run."""
    y, x = np.arange(rows * 4), np.arange(columns * 2)
    return (y >> 2) * columns * 8 + (y & 3) * 2, (x >> 1) * 8 + (x & 1)
