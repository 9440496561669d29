"""The market in the Data Cathedral: figures that fall, bits for paving, and a rose window."""

from typing import NamedTuple

import numpy as np

from bardo_proto.model.atlas.cathedral_streams import Streams
from bardo_viewer.atlas.cathedral import layout
from bardo_viewer.atlas.cathedral.layout import FIGURE, PERIODS, SHADES, TAPE_ROWS
from bardo_viewer.body.cache_keys import ByIdentity
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.array_types import Bytes, Codes, Mask, looked_up, turn_as_byte
from bardo_viewer.draw.geometry import REACH, shaft_of
from bardo_viewer.draw.stipple import glyphs_of_dots, marks_of_dots
from bardo_viewer.draw.uncoloured_dots import WHITE
from bardo_viewer.paint.cached_layers import Marks
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, pick, ramp

_GLASS = 0x6858B8
# For each bearing: how far it is from the edge of its petal.
_PETAL = np.abs(np.arange(256) * 6 % 256 - 128) / 128
# The tape twice over, so that a row need not be wrapped: for each period, the rows behind a head.
_BEHIND = np.array(PERIODS)[:, None] - 1 - np.arange(2 * TAPE_ROWS) % np.array(PERIODS)[:, None]


class MarketFigures(NamedTuple):
    """These are the market's values as figures, as bits, and as a path from 0 to 1."""

    figures: Codes
    bits: Bytes
    path: Floats


@cached(256)
def _figure(value: float) -> str:
    value = value or 0.0  # −0.0 has the same key
    spellings = (f"{value:.{digits}{form}}" for form in "fg" for digits in (4, 3, 2, 1))
    fits = (text for text in spellings if len(text) <= FIGURE and (float(text) or not value))
    return next(fits, "").rjust(FIGURE)


@cached(2)
def score_of(streams: ByIdentity[Streams]) -> MarketFigures | None:
    features = [values for values in streams.value.market.values() if values]
    if not features:
        return None
    rows = [features[row % len(features)] for row in range(TAPE_ROWS)]
    tape = [_figure(of[-1 - n // len(features) % len(of)]) for n, of in enumerate(rows)]
    # A value keeps its row of the tape for as long as it is on it.
    first = streams.value.observed * len(features) % TAPE_ROWS
    figures = np.frombuffer("".join(tape[first:] + tape[:first]).encode("utf-32-le"), np.uint32)
    prices = features[0]
    latest = np.array([prices[-1 - n % len(prices)] for n in range(4)], ">f8")
    path = (np.array(prices[-24:]) - min(prices)) / (max(prices) - min(prices) or 1)
    return MarketFigures(figures, np.unpackbits(latest.view(np.uint8)), path)


@cached(2)
def floor(width: int, height: int, held: ByIdentity[MarketFigures], travelled: float) -> Marks:
    """It is paved with the bits of the last four prices."""
    built = layout.build_layout(width, height)
    ranks = ((built.ranks + travelled * 0.12).astype(np.intp) * 37).astype(np.uint8)
    files = built.files + ranks.view(np.uint64).repeat(width).view(np.uint8).reshape(-1, width, 8)
    dots = (looked_up(held.value.bits, files) & built.paved).view(np.bool_)
    return marks_of_dots(dots, Rect(0, built.horizon + 1, width, len(dots)), width, built.sheen)


@cached(2)
def columns(
    width: int, height: int, held: ByIdentity[MarketFigures], travelled: float, agitation: float
) -> Marks:
    lanes = layout.build_layout(width, height).lanes
    tails = _tails(agitation)
    risen = -(lanes.start + travelled * lanes.pace).astype(np.intp) % TAPE_ROWS
    firsts = np.where(
        lanes.lot < 0.45 + 0.7 * agitation, risen + lanes.period * 2 * TAPE_ROWS, tails.size
    )
    rows = firsts.take(lanes.lane) + lanes.row
    light = tails.take(rows, mode="clip")
    shown = (light > 0).nonzero()[0]
    places = rows.take(shown) % TAPE_ROWS * FIGURE + lanes.place.take(shown)
    levels = (lanes.light.take(shown) * light.take(shown) * SHADES).astype(np.intp)
    return Marks(lanes.cell.take(shown), held.value.figures.take(places), levels)


@cached(2)
def _tails(agitation: float) -> Floats:
    """Each run of figures has a bright head, and a tail whose length is the volatility.

    One dark row follows them all, for the lanes that are empty.
    """
    tail = (_BEHIND / (np.array(PERIODS)[:, None] * (0.14 + 0.8 * agitation))).ravel()
    return np.append((0.62 * (1 - tail) + 0.1 + 0.4 * (tail == 0)) * (tail < 1), 0)


def draw_window(
    canvas: Canvas,
    scene: Scene,
    box: Rect,
    score: ByIdentity[MarketFigures],
    travelled: float,
    hue: int,
) -> None:
    """Draw a rose window, whose tracery is the path of the price, mirrored twelve times."""
    if box.empty:
        return
    glass, colours = _glass(box, scene.tones.void, hue, round(scene.throb, 1))
    np.copyto(
        canvas.glyph[box.cells], _tracery(box, score, turn_as_byte(travelled * 0.002)), where=glass
    )
    np.copyto(canvas.planes[1:3, *box.cells], colours, where=glass)


@cached(2)
def _tracery(box: Rect, held: ByIdentity[MarketFigures], turn: np.uint8) -> Codes:
    shaft = shaft_of(box.width, box.height)
    slack = max(80 // box.height, 4)
    dots = (shaft.reach - np.uint8(178 - slack) < slack) | (shaft.reach - np.uint8(26) < slack)
    for edges, bearing in zip(
        _petals(held), (shaft.bearing + turn, shaft.bearing - turn), strict=True
    ):
        dots |= shaft.reach - looked_up(edges, bearing) + np.uint8(slack) < slack * 2
    dots |= ((shaft.bearing + turn) * np.uint8(12) < 22) & (shaft.reach - np.uint8(30) < 145)
    return glyphs_of_dots(dots)


@cached(1)
def _petals(held: ByIdentity[MarketFigures]) -> list[Bytes]:
    """Say how far the outer and the inner reach, at each bearing."""
    path = held.value.path
    path = np.interp(_PETAL * (len(path) - 1), np.arange(len(path)), path)
    shape = 0.55 * path + 0.45 * np.sqrt(_PETAL)
    return [(inner + depth * shape).astype(np.uint8) for inner, depth in ((112, 52), (42, 56))]


@cached(12)
def _glass(box: Rect, void: int, hue: int, throb: float) -> tuple[Mask, Colours]:
    """Give the window's place, its ink and its paper."""
    cells = shaft_of(box.width, box.height).cells
    lit = np.maximum(1 - REACH * 1.15, 0) * (0.8 + 0.2 * throb)
    stain = ramp([mix(void, _GLASS, 0.2), mix(void, _GLASS, 0.45), mix(void, hue, 0.5), hue], 32)
    colours = np.array([pick(ramp([hue, WHITE], 8), lit), pick(stain, lit**1.3)])
    return cells < 182, colours.take(cells, axis=1)
