"""The chosen palettes of 256 and 16 colours.

A colour's hue and saturation choose a ladder of palette entries, and its lightness a rung. The
nearest entry overall would be grey for most of our dusty tones, and garish for the dark ones.
"""

from typing import Literal, NamedTuple

import numpy as np

from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.colour import Colours, pack
from bardo_viewer.paint.luminance import SHADES, Light, luminance, luminances, shades

Rungs = tuple[int, ...]
_Tables = tuple[Colours, Colours, Colours]


class Hue(NamedTuple):
    """A hue gives the palette's entries for one range of colour angles."""

    until_degrees: int
    # Among 256 colours.
    pale: Rungs
    soft: Rungs
    vivid: Rungs
    # Among 16: dim, at rest and bright.
    basic: Rungs


_RED = (95, 138, 181, 224), (95, 131, 174, 217, 224), (131, 167, 203, 210, 217), (1, 9, 9)
# Text and speech lie on the borders of hues, and must not change ladder with each heartbeat.
_DUST = (96, 139, 181, 224)
_SAND = (101, 137, 180, 223, 230)
_HUES = {
    "red": Hue(14, *_RED),
    "peach": Hue(
        30, (95, 138, 180, 223), (95, 137, 173, 216, 223), (130, 173, 209, 216), (3, 3, 3)
    ),
    "amber": Hue(40, _SAND, (137, 179, 215, 223), (94, 136, 172, 214, 222), (3, 3, 3)),
    "gold": Hue(62, _SAND, (101, 143, 179, 222, 229), (94, 136, 178, 221), (3, 11, 11)),
    "olive": Hue(95, (101, 144, 187), (101, 107, 143, 150, 187), (58, 100, 106, 149), (2, 2, 2)),
    "green": Hue(165, (65, 108, 151, 194), (65, 71, 114, 157), (28, 71, 77, 120), (2, 2, 10)),
    "teal": Hue(195, (66, 109, 152, 195), (66, 73, 116, 159), (23, 30, 37, 80, 123), (6, 6, 14)),
    "blue": Hue(226, (60, 67, 110, 153), (60, 67, 110, 153), (25, 68, 75, 117), (6, 6, 14)),
    "indigo": Hue(256, (60, 103, 146, 189), (60, 61, 104, 147), (61, 62, 105, 147), (12, 12, 12)),
    "violet": Hue(292, (60, 97, 140, 183), (60, 97, 140, 183), (55, 98, 135, 141, 183), (5, 5, 5)),
    "mauve": Hue(318, _DUST, (96, 133, 176, 219), (90, 133, 170, 213), (5, 5, 13)),
    "rose": Hue(350, _DUST, (95, 132, 175, 218), (125, 168, 211, 218), (5, 13, 13)),
    "crimson": Hue(360, *_RED),
}
_GREYS = (*range(232, 256), 231)
_BLACK = 0
_DARK_GREY = 8
_GREY = 7
_WHITE = 15
# The saturations at which grey, pale and soft end.
_BANDS = (0.1, 0.31, 0.62)
# The palettes have no dark tints. Below these luminances a colour gives up its hue, and paper
# does so sooner, because it fills the whole cell.
_TINTED_INK = 0.06
_TINTED_PAPER = 0.15
# Some themes hide dark grey, so all that is meant to be read is at rest or bright.
_BASIC_AT_REST = 0.09
_BASIC_BRIGHT = 0.55
# The saturation that earns one of the 16 its hue. More is asked of our text's, to keep it white.
_BASIC_TINTED = 0.13
_BASIC_TINTED_DUST = 0.25
# The allocator keeps what the working took, and for all shades at once that is 15 MB.
_AT_ONCE = SHADES // 16

