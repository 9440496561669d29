"""The World: the map, the Styx, the pheromone field and the fleet."""

from collections.abc import Callable

import numpy as np

from bardo_proto.model.atlas.world import World
from bardo_viewer.atlas.mechanism import Draw, Intercept, Mechanism, Rank, draw_waiting
from bardo_viewer.atlas.world import fleet_list, scale
from bardo_viewer.atlas.world.bioluminescence import RING, draw_light
from bardo_viewer.atlas.world.bleaching import condition, draw_plankton
from bardo_viewer.atlas.world.colours import ALARM, HUES, PHEROMONE, SYNC, TESTAMENT, inks, sprinkle
from bardo_viewer.atlas.world.daemon_labels import draw_islands
from bardo_viewer.atlas.world.golem_map import draw_sea
from bardo_viewer.atlas.world.murmuration import draw_flock, flight_in
from bardo_viewer.atlas.world.panel_arrays import (
    CROWD,
    DEAD,
    WorldArrays,
    chart_of,
    in_dots,
    plan_of,
)
from bardo_viewer.atlas.world.pheromone_field import (
    AGREED,
    counter,
    draw_field,
    fields_in_order,
    news_of,
)
from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.palette import BONE, LABEL, TEXT
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.model.commands import ChangeSpeed, Explain, Inspect, Nothing, Scroll
from bardo_viewer.model.view_state import Row
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import KEPT, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.hotspots import Command
from bardo_viewer.paint.sprites import paste
from bardo_viewer.paint.typeset import shorten

HINTS = Row("-+", "scale", ChangeSpeed(-1)), Row("↑↓", "select", Scroll(1))
_SINKS_S = 6.0
_MOST_PRESSED = 24
_WAKE = np.linspace(0.2, 0, 8, dtype=np.float32)
_RED, _BLUE, _WHITE = map(HUES.index, (PHEROMONE, SYNC, TESTAMENT))


def with_world_panel(draw: Callable[[Canvas, Scene, WorldArrays], None]) -> Draw:
    """Make a drawing that waits for the panel, and for room."""

    def drawn(canvas: Canvas, scene: Scene, _: Particles) -> None:
        area = scene.zones.content
        world = scene.panel(World)
        if (chart := chart_of(scene)) and area.height >= 3:
            draw(canvas, scene, chart)
        elif world is None or not (world.position or world.expired):
            draw_waiting(canvas, scene, area, "Gathering the world…")
        elif not chart:
            words = "This moment's world was pruned." if world.expired else "No Golem is alive."
            draw_waiting(canvas, scene, area, words)

    return drawn


def draw_heading(canvas: Canvas, area: Rect, *parts: tuple[str, int, str]) -> None:
    """Draw phrases, each given with its ink and the account that a click on it opens."""
    x = area.x
    for text, ink, account in parts:
        if (room := area.right - x) >= min(len(text), 12):
            end = canvas.write(x, area.y, shorten(text, room), ink, KEPT)
            canvas.hotspots.append((Rect(x, area.y, end - x, 1), Explain(account)))
            x = end + 3


def draw_world(canvas: Canvas, scene: Scene, chart: WorldArrays) -> None:
    plan = plan_of(scene.zones.content)
    flight = flight_in(scene)
    if flight and scene.moves:
        draw_flock(canvas, scene, chart, flight, plan.sea)
    else:
        draw_sea(canvas, plan.sea, chart, chart.picked(scene), scene.tones.void)
        if chart.count <= CROWD:
            draw_plankton(canvas, scene, chart, plan.sea)
        _draw_signs(canvas, scene, chart, plan.sea)
        draw_light(canvas, scene, chart, plan.sea)
    if not plan.river.empty:
        time = coarse(scene.time % 3600, 8) if scene.moves else 0.0
        paste(
            canvas,
            plan.river,
            river(plan.river, time, 3, scene.tones.void, chart.bleach),
            paper=True,
        )
    draw_field(canvas, scene, chart, plan.field)
    fleet_list.draw_fleet(canvas, scene, chart, plan.fleet)
    canvas.hotspots += fleet_list.tiles(plan.sea)
    draw_islands(canvas, scene, plan.sea)
    words = _words(chart)
    if flight:
        flying = f"murmuration of {flight.count if flight.reported else len(flight.birds)}"
        # The alignment is that of the Golems that are drawn, who may be few of those reported.
        if not flight.reported or flight.count == len(flight.birds):
            flying += f", {flight.alignment:.0%} aligned"
        words = [words[0], (flying, BONE, "murmuration"), *words[1:]]
    draw_heading(canvas, plan.heading, *words)


