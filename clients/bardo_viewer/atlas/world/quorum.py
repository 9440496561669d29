"""The molecule view: each Golem's signal drifts up to the threshold, where enough fire a quorum."""

import numpy as np

from bardo_proto.model.atlas.world import Quorum, World
from bardo_viewer.atlas.mechanism import Mechanism, Rank, draw_waiting
from bardo_viewer.atlas.world.colours import TRADE, cells_at, sprinkle
from bardo_viewer.atlas.world.panel_arrays import WorldArrays
from bardo_viewer.atlas.world.pheromone_field import (
    AGREED,
    counter,
    fields_in_order,
    glow_of,
    share,
)
from bardo_viewer.atlas.world.world import with_world_panel, world_intercept
from bardo_viewer.body.noise import random_table
from bardo_viewer.body.palette import GHOST, LABEL, TEXT
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.captions import padded_caption
from bardo_viewer.model.commands import Explain
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import SPARED, Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, ramp

RISES_S = 2.5
_NARROWEST = 22
_MOST_COLUMNS = 4
_MOTES_EACH = 130
_MOST_MOTES = 700


def _draw(canvas: Canvas, scene: Scene, chart: WorldArrays) -> None:
    area = scene.zones.content
    shown = fields_in_order(chart.world)[: min(max(area.width // _NARROWEST, 1), _MOST_COLUMNS)]
    if not shown:
        words = "No Golem has said how it reads its market, so there is nothing to agree on."
        draw_waiting(canvas, scene, area, words)
    for n, quorum in enumerate(sorted(shown, key=lambda one: one.domain)):
        width = area.width // len(shown)
        column = Rect(area.x + n * width, area.y, width - 1, area.height)
        canvas.hotspots.append((column, Explain(f"world/quorum/{quorum.domain}")))
        if column.height >= 7 and column.width >= 4:
            _draw_vessel(
                canvas, scene, quorum, column._replace(y=area.y + 2, height=area.height - 3)
            )
        ink = TEXT if quorum.formed is None else AGREED
        middle = column.x + column.width // 2
        count = (
            counter(quorum)
            if column.width >= len(counter(quorum)) + 2
            else f"{share(quorum)} agree"
        )
        padded_caption(canvas, middle, area.y, count, ink, column.width)
        padded_caption(canvas, middle, area.y + 1, quorum.signal or "", LABEL, column.width)
        padded_caption(canvas, middle, area.bottom - 1, quorum.domain, ink, column.width)


@cached(64)
def _background(width: int, height: int, line: int, hue: int, light: float, void: int) -> Colours:
    below = (np.arange(height)[:, None] - line) / height
    depth = np.exp(-np.abs(below) * np.where(below < 0, 9, 3.5))
    round_ = np.sin(np.linspace(0.1, np.pi - 0.1, width)) ** 0.8
    return np.asarray(ramp([void, mix(void, hue, light)], 24)[(depth * round_ * 23).astype(int)])


def _draw_vessel(canvas: Canvas, scene: Scene, quorum: Quorum, area: Rect) -> None:
    is_formed = quorum.formed is not None
    void = scene.tones.void
    line = area.height // 3
    hue = AGREED if is_formed else TRADE
    needed = max(quorum.threshold, 1)
    light = 0.2 * min(quorum.count / needed, 1) + 0.3 * glow_of(scene, quorum)
    canvas.paper[area.cells] = _background(area.width, area.height, line, hue, light, void)
    canvas.write(area.x, area.y + line, "┄" * area.width, mix(GHOST, hue, 0.5), 0)
    count = len(quorum.aligned)
    everyone = len(quorum.aligned) + len(quorum.unaligned)
    wide = area.width * 2
    floor = area.height * 4 - 2
    top = line * 4 + 2
    members = np.array([*quorum.aligned, *quorum.unaligned], np.intp)
    homes = (members.argsort().argsort() + 0.5) / max(everyone, 1) * wide
    if count:
        who, when, sway, pace, _ = random_table(quorum.domain, _MOST_MOTES)[
            :, : count * _MOTES_EACH
        ]
        source = (who * count).astype(np.intp)
        time = scene.time % 3600 if scene.moves else 0.0
        risen = (when + time * (0.08 + 0.1 * pace)) % 1
        x = homes[source] + np.sin(risen * 7 + sway * 40) * risen * wide * 0.3 * sway
        ceiling = top * pace if is_formed else top + 2
        y = ceiling + (floor - ceiling) * (1 - risen) ** 2
        ink = ramp([mix(void, hue, 0.3), mix(void, hue, 0.9)], 8).take((risen * 7.9).astype(int))
        sprinkle(canvas, area, x, y, ink)

    def put(x: np.ndarray, y: np.ndarray, glyph: str, ink: int) -> None:
        cells = cells_at(canvas, area, x, y)
        planes = canvas.planes.reshape(4, -1)
        planes[0, cells], planes[1, cells], planes[3, cells] = ord(glyph), ink, SPARED

    # The first take the places on the line, and the rest gather above it.
    order = np.arange(max(count, min(needed, area.width)))
    across, down = random_table("docks", len(order))[:2]
    docks_x = np.where(order < needed, (order + 0.5) / needed, 0.1 + 0.8 * across) * wide
    docks_y = np.where(order < needed, top, (top - 4) * down)
    put(docks_x[:needed], docks_y[:needed], "○", mix(void, hue, 0.7))
    put(homes[count:], np.full(everyone - count, floor), "◦", TEXT)
    put(homes[:count], np.full(count, floor), "•", hue)
    left = np.clip(1 - (scene.time - np.array(quorum.since)) / RISES_S, 0, 1) ** 2 * scene.moves
    x, y = docks_x[:count], docks_y[:count]
    put(x + (homes[:count] - x) * left, y + (floor - y) * left, "◉", mix(hue, 0xFFFFFF, 0.4))


MECHANISM = Mechanism(
    "quorum",
    "Signals gather at the threshold",
    Rank.AMBIENT,
    "view",
    ("world",),
    with_world_panel(_draw),
    needs=(World,),
    intercept=world_intercept("quorum"),
)
