"""A canvas as a terminal with fewer colours shows it."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.paint.canvas import BOLD, REVERSE, SPACE, UNDERLINE, URGENT, WIDE, Canvas
from bardo_viewer.paint.colour import Colours
from bardo_viewer.paint.luminance import READABLE, contrast, luminance, shade_of
from bardo_viewer.paint.palettes import Palette, palette
from bardo_viewer.paint.typeset import TAIL

Depth = Literal["truecolor", "256", "16", "none"]

# A style that only this pass gives, clear of those that drawing uses.
FAINT = 1 << 31
# What stands for a terminal's own colours, in pictures and when measuring light.
PLAIN_INK = 0xCCCCCC
FAINT_INK = 0x666666
PLAIN_PAPER = 0x000000
_AMBIENT_BELOW = 1.6
_SOLID_AMBIENT_BELOW = 1.2
_LIGHT_PAPER = 0.18
_LOWEST_BLOCK = ord("▁")
_BLOCK = ord("█")


class ReducedCanvas(Canvas):
    """This canvas's colours are a palette's entries, or the terminal's own."""


def shows_ink(glyph: NDArray[np.uint32], style: NDArray[np.uint32]) -> NDArray[np.bool_]:
    return np.asarray((glyph != SPACE) | (style & (UNDERLINE | REVERSE) != 0))


def at_depth(canvas: Canvas, depth: Depth) -> Canvas:
    """The canvas given is left as it is."""
    if depth == "truecolor" or isinstance(canvas, ReducedCanvas):
        return canvas
    reduced = ReducedCanvas(canvas.width, canvas.height)
    reduced.planes[:] = canvas.planes
    reduced.clusters = canvas.clusters
    reduced.wide_codes = canvas.wide_codes
    glyph, ink, paper, style = reduced.planes.reshape(4, -1)
    if depth != "256":
        # A full block hides its paper, so what it must stand out from is the screen.
        paper[(glyph == _BLOCK) & (style & REVERSE == 0)] = PLAIN_PAPER
    inked = np.flatnonzero(shows_ink(glyph, style))
    pen = ink.take(inked)
    kind = style.take(inked)
    ratio = contrast(pen, paper.take(inked))
    if depth != "256":
        # With no dim ink to draw them in, noise and traces would be as loud as words.
        shape = glyph.take(inked)
        is_solid = (shape >= _LOWEST_BLOCK) & (shape <= _BLOCK)
        unseen = ratio < np.where(is_solid, _SOLID_AMBIENT_BELOW, _AMBIENT_BELOW)
        dropped = inked[unseen & (kind & (URGENT | WIDE) == 0) & (shape != TAIL)]
        glyph[dropped] = SPACE
        style[dropped] = 0
    if depth == "none":
        dim = inked[(ratio < READABLE) & (glyph.take(inked) != SPACE)]
        style[dim] = style.take(dim) & ~np.uint32(BOLD) | FAINT
        style[luminance(paper) > _LIGHT_PAPER] ^= REVERSE
        ink[:], paper[:] = PLAIN_INK, PLAIN_PAPER
        ink[dim] = FAINT_INK
    else:
        colours = palette(depth)
        paper[:], ink[:] = colours.paper.take(shade_of(paper)), colours.black
        ink[inked] = _inks(colours, pen, paper.take(inked), ratio >= READABLE)
    return reduced


def _inks(colours: Palette, pen: Colours, paper: Colours, readable: NDArray[np.bool_]) -> Colours:
    """What could be read before still can."""
    shade = shade_of(pen)
    ink = colours.ink.take(shade)
    lost = np.flatnonzero(readable & (contrast(ink, paper) < 3.1))
    if len(lost):
        lighter = colours.lighter_ink.take(shade.take(lost))
        under = paper.take(lost)
        stark = np.where(luminance(under) > _LIGHT_PAPER, colours.black, colours.white)
        ink[lost] = np.where(contrast(lighter, under) < 3.1, stark, lighter)
    return ink
