"""The flash limit of WCAG 2.3.1: no large area flashes more than three times in a second.

Light is summed over tiles, and followed in every patch of two by two tiles. A patch that would
swing once too often keeps what it shows until it may swing again.
"""

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.paint import braille
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import REVERSE, SPACE, URGENT, Canvas, differing
from bardo_viewer.paint.luminance import (
    LUMINANCE_WEIGHTS,
    READABLE,
    Light,
    contrast,
    linear,
    shade_of,
)
from bardo_viewer.paint.typeset import FIRST_CLUSTER

_Mask = NDArray[np.bool_]
_Sums = NDArray[np.float64]

# WCAG's large area is some 21 by 8 cells of a usual font. A patch is smaller, for larger fonts.
_TILE_WIDTH, _TILE_HEIGHT = 8, 3
# WCAG's swing is 0.1, but a flash seldom fills a patch exactly.
_SWING = 0.06 * 4 * _TILE_WIDTH * _TILE_HEIGHT
# A flash is two swings. One is left spare, for a swing that began before the second did.
_SWINGS_A_SECOND = 5
# WCAG's swing in saturated red is 20/320; this puts it on the scale of luminance.
_RED_GAIN = 1.6


@cached(None)
def _lights() -> NDArray[np.complex64]:
    """Give luminance, with saturated red as the imaginary part, so that one look-up gives both."""
    levels = linear(np.linspace(0, 1, 64, dtype=np.float32))
    of_red, of_green, of_blue = LUMINANCE_WEIGHTS
    lights = np.empty((64, 64, 64), np.complex64)
    others = levels[:, None] + levels
    for red, plane in zip(levels, lights, strict=True):  # a whole table's temporaries are large
        plane.real = of_red * red + of_green * levels[:, None] + of_blue * levels
        plane.imag = np.where(red >= 4 * others, (red - others) * _RED_GAIN, 0)
    return lights.ravel()


@cached(None)
def _coverage() -> Light:
    """Say how much of its cell each glyph inks. The last stands for all that follow."""
    shares = np.full(braille.BLANK + 257, 0.2, np.float32)
    shares[SPACE] = 0
    shares[0x2580:0x25A0] = 0.5
    shares[ord("▁") : ord("█") + 1] = np.arange(1, 9) / 8
    shares[ord("▉") : ord("▏") + 1] = np.arange(7, 0, -1) / 8
    shares[ord("░") : ord("▓") + 1] = 0.25, 0.5, 0.75
    shares[braille.BLANK : -1] = [bits.bit_count() * 0.04 for bits in range(256)]
    return shares


class _Meter:
    """The light of a canvas. Only the cells that differ from the last one's are measured."""

    def __init__(self, canvas: Canvas) -> None:
        rows, columns = _tile_counts(canvas)
        y, x = np.indices(canvas.glyph.shape).reshape(2, -1)
        self._tile_of = y // _TILE_HEIGHT * columns + x // _TILE_WIDTH
        self._tiles = np.zeros((rows, columns), np.complex128)
        self._cells = np.zeros(canvas.glyph.size, np.complex128)
        self.measured = Canvas(canvas.width, canvas.height)

    def patches(self, canvas: Canvas) -> _Sums:
        """Give the summed luminance and redness of each patch, along the last axis."""
        cells = differing(canvas.planes, self.measured.planes)
        self.measured = canvas.copy()
        changed = canvas.planes.reshape(4, -1).take(cells, axis=1)
        lights = _lights().take(shade_of(changed[1:3]))
        share = _coverage().take(changed[0], mode="clip")
        if np.count_nonzero(reverse := changed[3] & REVERSE):
            share = np.where(reverse, 1 - share, share)
        light = lights[1] + share * (lights[0] - lights[1])
        np.add.at(self._tiles.ravel(), self._tile_of.take(cells), light - self._cells.take(cells))
        self._cells[cells] = light
        strips = self._tiles[:-1] + self._tiles[1:]
        return (strips[:, :-1] + strips[:, 1:])[..., None].view(np.float64)


