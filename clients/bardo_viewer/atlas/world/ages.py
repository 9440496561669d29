"""The farthest scale: all the world's history in seconds. Each lineage winds a spiral."""

from typing import NamedTuple

import numpy as np

from bardo_proto.model.atlas.world import CENSUS, SPAN, Ages
from bardo_viewer.atlas.world.colours import (
    CORALS,
    FIRST_CORAL,
    HUES,
    TESTAMENT,
    TRADE,
    haze,
    inks,
    sprinkle,
)
from bardo_viewer.atlas.world.panel_arrays import in_dots
from bardo_viewer.atlas.world.world import draw_heading, river
from bardo_viewer.body.cache_keys import ByIdentity, coarse
from bardo_viewer.body.noise import Floats, hashed
from bardo_viewer.body.palette import LABEL, TEXT
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.time_and_history_text import rough_duration
from bardo_viewer.draw.array_types import Indices
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.sprites import paste

SWEEP_S = 16.0
_HELD_S = 4.0
_STEPS_A_SECOND = 12
_MOST_DOTS = 6000
_TURN_A_LIFE = 3.4
_GOLD, _WHITE = map(HUES.index, (TRADE, TESTAMENT))


class _Trails(NamedTuple):
    # Each is (lives, dots), and `dots` has x and y before that.
    dots: Floats
    times: Floats
    hues: Indices


@cached(2)
def _trails(held: ByIdentity[Ages], area: Rect) -> _Trails:
    spans = np.frombuffer(held.value.spans, SPAN)
    _, first, lineage = np.unique(spans["lineage"], return_index=True, return_inverse=True)
    along = np.linspace(0, 1, min(max(_MOST_DOTS // len(spans), 2), 48), dtype=np.float32)
    lives = (spans["generation"] - spans["generation"][first][lineage]).clip(0)[:, None] + along
    lot = hashed("lineages", 0, spans["lineage"])[:, None]
    widest = min((area.width * area.height * 8 / len(first)) ** 0.5 * 0.5, area.height * 1.6)
    angle = lives * _TURN_A_LIFE + lot * 6.28
    reach = widest * (lives / lives.max()) ** 0.8
    homes = in_dots(spans["place"][first][lineage].T * 0.92, area)[..., None]
    ends = np.where(np.isnan(spans["died"]), held.value.time, spans["died"])
    hues = (lot * len(CORALS)).astype(np.intp) + FIRST_CORAL
    # A life's last stretch is gold, by the share of its knowledge that it passed on.
    passed = spans["passed"] / np.maximum(spans["passed"] + spans["lost"], 1)
    return _Trails(
        homes + np.array([np.cos(angle), np.sin(angle)]) * reach,
        spans["born"][:, None] + (ends - spans["born"])[:, None] * along,
        np.where(along > 1 - passed[:, None] / 3, _GOLD, hues),
    )


def draw_ages(canvas: Canvas, scene: Scene, ages: Ages, area: Rect) -> None:
    swept = coarse(scene.time % (SWEEP_S + _HELD_S), _STEPS_A_SECOND) if scene.moves else SWEEP_S
    paste(
        canvas,
        area,
        _age(ByIdentity(ages), area._replace(x=0, y=0), swept, scene.tones.void),
        paper=True,
    )


@cached(2)
def _age(held: ByIdentity[Ages], area: Rect, swept: float, void: int) -> Canvas:
    ages = held.value
    layer = Canvas(area.width, area.height, void)
    spans = np.frombuffer(ages.spans, SPAN)
    census = np.frombuffer(ages.census, CENSUS)
    began = float(spans["born"].min())
    deep = area.height // 8
    whole = max(ages.time - began, 1e-3)
    now = ages.time - whole * max(1 - swept / SWEEP_S, 0)
    then = census[max(int(census["time"].searchsorted(now, "right")) - 1, 0)]
    sky = Rect(0, 1, area.width, max(area.height - 2 - deep, 1))
    trails = _trails(held, sky)
    past = trails.times <= now
    light = 0.42 + 0.55 * np.exp((trails.times[past] - now) * (8 / whole))
    x, y = trails.dots[:, past]
    sprinkle(layer, sky, x, y, inks(void, 0, trails.hues[past], light))
    alive = ((spans["born"] <= now) & ~(spans["died"] <= now)).nonzero()[0]
    tips = trails.dots[:, alive, past[alive].sum(1) - 1]
    flicker = 0.7 + 0.4 * hashed("lives", int(swept * 3), alive)
    sprinkle(layer, sky, tips[0], tips[1], inks(void, 0, _WHITE, flicker))
    scent = float(then["pheromone"] / max(census["pheromone"].max(), 1e-6))
    glow = inks(0, 0, trails.hues[alive, 0], np.full(len(alive), 0.5 + 0.5 * scent))
    layer.paper[sky.cells] += haze(sky, tips, glow, 2.0, 30 + 40 * scent)
    dead = int((spans["died"] <= now).sum())
    if deep:
        strands = int(np.ceil(deep * 2 * int(then["lethe"]) / max(census["lethe"][-1], 1)))
        lethe = Rect(0, sky.bottom, area.width, deep)
        paste(layer, lethe, river(lethe, swept * 3, strands, void, 0), paper=True)
        graves = -(-dead * min(area.width, len(spans)) // len(spans))
        layer.write(0, area.height - 1, "†" * graves, LABEL)
    parts = [f"{rough_duration(ages.time - now)} ago", f"{len(alive)} alive", f"Crypt {dead}"]
    parts += [f"Lethe {then['lethe']}", f"passed on {then['passed']}"]
    draw_heading(layer, area, *((part, TEXT, "scale-shift") for part in parts))
    return layer
