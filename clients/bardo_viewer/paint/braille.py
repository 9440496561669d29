"""Fine drawing: a braille glyph is a cell of two by four dots, which are about square."""

import numpy as np
from numpy.typing import NDArray

BLANK = 0x2800
DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]], np.uint32)
_GLYPHS = np.array([0, *range(BLANK + 1, BLANK + 256)], np.uint32)

Floats = NDArray[np.floating]


def from_bitmap(dots: NDArray[np.bool_]) -> NDArray[np.uint32]:
    """Glyphs for `Canvas.stamp`, from an array four times as high and twice as wide."""
    rows, columns = dots.shape[0] // 4, dots.shape[1] // 2
    bits = (dots.reshape(rows, 4, columns, 2) * DOT_BITS[:, None, :]).sum(axis=1)
    return np.asarray(_GLYPHS.take(bits[..., 0] + bits[..., 1]))


def curve(heights: Floats, rows: int) -> NDArray[np.uint32]:
    """An unbroken line through one height, in dots from the top, for each column of dots."""
    here = np.clip(np.rint(heights), 0, rows * 4 - 1)
    halfway = np.concatenate([here[:1], (here[1:] + here[:-1]) / 2, here[-1:]])
    low = np.minimum(np.minimum(halfway[:-1], halfway[1:]), here)
    high = np.maximum(np.maximum(halfway[:-1], halfway[1:]), here)
    dot_rows = np.arange(rows * 4)[:, None]
    return from_bitmap((dot_rows >= low) & (dot_rows <= high))


def scatter(
    x: Floats, y: Floats, light: Floats, columns: int, rows: int
) -> tuple[NDArray[np.uint32], Floats]:
    """Glyphs for points given in dots, and the brightest light that falls in each cell."""
    inside = (x >= 0) & (x < columns * 2) & (y >= 0) & (y < rows * 4) & (light > 0)
    column, row = x[inside].astype(np.intp), y[inside].astype(np.intp)
    cell = (row >> 2) * columns + (column >> 1)
    bits, brightest = np.zeros(rows * columns, np.uint32), np.zeros(rows * columns, light.dtype)
    np.bitwise_or.at(bits, cell, DOT_BITS.take((row & 3) * 2 + (column & 1)))
    np.maximum.at(brightest, cell, light[inside])
    return _GLYPHS.take(bits).reshape(rows, columns), brightest.reshape(rows, columns)
