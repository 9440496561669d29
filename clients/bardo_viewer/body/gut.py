"""GUT: still water under the body, where a marker shows first."""

from functools import lru_cache

import numpy as np

from bardo_proto.cues import MarkerKind
from bardo_viewer.body.noise import lots
from bardo_viewer.body.palette import MARKER_COLOURS
from bardo_viewer.body.river import draw_banks, draw_lights, draw_river, shores
from bardo_viewer.body.scene import GUT_AT_S, SETTLED_S, Scene
from bardo_viewer.lead import RIPPLE_S
from bardo_viewer.paint import braille
from bardo_viewer.paint.canvas import BOLD, KEPT, Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, pick, ramp
from bardo_viewer.paint.typeset import sign

# Glyphs as well as colour, so that each kind shows on a terminal with none. The negative one is
# last because it must never be covered.
ONSET_SIGNS: dict[MarkerKind, str] = {"startle": "─◇◆◇─", "positive": "─✧✦✧─", "negative": "─∿≈∿─"}
TENSION = "≈"


def draw_gut(canvas: Canvas, scene: Scene, area: Rect, centre: int) -> None:
    if area.height > 1 and scene.snapshot is not None:
        left, right = shores(scene, area, centre)
        water = area._replace(x=left, width=right - left)
        _draw_water(canvas, scene, water, centre, scene.shimmer)
        if "contraction" in scene.metaphors:
            draw_banks(canvas, scene, water)
        if "split" in scene.metaphors:
            draw_lights(canvas, scene, water, centre)
    row = area.y + (area.height > 1)
    held = scene.holding or (scene.snapshot and not scene.is_stale and scene.snapshot.tension)
    if held:
        ink = mix(scene.tones.bone, MARKER_COLOURS[held.kind], 0.7)
        count = 1 + 2 * min(round(held.strength * 2), area.width // 9)
        _centred(canvas, centre, row, " ".join(TENSION * count), ink)
    starting = [
        kind for kind in ONSET_SIGNS if kind in scene.onsets and scene.onsets[kind].age_s < RIPPLE_S
    ]
    for place, kind in enumerate(starting):
        aside = (len(starting) - 1 - place) * 7 * (-1) ** place
        if area.width >= 21 or not aside:
            _centred(canvas, centre + aside, row, ONSET_SIGNS[kind], MARKER_COLOURS[kind])


def _centred(canvas: Canvas, centre: int, row: int, glyphs: str, ink: int) -> None:
    canvas.place(centre - len(glyphs) // 2 - 1, row, sign(f" {glyphs} "), ink, KEPT | BOLD)


@lru_cache(maxsize=32)
def _lit_water(void: int, colour: int) -> tuple[Colours, Colours]:
    return ramp([mix(void, colour, 0.3), colour], 12), ramp([void, mix(void, colour, 0.24)], 12)


def _draw_water(canvas: Canvas, scene: Scene, area: Rect, centre: int, shimmer: float) -> None:
    tones, dots = scene.tones, area.width * 2
    away = np.arange(dots) - (centre - area.x) * 2.0
    distance = np.abs(away)
    near = np.exp(-((distance / (0.22 * dots)) ** 2))
    lift = np.zeros(dots)
    stirred, colour = np.zeros(dots), None
    for kind in ONSET_SIGNS:
        if force := scene.reaction(kind, GUT_AT_S):
            # A ring that runs outward: short and choppy for a warning, one long swell for hope.
            front = (0.07 + scene.onsets[kind].age_s * scene.moves / SETTLED_S) * dots * 0.7
            ring = force * np.exp(-(((distance - 0.55 * front) / (0.6 * front)) ** 2))
            lift += (
                3.5
                * scene.moves
                * ring
                * np.sin((distance - front) / (7.0 if kind == "positive" else 2.2))
            )
            stirred, colour = np.maximum(stirred, ring), MARKER_COLOURS[kind]

    # Lines of water, each nearer to the eye than the last, and broken where the light is low.
    lines = area.height + 1
    depth = np.linspace(0, 1, lines)[:, None]
    wave = np.sin(away / (9 + 9 * depth) + shimmer * (0.35 - 0.8 * depth) + 17 * depth)
    y = (
        5.5
        + (area.height * 4 - 7.5) * depth**1.4 * (1 - scene.shows("convergence") * near)
        - round(1.5 * scene.breath)
        + wave * (0.7 + 0.5 * depth)
        - lift * (1 - 0.6 * depth)
    )
    glint = np.sin(away / (5 + 6 * depth) - shimmer * 0.25 + 31 * depth) * wave
    light = (0.22 + near * (0.5 + 0.12 * scene.swell) + stirred) * (1 - 0.45 * depth)
    light = light * ((depth == 0) | (glint + near + stirred > 0.55 + 0.3 * depth))
    x = np.broadcast_to(np.arange(dots, dtype=float), y.shape)
    if dispersal := round(scene.shows("dispersal"), 1):  # the lines come apart into spray
        aloft, kept = lots(scene.golem + "spray", 1 << y.size.bit_length())[:2, : y.size]
        y = y + ((aloft - 0.5) * 9 * dispersal).reshape(y.shape) * (1 - stirred)
        light = light * (kept.reshape(y.shape) > 0.55 * dispersal - stirred)
    glyphs, lit = braille.scatter(x.ravel(), y.ravel(), light.ravel(), area.width, area.height)
    ink = pick(tones.water, lit)

    sinking = np.linspace(1, 0.25, area.height - 1)[:, None]
    below = Rect(area.x, area.y + 1, area.width, area.height - 1)
    canvas.paper[below.cells] = pick(tones.glow, (0.1 + 0.3 * near[::2]) * sinking)
    if colour is not None:
        bright, wash = _lit_water(tones.void, colour)
        ink = np.where(stirred[::2] > 0.12, pick(bright, lit), ink)
        paper = canvas.paper[below.cells]
        np.maximum(paper, pick(wash, stirred[::2] * sinking), out=paper)
    canvas.stamp(area, glyphs, ink)
    if "river" in scene.metaphors:
        draw_river(canvas, scene, area, stirred)
