"""Bioluminescence: each exchange is a light along its link, and a clade in sync flashes as one."""

from typing import NamedTuple

import numpy as np

from bardo_proto.model.atlas.world import TRAFFIC
from bardo_viewer.atlas.mechanism import Mechanism, Rank
from bardo_viewer.atlas.world.colours import arcs, cells_at, inks, sprinkle
from bardo_viewer.atlas.world.panel_arrays import CROWD, WorldArrays, chart_of, in_dots
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.array_types import Indices
from bardo_viewer.draw.light import light_cells
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Canvas, Rect

TRAVEL_S = 2.0
_TESTAMENT_S = 5.0
_MOST_PULSES = 48
_TESTAMENT = TRAFFIC.index("testament")
_SYNC = TRAFFIC.index("sync")
_TAIL = np.linspace(0.3, 0, 20, dtype=np.float32)
_TAIL_LIGHT = np.linspace(0.3, 1.1, len(_TAIL), dtype=np.float32)
RING = np.array([f(np.arange(20) * np.pi / 10) for f in (np.cos, np.sin)], np.float32)
# Dots across, dots down, and the share of a flash that falls there. The brightest is last.
_HALO = np.array([[-4, 4, 0, 0, -2, 2, 0], [0, 0, -4, 4, 0, 0, 0], [0.1] * 4 + [0.25, 0.25, 0.55]])
_HALO = _HALO.astype(np.float32)[:, :, None]


class _Lights(NamedTuple):
    start: Floats
    end: Floats
    kinds: Indices
    times: Floats
    lasts: Floats
    # Those with one end only, which spread as a ring.
    lone: Indices
    # Of the Golems that flash: cells from the area's corner, phases and rates.
    halos: Floats
    phases: Floats
    rates: Floats


@cached(2)
def _lights(chart: WorldArrays, area: Rect) -> _Lights:
    dots = in_dots(chart.places, area)
    pulses = chart.pulses
    lasts = np.where(pulses["kind"] == _TESTAMENT, _TESTAMENT_S, TRAVEL_S)
    flying = (pulses["time"] + lasts > chart.world.time).nonzero()[0]
    # In a rush, every so many by their place in the log: so none vanishes on its way.
    every = 1 << (len(flying) // _MOST_PULSES).bit_length()
    flying = flying[(pulses["position"][flying] % every == 0) | (lasts[flying] > TRAVEL_S)]
    source = pulses["source"][flying]
    target = pulses["target"][flying]
    flashing = np.isfinite(chart.nodes["flash"]).nonzero()[0]
    halo = _HALO[:, -1:] if chart.count > CROWD else _HALO
    return _Lights(
        dots[:, np.where(source < 0, target, source)],
        dots[:, np.where(target < 0, source, target)],
        pulses["kind"][flying].astype(np.intp)[:, None],
        pulses["time"][flying],
        lasts[flying],
        (np.minimum(source, target) < 0).nonzero()[0],
        dots[:, None, flashing] + halo[:2],
        chart.nodes["flash"][flashing],
        chart.nodes["flash_rate"][flashing],
    )


def draw_light(canvas: Canvas, scene: Scene, chart: WorldArrays, area: Rect) -> None:
    lights = _lights(chart, area)
    void = scene.tones.void
    if len(lights.times):
        age = ((scene.time - lights.times) / lights.lasts).astype(np.float32)[:, None]
        head = age if scene.moves else np.full_like(age, 0.7)
        points = arcs(lights.start, lights.end, np.clip(head * 1.3 - _TAIL, 0, 1))
        points[:, lights.lone] += RING[:, None] * (2 + 9 * head[lights.lone])
        light = _TAIL_LIGHT * np.where(lights.kinds == _TESTAMENT, 1.1 - 0.8 * head, 1)
        light[lights.lone] = 1 - head[lights.lone]
        shown = ((age >= 0) & (age < 1)).ravel()
        (x, y), kinds, light = points[:, shown], lights.kinds[shown], light[shown]
        sprinkle(canvas, area, x, y, inks(void, chart.bleach, kinds, light))
        glow = inks(void, chart.bleach, kinds, light[:, -1:] * 0.25)
        light_cells(canvas, cells_at(canvas, area, x[:, -1], y[:, -1]), glow)
    if len(lights.phases) and scene.moves:
        phase = (lights.phases + lights.rates * (scene.time - chart.world.time)) % 1
        lit = (phase < 0.4).nonzero()[0]
        light = _HALO[2, -lights.halos.shape[1] :] * (1 - phase[lit] / 0.4)
        x, y = lights.halos[..., lit]
        light_cells(canvas, cells_at(canvas, area, x, y), inks(void, chart.bleach, _SYNC, light))


MECHANISM = Mechanism(
    "bioluminescence",
    "Light for each exchange",
    Rank.BACKGROUND,
    "over",
    ("world",),
    shows=lambda scene: bool((chart := chart_of(scene)) and len(chart.pulses)),
)
