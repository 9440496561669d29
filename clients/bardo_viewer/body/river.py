"""What the signals add to the gut's water: the river, its banks, and the two lights."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.fixed_colours import COOL, WARM
from bardo_viewer.body.noise import Floats, random_table
from bardo_viewer.body.palette import ASH
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.slow_motion import MotionStep
from bardo_viewer.paint import braille
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, BONE, Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, pick, ramp
from bardo_viewer.paint.typeset import sign

BANKS = "⟩⟨"
LIGHTS = "◖◗"
_RIVER = 0x5888A8
_FOAM = 0xC8E8F0
# Each step of the current repaints the river.
_STEPS_PER_S = 8
_NARROWS_BY = 0.45
# The Golem, the width and height of the water, and how full the river is.
_Bed = tuple[str, int, int, float]


def water_columns(scene: Scene, area: Rect, centre: int) -> tuple[int, int]:
    """Give the water's first column and the one after its last. Danger draws both to the centre."""
    drawn_in = _NARROWS_BY * coarse(scene.shows("contraction"), 16)
    return (
        area.x + round((centre - area.x) * drawn_in),
        area.right - round((area.right - centre) * drawn_in),
    )


def draw_river(
    canvas: Canvas, scene: Scene, area: Rect, step: MotionStep, calm: NDArray[np.bool_] | None
) -> None:
    """Draw the river, which ranges from a thread to a flood.

    While a marker stirs the water, it keeps to the `calm` columns.
    """
    flood = coarse(scene.shows("river"), 16)
    flow = int(step.shimmer * _STEPS_PER_S) % 100_000
    bed = (scene.golem, area.width, area.height, flood)
    void = scene.tones.void
    deep, foam = (ASH, ASH) if scene.is_stale else (_RIVER, _FOAM)
    glyphs, ink = _current(bed, flow, void, deep, foam)
    sheen, shines = _sheen(bed, void, deep)
    if calm is not None:
        glyphs = glyphs * calm
        shines = shines & calm
    canvas.stamp(area, glyphs, ink)
    np.copyto(canvas.paper[area.cells], sheen, where=shines)


class _Course(NamedTuple):
    x: Floats
    y: Floats
    light: Floats
    pace: Floats
    length: Floats
    phase: Floats
    sheen: Floats


@cached(8)
def _course(golem: str, width: int, height: int, flood: float) -> _Course:
    room = height * 4 - 5
    count = 1 + round(flood * room * 0.6)
    x = np.arange(width * 2, dtype=np.float32)
    across = np.linspace(-1, 1, count, dtype=np.float32)[:, None] * (count > 1)
    lag, pace = random_table(golem + "river", 32)[:2, :count, None]
    bends = np.sin(x / 31 + 1) * 0.7 + np.sin(x / 13) * 0.3
    taper = np.sqrt(np.minimum(np.minimum(x, x[::-1]) / 40, 1))
    half = flood * room * (0.38 + 0.08 * np.sin(x / 23)) * taper
    middle = 4.5 + room / 2 + bends * room * (0.2 - 0.12 * flood)
    off = np.abs(np.arange(2, height * 4, 4, dtype=np.float32)[:, None] - middle[::2])
    return _Course(
        x[None].repeat(count, axis=0),
        middle + across * half,
        light=(0.55 + 0.35 * flood) * (1 - 0.4 * across**2),
        pace=np.floor(2 + 3 * pace),
        length=5 + 5 * lag,
        phase=40 * lag,
        sheen=(1 - off / (half[::2] + 3)) * flood * taper[::2],
    )


@cached(2)
def _current(
    bed: _Bed, flow: int, void: int, deep: int, foam: int
) -> tuple[NDArray[np.uint32], Colours]:
    course, (_, width, height, flood) = _course(*bed), bed
    streak = np.sin((course.x - flow * course.pace) / course.length + course.phase)
    light = course.light + 0.16 * streak
    if len(light) > 1:
        light *= streak > -0.55
    glyphs, lit = braille.scatter(course.x, course.y + streak * (0.6 * flood), light, width, height)
    return glyphs, pick(ramp([mix(void, deep, 0.4), deep, foam], 6), lit)


@cached(2)
def _sheen(bed: _Bed, void: int, deep: int) -> tuple[Colours, NDArray[np.bool_]]:
    sheen = _course(*bed).sheen
    return pick(ramp([void, mix(void, deep, 0.3)], 8), sheen), sheen > 0.3


def draw_banks(canvas: Canvas, scene: Scene, water: Rect) -> None:
    """Draw banks only where danger is measured, so that none is not taken for unknown."""
    ink = mix(scene.tones.bone, scene.tones.light, round(scene.shows("contraction"), 1))
    sides = slice(water.y + 1, water.bottom), slice(water.x, water.right, max(water.width - 1, 1))
    canvas.glyph[sides], canvas.ink[sides], canvas.style[sides] = sign(BANKS).codes, ink, BONE


def draw_lights(canvas: Canvas, scene: Scene, water: Rect, centre: int) -> None:
    """Draw the lights, which are one disc while the timescales agree.

    Its halves part, so the split needs no colour.
    """
    split = scene.shows("split")
    apart = round(split * min(centre - water.x - 3, water.right - centre - 3, 20))
    for x, glyph, colour in zip(
        (centre - 1 - apart, centre + apart), LIGHTS, (WARM, COOL), strict=True
    ):
        ink = mix(scene.tones.light, colour, round(2 * split, 1))
        canvas.place(x, water.bottom - 1, sign(glyph), ink, BONE | BOLD)
