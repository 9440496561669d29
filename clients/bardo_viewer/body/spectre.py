"""The Spectre: a hollow bell of dots that trails down to the gut, in closed form over time."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.bell import bell, paces_of, tendrils, turn_angle
from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.eyes import draw_eyes
from bardo_viewer.body.figure import MOTES, Figure, Pose, figure_of, height_of, is_cramped, scale_of
from bardo_viewer.body.noise import Floats, random_table
from bardo_viewer.body.overrides import Skin
from bardo_viewer.body.palette import BODY_STEPS, GLOW_STEPS, Tones
from bardo_viewer.body.particles import Particles, Priority, Swarm
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.slow_motion import MotionStep, Turn, step_of, wrapped
from bardo_viewer.paint import braille
from bardo_viewer.paint.cached_layers import Marks, cells_in
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import Colours
from bardo_viewer.paint.easing import within

_MOTE_TIERS = np.array([ord(glyph) for glyph in "•∙·"], np.uint32)


class _Dots(NamedTuple):
    pose: Pose
    marks: Marks
    # Within the zone.
    cells: NDArray[np.intp]
    light: Floats


def draw_spectre(canvas: Canvas, scene: Scene, area: Rect, particles: Particles) -> None:
    if scene.snapshot is None:
        return
    figure, airy = (figure_of(scene, scene.snapshot, area, turn) for turn in (Turn.BODY, Turn.AIR))
    air = step_of(scene, Turn.AIR)
    step = step_of(scene, Turn.BODY)
    bearing = scene.bearing
    pose, marks, *_ = _dots(figure, step, canvas.width)
    if bearing.skin:
        canvas.glyph.ravel()[marks.cells] = marks.glyphs
        canvas.ink.ravel()[marks.cells] = _skinned(figure, step, canvas.width, bearing.skin)
    else:
        marks.draw(canvas, scene.tones.body)
    glow = _glow(airy, air, scene.tones)
    if bearing.sheen:
        sheen = _sheen(area, pose, bearing.sheen, bearing.dissolution)
        np.add(glow, sheen, out=canvas.paper[area.cells])
    else:
        canvas.paper[area.cells] = glow
    if figure.presence == 1:
        particles.add(Priority.BODY, _motes(airy, air), scene.tones.body)
    if scene.bearing.dissolution < 0.5:
        if not is_cramped(area):
            manner = figure.manner
            canvas.faces += (_face(area, coarse(manner.size, 16), coarse(manner.sink, 8)),)
        scale = scale_of(area) * coarse(scene.bearing.eye_scale, 20)
        draw_eyes(canvas, scene, area.x + int(pose.x / 2), area.y + int(pose.y / 4), scale)


@cached(2)
def _face(area: Rect, size: float, sink: float) -> Rect:
    """Give the bell at rest, so that the words around it hold still while it breathes."""
    radius = scale_of(area) * size
    across = round(radius * 0.45)
    middle = height_of(area, sink)
    top = round((middle - radius * 0.85) / 4)
    bottom = round((middle + radius * 0.75) / 4)
    return Rect(area.x + area.width // 2 - across, area.y + top, 2 * across + 1, bottom - top)


@cached(2)
def _dots(figure: Figure, step: MotionStep, width: int) -> _Dots:
    pose = figure.pose(step)
    area = figure.area
    parts = zip(bell(figure, pose, step), tendrils(figure, pose, step), strict=True)
    x, y, light = figure.dispersed(*map(np.concatenate, parts))
    light *= 1 - 0.35 * figure.season.dimming
    bits, lit = braille.gather(x, y, light, area.width, area.height)
    cells = (bits != 0).nonzero()[0]
    glyphs = braille.GLYPHS_IN_ORDER.take(bits.take(cells))
    light = lit.take(cells)
    marks = Marks(cells_in(area, width).take(cells), glyphs, (light * BODY_STEPS).astype(np.intp))
    return _Dots(pose, marks, cells, light)


@cached(2)
def _skinned(figure: Figure, step: MotionStep, width: int, skin: Skin) -> Colours:
    pose, _, cells, light = _dots(figure, step, width)
    return skin(*pose.across_and_down(figure.area), cells, light)


@cached(2)
def _sheen(
    area: Rect, pose: Pose, sheen: Callable[[Floats, Floats, float], Colours], dissolution: float
) -> Colours:
    return sheen(*pose.across_and_down(area), dissolution)


@cached(2)
def _glow(figure: Figure, step: MotionStep, tones: Tones) -> Colours:
    # A cell is two dots by four, and the light is soft.
    x, *sizes = figure.pose(step)
    pose = Pose(x, *(max(2 * round(dots / 2), 1) for dots in sizes))
    strength = coarse((0.3 + 0.7 * figure.density) * (1 - figure.dispersal), 32)
    return tones.glow.take(
        _glow_levels(figure.area, pose, coarse(figure.manner.bloom, 8), strength)
    )


@cached(32)
def _glow_levels(area: Rect, pose: Pose, bloom: float, strength: float) -> NDArray[np.uint8]:
    across, down = pose.across_and_down(area)
    squared = across * across + np.minimum(down, 0.85 * down) ** 2
    beyond = np.minimum(np.sqrt(squared) - 0.8, 2)
    level = np.exp(beyond * beyond / -(0.36**2)) * within(0.434 - 0.294 * down, 0, 0.7)
    level += (0.3 + 0.35 * bloom) * np.exp(squared * -0.9)
    level *= _feathered(area.width, area.height)
    return np.asarray(np.minimum(level * (strength * GLOW_STEPS), GLOW_STEPS - 1), np.uint8)


@cached(4)
def _feathered(width: int, height: int) -> Floats:
    """Feather the light, or the zone would show as an edge."""
    sides = np.minimum(np.minimum(np.arange(width), np.arange(width)[::-1]) / 6, 1)
    return np.asarray(np.minimum(0.35 * np.arange(1, height + 1), 1)[:, None] * sides, np.float32)


@cached(4)
def _orbits(golem: str, count: int) -> tuple[NDArray[np.uint32], tuple[Floats, ...]]:
    turn, _, _, spark, pace = random_table(golem + "motes", MOTES)[:, :count]
    far = np.arange(count, dtype=np.float32) / MOTES  # so the outer ones go first
    # They keep clear of the hem, where they would read as a mouth.
    swing = 2.35 * (0.55 + 0.45 * spark)
    radius = 0.9 + 0.42 * far**1.6
    orbits = math.tau * turn, paces_of(pace), swing, radius, 30 * spark, 0.85 - 0.6 * far
    return _MOTE_TIERS.take(np.searchsorted([0.375, 0.65], far)), orbits


@cached(2)
def _motes(figure: Figure, step: MotionStep) -> Swarm:
    glyphs, orbits = _orbits(figure.golem, round(figure.season.motes))
    (start, pace, swing, radius, phase, light), pose = orbits, figure.pose(step)
    angle = swing * np.sin(start + pace * turn_angle(step.shimmer, 0.03))
    radius = radius + 0.05 * np.sin(wrapped(step.shimmer) * 0.6 + phase)
    x, y, light = figure.dispersed(
        pose.x + np.sin(angle) * radius * pose.half_width,
        pose.y - np.cos(angle) * radius * pose.half_height,
        (light + 0.2 * step.throb) * (1 - 0.5 * figure.season.dimming),
    )
    return Swarm(figure.area, x / 2, y / 4, glyphs, light, BODY_STEPS)
