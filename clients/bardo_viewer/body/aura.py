"""What each emotion throws off, and the rain of high arousal. All in closed form over time."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bardo_viewer.body.noise import Floats, glyphs_of, lots
from bardo_viewer.body.palette import DREAM
from bardo_viewer.body.particles import Particles, Priority
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.canvas import Rect
from bardo_viewer.paint.colour import mix, pick, ramp

# From a particle's age in 0..1 and two lots of its own, to its place: -1..1 spans the area.
_Path = Callable[[Floats, Floats, Floats], tuple[Floats, Floats]]
_AFTERIMAGE_S = 0.4
_RAINS_ABOVE_AROUSAL = 0.5


def _radial(radius: Floats, turn: Floats) -> tuple[Floats, Floats]:
    return radius * np.sin(math.tau * turn), radius * np.cos(math.tau * turn) - 0.2


class Aura(NamedTuple):
    glyphs: str
    most: int
    lives_s: float
    path: _Path
    # In how many volleys they leave; 0 is a steady stream.
    volleys: int = 0


AURAS = {
    "joy": Aura(
        "+*°˙·", 70, 7, lambda age, a, b: (2 * a - 1 + 0.05 * np.sin(9 * age + 9 * b), 1 - 2 * age)
    ),
    "trust": Aura("◦·", 26, 24, lambda age, a, b: _radial(0.8 + 0.15 * b, a + age)),
    "fear": Aura(
        "'`,:", 80, 2.2, lambda age, a, b: _radial(1.35 - 0.75 * age + 0.04 * np.sin(40 * age), a)
    ),
    "surprise": Aura("°!·", 80, 3, lambda age, a, b: _radial(0.7 + 0.6 * age**0.5, a), volleys=2),
    "sadness": Aura("╎╷·", 60, 5, lambda age, a, b: (2 * a - 1, 2 * age**1.3 - 1)),
    "disgust": Aura(
        "-_", 22, 60, lambda age, a, b: (np.round(a * 8) / 4 - 1, np.round(b * 6) / 3.2 - 0.95)
    ),
    "anger": Aura(
        "╱╲×", 90, 1.8, lambda age, a, b: _radial(0.7 + (0.3 + 0.4 * b) * age**0.6, a), volleys=3
    ),
    "anticipation": Aura(
        "─╌",
        70,
        4,
        lambda age, a, b: (2 * age - 1 - 0.2 * a, np.round(b * 7) / 3.7 - 0.95),
        volleys=1,
    ),
}


def add_aura(particles: Particles, scene: Scene, area: Rect) -> None:
    if not scene.moves or scene.is_stale:
        return
    vigour = 1 - 0.7 * scene.season.dimming
    for emotion, aura in AURAS.items():
        if count := round(aura.most * scene.feels(emotion) * vigour * min(area.height / 30, 1.3)):
            a, b, start, look, _ = lots(scene.golem + emotion, 2 * aura.most)[:, :count]
            start = np.floor(start * aura.volleys) / aura.volleys if aura.volleys else start
            for priority, ago_s, light in (
                (Priority.EMOTION, 0, 0.8),
                (Priority.AFTERIMAGE, _AFTERIMAGE_S, 0.2),
            ):
                age = (start + (scene.shimmer - ago_s) / aura.lives_s % 1) % 1
                x, y = aura.path(age, a, b)
                lit = (light + 0.15 * scene.throb) * np.sin(math.pi * age) * (0.5 + 0.5 * look)
                glyphs = glyphs_of("·" if ago_s else aura.glyphs, look)
                x, y = (x + 1) * area.width / 2, (y + 1) * area.height / 2
                particles.add(priority, area, x, y, glyphs, pick(scene.tones.body, lit))


def add_rain(particles: Particles, scene: Scene, area: Rect) -> None:
    """It has no letters or digits, which might be taken for data."""
    strength = (scene.mood.arousal - _RAINS_ABOVE_AROUSAL) / (1 - _RAINS_ABOVE_AROUSAL)
    streaks = round(strength * area.width / 5)
    if streaks <= 0 or not (scene.moves and scene.distorts) or scene.is_stale:
        return
    column, start, pace, _, _ = lots(scene.golem + "rain", area.width // 5 + 1)[:, :streaks, None]
    tail = np.linspace(0, 1, 5)
    fallen = (start + scene.shimmer * (0.15 + 0.2 * pace.astype(np.float64))) % 1
    y = fallen * (area.height + 5) - 4 * tail
    x, tail = np.broadcast_to(column * area.width, y.shape), np.broadcast_to(tail, y.shape).ravel()
    ink = pick(ramp([DREAM, mix(scene.tones.void, DREAM, 0.3)], 4), tail)
    particles.add(Priority.AMBIENCE, area, x.ravel(), y.ravel(), glyphs_of("│╎┊·", tail), ink)
