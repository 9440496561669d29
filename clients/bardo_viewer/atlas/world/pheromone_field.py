"""The pheromone field: a column for each domain, which a quorum takes over."""

import math

import numpy as np

from bardo_proto.model.atlas.world import Quorum, World
from bardo_viewer.atlas.world.colours import PHEROMONE, SYNC, TRADE, bleached
from bardo_viewer.atlas.world.panel_arrays import WorldArrays
from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.noise import random_table
from bardo_viewer.body.palette import LABEL, TEXT
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.stipple import glyphs_of_dots, stipple_thresholds
from bardo_viewer.model.commands import Explain
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, KEPT, Canvas, Rect
from bardo_viewer.paint.colour import mix, ramp
from bardo_viewer.paint.sprites import paste
from bardo_viewer.paint.typeset import shorten

AGREED = 0x68E8B8
_LAYERS = {"threat": PHEROMONE, "opportunity": TRADE, "wisdom": SYNC}
_HALF_FULL = 3.0
_FLASH_S = 1.5
_NARROWEST = 9
_MARGIN = max(map(len, _LAYERS)) + 1
_NEWS_S = 15.0
_FADES_S = 5.0


def fields_in_order(world: World) -> list[Quorum]:
    """Give those that are news, then the rest: the latest to form, and then the nearest to
    forming.
    """
    return sorted(
        world.quorums,
        key=lambda one: (not news_of(one, world.time), -(one.formed or -math.inf), -one.count),
    )


def counter(quorum: Quorum) -> str:
    if quorum.reported:
        return f"QUORUM: {quorum.count} agree, threshold {quorum.threshold}"
    return f"QUORUM: {share(quorum)} golems agree"


def share(quorum: Quorum) -> str:
    """A report does not say how many there are in all."""
    return str(quorum.count) if quorum.reported else f"{quorum.count}/{quorum.of}"


def is_near(quorum: Quorum) -> bool:
    return quorum.formed is not None or quorum.count >= max(quorum.threshold - 2, 2)


def news_of(quorum: Quorum | None, time: float) -> float:
    """Give 1 as a field forms or gains a Golem, and later 0, since agreement can last hours."""
    if quorum is None or not is_near(quorum):
        return 0.0
    since = max(quorum.since, default=-math.inf) if quorum.formed is None else quorum.formed
    left_s = since + _NEWS_S - time
    return coarse(min(left_s / _FADES_S, 1), 6) if left_s > 0 else 0.0


def glow_of(scene: Scene, quorum: Quorum | None) -> float:
    """It pulses as it gathers, and flashes once as it forms."""
    if quorum is None or not (news := news_of(quorum, scene.time)):
        return 0.0
    if not scene.moves:
        return 0.25 * news
    flash = 0.0 if quorum.formed is None else 1 - abs(scene.time - quorum.formed) / _FLASH_S
    return coarse(news * max(flash, 0.25 + 0.2 * math.sin(scene.time * math.pi)), 12)


@cached(2)
def _columns(chart: WorldArrays, room: int) -> list[tuple[str, Quorum | None, tuple[float, ...]]]:
    quorums = {one.domain: one for one in fields_in_order(chart.world)}
    sums: dict[tuple[str, str], float] = {}
    for scent in chart.world.field:
        # As in the daemon, a layer of any other name is of the middle kind.
        at = scent.domain, scent.layer if scent.layer in _LAYERS else "opportunity"
        sums[at] = scent.strength + sums.get(at, 0.0)
    domains = sorted([*dict.fromkeys([*quorums, *(domain for domain, _ in sums)])][:room])
    half = max(_HALF_FULL, max(sums.values(), default=0) / 3)
    heats = {at: math.ceil(16 * value / (value + half)) / 16 for at, value in sums.items()}
    return [
        (domain, quorums.get(domain), tuple(heats.get((domain, name), 0.0) for name in _LAYERS))
        for domain in domains
    ]


def draw_field(canvas: Canvas, scene: Scene, chart: WorldArrays, area: Rect) -> None:
    if area.empty:
        return
    margin = _MARGIN if area.width >= _MARGIN + 2 * _NARROWEST else 0
    columns = _columns(chart, (area.width - margin) // _NARROWEST)
    canvas.hotspots.append((area, Explain("pheromones")))
    width = (area.width - margin) // max(len(columns), 1)
    for n, (domain, quorum, heats) in enumerate(columns):
        count = f" {share(quorum)}" if quorum and is_near(quorum) else ""
        count = count if width - len(count) > _NARROWEST else count.partition("/")[0]
        is_formed = quorum is not None and quorum.formed is not None
        green = news_of(quorum, scene.time) if is_formed else 0.0
        look = is_formed, green, glow_of(scene, quorum), chart.bleach, scene.tones.void
        column = _column(domain, count, heats, width - 1, *look)
        paste(
            canvas,
            Rect(area.x + margin + n * width, area.y, width - 1, area.height),
            column,
            paper=True,
        )
    if chart.world.field:
        for y, name in enumerate(_LAYERS if margin else (), area.y + 1):
            canvas.write(area.x, y, name, LABEL)
    else:
        absent = "No pheromones: no Golem has signalled"
        canvas.write(area.x, area.y + 2, shorten(absent, area.width), LABEL, KEPT)


@cached(128)
def _column(
    domain: str,
    count: str,
    heats: tuple[float, ...],
    width: int,
    is_formed: bool,
    green: float,
    glow: float,
    bleach: float,
    void: int,
) -> Canvas:
    column = Canvas(width, 4, mix(void, AGREED if is_formed else TEXT, glow * 0.35))
    hill = np.sin(np.linspace(0.25, math.pi - 0.25, width)) * (
        0.8 + 0.2 * random_table(domain, width)[0]
    )
    density = np.array(heats)[:, None] * hill
    column.glyph[1:] = glyphs_of_dots(stipple_thresholds(width, 3) < (density * 170)[..., None])
    for y, hue in enumerate(_LAYERS.values(), 1):
        hue = mix(bleached(hue, bleach), AGREED, 0.55 * green)
        steps = ramp([int(column.paper[0, 0]), hue], 32)
        column.paper[y] = steps.take((density[y - 1] * 13).astype(int))
        column.ink[y] = steps[int(14 + 14 * heats[y - 1])]
    count = count if width - len(count) >= 7 else ""
    title = shorten(domain, max(width - len(count), 1)) + count
    column.write(0, 0, title, AGREED if is_formed else TEXT, KEPT | BOLD * (green > 0))
    return column
