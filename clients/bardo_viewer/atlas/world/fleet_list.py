"""The operator's list, from the Golem in most trouble, and the way into any body."""

import math

import numpy as np

from bardo_proto.model.atlas.world import LIVES
from bardo_viewer.atlas.mechanism import Choice
from bardo_viewer.atlas.world.colours import ALARM, HUES, bleached
from bardo_viewer.atlas.world.panel_arrays import (
    ALIVE,
    DEAD,
    WorldArrays,
    chart_of,
    in_dots,
    plan_of,
)
from bardo_viewer.body.palette import BONE, GHOST, LABEL, TEXT
from bardo_viewer.body.scene import Scene
from bardo_viewer.model.commands import Pick, PickNearest, Visit
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, KEPT, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.hotspots import Command
from bardo_viewer.paint.sprites import paste
from bardo_viewer.paint.typeset import shorten

_TILE = 3
_NARROW = 24


def draw_fleet(canvas: Canvas, scene: Scene, chart: WorldArrays, area: Rect) -> None:
    if not area.empty:
        layer, spots = _list(chart, area, chart.picked(scene), scene.tones.void)
        paste(canvas, area, layer, paper=True)
        canvas.hotspots += spots


@cached(2)
def _list(
    chart: WorldArrays, area: Rect, picked: int, void: int
) -> tuple[Canvas, list[tuple[Rect, Command]]]:
    layer = Canvas(area.width, area.height, void)
    world = chart.world
    spots: list[tuple[Rect, Command]] = []
    facts = _facts(chart, picked) if picked >= 0 and area.height >= 11 else []
    room = max(area.height - 1 - len(facts), 0)
    here = world.fleet.index(picked) if picked >= 0 else 0
    first = max(min(here - room // 2, chart.count - room), 0)
    shown = world.fleet[first : first + room]
    part = f"  {first + 1}-{first + len(shown)}" * (len(shown) < chart.count)
    layer.write(0, 0, f"by vitality{part}", LABEL)
    at = np.array(shown, np.intp)
    rows = zip(
        shown,
        *(chart.nodes[name][at].tolist() for name in ("id", "life", "vitality")),
        chart.corals[at].tolist(),
        strict=True,
    )
    drawn = []
    for y, (node, id, life, vitality, hue) in enumerate(rows, 1):
        percent = None if math.isnan(vitality) else round(vitality * 100)
        is_alarm = node in chart.troubled
        mark = "▸" if node == picked else "!" if is_alarm else "◇" if node == world.own else " "
        tint = ALARM if is_alarm else _tint(hue, chart.bleach)
        drawn.append(row := _row(mark, world.names[node], life, percent, tint, area.width, void))
        if row.clusters or row.wide_codes:
            paste(layer, Rect(0, y, area.width, 1), row, paper=True)
        spots.append((Rect(area.x, area.y + y, area.width, 1), Pick(id)))
    if drawn:
        layer.planes[:, 1 : len(drawn) + 1] = np.concatenate([row.planes for row in drawn], 1)
    for y, line in enumerate(facts, area.height - len(facts)):
        layer.write(1, y, shorten(line, area.width - 1), TEXT, KEPT)
    return layer, spots


@cached(64)
def _tint(hue: int, bleach: float) -> int:
    return mix(GHOST, bleached(HUES[hue], bleach), 0.7)


@cached(512)
def _row(
    mark: str, name: str, life: int, percent: int | None, tint: int, width: int, void: int
) -> Canvas:
    row = Canvas(width, 1, mix(void, BONE, 0.14) if mark == "▸" else void)
    bar = width // 4 + 1 if width > _NARROW else 2  # names differ at their ends
    word = (
        "" if life == ALIVE and percent is not None else LIVES[life] if life != ALIVE else "unknown"
    )
    room = width - 3 - (len(word) or bar + 3)
    ink = BONE if mark == "▸" else ALARM if tint == ALARM else LABEL if life >= DEAD else TEXT
    row.write(0, 0, f"{mark} {shorten(name, room)}", ink, KEPT | BOLD * (mark == "▸"))
    if word or percent is None:
        row.write(width - len(word), 0, word, ink, KEPT)
    else:
        halves = round(percent * bar / 50)
        row.write(width - bar - 3, 0, "─" * bar, GHOST)
        row.write(width - bar - 3, 0, "━" * (halves // 2) + "╸" * (halves % 2), tint)
        row.write(width - 3, 0, f"{percent:>3}", ink, KEPT)
    return row


def _facts(chart: WorldArrays, node: int) -> list[str]:
    one = chart.nodes[node]
    words = chart.world.words
    pairs = ("clade", "archetype"), ("phase", "emotion")
    lines = [" · ".join(words[one[name]] for name in pair if one[name]) for pair in pairs]
    return ["", *filter(None, lines), f"gave {one['sent']} · took {one['received']}"]


@cached(4)
def tiles(sea: Rect) -> list[tuple[Rect, Command]]:
    """A click anywhere on the map selects the nearest, so a crowd costs no more than one."""
    return [
        (Rect(sea.x + x, sea.y + y, min(_TILE, sea.width - x), 1), PickNearest(x + 1, y))
        for y in range(sea.height)
        for x in range(0, sea.width, _TILE)
    ]


def choices(scene: Scene) -> list[Choice]:
    if (chart := chart_of(scene)) is None:
        return []
    return [Choice(chart.key(n), Visit(chart.world.names[n])) for n in chart.world.fleet]


def pick_nearest(scene: Scene, command: Command) -> Command | None:
    if isinstance(command, PickNearest) and (chart := chart_of(scene)):
        x, y = command.x, command.y
        across, down = in_dots(chart.places, plan_of(scene.zones.content).sea)
        return Pick(chart.key(int(np.hypot(across - x * 2 - 1, down - y * 4 - 2).argmin())))
    return None
