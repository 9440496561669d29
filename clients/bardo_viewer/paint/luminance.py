"""How much light a colour gives, by table. Six bits a channel are enough to tell."""

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.colour import Colours

Light = NDArray[np.float32]

# WCAG's 3:1, less what the table's rounding can cost.
READABLE = 2.8
SHADES = 64**3
LUMINANCE_WEIGHTS = np.array([0.2126, 0.7152, 0.0722], np.float32)


def shade_of(colours: Colours) -> NDArray[np.intp]:
    """Give each colour's place in a table of shades."""
    return (colours >> 6 & 0x3F000 | colours >> 4 & 0xFC0 | colours >> 2 & 0x3F).astype(np.intp)


def shades(places: range = range(SHADES)) -> Light:
    """Give red, green and blue in 0..1, for places in such a table."""
    at = np.arange(places.start, places.stop, dtype=np.int32)
    return np.array([at >> 12, at >> 6 & 63, at & 63], np.float32) / np.float32(63)


def linear(parts: Light) -> Light:
    return np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)


@cached(None)
def luminances() -> Light:
    levels = linear(shades(range(64))[2])
    red, green, blue = np.outer(LUMINANCE_WEIGHTS, levels)
    return np.asarray(red[:, None, None] + green[:, None] + blue, np.float32).ravel()


def luminance(colours: Colours) -> Light:
    return luminances().take(shade_of(colours))


def contrast(ink: Colours, paper: Colours) -> Light:
    ratio = (luminance(ink) + 0.05) / (luminance(paper) + 0.05)
    return np.asarray(np.maximum(ratio, 1 / ratio), np.float32)
