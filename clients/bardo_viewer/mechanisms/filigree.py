"""Fine work in several colours: dots for line and motion, and lamps in the paper behind them."""

import math
from functools import lru_cache

import numpy as np

from bardo_proto.atlas.episode import Episode
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import ASH
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.turns import Turn, step_of
from bardo_viewer.paint import braille
from bardo_viewer.paint.canvas import URGENT, Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, pick, ramp
from bardo_viewer.paint.layers import marks_of
from bardo_viewer.paint.typeset import shorten, typeset

_LEVELS, _MOST_HUES = 12, 32
WHITE = 0xF4ECEC
# Older than any animation, and small enough to do sums with.
LONG_AGO_S = 1e6


class Dots:
    """Gathers points, given in dots within an area, to draw them in one pass."""

    def __init__(self, scene: Scene, area: Rect, hues: tuple[int, ...]) -> None:
        self._area, self._parts = area, list[Floats]()
        hues = tuple(living(scene, hue) for hue in hues) if scene.is_stale else hues
        self._inks = _inks(scene.tones.void, hues)

    def add(self, x: Floats, y: Floats, light: Floats | float, hue: Floats | int = 0) -> None:
        """`x` has the full shape. Light is in 0..1, and a hue is at its purest at two thirds."""
        part = np.empty((4, *x.shape), np.float32)
        part[0], part[1], part[2], part[3] = x, y, light, hue
        self._parts.append(part.reshape(4, -1))

    def draw(self, canvas: Canvas) -> None:
        if self._parts and not self._area.empty and canvas.holds(self._area):
            x, y, light, hue = np.concatenate(self._parts, axis=1)
            level = np.floor(np.minimum(light, 0.99) * _LEVELS)
            shade = (level * _MOST_HUES + hue) * (level > 0)  # so a cell takes its brightest dot's
            glyphs, lit = braille.scatter(x, y, shade, self._area.width, self._area.height)
            marks_of(self._area, canvas.width, glyphs, lit, 1).draw(canvas, self._inks)


@lru_cache(maxsize=16)
def _inks(void: int, hues: tuple[int, ...]) -> Colours:
    table = np.zeros((_LEVELS, _MOST_HUES), np.uint32)
    for index, hue in enumerate(hues):
        table[:, index] = ramp([void, mix(void, hue, 0.55), hue, mix(hue, WHITE, 0.6)], _LEVELS)
    return table


def living(scene: Scene, hue: int) -> int:
    return mix(hue, ASH, 0.8) if scene.is_stale else hue


def shine(
    canvas: Canvas, scene: Scene, within: Rect, at: Rect, hue: int, gain: float = 1.0
) -> None:
    """A pool of light. `at` holds its centre and its half-axes, in cells of the canvas."""
    left, top = at.x - at.width, at.y - at.height
    x, y = max(left, within.x, 0), max(top, within.y, 0)
    right = min(at.x + at.width + 1, within.right, canvas.width)
    bottom = min(at.y + at.height + 1, within.bottom, canvas.height)
    if x < right and y < bottom and (gain := round(gain * 8) / 8) > 0:
        pool = _pool(at.width, at.height, scene.tones.void, living(scene, hue), gain)
        paper = canvas.paper[y:bottom, x:right]
        np.maximum(paper, pool[y - top : bottom - top, x - left : right - left], out=paper)


@lru_cache(maxsize=160)
def _pool(across: int, down: int, void: int, hue: int, gain: float) -> Colours:
    return pick(ramp([void, mix(void, hue, 0.3)], 24), _falloff(across, down) * gain)


@lru_cache(maxsize=16)
def _falloff(across: int, down: int) -> Floats:
    x = np.arange(-across, across + 1, dtype=np.float32) / (across + 1)
    y = np.arange(-down, down + 1, dtype=np.float32)[:, None] / (down + 1)
    return np.maximum(1 - x * x - y * y, 0) ** 2


@lru_cache(maxsize=64)
def spread(count: int) -> Floats:
    """Evenly from 0 to just short of 1. Shared, so never write to it."""
    return np.arange(count, dtype=np.float32) / np.float32(max(count, 1))


@lru_cache(maxsize=4)
def globe(count: int, clock: float) -> tuple[Floats, Floats, Floats]:
    """Points spread over a turning unit sphere: across, up, and toward the viewer."""
    up = spread(count) * 2 - 1 + 1 / max(count, 1)
    angle, girth = spread(count) * (count * 2.39996) + clock * 0.6, np.sqrt(1 - up * up)
    return girth * np.sin(angle), up, girth * np.cos(angle)


def clock_of(scene: Scene) -> float:
    """Ambient time, small enough for single precision. Rates that are tenths wrap unseen."""
    return 0.0 if scene.is_stale else step_of(scene, Turn.BODY).shimmer % (100 * math.tau)


def age_of(scene: Scene, time: float) -> float:
    """Without motion, everything has already arrived."""
    return scene.time - time if scene.moves and not scene.is_stale else LONG_AGO_S


def left_of(scene: Scene, episode: Episode) -> float:
    """Without motion, nothing is on its way out."""
    has_end = episode.until and scene.moves and not scene.is_stale
    return (episode.until or 0) - scene.time if has_end else LONG_AGO_S


def smooth(value: float, start: float = 0.0, end: float = 1.0) -> float:
    share = min(max((value - start) / (end - start), 0.0), 1.0)
    return share * share * (3 - 2 * share)


def in_turn(times: list[float], gap_s: float) -> list[float]:
    """What happened within milliseconds is shown one after another."""
    turns, turn = [], -math.inf
    for time in times:
        turns.append(turn := max(time, turn + gap_s))
    return turns


def caption(
    canvas: Canvas, area: Rect, centre: int, y: int, text: str, ink: int, style: int = URGENT
) -> None:
    """As near to centred as stays within the area."""
    if text and area.y <= y < area.bottom:
        run = typeset(text)
        run = run if len(run.codes) <= area.width else typeset(shorten(text, area.width))
        width = len(run.codes)
        canvas.place(min(max(centre - width // 2, area.x), area.right - width), y, run, ink, style)
