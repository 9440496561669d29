"""What each emotion throws off, and the rain of high arousal. All in closed form over time."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.noise import Floats, glyphs_of, random_table
from bardo_viewer.body.palette import BODY_STEPS, DREAM
from bardo_viewer.body.particles import Particles, Priority, Swarm
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.slow_motion import MotionStep, Turn, step_of
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Rect
from bardo_viewer.paint.colour import mix, ramp

# From a particle's age in 0..1 and two lots of its own, to its place: -1..1 spans the area.
_Path = Callable[[Floats, Floats, Floats], tuple[Floats, Floats]]
_AFTERIMAGE_S = 0.4
_LIGHTS = np.array([[0.8], [0.2]], np.float32)
_RAINS_ABOVE_AROUSAL = 0.5
_RAIN_STEPS = 4


def _radial(radius: Floats, turn: Floats) -> tuple[Floats, Floats]:
    return radius * np.sin(math.tau * turn), radius * np.cos(math.tau * turn) - 0.2


class Aura(NamedTuple):
    """An aura is the particles that one emotion throws off."""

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
    step = step_of(scene, Turn.AIR)
    for emotion, weight in scene.faces_on(Turn.AIR).items():
        most = AURAS[emotion].most * vigour * min(area.height / 30, 1.3)
        if count := round(most * coarse(weight, 8)):
            now, after = _thrown(scene.golem, emotion, count, area, step)
            particles.add(Priority.EMOTION, now, scene.tones.body)
            particles.add(Priority.AFTERIMAGE, after, scene.tones.body)


@cached(8)
def _thrown(golem: str, emotion: str, count: int, area: Rect, step: MotionStep) -> list[Swarm]:
    """Give the particles, and their afterimages."""
    aura = AURAS[emotion]
    a, b, start, glyphs, glint = _particles_of(golem, emotion, count)
    now, before = ((step.shimmer - ago_s) / aura.lives_s % 1 for ago_s in (0, _AFTERIMAGE_S))
    age = (start + np.array([[now], [before]], np.float32)) % 1
    x, y = aura.path(age, a, b)
    x, y = (x + 1) * (area.width / 2), (y + 1) * (area.height / 2)
    lit = (_LIGHTS + 0.15 * step.throb) * np.sin(math.pi * age) * glint
    return [Swarm(area, x[at], y[at], glyphs[at], lit[at], BODY_STEPS) for at in (0, 1)]


@cached(32)
def _particles_of(
    golem: str, emotion: str, count: int
) -> tuple[Floats, Floats, Floats, list[NDArray[np.uint32]], Floats]:
    aura = AURAS[emotion]
    a, b, start, look, _ = random_table(golem + emotion, 2 * aura.most)[:, :count]
    start = np.floor(start * aura.volleys) / aura.volleys if aura.volleys else start
    glyphs = [glyphs_of(aura.glyphs, look), glyphs_of("·", look)]
    return np.array([a, a]), np.array([b, b]), start, glyphs, 0.5 + 0.5 * look


def add_rain(particles: Particles, scene: Scene, area: Rect) -> None:
    """It has no letters or digits, which might be taken for data."""
    strength = (coarse(scene.mood.arousal, 10) - _RAINS_ABOVE_AROUSAL) / (1 - _RAINS_ABOVE_AROUSAL)
    streaks = round(strength * area.width / 5)
    if streaks <= 0 or not (scene.moves and scene.distorts) or scene.is_stale:
        return
    rain = _rain(scene.golem, streaks, area, step_of(scene, Turn.WATER).shimmer)
    inks = ramp([DREAM, mix(scene.tones.void, DREAM, 0.3)], _RAIN_STEPS)
    particles.add(Priority.AMBIENCE, rain, inks)


@cached(2)
def _rain(golem: str, streaks: int, area: Rect, shimmer: float) -> Swarm:
    x, start, speed, tail, glyphs = _drops(golem, streaks, area.width)
    y = (start + shimmer * speed) % 1 * (area.height + 5) - 4 * tail
    return Swarm(area, x, y, glyphs, tail, _RAIN_STEPS)


@cached(16)
def _drops(
    golem: str, streaks: int, width: int
) -> tuple[Floats, Floats, Floats, Floats, NDArray[np.uint32]]:
    column, start, pace, _, _ = random_table(golem + "rain", width // 5 + 1)[:, :streaks].repeat(
        5, axis=1
    )
    tail = np.arange(len(column)) % 5 / 4
    return column * width, start, 0.15 + 0.2 * pace.astype(float), tail, glyphs_of("│╎┊·", tail)
