"""Mortality: the three clocks, the course that each has run, and where it points."""

import math
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from bardo_proto.model.snapshot import CLOCKS, ChartPoint
from bardo_viewer.body.cache_keys import ByIdentity
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import CLOCK_COLOURS, LABEL
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.time_and_history_text import ending_words, rough_duration
from bardo_viewer.draw.captions import caption
from bardo_viewer.paint import braille
from bardo_viewer.paint.cached_layers import NO_MARKS, Marks, marks_of
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, KEPT, Canvas, Rect
from bardo_viewer.paint.colour import mix, ramp
from bardo_viewer.paint.typeset import shorten
from bardo_viewer.screens import mortality_inside
from bardo_viewer.screens.screen import Screen

_TAKES = {"economic": "takes space", "epistemic": "takes words", "stochastic": "takes stability"}
_LABEL_COLUMNS = 17
# The future is nearly blank, so it gets only this share of the room that the past does.
_MOST_AHEAD = 0.25
_SHADES = 6
_STEPS_ACROSS = 256
# The first moment, the present, and the projected end.
_Times = tuple[float, float, float | None]


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area = scene.zones.content
    seen = scene.snapshot
    if seen is None:
        return
    vitality = "vitality absent" if seen.vitality is None else f"vitality {seen.vitality:.2f}"
    canvas.write(
        area.x,
        area.y,
        shorten(f"{ending_words(seen)} · {vitality}", area.width),
        scene.tones.plain,
        KEPT,
    )
    points = scene.panels.chart.points if scene.panels.chart else []
    start = points[0].time if points else seen.time
    now = seen.time - (seen.dead_s or 0)
    ahead_s = min(seen.ends_in_s or 0.0, (now - start) * _MOST_AHEAD)
    top = area.y + 1 + (area.height > 12)
    rows = max((area.bottom - 1 - top) // 3, 1)
    labels = _LABEL_COLUMNS if area.width >= 50 else 11
    plot = Rect(area.x + labels, top, area.width - labels, max(rows - 1, 1))
    for index, clock in enumerate(CLOCKS):
        band = Rect(plot.x, top + index * rows, plot.width, plot.height)
        if band.bottom > area.bottom:
            return
        value = getattr(seen.clocks, clock)
        words = [clock, "absent" if value is None else f"{value:.2f}", _TAKES[clock]]
        if band.height == 1:
            words = [f"{clock[:3]} {words[1]}"]
        for row, (word, ink) in enumerate(
            zip(words, (CLOCK_COLOURS[clock], scene.tones.plain, LABEL), strict=False)
        ):
            if row < band.height and len(word) < labels:
                canvas.write(area.x, band.y + row, word, ink, KEPT | BOLD * (row == 0))
        if value is not None and now > start:
            times = _in_steps(start, now, seen.ends_in_s, index)
            marks = _course(
                band, canvas.width, clock, ByIdentity(points), times, seen.ends_by == clock
            )
            void = scene.tones.void
            colour = CLOCK_COLOURS[clock]
            shades = [colour, mix(void, colour, 0.42), mix(void, colour, 0.28)]
            marks.draw(canvas, ramp(shades, _SHADES))
    if now > start and plot.width >= 24:
        y = min(top + 3 * rows - (rows > 1), area.bottom - 1)
        present = (now - start) / (now + ahead_s - start)
        canvas.write(plot.x, y, f"{rough_duration(seen.time - start)} ago", LABEL, KEPT)
        canvas.write(
            plot.x + round(present * plot.width) - 3,
            y,
            "end" if seen.dead_s else "now",
            LABEL,
            KEPT,
        )
        if ahead_s:
            label = f"{'† ' if ahead_s == seen.ends_in_s else ''}in {rough_duration(ahead_s)}"
            caption(canvas, area, plot.right, y, label, LABEL, KEPT)


def _in_steps(start: float, now: float, ends_in_s: float | None, turn: int) -> _Times:
    """The present moves on by under a dot at a time, and in each chart on a frame of its own."""
    step_s = 2.0 ** math.floor(math.log2((now - start) / _STEPS_ACROSS))
    shown = (math.floor(now / step_s - turn / 3) + turn / 3) * step_s
    return start, shown, round((now + ends_in_s) / step_s) * step_s if ends_in_s else None


@cached(3)
def _known(points: ByIdentity[list[ChartPoint]], clock: str) -> tuple[Floats, Floats]:
    """Give times and values."""
    value_of = attrgetter(clock)
    known = [point for point in points.value if value_of(point) is not None]
    return np.array([point.time for point in known]), np.array([*map(value_of, known)])


@cached(2)
def _patterns(height: int) -> NDArray[np.uint8]:
    """Give the bits of a column of dots, for each row of cells.

    They depend on the column's place among four, on whether it is past, and on its line's row.
    """
    column, is_past, line, row = np.ogrid[:4, :2, : height * 4 + 1, : height * 4]
    dots = (row == line) | ((row == height * 4 - 1) & (column == 0))
    dots = dots | is_past & ((row == line + 1) | ((row > line) & ((row + column) % 2 == 0)))
    bits = dots.reshape(4, -1, height, 4) @ [1, 4, 16, 64] << column[..., 0] % 2
    return np.asarray(bits.reshape(-1, height), np.uint8)


@cached(3)
def _course(
    area: Rect,
    width: int,
    clock: str,
    points: ByIdentity[list[ChartPoint]],
    times: _Times,
    is_projected: bool,
) -> Marks:
    (start, now, end), (moments, values) = times, _known(points, clock)
    if area.empty or not len(values):
        return NO_MARKS
    until = min(max(end or now, now), now + (now - start) * _MOST_AHEAD)
    when = start + np.arange(area.width * 2) * ((until - start) / max(area.width * 2 - 1, 1))
    when[-1] = until
    level = np.interp(when, moments, values, left=np.nan)
    ahead = when.searchsorted(now, "right")
    level[ahead:] = np.nan
    if is_projected and end and end > now:  # dotted, since it is only a projection
        dotted = slice(-(-ahead // 3) * 3, None, 3)
        level[dotted] = values[-1] * (1 - (when[dotted] - now) / (end - now))
    rows = area.height * 4
    surface = ((1 - level) * (rows - 1)).astype(np.float32)
    # Where there is no line, it is taken to be just under the chart.
    pattern = np.maximum(np.fmin(np.rint(surface), rows), 0).astype(np.intp)
    pattern += (np.arange(len(pattern)) & 3) * (2 * rows + 2)
    pattern[:ahead] += rows + 1
    bits = _patterns(area.height).take(pattern, axis=0)
    glyphs = braille.GLYPHS_IN_ORDER.take((bits[::2] | bits[1::2]).T)
    tops = np.arange(0, rows, 4, dtype=np.float32)[:, None]
    depth = np.fmin(tops - np.fmin(surface[::2], surface[1::2]), 12) / 12
    return marks_of(area, width, glyphs, depth, _SHADES)


SCREEN = Screen("f", "Mortality: its fate", draw, mortality_inside.draw, needs_chart=True)