@cached(2)
def _words(chart: WorldArrays) -> list[tuple[str, int, str]]:
    living = int((chart.nodes["life"] != DEAD).sum())
    world = chart.world
    count = "a world of one" if living == chart.count == 1 else f"{living} alive"
    words = [(count + (f", {world.deaths} dead" if world.deaths else ""), TEXT, "world")]
    for quorum in [one for one in fields_in_order(world) if news_of(one, world.time)][:1]:
        ink = TEXT if quorum.formed is None else AGREED
        words.append((counter(quorum), ink, f"world/quorum/{quorum.domain}"))
    return [*words, (condition(chart), ALARM if chart.bleach > 0.5 else LABEL, "bleaching")]


@cached(2)
def river(area: Rect, time: float, strands: int, void: int, bleach: float) -> Canvas:
    layer = Canvas(area.width, area.height, void)
    strand = np.arange(strands, dtype="f4")[:, None]
    x = np.arange(area.width * 2, dtype=np.float32) + 0 * strand
    wave = np.sin(x * (0.05 + 0.013 * strand) - time * (0.5 + 0.11 * strand) + strand * 2)
    y = (area.height * 4 - 1.5) * (1 - (strand + 0.5) / max(strands, 3) * 0.75) + wave * 1.4
    ink = inks(void, bleach, _BLUE, 0.26 + 0.14 * wave)
    sprinkle(layer, area._replace(x=0, y=0), x, y, ink)
    return layer


@cached(2)
def _marked(chart: WorldArrays, area: Rect) -> tuple[np.ndarray, ...]:
    world = chart.world
    dots = in_dots(chart.places, area)
    worst = [node for node in world.fleet[:1] if node in chart.troubled]
    fresh = (one for one in world.quorums if one.formed is not None and news_of(one, world.time))
    pressed = [node for one in fresh for node in one.unaligned]
    pressed = pressed[: _MOST_PRESSED * (chart.count <= CROWD)]
    dead = (chart.nodes["died"] > world.time - _SINKS_S).nonzero()[0]
    return *(dots[:, n, None] for n in (worst, pressed, dead)), dead


def _draw_signs(canvas: Canvas, scene: Scene, chart: WorldArrays, area: Rect) -> None:
    """Rings leave the one in most trouble, and close on those outside a quorum. The dead sink."""
    (worst, pressed, sinking, dead), void = _marked(chart, area), scene.tones.void
    turn = scene.time / 2 % 1 if scene.moves else 0.4
    if pressed.size:
        x, y = pressed + RING[:, None, ::2] * (7 - 4 * turn)
        sprinkle(
            canvas, area, x, y, np.full(x.shape, mix(void, AGREED, coarse(turn, 6) / 2), np.uint32)
        )
    if worst.size:
        waves = np.array([[turn], [(turn + 0.5) % 1]], np.float32)
        x, y = worst + RING[:, None] * (3 + 9 * waves)
        sprinkle(canvas, area, x, y, inks(void, 0, _RED, 1.25 - waves + 0 * x))
    if len(dead) and scene.moves:
        fallen = np.maximum((scene.time - chart.nodes["died"][dead, None]) / _SINKS_S - _WAKE, 0)
        y = sinking[1] + (area.height * 4 - sinking[1]) * fallen
        ink = inks(void, 0, _WHITE, 0.8 - 3 * _WAKE + 0 * y)
        sprinkle(canvas, area, sinking[0] + 2 * np.sin(fallen * 14), y, ink)


def world_intercept(account: str) -> Intercept:
    """Handle the commands that all the World's views share."""

    def intercept(scene: Scene, command: Command) -> Command | None:
        if isinstance(command, ChangeSpeed):
            scale.shift(scene, -command.direction)
            return Nothing()
        if command == Inspect():
            chart = chart_of(scene)
            return None if chart and chart.picked(scene) >= 0 else Explain(account)
        return fleet_list.pick_nearest(scene, command)

    return intercept


MECHANISM = Mechanism(
    "world",
    "Every Golem, and what passes between them",
    Rank.AMBIENT,
    "content",
    ("world",),
    with_world_panel(draw_world),
    needs=(World,),
    choices=fleet_list.choices,
    intercept=world_intercept("world"),
    hints=HINTS,
)
