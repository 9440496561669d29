"""Scale shift: from one body, to its clade, to all Golems, to all their generations."""

import numpy as np

from bardo_proto.model.atlas.world import Ages, World
from bardo_viewer.atlas.mechanism import Choice, Mechanism, Rank
from bardo_viewer.atlas.world import fleet_list
from bardo_viewer.atlas.world.ages import draw_ages
from bardo_viewer.atlas.world.colours import HUES, inks, sprinkle
from bardo_viewer.atlas.world.golem_map import draw_links, draw_names, draw_nodes, water
from bardo_viewer.atlas.world.panel_arrays import DEAD, WorldArrays, chart_of, in_dots, plan_of
from bardo_viewer.atlas.world.scale import CLADE, ECOSYSTEM, FACET, GOLEM, level_of, position_of
from bardo_viewer.atlas.world.world import HINTS, draw_world, with_world_panel, world_intercept
from bardo_viewer.atlas.world.zoom import Picture, draw_zoom, point_in
from bardo_viewer.body import whole_body
from bardo_viewer.body.palette import BONE, TEXT
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.captions import letters_in
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import KEPT, SPACE, Canvas, Rect
from bardo_viewer.paint.sprites import paste
from bardo_viewer.paint.typeset import shorten

LEVELS = ("golem", "clade", "ecosystem", "ages")
_HINT = " - zooms out  "
_SEEDS = np.arange(140, dtype=np.float32)


def _draw_level(canvas: Canvas, scene: Scene, particles: Particles, level: int) -> None:
    drawings = whole_body.draw, *map(with_world_panel, (_draw_clade, draw_world, _draw_ages))
    drawings[level - 1](canvas, scene, particles)


def _picture(scene: Scene, chart: WorldArrays, level: int, is_far: bool) -> Picture:
    """The farther of two pictures pivots on the place that the nearer one has in it."""
    canvas = Canvas(scene.width, scene.height, scene.tones.void)
    particles = Particles(scene.bearing)
    _draw_level(canvas, scene, particles, level)
    particles.draw(canvas)
    content = scene.zones.content
    if level == GOLEM:
        return Picture(canvas, scene.zones.spectre, point_in(scene.zones.spectre))
    picked = chart.picked(scene)
    if level == ECOSYSTEM:
        sea = plan_of(content).sea
        dots = in_dots(chart.places[:, _family(chart, picked)], sea)
        return Picture(canvas, sea, point_in(sea, dots if is_far else None))
    if level == CLADE and is_far:
        _, dots, family = _clade(chart, content._replace(x=0, y=0), picked, scene.tones.void)
        own = family[family == chart.world.own]
        return Picture(canvas, content, point_in(content, dots[:, own] if len(own) else None))
    return Picture(canvas, content, point_in(content))


def _draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    level = level_of(scene)
    area = scene.zones.content
    position = position_of(scene)
    chart = chart_of(scene)
    if position % 1 and chart and area.height >= 3:
        near = _picture(scene, chart, int(position), is_far=False)
        far = _picture(scene, chart, int(position) + 1, is_far=True)
        draw_zoom(canvas, area, near, far, position % 1, scene.tones.void)
    else:
        _draw_level(canvas, scene, particles, round(position))
    # The fleet's heading is in that corner.
    name = "" if level == ECOSYSTEM else LEVELS[level - 1]
    ladder = f" {name} " + "".join("●" if n == level else "○" for n in range(1, 5))
    ladder = _HINT * (level == GOLEM and len(_HINT + ladder) <= area.width) + ladder
    _end_heading(canvas, area._replace(height=1), area.width - len(ladder))
    canvas.write(area.right - len(ladder), area.y, ladder, BONE, KEPT)


