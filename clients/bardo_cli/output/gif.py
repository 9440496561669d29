"""Frames as a GIF, written one at a time. Each has only what changed, in a palette of its own.

Pillow compresses the pixels. Its own writer of animations would hold every frame in memory.
"""

import struct
from collections.abc import Iterable
from functools import lru_cache
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from bardo_cli.output.steady_colours import near
from bardo_viewer.paint.canvas import BOLD, REVERSE, SPACE, UNDERLINE, Canvas
from bardo_viewer.paint.image import CELL_HEIGHT, CELL_WIDTH, shape_of
from bardo_viewer.paint.typeset import TAIL

_Bytes = NDArray[np.uint8]
_Patch = tuple[Image.Image, tuple[int, int], int]

# Steps from paper to ink at a glyph's edge. More are no smoother to the eye, and compress worse.
_SHADES = 5
_MAX_COLOURS = 255
# Palettes differ from frame to frame, so the same colour may come out this far apart.
_ROUNDING = 2
_NEVER_DRAWN = 0xFF000000
_LAST_FRAME_MS = 1000
_KEEP_UNDERNEATH = 1
_LOOP_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"


def write_gif(
    frames: Iterable[tuple[float, Canvas]], size: tuple[int, int], file: BinaryIO
) -> None:
    def write(patch: _Patch, duration_ms: int) -> None:
        image, offset, clear = patch
        settings = {"disposal": _KEEP_UNDERNEATH, "transparency": clear, "duration": duration_ms}
        parts = GifImagePlugin.getdata(image, offset, include_color_table=True, **settings)
        file.writelines(parts)
        parts.clear()  # Pillow keeps this list until the next full collection of garbage

    pixels = struct.pack("<HH", size[0] * CELL_WIDTH, size[1] * CELL_HEIGHT)
    file.write(b"GIF89a" + pixels + b"\xf0\0\0" + bytes(6) + _LOOP_FOR_EVER)
    screen = _Screen(*size)
    waiting = None
    since_ms = 0
    now_ms = 0
    for now, canvas in frames:
        now_ms = round(now * 1000)
        patch = screen.update(canvas)
        # A delay is 16 bits of hundredths, so a long still picture is split.
        if waiting and (patch or now_ms - since_ms > 600_000):
            write(waiting, now_ms - since_ms)
            since_ms = now_ms
        waiting = patch or waiting
    if waiting:
        write(waiting, now_ms - since_ms + _LAST_FRAME_MS)
    file.write(b";")


class _Screen:
    """What the GIF shows so far, as cells and as pixels."""

    def __init__(self, width: int, height: int) -> None:
        self._cells = np.full((3, height, width), -1, np.int64)
        self._pixels = np.full((height, width, CELL_HEIGHT, CELL_WIDTH), _NEVER_DRAWN, np.uint32)

    def update(self, canvas: Canvas) -> _Patch | None:
        reverse = canvas.style & REVERSE != 0
        is_tail = canvas.glyph == TAIL
        ink = np.where(reverse, canvas.paper, canvas.ink)
        paper = np.where(reverse, canvas.ink, canvas.paper)
        glyph = np.where(is_tail, np.roll(canvas.glyph, 1, axis=1), canvas.glyph).astype(np.int64)
        looks = canvas.style & (BOLD | UNDERLINE)
        blank = (glyph == SPACE) & (looks & UNDERLINE == 0)
        ink[blank] = paper[blank]
        looks[blank] = 0
        shapes = (glyph << 4 | looks) << 1 | is_tail
        wanted = np.stack([shapes, ink, paper])
        cells = np.nonzero((wanted != self._cells).any(axis=0))
        self._cells = wanted
        if not len(cells[0]):
            return None
        kinds, kind_of = np.unique(shapes[cells], return_inverse=True)
        masks = np.stack([_mask(canvas.char(k >> 5), k >> 1 & 15, k & 1) for k in kinds.tolist()])
        palette, entries = _palette(_channels(ink[cells]), _channels(paper[cells]))
        indices = entries[np.arange(len(entries))[:, None, None], masks[kind_of]]
        colours = (palette.astype(np.uint32) @ np.array([1 << 16, 1 << 8, 1], np.uint32))[indices]
        shown = self._pixels[cells]
        kept = near(colours, shown, _ROUNDING)
        indices[kept], self._pixels[cells] = len(palette), np.where(kept, shown, colours)
        return _patch(cells[0], cells[1], indices, palette)


def _channels(colours: NDArray[np.uint32]) -> NDArray[np.int16]:
    return (colours[..., None] >> np.array([16, 8, 0], np.uint32) & 255).astype(np.int16)


@lru_cache(4096)
def _mask(glyph: str, looks: int, right_half: int) -> _Bytes:
    """Give the shade of each pixel of a cell."""
    left = right_half * CELL_WIDTH
    cover = np.array(shape_of(glyph, bool(looks & BOLD)), float)[:, left : left + CELL_WIDTH]
    if looks & UNDERLINE:
        cover[-2] = 255
    return np.asarray(np.rint(cover / 255 * (_SHADES - 1)), np.uint8)


def _palette(ink: NDArray[np.int16], paper: NDArray[np.int16]) -> tuple[_Bytes, _Bytes]:
    """Give the colours, and for each cell the entries of its shades."""
    share = np.linspace(0, 1, _SHADES)[:, None]
    shades = np.rint(paper[:, None] + (ink - paper)[:, None] * share).astype(np.uint8)
    strip = Image.fromarray(shades).quantize(_MAX_COLOURS, Image.Quantize.MAXCOVERAGE)
    entries = np.array(strip)
    palette = np.array(strip.getpalette(), np.uint8).reshape(-1, 3)
    return palette[: int(entries.max()) + 1], entries


def _patch(
    rows: NDArray[np.intp], columns: NDArray[np.intp], indices: _Bytes, palette: _Bytes
) -> _Patch:
    top = int(rows.min())
    left = int(columns.min())
    clear = len(palette)
    height, width = int(rows.max()) - top + 1, int(columns.max()) - left + 1
    pixels = np.full((height, CELL_HEIGHT, width, CELL_WIDTH), clear, np.uint8)
    pixels[rows - top, :, columns - left] = indices
    image = Image.frombytes("P", (width * CELL_WIDTH, height * CELL_HEIGHT), pixels.tobytes())
    image.putpalette(palette.tobytes() + bytes(3))
    return image, (left * CELL_WIDTH, top * CELL_HEIGHT), clear
