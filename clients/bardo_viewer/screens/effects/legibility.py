"""Every kind of decay asks here which cells of a frame it must leave alone."""

import numpy as np

from bardo_viewer.draw.array_types import Codes, Mask
from bardo_viewer.paint.canvas import KEPT, SPARED, Canvas

_ZERO = np.uint32(ord("0"))
_DIGITS = np.uint32(10)
# Arrows, lines, blocks, shapes and braille lie in this range of code points, and no letters do.
_FIRST_SYMBOL = np.uint32(0x2000)
_SYMBOLS = np.uint32(0xE80)
# The Spectre and the air are full of these.
_DOT = np.uint32(ord("·"))


def is_text(glyphs: Codes) -> Mask:
    """Mark letters and digits by their glyphs, since faint words are not URGENT."""
    text: Mask = (glyphs >= _ZERO) & (glyphs - _FIRST_SYMBOL >= _SYMBOLS) & (glyphs != _DOT)
    return text


def out_of_reach(canvas: Canvas, spares_words: bool, styles: int = 0) -> Mask:
    """Mark, along the rows, the figures, the status line and cells that are SPARED or in `styles`.

    A figure keeps two cells before it and two after, which hold its sign and the start of its unit,
    and where a block would read as a lost digit. With `spares_words`, all text is kept in this way.
    """
    glyph = canvas.glyph.ravel()
    kept: Mask = is_text(glyph) if spares_words else glyph - _ZERO < _DIGITS
    pairs = kept[1:] | kept[:-1]
    kept[2:] |= pairs[:-1]
    kept[:-2] |= pairs[1:]
    kept |= (canvas.style.ravel() & (styles | (KEPT if spares_words else SPARED))).astype(np.bool_)
    kept[-canvas.width :] = True
    return kept