def _end_heading(canvas: Canvas, line: Rect, room: int) -> None:
    """A phrase that runs past its room goes whole, or half a figure would read as another."""
    letters = letters_in(canvas, line).tobytes()
    if any(letters[room : room + 2]):
        start = max(letters.rfind(b"\0\0", 0, room + 1), 0)
        canvas.glyph[line.y, line.x + start : line.x + room] = SPACE


def _draw_ages(canvas: Canvas, scene: Scene, _: WorldArrays) -> None:
    if (ages := scene.panel(Ages)) and ages.spans:
        draw_ages(canvas, scene, ages, scene.zones.content)


def _family(chart: WorldArrays, picked: int) -> np.ndarray:
    """Give the family of the selected Golem, or else the viewer's.

    One that names no clade is alone.
    """
    one = picked if picked >= 0 else max(chart.world.own, 0)
    clades = chart.nodes["clade"]
    return (clades == clades[one]).nonzero()[0] if clades[one] else np.array([one])


def _draw_clade(canvas: Canvas, scene: Scene, chart: WorldArrays) -> None:
    area = scene.zones.content
    void = scene.tones.void
    picked = chart.picked(scene)
    layer, dots, family = _clade(chart, area._replace(x=0, y=0), picked, void)
    paste(canvas, area, layer, paper=True)
    # Each sibling is a small cloud, as wide as its vitality, that turns with its arousal.
    spin = 0.3 + 0.25 * np.nan_to_num(chart.nodes["pad"][family, 1, None]).round(1)
    angle = _SEEDS * 2.4 + np.sin((scene.time % 3600 if scene.moves else 0.0) * 0.8 + _SEEDS) * spin
    widest = min(area.height * 0.45, (area.width * area.height / len(family)) ** 0.5 * 0.6)
    out = (_SEEDS / len(_SEEDS)) ** 0.5
    reach = (0.3 + 0.7 * out) * widest * (0.4 + 0.6 * chart.vigour[family, None])
    x, y = dots[:, family, None] + np.array([np.cos(angle), np.sin(angle)]) * reach
    sprinkle(
        canvas, area, x, y, inks(void, chart.bleach, chart.moods[family, None], 1.1 - 0.6 * out)
    )


@cached(2)
def _clade(
    chart: WorldArrays, area: Rect, picked: int, void: int
) -> tuple[Canvas, np.ndarray, np.ndarray]:
    family = _family(chart, picked)
    links = chart.links
    words = chart.world.words
    near = chart.places[:, family]
    low, high = near.min(1, keepdims=True), near.max(1, keepdims=True)
    dots = in_dots((chart.places - (low + high) / 2) / np.maximum(high - low, 0.01) * 1.5, area)
    layer = water(chart, area, void, dots[:, family], chart.moods[family])
    within = np.isin(links["source"], family) & np.isin(links["target"], family)
    draw_links(layer, area, chart, dots, void, within.nonzero()[0], 0.5)
    draw_nodes(layer, area, chart, dots, void, family)
    living = family[chart.nodes["life"][family] != DEAD]
    name = words[chart.nodes["clade"][family[0]]] or "no clade"
    x = layer.write(0, 0, f"{shorten(name, 20)}: {len(living)} alive  ", TEXT)
    for emotion, at, count in zip(
        *np.unique(chart.nodes["emotion"][living], True, False, True), strict=True
    ):
        if emotion:
            text = f" {'█' * min(count, 8)} {words[emotion]} "
            x = layer.write(x, 0, text, HUES[chart.moods[living[at]]])
    draw_names(layer, area, chart, dots, picked, family.tolist(), only_those=True)
    return layer, dots, family


def _choices(scene: Scene) -> list[Choice]:
    return fleet_list.choices(scene) if level_of(scene) == ECOSYSTEM else []


MECHANISM = Mechanism(
    FACET,
    "From one Golem out to the ages",
    Rank.AMBIENT,
    "view",
    ("world",),
    _draw,
    needs=(World, Ages),
    choices=_choices,
    intercept=world_intercept(FACET),
    hints=HINTS[:1],
)
