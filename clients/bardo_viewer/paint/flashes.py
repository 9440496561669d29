"""The flash limit of WCAG 2.3.1: no large area flashes more than three times in a second.

Light is summed over tiles, and followed in every patch of two by two tiles. A patch that would
swing once too often keeps what it shows until it may swing again.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.paint import braille
from bardo_viewer.paint.canvas import REVERSE, SPACE, URGENT, Canvas
from bardo_viewer.paint.depth import duplicate, shows_ink
from bardo_viewer.paint.light import (
    READABLE,
    Light,
    contrast,
    linear,
    luminances,
    shade_of,
    shades,
)
from bardo_viewer.paint.typeset import FIRST_CLUSTER

_Mask = NDArray[np.bool_]

# WCAG's large area is some 21 by 8 cells of a usual font. A patch is smaller, for larger fonts.
_TILE_WIDTH, _TILE_HEIGHT = 8, 3
# WCAG's swing is 0.1, but a flash seldom fills a patch exactly.
_SWING = 0.06
# A flash is two swings. One is left spare, for a swing that began before the second did.
_SWINGS_A_SECOND = 5
# WCAG's swing in saturated red is 20/320; this puts it on the scale of luminance.
_RED_GAIN = 1.6


@cache
def _lights() -> NDArray[np.complex64]:
    """Luminance, with saturated red as the imaginary part, so that one look-up gives both."""
    red, green, blue = linear(shades())
    redness = np.where(red >= 4 * (green + blue), (red - green - blue) * _RED_GAIN, 0)
    return np.asarray(luminances() + 1j * redness, np.complex64)


@cache
def _coverage() -> Light:
    """How much of its cell each glyph inks. The last stands for all that follow."""
    shares = np.full(braille.BLANK + 257, 0.2, np.float32)
    shares[SPACE] = 0
    shares[0x2580:0x25A0] = 0.5
    shares[ord("▁") : ord("█") + 1] = np.arange(1, 9) / 8
    shares[ord("▉") : ord("▏") + 1] = np.arange(7, 0, -1) / 8
    shares[ord("░") : ord("▓") + 1] = 0.25, 0.5, 0.75
    shares[braille.BLANK : -1] = [bits.bit_count() * 0.04 for bits in range(256)]
    return shares


def _patches(canvas: Canvas) -> Light:
    """The mean luminance and redness of each patch, along the last axis."""
    glyph, ink, paper, style = canvas.planes.reshape(4, -1)
    light = _lights().take(shade_of(paper))
    inked = np.flatnonzero(shows_ink(glyph, style))
    share = _coverage().take(glyph.take(inked), mode="clip")
    share = np.where(style.take(inked) & REVERSE, 1 - share, share)
    light[inked] += share * (_lights().take(shade_of(ink.take(inked))) - light.take(inked))

    rows, columns = _tile_counts(canvas)
    cells = np.zeros((rows * _TILE_HEIGHT, columns * _TILE_WIDTH), np.complex64)
    cells[: canvas.height, : canvas.width] = light.reshape(canvas.height, canvas.width)
    strips = cells.reshape(rows, _TILE_HEIGHT, -1).sum(axis=1)
    tiles = (strips[:-1] + strips[1:]).reshape(rows - 1, columns, _TILE_WIDTH).sum(axis=2)
    sums = (tiles[:, :-1] + tiles[:, 1:]).view(np.float32).reshape(rows - 1, columns - 1, 2)
    return np.asarray(sums / (4 * _TILE_WIDTH * _TILE_HEIGHT), np.float32)


def _tile_counts(canvas: Canvas) -> tuple[int, int]:
    return max(-(-canvas.height // _TILE_HEIGHT), 2), max(-(-canvas.width // _TILE_WIDTH), 2)


def _cells_under(patches: _Mask, canvas: Canvas) -> _Mask:
    ringed = np.pad(patches, 1)
    tiles = ringed[:-1, :-1] | ringed[:-1, 1:] | ringed[1:, :-1] | ringed[1:, 1:]
    return tiles.repeat(_TILE_HEIGHT, 0).repeat(_TILE_WIDTH, 1)[: canvas.height, : canvas.width]


class _Swings:
    """When each patch last turned from darkening to brightening, or back."""

    def __init__(self, light: Light) -> None:
        self._low, self._high = light.copy(), light.copy()
        self._rose, self._fell = np.zeros((2, *light.shape), np.bool_)
        self._times = np.full((_SWINGS_A_SECOND, *light.shape), -np.inf)

    def _turns(self, light: Light) -> tuple[_Mask, _Mask]:
        rises, falls = light - self._low >= _SWING, self._high - light >= _SWING
        return rises & ~self._rose, falls & ~self._fell

    def too_soon(self, light: Light, now: float) -> _Mask:
        rises, falls = self._turns(light)
        return np.asarray((rises | falls) & (now - self._times[0] <= 1))

    def note(self, light: Light, now: float) -> None:
        rises, falls = self._turns(light)
        np.minimum(self._low, light, out=self._low)
        np.maximum(self._high, light, out=self._high)
        if (turned := rises | falls).any():
            self._low[turned] = self._high[turned] = light[turned]
            self._rose[turned], self._fell[turned] = rises[turned], falls[turned]
            self._times[:-1, turned] = self._times[1:, turned]
            self._times[-1, turned] = now


class FlashLimit:
    def __init__(self) -> None:
        self._past: tuple[Canvas, _Swings] | None = None

    def apply(self, canvas: Canvas, now: float) -> Canvas:
        """What may be shown in place of the canvas, which is left as it is."""
        light = _patches(canvas)
        if self._past is None or self._past[0].planes.shape != canvas.planes.shape:
            self._past = duplicate(canvas), _Swings(light)
            return canvas
        (shown, swings), allowed = self._past, canvas
        held = np.zeros(light.shape[:2], np.bool_)
        # Patches overlap, so holding some can make their neighbours swing. Then all are held.
        for everywhere in (False, True):
            early = swings.too_soon(light, now)
            if not early.any() or not (fresh := early.any(axis=2) & ~held).any():
                break
            held |= fresh | everywhere
            allowed = _hold(canvas, shown, _cells_under(held, canvas))
            light = _patches(allowed)
        swings.note(light, now)
        self._past = duplicate(allowed), swings
        return allowed


def _hold(canvas: Canvas, shown: Canvas, cells: _Mask) -> Canvas:
    """The canvas with some cells as they were shown, but for its words and markers."""
    held = duplicate(canvas)
    np.copyto(held.planes, shown.planes, where=cells)
    rows, columns = np.nonzero(cells & ((canvas.style | shown.style) & URGENT != 0))
    new, old = canvas.planes[:, rows, columns], shown.planes[:, rows, columns]
    own = contrast(new[1], new[2])
    surfacing = (contrast(old[1], old[2]) < READABLE) & (own >= READABLE) & (new[0] != SPACE)
    due = (new[0] != old[0]) | surfacing
    # New words go on the paper that is there, unless they could not be read on it.
    fits = (contrast(new[1], old[2]) >= np.minimum(own, READABLE)) | (new[0] == SPACE)
    new[2] = np.where(fits, old[2], new[2])
    held.planes[:, rows[due], columns[due]] = new[:, due]
    codes = np.unique(held.glyph[held.glyph >= FIRST_CLUSTER]).tolist()
    held.clusters = {code: canvas.clusters.get(code) or shown.clusters[code] for code in codes}
    held.wide_codes = held.wide_codes | shown.wide_codes
    held.mend()
    return held