def _tile_counts(canvas: Canvas) -> tuple[int, int]:
    return max(-(-canvas.height // _TILE_HEIGHT), 2), max(-(-canvas.width // _TILE_WIDTH), 2)


def _cells_under(patches: _Mask, canvas: Canvas) -> _Mask:
    ringed = np.pad(patches, 1)
    tiles = ringed[:-1, :-1] | ringed[:-1, 1:] | ringed[1:, :-1] | ringed[1:, 1:]
    return tiles.repeat(_TILE_HEIGHT, 0).repeat(_TILE_WIDTH, 1)[: canvas.height, : canvas.width]


class _Swings:
    """When each patch last turned from darkening to brightening, or back."""

    def __init__(self, light: _Sums) -> None:
        # The swing that would be a turn, each way. None is, the way that a patch last went.
        self._rise, self._fall = np.full((2, *light.shape), _SWING)
        self._rises_at = light + self._rise
        self._falls_at = light - self._fall
        self._times = np.full((_SWINGS_A_SECOND, *light.shape), -np.inf)

    def turning(self, light: _Sums) -> _Mask:
        return np.asarray((light >= self._rises_at) | (light <= self._falls_at))

    def too_soon(self, turning: _Mask, now: float) -> _Mask:
        return np.asarray(turning & (now - self._times[0] <= 1))

    def note(self, light: _Sums, turning: _Mask, now: float) -> None:
        if len(turned := turning.ravel().nonzero()[0]):
            rose = light.take(turned) >= self._rises_at.take(turned)
            self._rise.put(turned, np.where(rose, np.inf, _SWING))
            self._fall.put(turned, np.where(rose, _SWING, np.inf))
            self._rises_at.put(turned, np.inf)
            self._falls_at.put(turned, -np.inf)
            times = self._times.reshape(_SWINGS_A_SECOND, -1)
            times[:-1, turned], times[-1, turned] = times[1:, turned], now
        np.minimum(self._rises_at, light + self._rise, out=self._rises_at)
        np.maximum(self._falls_at, light - self._fall, out=self._falls_at)


class FlashLimit:
    """The limit keeps any large area from flashing more than three times a second."""

    def __init__(self) -> None:
        self._past: tuple[_Meter, _Swings] | None = None
        self.is_holding = False

    def apply(self, canvas: Canvas, now: float) -> Canvas:
        """Give what may be shown in place of the canvas, which is left as it is."""
        if self._past is None or self._past[0].measured.planes.shape != canvas.planes.shape:
            meter = _Meter(canvas)
            self._past = meter, _Swings(meter.patches(canvas))
            return canvas
        meter, swings = self._past
        shown = meter.measured
        allowed = canvas
        light = meter.patches(canvas)
        turning = swings.turning(light)
        held = np.zeros(light.shape[:2], np.bool_)
        # Patches overlap, so holding some can make their neighbours swing. Then all are held.
        for everywhere in (False, True) if np.count_nonzero(turning) else ():
            early = swings.too_soon(turning, now)
            if not np.count_nonzero(early) or not (fresh := early.any(axis=2) & ~held).any():
                break
            held |= fresh | everywhere
            allowed = _hold(canvas, shown, _cells_under(held, canvas))
            turning = swings.turning(light := meter.patches(allowed))
        swings.note(light, turning, now)
        self.is_holding = allowed is not canvas
        return allowed


def _hold(canvas: Canvas, shown: Canvas, cells: _Mask) -> Canvas:
    """Give the canvas with some cells as they were shown, but for its words and markers."""
    held = canvas.copy()
    np.copyto(held.planes, shown.planes, where=cells)
    rows, columns = np.nonzero(cells & ((canvas.style | shown.style) & URGENT != 0))
    new = canvas.planes[:, rows, columns]
    old = shown.planes[:, rows, columns]
    own = contrast(new[1], new[2])
    surfacing = (contrast(old[1], old[2]) < READABLE) & (own >= READABLE) & (new[0] != SPACE)
    due = (new[0] != old[0]) | surfacing
    # New words go on the paper that is there, unless they could not be read on it.
    fits = (contrast(new[1], old[2]) >= np.minimum(own, READABLE)) | (new[0] == SPACE)
    new[2] = np.where(fits, old[2], new[2])
    held.planes[:, rows[due], columns[due]] = new[:, due]
    codes = set(held.glyph[held.glyph >= FIRST_CLUSTER].tolist())
    held.clusters = {code: canvas.clusters.get(code) or shown.clusters[code] for code in codes}
    held.wide_codes = held.wide_codes | shown.wide_codes
    held.mend()
    return held
