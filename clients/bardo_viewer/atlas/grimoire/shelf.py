"""The Grimoire as a shelf: a book for each entry, as tall as the confidence in it."""

import numpy as np

from bardo_proto.model.atlas.knowledge import Lore
from bardo_proto.noise import seed_of
from bardo_viewer.atlas.grimoire.seal import KINDS
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import SPACE, Canvas
from bardo_viewer.paint.colour import graded, mix

_EIGHTHS = np.array([SPACE, *range(0x2581, 0x2589)], np.uint32)
_WIDEST_BOOK = 7
_WORN_AFTER = 50

# What a book shows of its entry: id, kind, confidence, wear in tenths, and whether it matches.
Book = tuple[str, str, float | None, int, bool]


def book_of(entry: Lore, matches: bool) -> Book:
    return (
        entry.id,
        entry.kind,
        entry.confidence,
        min(entry.retrievals * 10 // _WORN_AFTER, 10),
        matches,
    )


def book_width(count: int, width: int) -> int:
    return min(max(width // max(count, 1), 1), _WIDEST_BOOK)


@cached(2)
def shelf(books: tuple[Book, ...], chosen: str, width: int, height: int, void: int) -> Canvas:
    """Those that are often taken down are the brightest, and those not searched for are dark."""
    drawing = Canvas(width, height, void)
    pitch = book_width(len(books), width)
    tops = np.array([max(round((book[2] or 0) * (height - 1) * 8), 1) for book in books])
    inks = np.array(
        [_spine_colours(*book[:2], *book[3:], book[0] == chosen, void) for book in books]
    )
    across = np.arange(len(books) * pitch)
    book = across // pitch
    within = across % pitch
    filled = np.clip(tops[book] - 8 * np.arange(height - 2, -1, -1)[:, None], 0, 8)
    filled *= (within < pitch - 1) | (pitch < 3)
    shade = inks[book, np.minimum(within * 3 // max(pitch - 1, 1), 2) if pitch > 2 else book % 2]
    # Gilt bands cross the spine, under its head and over its foot.
    row = np.arange(height - 2, -1, -1)[:, None]
    is_full = filled == 8
    is_gilt = is_full & (pitch > 2) & ((row == 0) | (row == tops[book] // 8 - 1))
    left = (width - len(across)) // 2
    cells = slice(0, height - 1), slice(left, left + len(across))
    gilt = np.where(row == 0, ord("─"), ord("═"))
    drawing.glyph[cells] = np.where(is_gilt, gilt, _EIGHTHS[filled])
    drawing.ink[cells] = np.where(is_gilt, inks[book, 3], shade)
    drawing.paper[cells] = np.where(is_full, shade, void)
    drawing.glyph[-1], drawing.ink[-1] = ord("▔"), mix(void, 0x8A7A5A, 0.6)
    return drawing


@cached(1024)
def _spine_colours(
    name: str, kind: str, wear: int, matches: bool, is_chosen: bool, void: int
) -> tuple[int, ...]:
    """Give its lit side, its middle, its shaded side and its gilt."""
    seed = seed_of(name)
    hue = graded(KINDS[kind][1], 1, 1.1 + seed % 4 / 10, seed % 70 - 45)
    light = 0.95 if is_chosen else 0.36 + 0.03 * wear if matches else 0.1
    sides = (mix(void, hue, light * side) for side in (1, 0.82, 0.6))
    return *sides, mix(void, 0xF0DCA8, min(light + (0.25 if matches else 0.0), 1))
