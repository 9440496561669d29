"""The reef's colours, and light that falls on a canvas dot by dot."""

import numpy as np

from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import ASH, EMOTION_COLOURS
from bardo_viewer.draw.array_types import Indices
from bardo_viewer.paint.braille import BLANK, DOT_BITS
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import Colours, channels, mix, pack, ramp

SYNC = 0x7CA0F8
SKILL = 0x58E0E0
TRADE = 0xF0C050
PHEROMONE = 0xF04858
TESTAMENT = 0xF0ECF0
ALARM = 0xFF6078
CORALS = (0xE06C98, 0x48B0A8, 0xE08C58, 0x8C70E0, 0x5C8CD8, 0xC8A850, 0xC060C8)
# The first are in the order of TRAFFIC. The coordinator's signal is a sync's colour.
HUES = (SYNC, SKILL, TRADE, PHEROMONE, TESTAMENT, SYNC, *CORALS, *EMOTION_COLOURS.values(), ASH)
FIRST_CORAL = 6
NO_HUE = len(HUES) - 1
HUE_OF_EMOTION = {name: FIRST_CORAL + len(CORALS) + n for n, name in enumerate(EMOTION_COLOURS)}
LEVELS = 12
_BITS = DOT_BITS.ravel()


def bleached(colour: int, bleach: float) -> int:
    red, green, blue = channels(colour)
    grey = (red + green + blue) / 3 * (1 - 0.15 * bleach)
    return mix(colour, pack(grey, grey, grey), bleach)


@cached(16)
def _shades(void: int, bleach: float) -> Colours:
    """What a pulse's colour says must still be read, so those only half fade."""
    hues = (bleached(hue, bleach / (1 + (n < FIRST_CORAL))) for n, hue in enumerate(HUES))
    return np.concatenate([ramp([mix(void, hue, 0.12), hue], LEVELS) for hue in hues])


def inks(void: int, bleach: float, hues: Indices | int, light: Floats) -> Colours:
    levels = np.minimum(np.maximum(light * LEVELS, 0), LEVELS - 1).astype(np.intp)
    return _shades(void, bleach).take(hues * LEVELS + levels)


def cells_at(canvas: Canvas, area: Rect, x: Floats, y: Floats) -> Indices:
    """Give the cells of these dots of the area, counted along the canvas's rows.

    Those outside it go to its edge.
    """
    column = np.minimum(np.maximum(x.astype(np.intp) >> 1, 0), area.width - 1)
    row = np.minimum(np.maximum(y.astype(np.intp) >> 2, 0), area.height - 1)
    return np.asarray((row + area.y) * canvas.width + column + area.x)


def sprinkle(canvas: Canvas, area: Rect, x: Floats, y: Floats, ink: Colours) -> None:
    """Dots join those already there, and leave words and Golems alone. The last ink wins a cell."""
    kept = ((x >= 0) & (x < area.width * 2) & (y >= 0) & (y < area.height * 4)).ravel().nonzero()[0]
    across, down = x.take(kept).astype(np.intp), y.take(kept).astype(np.intp)
    cells = ((down >> 2) + area.y) * canvas.width + (across >> 1) + area.x
    free = (canvas.style.take(cells) == 0).nonzero()[0]
    cells = cells.take(free)
    bits = _BITS.take((down & 3) * 2 + (across & 1)).take(free)
    glyphs = canvas.glyph.reshape(-1)
    under = glyphs.take(cells)
    glyphs[cells] = np.where(under >> 8 == BLANK >> 8, under, BLANK)
    np.bitwise_or.at(glyphs, cells, bits)
    canvas.ink.reshape(-1)[cells] = ink.take(kept.take(free))


def arcs(start: Floats, end: Floats, along: Floats, bow: Floats | float = 0.12) -> Floats:
    """Ends are (2, links), and the result (2, links, points). A link bows the same both ways."""
    reach = (end - start)[..., None]
    lift = along * (1 - along) * np.copysign(4, reach[0]) * bow
    points = start[..., None] + reach * along
    points[0] += reach[1] * lift
    points[1] -= reach[0] * lift
    return np.asarray(points)


def vignette(cells: int) -> Floats:
    """Light ends before its area does, so that the area has no edge."""
    return np.asarray(np.minimum(np.sin((np.arange(cells) + 0.5) / cells * np.pi) * 2.2, 1) ** 2)


@cached(12)
def _spread(cells: int, bins: int, reach: float) -> Floats:
    away = (np.arange(cells)[:, None] + 0.5) * bins / cells - np.arange(bins) - 0.5
    return np.asarray(np.exp(-((away / reach) ** 2)) * vignette(cells)[:, None], np.float32)


def haze(area: Rect, points: Floats, colours: Colours, reach: float, most: float) -> Colours:
    """Give light that spreads from points, to be added to the void.

    It never passes `most` of 255.
    """
    rows, columns = area.height // 2 + 1, area.width // 4 + 1
    x = (points[0] * (columns / (area.width * 2))).astype(np.intp).clip(0, columns - 1)
    y = (points[1] * (rows / (area.height * 4))).astype(np.intp).clip(0, rows - 1)
    bins = y * columns + x
    parts = colours.view(np.uint8).reshape(-1, 4)
    heaped = np.array([np.bincount(bins, parts[:, n], rows * columns) for n in range(3)], "f4")
    light = _spread(area.height, rows, reach) @ heaped.reshape(3, rows, columns)
    light = light @ _spread(area.width, columns, reach).T
    light *= np.float32(most / 2) / (light.max(0) + np.float32(300))
    blue, green, red = light.astype(np.uint32) << 1
    return np.asarray(red << 16 | green << 8 | blue)
