"""Pareidolia: noise in an idle world. Nothing is put there to be found."""

import numpy as np

from bardo_viewer.atlas.mechanism import Mechanism, Rank
from bardo_viewer.atlas.world.murmuration import flight_in
from bardo_viewer.atlas.world.panel_arrays import chart_of, plan_of
from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.noise import glyphs_of, hashed
from bardo_viewer.body.palette import LABEL
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.array_types import Codes
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import SPACE, Canvas
from bardo_viewer.paint.colour import mix

ALPHABET = ".,'`:-_^o"
DENSITY = 0.08
IDLE_AFTER_S = 5.0
_RISES_S = 4.0
_STEP_S = 0.5
LIFE_STEPS = 8


@cached(2)
def static(width: int, height: int, step: int) -> Codes:
    """Each cell is drawn by lot from its number and the time alone, and lasts LIFE_STEPS."""
    cells = np.arange(width * height)
    turn = (step + (hashed("static-turns", 0, cells) * LIFE_STEPS).astype(np.int64)) // LIFE_STEPS
    lot = hashed("static", 0, turn * len(cells) + cells) / DENSITY
    return np.asarray(glyphs_of(ALPHABET, lot) * (lot < 1), np.uint32).reshape(height, width)


def _idleness(scene: Scene) -> float:
    if (chart := chart_of(scene)) is None or not scene.distorts or flight_in(scene):
        return 0.0
    return min((scene.time - (chart.world.stirred or 0) - IDLE_AFTER_S) / _RISES_S, 1)


def _draw(canvas: Canvas, scene: Scene, _: Particles) -> None:
    if not (area := plan_of(scene.zones.content).sea).empty:
        noise = static(area.width, area.height, int(scene.time / _STEP_S) if scene.moves else 0)
        is_empty = (canvas.glyph[area.cells] == SPACE) & (canvas.style[area.cells] == 0)
        ink = mix(scene.tones.void, LABEL, 0.15 + 0.3 * coarse(_idleness(scene), 6))
        canvas.stamp(area, noise * is_empty, ink)


MECHANISM = Mechanism(
    "pareidolia",
    "Noise, with nothing in it",
    Rank.BACKGROUND,
    "over",
    ("world",),
    _draw,
    shows=lambda scene: _idleness(scene) > 0,
)
