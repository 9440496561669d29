"""The Hearth from within: its own eyes above, its pulse all around, and its words on the beat."""

import math

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.aura import add_aura
from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.eyes import draw_eyes
from bardo_viewer.body.head import draw_decision
from bardo_viewer.body.metaphors import breath
from bardo_viewer.body.noise import Floats, random_table
from bardo_viewer.body.palette import BODY_STEPS, GLOW_STEPS, LABEL, Tones
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.slow_motion import Turn, health_of, step_of
from bardo_viewer.body.typography import draw_lines, spaced
from bardo_viewer.paint import braille
from bardo_viewer.paint.cached_layers import Marks, marks_of
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import Colours

# The harder it thinks, the brighter it is in here.
_BLAZE = {"T0": 0.35, "T1": 0.55, "T2": 0.8, "T3": 1.0}
_RINGS = 3


def has_room(scene: Scene) -> bool:
    return scene.zones.content.height >= 10


def area_of(scene: Scene) -> Rect:
    gut = scene.zones.gut
    return Rect(gut.x, 1, gut.width, gut.y)


@cached(4)
def _radii(width: int, height: int) -> Floats:
    radii = np.hypot(np.linspace(-1, 1, width), np.linspace(-1, 1, height)[:, None])
    return np.asarray(radii, np.float32)


@cached(8)
def _rim(area: Rect, size: float, blaze: float) -> NDArray[np.uint8]:
    rim = np.exp(-(((_radii(area.width, area.height) - 0.78 * size) / 0.26) ** 2))
    return np.asarray(rim * ((0.25 + 0.6 * blaze) * GLOW_STEPS), np.uint8)


@cached(2)
def _glow(area: Rect, size: float, blaze: float, tones: Tones) -> Colours:
    return tones.glow.take(_rim(area, size, blaze))


@cached(2)
def _ring_dots(golem: str, area: Rect) -> tuple[Floats, ...]:
    turn, scatter, *_ = random_table(golem + "rings", area.width * 7)
    across, down = area.width * np.sin(turn * math.tau), area.height * 2 * np.cos(turn * math.tau)
    return across, down, (scatter - 0.5) ** 3, 1.1 - np.abs(scatter - 0.5)


@cached(2)
def _rings(
    golem: str, area: Rect, width: int, beats: float, size: float, blaze: float, *strengths: float
) -> Marks:
    """Give each beat sends one outward from the words."""
    (across, down, astray, shine), (gathered, dispersed) = _ring_dots(golem, area), strengths
    gone = (beats % 1 + np.arange(_RINGS, dtype=np.float32)[:, None]) / _RINGS
    loose = (0.1 + 0.7 * gone) * (1 - gathered) + 2.5 * dispersed
    reach = (0.52 + 0.62 * gone**0.8 + astray * loose) * size
    x, y = area.width + reach * across, area.height * 2 + reach * down
    light = np.minimum(gone * 14, 1) * (1 - gone) * (0.55 + 0.5 * blaze) * shine
    return marks_of(area, width, *braille.scatter(x, y, light, area.width, area.height), BODY_STEPS)


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    seen = scene.snapshot
    if seen is None or not has_room(scene):
        return
    area = area_of(scene)
    blaze = _BLAZE.get(seen.tier or "", 0.45)
    size = 1 - 0.24 * coarse(scene.shows("contraction"), 16)
    canvas.paper[area.cells] = _glow(area, size, blaze, scene.tones)
    beats = step_of(scene, Turn.BODY).beats
    size += 0.02 * breath(beats, health_of(scene))
    strengths = (coarse(scene.shows(name), 32) for name in ("convergence", "dispersal"))
    rings = _rings(seen.golem, area, canvas.width, beats or 0, size, blaze, *strengths)
    rings.draw(canvas, scene.tones.body)

    centre = area.x + area.width // 2
    width = min(area.width - 6, 56)
    draw_eyes(canvas, scene, centre, area.y + max(area.height // 8, 2), area.height * 0.8)
    add_aura(particles, scene, area)
    middle = area.y + area.height // 2
    if seen.emotion and not scene.is_stale:
        draw_lines(
            canvas,
            centre,
            middle - 3,
            [spaced(scene, f"I feel {seen.emotion}")],
            LABEL,
            centred=True,
        )
    if not scene.view.modals:
        draw_decision(canvas, scene, Rect(centre - width // 2, middle - 1, width, 5), centred=True)
