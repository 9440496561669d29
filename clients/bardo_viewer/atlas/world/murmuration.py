"""Murmuration: the Golems leave their places and fly as the daemon's flock does."""

import numpy as np

from bardo_proto.model.atlas.world import Murmuration
from bardo_viewer.atlas.mechanism import Mechanism, Rank
from bardo_viewer.atlas.world.colours import cells_at, inks, sprinkle
from bardo_viewer.atlas.world.golem_map import draw_names, draw_nodes, water
from bardo_viewer.atlas.world.panel_arrays import CROWD, WorldArrays, chart_of, in_dots
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.canvas import SPARED, Canvas, Rect
from bardo_viewer.paint.easing import smooth
from bardo_viewer.paint.sprites import paste

_RISES_S = 1.5
_SETTLES_S = 2.0
_WAKE_S = 0.45
_WAKE = np.linspace(1, 0, 12, dtype=np.float32)
_BEAKS = np.array([*map(ord, "▸▾◂▴")], np.uint32)


def flight_in(scene: Scene) -> Murmuration | None:
    flight = chart.world.murmuration if (chart := chart_of(scene)) else None
    if flight and flight.birds and flight.frames:
        return flight if 0 <= scene.time - flight.began < flight.duration_s else None
    return None


def draw_flock(
    canvas: Canvas, scene: Scene, chart: WorldArrays, flight: Murmuration, area: Rect
) -> None:
    birds = np.array(flight.birds)
    age = scene.time - flight.began
    void = scene.tones.void
    frames = np.frombuffer(flight.frames, "<f2").reshape(-1, len(birds), 2)
    step = (scene.time - flight.start) / flight.step_s
    at = max(min(int(step), len(frames) - 2), 0)
    here, then = (frames[n].T.astype(np.float32) for n in (at, min(at + 1, len(frames) - 1)))
    aloft = smooth(age / _RISES_S) * smooth((flight.duration_s - age) / _SETTLES_S)
    places = chart.places.copy()
    places[:, birds] += (here + (then - here) * min(step - at, 3) - places[:, birds]) * aloft
    dots = in_dots(places, area)
    speed = (in_dots(then, area) - in_dots(here, area)) * (aloft / flight.step_s)
    paste(canvas, area, water(chart, area, void, dots, chart.moods), paper=True)
    behind = _WAKE[-2:] if chart.count > CROWD else _WAKE
    x, y = dots[:, birds, None] - speed[..., None] * behind * _WAKE_S
    hues = chart.moods[birds, None]
    sprinkle(canvas, area, x, y, inks(void, chart.bleach, hues, 0.95 - 0.75 * behind))
    is_drawn = np.ones(chart.count, bool)
    is_drawn[birds] = aloft < 0.5 or chart.count <= CROWD
    draw_nodes(canvas, area, chart, dots, void, is_drawn.nonzero()[0])
    if aloft >= 0.5 and chart.count <= CROWD:
        cells = cells_at(canvas, area, *dots[:, birds])
        heading = np.rint(np.arctan2(speed[1], speed[0]) * 2 / np.pi).astype(np.intp)
        canvas.glyph.reshape(-1)[cells] = _BEAKS.take(heading, mode="wrap")
        canvas.style.reshape(-1)[cells] = SPARED
    draw_names(canvas, area, chart, dots, chart.picked(scene), [])


MECHANISM = Mechanism(
    "murmuration",
    "Golems of one mood fly together",
    Rank.TRIGGERED,
    "over",
    ("world",),
    shows=lambda scene: flight_in(scene) is not None,
)
