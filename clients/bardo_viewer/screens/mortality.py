"""Mortality: the three clocks, the course that each has run, and where it points."""

import numpy as np

from bardo_proto.snapshot import CLOCKS, ChartPoint, Snapshot
from bardo_viewer.body.palette import CLOCK_COLOURS, LABEL
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.words import fate, span
from bardo_viewer.paint import braille
from bardo_viewer.paint.canvas import BOLD, KEPT, Canvas, Rect
from bardo_viewer.paint.colour import mix, pick, ramp
from bardo_viewer.paint.typeset import shorten

_TAKES = {"economic": "takes space", "epistemic": "takes words", "stochastic": "takes stability"}
_LABEL_COLUMNS = 17


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area, seen = scene.zones.content, scene.snapshot
    if seen is None:
        return
    vitality = "vitality absent" if seen.vitality is None else f"vitality {seen.vitality:.2f}"
    canvas.write(
        area.x, area.y, shorten(f"{fate(seen)} · {vitality}", area.width), scene.tones.plain, KEPT
    )
    points = scene.panels.chart.points if scene.panels.chart else []
    start = points[0].time if points else seen.time
    now = seen.time - (seen.dead_s or 0)
    # The future gets at most as much room as the past.
    ahead_s = min(seen.ends_in_s or 0.0, now - start)
    top = area.y + 1 + (area.height > 12)
    rows = max((area.bottom - 1 - top) // 3, 1)
    labels = _LABEL_COLUMNS if area.width >= 50 else 11
    plot = Rect(area.x + labels, top, area.width - labels, max(rows - 1, 1))
    for index, clock in enumerate(CLOCKS):
        band = plot._replace(y=top + index * rows)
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
            _draw_course(canvas, scene, seen, band, clock, points, (start, now, now + ahead_s))
    if now > start and plot.width >= 24:
        y, present = (
            min(top + 3 * rows - (rows > 1), area.bottom - 1),
            (now - start) / (now + ahead_s - start),
        )
        canvas.write(plot.x, y, f"{span(seen.time - start)} ago", LABEL, KEPT)
        canvas.write(
            plot.x + round(present * plot.width) - 3,
            y,
            "end" if seen.dead_s else "now",
            LABEL,
            KEPT,
        )
        if (1 - present) * plot.width > 12:
            label = f"{'† ' * (ahead_s == seen.ends_in_s)}in {span(ahead_s)}"
            canvas.write(plot.right - len(label), y, label, LABEL, KEPT)


def _draw_course(
    canvas: Canvas,
    scene: Scene,
    seen: Snapshot,
    area: Rect,
    clock: str,
    points: list[ChartPoint],
    times: tuple[float, float, float],
) -> None:
    known = [
        (point.time, value) for point in points if (value := getattr(point, clock)) is not None
    ]
    if not known:
        return
    start, now, until = times
    when = np.linspace(start, until, area.width * 2)
    moments, values = np.array(known).T
    level = np.interp(when, moments, values, left=np.nan)
    past = when <= now
    level[~past] = np.nan
    if seen.ends_by == clock and seen.ends_in_s:  # dotted, since it is only a projection
        level[~past] = known[-1][1] * (1 - (when[~past] - now) / seen.ends_in_s)
        level[~past & (np.arange(len(when)) % 3 > 0)] = np.nan
    surface = (1 - level) * (area.height * 4 - 1)
    below = np.arange(area.height * 4)[:, None] - np.rint(surface)
    grain = (np.arange(area.height * 4)[:, None] + np.arange(len(when))) % 2 == 0
    floor = (np.arange(area.height * 4)[:, None] == area.height * 4 - 1) & (
        np.arange(len(when)) % 4 == 0
    )
    dots = (below == 0) | (past & ((below == 1) | ((below > 1) & grain))) | floor
    depth = np.nan_to_num(
        np.arange(area.height)[:, None] - np.fmin(surface[::2], surface[1::2]) / 4, nan=9
    )
    void, colour = scene.tones.void, CLOCK_COLOURS[clock]
    shades = ramp([colour, mix(void, colour, 0.42), mix(void, colour, 0.28)], 6)
    canvas.stamp(area, braille.from_bitmap(dots), pick(shades, np.clip(depth / 3, 0, 1)))
