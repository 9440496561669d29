"""Physarum: the links as a slime mould's tubes, which thicken with their traffic or wither."""

from typing import NamedTuple

import numpy as np

from bardo_proto.model.atlas.world import TUBE, Physarum, World
from bardo_viewer.atlas.mechanism import Mechanism, Rank
from bardo_viewer.atlas.world import fleet_list
from bardo_viewer.atlas.world.colours import arcs, cells_at, sprinkle
from bardo_viewer.atlas.world.golem_map import draw_names, draw_nodes
from bardo_viewer.atlas.world.panel_arrays import WorldArrays, in_dots, plan_of
from bardo_viewer.atlas.world.world import HINTS, draw_heading, with_world_panel, world_intercept
from bardo_viewer.body.cache_keys import ByIdentity
from bardo_viewer.body.noise import Floats, hashed
from bardo_viewer.body.palette import LABEL, TEXT
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import ramp
from bardo_viewer.paint.sprites import paste

FEWEST = 10
PRUNED_BELOW = 0.04
_EVEN = 0.3
_MOST_TUBES = 260
_CELLS_A_TUBE = 12
_ALONG = np.linspace(0, 1, 64, dtype=np.float32)
_SLIME = ramp([0x30241C, 0x6C5424, 0xB89430, 0xF0D860], 16)
_STREAM = np.full(_MOST_TUBES, 0xFFF8D0, np.uint32)


class _Body(NamedTuple):
    layer: Canvas
    # The paths of the thick tubes, as (2, tubes, points).
    veins: Floats


def sea_of(scene: Scene) -> Rect:
    plan = plan_of(scene.zones.content)
    return plan.sea._replace(height=plan.field.bottom - plan.sea.y)


@cached(2)
def _tubes(
    chart: WorldArrays, held: ByIdentity[Physarum | None], step: int, most: int
) -> tuple[bytes, bytes]:
    """Give ends and widths.

    Until a run has come, the links are the even mesh that it starts from.
    """
    if (run := held.value) is None:
        links = chart.links[:: len(chart.links) // most + 1]
        ends = np.array([links["source"], links["target"]])
        widths = np.full(len(links), _EVEN)
    else:
        tubes = np.frombuffer(run.tubes, TUBE)
        ids = chart.nodes["id"]
        frames = np.frombuffer(run.frames, "u1").reshape(-1, len(tubes))
        order = ids.argsort()
        best = frames[-1].argsort(kind="stable")[-most:]
        wanted = np.array(run.ids)[np.array([tubes["source"][best], tubes["target"][best]])]
        ends = order.take(ids.searchsorted(wanted, sorter=order), mode="clip")
        widths = frames[step, best] / 255
        kept = (ids[ends] == wanted).all(0) & (widths >= PRUNED_BELOW)
        ends = ends[:, kept]
        widths = widths[kept]
    return chart.nodes["place"][ends, 1].tobytes(), widths.astype(np.float32).tobytes()


@cached(2)
def _body(ends: bytes, sizes: bytes, area: Rect, void: int) -> _Body:
    layer = Canvas(area.width, area.height, void)
    widths = np.frombuffer(sizes, np.float32)
    start, end = (in_dots(one.T, area) for one in np.frombuffer(ends, "f4").reshape(2, -1, 2))
    # By its place, so that a tube keeps its bends as others are pruned.
    lot = hashed("tubes", 0, ((start + end).sum(0) // 24).astype(np.intp))[:, None]
    paths = arcs(start, end, _ALONG, (lot - 0.5) * 0.3)
    paths += np.sin(_ALONG * 11 + lot * 40) * np.sin(_ALONG * np.pi) * 1.3
    levels = (widths * 15.9).astype(np.intp)
    paper = layer.paper.reshape(-1)
    glow = ramp([void, void, 0x181206, 0x403410], 16).take(levels)
    paper[cells_at(layer, area, *paths).ravel()] = glow.repeat(len(_ALONG))
    for least, across, down in ((0, 0, 0), (0.55, 0.8, 0.8), (0.8, -0.8, 0.8)):
        some = widths > least
        x, y = paths[:, some]
        sprinkle(layer, area, x + across, y + down, _SLIME.take(levels[some]).repeat(len(_ALONG)))
    return _Body(layer, paths[:, widths > 0.55])


@cached(2)
def _fed(body: ByIdentity[_Body], chart: WorldArrays, area: Rect, picked: int, void: int) -> Canvas:
    layer = Canvas(area.width, area.height)
    dots = in_dots(chart.nodes["place"][:, 1].T, area)
    paste(layer, area, body.value.layer, paper=True)
    draw_nodes(layer, area, chart, dots, void, slice(None))
    draw_names(layer, area, chart, dots, picked, [])
    return layer


def _draw(canvas: Canvas, scene: Scene, chart: WorldArrays) -> None:
    plan = plan_of(scene.zones.content)
    area = sea_of(scene)
    run = scene.panel(Physarum)
    step = 0
    void = scene.tones.void
    if chart.count < FEWEST:
        run = None
        words = f"Physarum needs {FEWEST} Golems, and there are {chart.count}"
    elif run is None or not run.tubes:
        run = None
        words = "an even mesh: the next run grows from it"
        words = words if len(chart.links) else "no Golem has shared anything with another"
    else:
        count = len(run.tubes) // np.dtype(TUBE).itemsize
        share = min(max((scene.time - run.began) / run.duration_s, 0), 1) if scene.moves else 1
        step = int(share * (len(run.frames) // count - 1))
        left = (np.frombuffer(run.frames, "u1", count, step * count) >= PRUNED_BELOW * 255).sum()
        minutes = share * run.duration_s * run.speed / 60
        words = f"{left} of {count} tubes after {minutes:.0f} min, at {run.speed:.0f}×"
    most = min(area.width * area.height // _CELLS_A_TUBE + 1, _MOST_TUBES)
    corner = (0, 0)
    local = Rect(*corner, area.width, area.height)
    body = _body(*_tubes(chart, ByIdentity(run), step, most), local, void)
    paste(canvas, area, _fed(ByIdentity(body), chart, local, chart.picked(scene), void), paper=True)
    if scene.moves:
        tubes = np.arange(body.veins.shape[1])
        x, y = body.veins[:, tubes, (tubes * 23 + int(scene.time * 16)) % len(_ALONG)]
        sprinkle(canvas, area, x, y, _STREAM)
    fleet_list.draw_fleet(canvas, scene, chart, plan.fleet)
    draw_heading(canvas, plan.heading, (words, TEXT if run else LABEL, "physarum"))


MECHANISM = Mechanism(
    "physarum",
    "The links that the traffic sustains",
    Rank.AMBIENT,
    "view",
    ("world",),
    with_world_panel(_draw),
    needs=(World, Physarum),
    choices=fleet_list.choices,
    intercept=world_intercept("physarum"),
    hints=HINTS,
)
