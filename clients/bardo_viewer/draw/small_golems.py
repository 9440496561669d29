"""Small Golems, for a life remembered and for the dead: a veil of dots, and two eyes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.eyes import EYES, SHUT, draw_eye_pair
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import VOID
from bardo_viewer.draw.array_types import Mask
from bardo_viewer.draw.light import fade_ramp
from bardo_viewer.draw.stipple import dot_offsets, glyphs_of_dots, stipple_thresholds
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import SPACE, Canvas, Rect
from bardo_viewer.paint.colour import mix, pick

_Channels = NDArray[np.uint16]


class _Veil(NamedTuple):
    # For each dot: how dense the body is, over the lot that it must beat to show.
    dots: Floats
    # For each cell: its density, and how much of what lies behind it hides, of 256.
    cells: Floats
    cover: _Channels


@cached(32)
def _veil(rows: int) -> _Veil:
    """Give a bell, which frays into strands."""
    width = rows * 2 - 1
    across, down = dot_offsets(width, rows)
    x, y = across / width, down / (rows * 2)
    below = np.maximum(y - 0.05, 0)
    spread = np.hypot(x / (0.9 - 0.42 * below), np.minimum(y + 0.1, 0) / 0.88)
    sway = (x + 0.09 * below * np.sin(y * 7 + x * 2)) / (1 - 0.45 * below)
    strands = np.cos(sway * min(rows, 17) * 1.15) > np.minimum(below * 7 - 1.3, 0.25 + 0.6 * below)
    density = np.where(below > 0.2, 1.2 - below, 0.2 + 0.8 * spread**5) * strands * (spread < 1)
    cover = (np.clip((1.04 - spread) * 7, 0, 1) * np.clip(1.3 - 1.4 * below, 0, 1)).mean(axis=2)
    lot = stipple_thresholds(width, rows) + np.float32(1)
    return _Veil(density / lot, density.mean(axis=2), (cover * 240).astype(np.uint16).repeat(4, 1))


class SmallGolem(NamedTuple):
    """This is the picture of one small Golem."""

    picture: Canvas
    drawn: Mask
    # Its paper's channels times its cover, and what that leaves of the paper behind.
    own: _Channels
    left: _Channels

    def draw(self, canvas: Canvas, middle: int, y: int, within: Rect) -> None:
        x = middle - self.picture.width // 2
        width = self.picture.width
        height = self.picture.height
        left, top = max(x, within.x), max(y, within.y)
        right = min(x + width, within.right)
        bottom = min(y + height, within.bottom)
        if left >= right or top >= bottom:
            return
        rows, columns = slice(top - y, bottom - y), slice(left - x, right - x)
        under = canvas.planes[:, top:bottom, left:right]
        part = self.picture.planes[:2, rows, columns]
        np.copyto(under[:2], part, where=self.drawn[rows, columns])
        paper = under[2].view(np.uint8)
        channels = (rows, slice(4 * (left - x), 4 * (right - x)))
        paper[:] = (paper * self.left[channels] + self.own[channels]) >> 8


@cached(96)
def figure(rows: int, face: str | None, colour: int, substance: float = 1.0) -> SmallGolem:
    """Without a face its eyes are shut."""
    veil = _veil(rows)
    picture = Canvas(rows * 2 - 1, rows)
    picture.glyph[:] = glyphs_of_dots(veil.dots > 1 / (90 + 165 * substance))
    picture.ink[:] = pick(fade_ramp(VOID, colour, 1, 8), 0.55 + 0.6 * veil.cells)
    eye = next((eye for name, eye in EYES.items() if name == face), SHUT)
    y = rows * 2 // 5
    light = mix(colour, 0xF4ECEC, 0.45 * (max(colour >> 16, colour & 255) > 120))
    picture.glyph[max(y - rows // 9, 0) : y + rows // 9 + 1, rows // 2 : -(rows // 2)] = SPACE
    draw_eye_pair(picture, picture.width // 2, y, eye, rows * 1.55, light)
    paper = np.full((rows, picture.width), mix(VOID, colour, 0.16), np.uint32).view(np.uint8)
    drawn = (picture.glyph != SPACE) | (veil.cover[:, ::4] > 100)
    return SmallGolem(picture, drawn, paper * veil.cover, np.uint16(256) - veil.cover)
