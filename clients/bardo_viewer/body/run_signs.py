"""Each status of a run has a large sign, which can be told by its shape alone."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bardo_proto.model.runs import Status
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import ASH
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import KEPT, Canvas, Rect

_Mask = NDArray[np.bool_]

STATUS_COLOURS: dict[Status, int] = {
    "working": 0x88A8C8,
    "waiting": 0xF0CC60,
    "stuck": 0xE89048,
    "done": 0x80B890,
    "failed": 0xF06070,
    "interrupted": 0xA8A0B0,
    "lost": ASH,
}
# These are by the bits of a cell's quarters, in reading order.
_QUARTERS = np.array([0, *map(ord, "▘▝▀▖▌▞▛▗▚▐▜▄▙▟█")], np.uint32)


def sign_width(rows: int) -> int:
    return 2 * rows + 1


def draw_sign(canvas: Canvas, x: int, y: int, rows: int, status: Status) -> None:
    area = Rect(x, y, sign_width(rows), rows)
    if rows >= 2 and canvas.holds(area):
        canvas.glyph[area.cells] = _glyphs(status, rows)
        canvas.ink[area.cells] = STATUS_COLOURS[status]
        canvas.style[area.cells] = KEPT


@cached(8)
def _glyphs(status: Status, rows: int) -> NDArray[np.uint32]:
    columns = 2 * sign_width(rows)
    across = (np.arange(columns, dtype=np.float32) + 0.5 - columns / 2) / (2 * rows)
    down = (np.arange(2 * rows, dtype=np.float32) + 0.5 - rows) / rows
    dots = _SHAPES[status](*np.meshgrid(across, down))
    bits = dots[::2, ::2] + 2 * dots[::2, 1::2] + 4 * dots[1::2, ::2] + 8 * dots[1::2, 1::2]
    return np.where(bits, _QUARTERS.take(bits), ord(" ")).astype(np.uint32)


def _stroke(x: Floats, y: Floats, half_width: float, *points: tuple[float, float]) -> _Mask:
    near = np.zeros(x.shape, np.bool_)
    for (x0, y0), (x1, y1) in pairwise(points):
        dx, dy = x1 - x0, y1 - y0
        along = np.clip(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy), 0, 1)
        near |= np.hypot(x - x0 - along * dx, y - y0 - along * dy) < half_width
    return near


def _play(x: Floats, y: Floats) -> _Mask:
    return (x > -0.7) & (np.abs(y) < (0.95 - x) * 0.6)


def _question(x: Floats, y: Floats) -> _Mask:
    hook = (-0.55, -0.6), (-0.25, -0.87), (0.3, -0.87), (0.58, -0.55), (0.05, -0.05), (0.05, 0.3)
    return np.asarray(_stroke(x, y, 0.17, *hook) | ((np.abs(x - 0.05) < 0.2) & (y > 0.72)))


def _loop(x: Floats, y: Floats) -> _Mask:
    turn = np.arctan2(y, x + 0.15)
    ring = (np.abs(np.hypot(x + 0.15, y) - 0.78) < 0.17) & ~((turn > -0.3) & (turn < 0.8))
    head = (y > -0.4) & (np.abs(x - 0.6) < (0.3 - y) * 0.85)
    return np.asarray(ring | head)


def _tick(x: Floats, y: Floats) -> _Mask:
    return _stroke(x, y, 0.2, (-0.9, 0.1), (-0.3, 0.75), (0.9, -0.8))


def _cross(x: Floats, y: Floats) -> _Mask:
    return np.asarray(np.abs(np.abs(x) - np.abs(y)) < 0.28)


def _stop(x: Floats, y: Floats) -> _Mask:
    return (np.abs(x) < 0.76) & (np.abs(y) < 0.76)


def _fading_ring(x: Floats, y: Floats) -> _Mask:
    dots = np.zeros(x.shape, np.bool_)
    for step in range(8):
        angle = step * math.tau / 8
        away = np.hypot(x - 0.85 * math.cos(angle), y - 0.85 * math.sin(angle))
        dots.flat[away.argmin()] = True
    return dots


_SHAPES: dict[Status, Callable[[Floats, Floats], _Mask]] = {
    "working": _play,
    "waiting": _question,
    "stuck": _loop,
    "done": _tick,
    "failed": _cross,
    "interrupted": _stop,
    "lost": _fading_ring,
}
