"""The Hearth from within: its own eyes above, its pulse all around, and its words on the beat."""

from functools import lru_cache

import numpy as np

from bardo_viewer.body.aura import add_aura
from bardo_viewer.body.eyes import draw_eyes
from bardo_viewer.body.head import draw_decision
from bardo_viewer.body.noise import Floats, lots
from bardo_viewer.body.palette import LABEL
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.typography import draw_lines, spaced
from bardo_viewer.body.voices import draw_interjections
from bardo_viewer.paint import braille
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import pick

# The harder it thinks, the brighter it is in here.
_BLAZE = {"T0": 0.35, "T1": 0.55, "T2": 0.8, "T3": 1.0}
_RINGS = 3


def has_room(scene: Scene) -> bool:
    return scene.zones.content.height >= 10


@lru_cache(maxsize=4)
def _radii(width: int, height: int) -> Floats:
    return np.hypot(np.linspace(-1, 1, width), np.linspace(-1, 1, height)[:, None])


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    seen, zones = scene.snapshot, scene.zones
    if seen is None or not has_room(scene):
        return
    area = Rect(zones.gut.x, 1, zones.gut.width, zones.gut.y)
    blaze = _BLAZE.get(seen.tier or "", 0.45)
    size = 1 - 0.24 * scene.shows("contraction")
    rim = np.exp(-(((_radii(area.width, area.height) - 0.78 * size) / 0.26) ** 2))
    canvas.paper[area.cells] = pick(scene.tones.glow, rim * (0.25 + 0.6 * blaze))

    # Each beat sends a ring outward from the words.
    turn, scatter, *_ = lots(seen.golem + "rings", area.width * 7)
    gone = ((scene.beats or 0) % 1 + np.arange(_RINGS, dtype=np.float32)[:, None]) / _RINGS
    loose = (0.1 + 0.7 * gone) * (1 - scene.shows("convergence")) + 2.5 * scene.shows("dispersal")
    reach = (0.52 + 0.62 * gone**0.8 + (scatter - 0.5) ** 3 * loose) * (size + 0.02 * scene.breath)
    x = area.width * (1 + reach * np.sin(turn * 2 * np.pi))
    y = area.height * 2 * (1 + reach * np.cos(turn * 2 * np.pi))
    light = (
        np.minimum(gone * 14, 1) * (1 - gone) * (0.55 + 0.5 * blaze) * (1.1 - np.abs(scatter - 0.5))
    )
    glyphs, lit = braille.scatter(x.ravel(), y.ravel(), light.ravel(), area.width, area.height)
    canvas.stamp(area, glyphs, pick(scene.tones.body, lit))

    centre, width = area.x + area.width // 2, min(area.width - 6, 56)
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
    draw_interjections(canvas, scene, area)
    if not scene.view.modals:
        draw_decision(canvas, scene, Rect(centre - width // 2, middle - 1, width, 5), centred=True)