# xterm's. A theme changes the first 16, so these only stand for them.
_BASIC = (0x000000, 0xCD0000, 0x00CD00, 0xCDCD00, 0x0000EE, 0xCD00CD, 0x00CDCD, 0xE5E5E5)
_BRIGHT = (0x7F7F7F, 0xFF0000, 0x00FF00, 0xFFFF00, 0x5C5CFF, 0xFF00FF, 0x00FFFF, 0xFFFFFF)
_LEVELS = (0, 95, 135, 175, 215, 255)
_CUBE = [pack(red, green, blue) for red in _LEVELS for green in _LEVELS for blue in _LEVELS]
_RAMP = [pack(level, level, level) for level in range(8, 248, 10)]
# An entry is its number in the top byte, over the colour that it shows.
ENTRIES = np.array(
    [n << 24 | colour for n, colour in enumerate([*_BASIC, *_BRIGHT, *_CUBE, *_RAMP])], np.uint32
)


class Palette(NamedTuple):
    """A palette holds the tables from a shade to an entry."""

    ink: Colours
    # For ink that its usual rung would leave unreadable.
    lighter_ink: Colours
    paper: Colours
    black: int
    white: int


@cached(None)
def palette(depth: Literal["256", "16"]) -> Palette:
    build = _full if depth == "256" else _basic
    tables = np.empty((3, SHADES), np.uint32)
    for start in range(0, SHADES, _AT_ONCE):
        end = start + _AT_ONCE
        degrees, saturation = _hue_and_saturation(shades(range(start, end)))
        hues = np.searchsorted([hue.until_degrees for hue in _HUES.values()], degrees, "right")
        tables[:, start:end] = build(hues % len(_HUES), saturation, luminances()[start:end])
    black, white = ENTRIES.take((_GREYS[0], _GREYS[-1]) if depth == "256" else (_BLACK, _WHITE))
    return Palette(tables[0], tables[1], tables[2], black, white)


def _hue_and_saturation(parts: Light) -> tuple[Light, Light]:
    red, green, blue = parts
    most = parts.max(axis=0)
    spread = most - parts.min(axis=0)
    span = np.maximum(spread, 1e-6)
    sixths = np.select(
        [most == red, most == green],
        [(green - blue) / span, (blue - red) / span + 2],
        (red - green) / span + 4,
    )
    return sixths * 60 % 360, spread / np.maximum(most, 1e-6)


def _nearest_shade(rungs: Rungs, light: Light, upward: bool = False) -> Colours:
    """Give the rung nearest in lightness, or else the first that is no darker."""
    entries = ENTRIES.take(rungs)
    heights = np.cbrt(luminance(entries))
    steps = heights[:-1] if upward else (heights[:-1] + heights[1:]) / 2
    return entries.take(np.searchsorted(steps, np.cbrt(light)))


def _full(hues: np.ndarray, saturation: Light, light: Light) -> _Tables:
    grey = _nearest_shade(_GREYS, light)
    ink = grey.copy()
    lighter = _nearest_shade(_GREYS, light * 1.15, upward=True)
    bands = np.searchsorted(_BANDS, saturation)
    ladders = np.where((bands > 0) & (light >= _TINTED_INK), hues * 3 + bands - 1, -1)
    for number, rungs in enumerate(r for h in _HUES.values() for r in (h.pale, h.soft, h.vivid)):
        at = np.flatnonzero(ladders == number)
        ink[at], lighter[at] = (
            _nearest_shade(rungs, light[at]),
            _nearest_shade(rungs, light[at] * 1.15, True),
        )
    paper = np.where(light < _TINTED_PAPER, grey, ink)
    return ink, lighter, paper


def _basic(hues: np.ndarray, saturation: Light, light: Light) -> _Tables:
    ladders = ENTRIES.take([*(hue.basic for hue in _HUES.values()), (_DARK_GREY, _GREY, _WHITE)])
    needed = [_BASIC_TINTED_DUST if h.pale is _DUST else _BASIC_TINTED for h in _HUES.values()]
    ladder = np.where(saturation < np.take(needed, hues), len(_HUES), hues)
    ink = ladders[ladder, np.searchsorted([_BASIC_AT_REST, _BASIC_BRIGHT], light)]
    paper = np.where(light < _TINTED_PAPER, ENTRIES[_BLACK], ink)
    ink = np.where(light < _TINTED_INK, ENTRIES[_DARK_GREY], ink)
    return ink, ladders[ladder, 2], paper
