"""Light is added to the paper: over an area, in a pool, or cell by cell."""

from typing import Protocol

import numpy as np

from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import ASH
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.array_types import Codes, Indices
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, pick, ramp
from bardo_viewer.paint.easing import within

_SHIFTS = np.array([16, 8, 0], np.uint32)
_PLACES = np.uint32(1) << _SHIFTS
_Cells = tuple[slice, slice]


@cached(8)
def edge_fade(width: int, height: int) -> Floats:
    """Fade from 0 at an area's edge to 1 a little way in, or its light would show as a box."""
    columns, rows = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)
    across = np.minimum(np.minimum(columns, columns[::-1]) / 7 + 0.1, 1)
    return np.asarray(np.minimum(np.minimum(rows, rows[::-1]) / 3 + 0.25, 1)[:, None] * across)


def light_area(canvas: Canvas, area: Rect, light: Colours) -> None:
    add_light(canvas.paper[area.cells], light)


def add_light(paper: Colours, light: Colours) -> None:
    """A channel stops at its top, or it would carry into the next."""
    channels = paper.view(np.uint8)
    channels += np.minimum(light.view(np.uint8), ~channels)


def packed(parts: Floats) -> Colours:
    """Pack red, green and blue, which lie along the last axis."""
    return within(parts + 0.5, 0, 255).astype(np.uint32) @ _PLACES


def unpacked(colours: Colours) -> Floats:
    return (colours[..., None] >> _SHIFTS & 255).astype(np.float32)


def fade_ramp(void: int, colour: int, most: float = 1.0, steps: int = 24) -> Colours:
    return ramp([void, mix(void, colour, round(most, 2))], steps)


def distances(width: int, height: int, x: float, y: float) -> Floats:
    """Measure in dots, from a place to each cell."""
    across = np.arange(width, dtype=np.float32) * 2 + np.float32(1 - x)
    down = np.arange(height, dtype=np.float32)[:, None] * 4 + np.float32(2 - y)
    return np.asarray(np.sqrt(across * across + down * down))


@cached(48)
def radial_light(width: int, height: int, x: float, y: float, radius: float, colour: int) -> Codes:
    light = np.maximum(1 - distances(width, height, x, y) / max(radius, 1), 0)
    return pick(fade_ramp(0, colour, 0.26), light**1.5)


def lighten(paper: Codes, light: Codes) -> None:
    """Keep the lighter of each channel, so that two lights blend."""
    channels = paper.view(np.uint8)
    np.maximum(channels, light.view(np.uint8), out=channels)


class _Fading(Protocol):
    @property
    def is_stale(self) -> bool: ...


def hue_unless_stale(scene: _Fading, hue: int) -> int:
    return mix(hue, ASH, 0.8) if scene.is_stale else hue


def add_pool(paper: Colours, within: Rect, at: Rect, void: int, hue: int, gain: float) -> None:
    if gain > 0 and (overlap := _overlap(paper.shape, within, at)):
        under = paper[overlap[0]]
        np.maximum(under, _pool(at.width, at.height, void, hue, gain)[overlap[1]], out=under)


@cached(64)
def _overlap(shape: tuple[int, ...], within: Rect, at: Rect) -> tuple[_Cells, _Cells] | None:
    """Give what can be seen of a pool: its cells on the paper, and the same in the pool."""
    left, top = at.x - at.width, at.y - at.height
    x, y = max(left, within.x, 0), max(top, within.y, 0)
    right = min(at.x + at.width + 1, within.right, shape[1])
    seen = Rect(x, y, right - x, min(at.y + at.height + 1, within.bottom, shape[0]) - y)
    return None if seen.empty else (seen.cells, seen._replace(x=x - left, y=y - top).cells)


@cached(160)
def _pool(across: int, down: int, void: int, hue: int, gain: float) -> Colours:
    return pick(ramp([void, mix(void, hue, 0.3)], 24), _falloff(across, down) * gain)


@cached(16)
def _falloff(across: int, down: int) -> Floats:
    x = np.arange(-across, across + 1, dtype=np.float32) / (across + 1)
    y = np.arange(-down, down + 1, dtype=np.float32)[:, None] / (down + 1)
    return np.maximum(1 - x * x - y * y, 0) ** 2


def light_pool(
    canvas: Canvas, scene: Scene, within: Rect, at: Rect, hue: int, gain: float = 1.0
) -> None:
    """Add a pool of light. `at` holds its centre and its half-axes, in cells of the canvas."""
    add_pool(
        canvas.paper,
        within,
        at,
        scene.tones.void,
        hue_unless_stale(scene, hue),
        round(gain * 8) / 8,
    )


def light_cells(canvas: Canvas, cells: Indices, light: Colours) -> None:
    """Light these cells' paper, which is left nowhere darker than it was."""
    paper = canvas.paper.reshape(-1)
    lighten(lit := paper.take(cells.ravel()), light.ravel())
    paper[cells.ravel()] = lit
