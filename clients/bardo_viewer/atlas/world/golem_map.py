"""The map: clades as clouds of colour, the links that events name, and the Golems."""

import numpy as np

from bardo_viewer.atlas.world.colours import (
    ALARM,
    TESTAMENT,
    arcs,
    cells_at,
    haze,
    inks,
    sprinkle,
    vignette,
)
from bardo_viewer.atlas.world.panel_arrays import CROWD, DEAD, WorldArrays, in_dots
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import BONE
from bardo_viewer.draw.array_types import Indices
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, KEPT, SPARED, Canvas, Rect
from bardo_viewer.paint.colour import ramp
from bardo_viewer.paint.sprites import paste
from bardo_viewer.paint.typeset import shorten, width_of

_CELLS_A_LINK = 36
_MOST_LINKS = 110
_CELLS_A_NAME = 90
_NAMED_IN_A_CROWD = 8
_ALONG = np.linspace(0, 1, 40, dtype=np.float32)
_NAME = 0xA894A4
_FULL = np.ones(1, np.float32)


@cached(4)
def _depths(width: int, height: int, void: int, bleach: float) -> np.ndarray:
    depth = (np.linspace(0.2, 1, height) * vignette(height))[:, None] * vignette(width)
    return ramp([void, void + 0x020A16], 12).take((depth * (1 - bleach) * 11.9).astype(int))


def water(chart: WorldArrays, area: Rect, void: int, dots: Floats, hues: Indices) -> Canvas:
    """The reef's health is the depth and the colour of this."""
    layer = Canvas(area.width, area.height)
    count = dots.shape[1]
    reach = round(min(max((area.width * area.height / count) ** 0.5 / 4.5, 0.9), 2.6), 1)
    light = haze(area, dots, inks(0, chart.bleach, hues, _FULL), reach, 70 - 44 * chart.bleach)
    layer.paper[:] = light + _depths(area.width, area.height, void, chart.bleach)
    return layer


def draw_nodes(
    canvas: Canvas, area: Rect, chart: WorldArrays, dots: Floats, void: int, some: Indices | slice
) -> None:
    cells = cells_at(canvas, area, dots[0, some], dots[1, some])
    light = 0.6 + 0.5 * chart.vigour[some] - 0.15 * chart.bleach
    canvas.glyph.reshape(-1)[cells] = chart.glyphs[some]
    canvas.ink.reshape(-1)[cells] = inks(void, chart.bleach, chart.moods[some], light)
    canvas.style.reshape(-1)[cells] = SPARED


def draw_links(
    canvas: Canvas,
    area: Rect,
    chart: WorldArrays,
    dots: Floats,
    void: int,
    some: Indices,
    gain: float,
) -> None:
    """Draw the most valuable that there is room for, and the best of those on top."""
    most = min(area.width * area.height // _CELLS_A_LINK + 1, _MOST_LINKS)
    value = chart.links["value"].take(some)
    best = np.argpartition(value, -most)[-most:] if len(some) > most else np.arange(len(some))
    best = best.take(value.take(best).argsort(kind="stable"))
    links = chart.links.take(some.take(best))
    value = value.take(best)
    x, y = arcs(dots[:, links["source"]], dots[:, links["target"]], _ALONG)
    light = gain * (0.6 + 0.6 * value / (value + 2))
    ink = inks(void, chart.bleach, chart.corals.take(links["source"]), light)
    sprinkle(canvas, area, x, y, ink.repeat(len(_ALONG)))


def draw_names(
    canvas: Canvas,
    area: Rect,
    chart: WorldArrays,
    dots: Floats,
    picked: int,
    others: list[int],
    only_those: bool = False,
) -> None:
    """Draw names.

    The selected Golem and the one in most trouble always get theirs. The others where nothing is
    covered.
    """
    world = chart.world
    worst = chart.world.fleet[0]
    worst = worst if worst in chart.troubled else -1
    taken = bytearray((canvas.style[area.cells] != 0).tobytes())
    first = [n for n in (picked, worst, world.own) if n >= 0 and (n in others or not only_those)]
    for node in dict.fromkeys([*first, *others]):
        x, y = int(dots[0, node]) >> 1, int(dots[1, node]) >> 2
        text = shorten(world.names[node], 18)
        is_first = node in (picked, worst)
        ink = BONE if node == picked else ALARM if node in chart.troubled else _NAME
        if node == worst:
            is_dying = chart.nodes["life"][node] != 0
            text = f"! {text} {'dying' if is_dying else f'{chart.vigour[node]:.0%}'}"
        width = width_of(text)
        spots = [(x + 2, y), (x - width - 1, y), (x - width // 2, y + 1), (x - width // 2, y - 1)]
        spots = [(a, b) for a, b in spots if 0 < a < area.width - width and 0 <= b < area.height]
        starts = ((a, b, b * area.width + a - 1) for a, b in spots)
        free = ((a, b) for a, b, at in starts if taken.find(1, at, at + width + 2) < 0)
        if spot := next(free, spots[0] if spots and is_first else None):
            at = spot[1] * area.width + spot[0]
            taken[at : at + width] = b"\1" * width
            ink = TESTAMENT if node == world.own and ink == _NAME else ink
            canvas.write(
                area.x + spot[0], area.y + spot[1], text, ink, KEPT | (BOLD if is_first else 0)
            )


def named(chart: WorldArrays, area: Rect) -> list[int]:
    room = area.width * area.height // _CELLS_A_NAME
    return chart.world.fleet[: min(room, _NAMED_IN_A_CROWD) if chart.count > CROWD else room]


def draw_sea(canvas: Canvas, area: Rect, chart: WorldArrays, picked: int, void: int) -> None:
    paste(canvas, area, _sea(chart, area._replace(x=0, y=0), picked, void), paper=True)


@cached(2)
def _sea(chart: WorldArrays, area: Rect, picked: int, void: int) -> Canvas:
    dots = in_dots(chart.places, area)
    links = chart.links
    hues = np.where(chart.nodes["life"] == DEAD, chart.moods, chart.corals)
    layer = water(chart, area, void, dots, hues)
    # A crowd would cover them. There, a link shows as light travels along it.
    if chart.count <= CROWD:
        draw_links(layer, area, chart, dots, void, np.arange(len(links)), 0.45)
    if picked >= 0:
        its_own = ((links["source"] == picked) | (links["target"] == picked)).nonzero()[0]
        draw_links(layer, area, chart, dots, void, its_own, 1.0)
    draw_nodes(layer, area, chart, dots, void, slice(None))
    draw_names(layer, area, chart, dots, picked, named(chart, area))
    return layer
