"""The gut's still water, and the rings that a marker sends through it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bardo_proto.model.cues import MarkerKind
from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.metaphors import breath
from bardo_viewer.body.noise import Floats, random_table
from bardo_viewer.body.palette import MARKER_COLOURS, WATER_STEPS, Tones
from bardo_viewer.body.river import draw_river
from bardo_viewer.body.scene import GUT_AT_S, SETTLED_S, Scene
from bardo_viewer.body.slow_motion import MotionStep, Turn, health_of, step_of
from bardo_viewer.paint import braille
from bardo_viewer.paint.cached_layers import Marks, marks_of
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, pick, ramp

# The last that is felt gives its colour.
_KINDS: tuple[MarkerKind, ...] = ("startle", "positive", "negative")
_STIRRED_ABOVE = 0.12


class _Pool(NamedTuple):
    area: Rect
    centre: int
    golem: str
    health: float | None
    gathered: float
    spray: float


class _Bed(NamedTuple):
    """Lines of water, each nearer to the eye than the last. What never changes about them."""

    x: Floats
    distance: Floats
    near: Floats
    depth: Floats
    speed: NDArray[np.float64]
    wave: Floats
    glint: Floats
    # Where the light is lower than this, a line is broken.
    breaks_below: Floats
    sinking: Floats


def draw_water(canvas: Canvas, scene: Scene, area: Rect, centre: int) -> None:
    gathered = coarse(scene.shows("convergence"), 16)
    spray = round(scene.shows("dispersal"), 1)
    pool = _Pool(area, centre, scene.golem, health_of(scene), gathered, spray)
    step = step_of(scene, Turn.WATER)
    tones = scene.tones
    paper = canvas.paper[area.y + 1 : area.bottom, area.x : area.right]
    paper[:] = _depths(area, centre, tones)
    calm = None
    if felt := [(kind, force) for kind in _KINDS if (force := scene.reaction(kind, GUT_AT_S))]:
        bed = _bed(area, centre)
        stirred, lift = _rings(scene, bed, felt)
        glyphs, lit = _dots(pool, step, stirred, lift)
        bright, wash = _lit_water(tones.void, MARKER_COLOURS[felt[-1][0]])
        levels = (lit * WATER_STEPS).astype(np.intp)
        calm = stirred[::2] <= _STIRRED_ABOVE
        inks = tones.water.take(levels, mode="clip"), bright.take(levels, mode="clip")
        canvas.stamp(area, glyphs, np.where(calm, *inks))
        np.maximum(paper, pick(wash, stirred[::2] * bed.sinking), out=paper)
    else:
        _at_rest(pool, step, canvas.width).draw(canvas, tones.water)
    if "river" in scene.metaphors:
        draw_river(canvas, scene, area, step, calm)


@cached(32)
def _lit_water(void: int, colour: int) -> tuple[Colours, Colours]:
    bright = ramp([mix(void, colour, 0.3), colour], WATER_STEPS)
    return bright, ramp([void, mix(void, colour, 0.24)], 12)


@cached(4)
def _bed(area: Rect, centre: int) -> _Bed:
    dots = area.width * 2
    lines = area.height + 1
    x = np.arange(dots, dtype=np.float32)
    away = x - (centre - area.x) * 2
    depth = np.arange(lines, dtype=np.float32)[:, None] / area.height
    near = np.exp(-((away / (0.22 * dots)) ** 2))
    breaks_below = 0.55 + 0.3 * depth - near
    breaks_below[0] = -np.inf
    return _Bed(
        x[None].repeat(lines, axis=0),
        np.abs(away),
        near,
        depth,
        speed=0.35 - 0.8 * depth.astype(np.float64),
        wave=away / (9 + 9 * depth) + 17 * depth,
        glint=away / (5 + 6 * depth) + 31 * depth,
        breaks_below=breaks_below,
        sinking=1 - depth[:-2] * (0.75 * area.height / max(area.height - 2, 1)),
    )


@cached(2)
def _depths(area: Rect, centre: int, tones: Tones) -> Colours:
    bed = _bed(area, centre)
    return pick(tones.glow, (0.1 + 0.3 * bed.near[::2]) * bed.sinking)


def _rings(scene: Scene, bed: _Bed, felt: list[tuple[MarkerKind, float]]) -> tuple[Floats, Floats]:
    """They run outward: short and choppy for a warning, and one long swell for hope."""
    stirred, lift = np.zeros((2, len(bed.near)), np.float32)
    for kind, force in felt:
        front = (
            (0.07 + (scene.onsets[kind].age_s if scene.moves else 0.0) / SETTLED_S)
            * len(bed.near)
            * 0.7
        )
        off = np.minimum(bed.distance / (0.6 * front) - 0.55 / 0.6, 6)
        ring = force * np.exp(off * -off)
        length = 7.0 if kind == "positive" else 2.2
        lift += (3.5 if scene.moves else 0.0) * ring * np.sin((bed.distance - front) / length)
        np.maximum(stirred, ring, out=stirred)
    return stirred, lift


@cached(2)
def _surface(pool: _Pool, step: MotionStep) -> tuple[Floats, Floats, Floats]:
    """Give each dot's height, its light, and how far short it falls of being seen."""
    bed = _bed(pool.area, pool.centre)
    height = pool.area.height
    wave = np.sin(bed.wave + (step.shimmer * bed.speed % math.tau).astype(np.float32))
    y = (height * 4 - 7.5) * bed.depth**1.4 * (1 - pool.gathered * bed.near)
    y += wave * (0.7 + 0.5 * bed.depth) + (5.5 - round(1.5 * breath(step.beats, pool.health)))
    glint = np.sin(bed.glint - step.shimmer * 0.25 % math.tau) * wave
    return y, 0.22 + bed.near * (0.5 + 0.12 * step.swell), bed.breaks_below - glint


def _dots(
    pool: _Pool, step: MotionStep, stirred: Floats | float = 0.0, lift: Floats | None = None
) -> tuple[NDArray[np.uint32], Floats]:
    bed, (y, light, short) = _bed(pool.area, pool.centre), _surface(pool, step)
    if lift is not None:
        y = y - lift * (1 - 0.6 * bed.depth)
    seen = short < stirred
    if pool.spray:  # the lines come apart
        drawn = random_table(pool.golem + "spray", 1 << y.size.bit_length())
        aloft, kept = drawn[:2, : y.size].reshape(2, *y.shape)
        y = y + (aloft - 0.5) * (9 * pool.spray * (1 - stirred))
        seen &= kept > 0.55 * pool.spray - stirred
    light = (light + stirred) * (1 - 0.45 * bed.depth) * seen
    return braille.scatter(bed.x, y, light, pool.area.width, pool.area.height)


@cached(2)
def _at_rest(pool: _Pool, step: MotionStep, width: int) -> Marks:
    return marks_of(pool.area, width, *_dots(pool, step), WATER_STEPS)
