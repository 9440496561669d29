"""Plots with axes, and bars. Series differ in their marks as well as in colour."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bardo_proto.model.explanation_pages import Plot
from bardo_viewer.paint import braille
from bardo_viewer.paint.braille import Floats
from bardo_viewer.paint.canvas import KEPT, Canvas, Rect
from bardo_viewer.paint.typeset import shorten, width_of

INKS = (0xCC90A8, 0xC8B890, 0x8C9CD0, 0x80B098, 0xD09060)
AXIS = 0x584858
FIGURES = 0x8C788A
_MARKS = "•o×+◇"
# Of a line, how many dots in how many are drawn; and its sample in the legend.
_DASHES = ((1, 1, "⠒⠒⠒"), (4, 7, "⠒⠂⠒"), (1, 3, "⠂⠐⠀"), (8, 14, "⠒⠒⠀"), (2, 6, "⠒⠀⠒"))
_FILLS = "⣿⢕⠭⡇⠡"
# Short of the full height, or those of neighbouring rows would run together.
_LEVELS = "▁▂▃▄▅▆"
# More points than this would be a blot of marks, so they are single dots.
_CROWD = 60
_LARGEST = 1e150
_Range = tuple[float, float]


def draw_plot(canvas: Canvas, area: Rect, plot: Plot, ink: int | None = None) -> None:
    """The top row holds the y label and the legend, and the last two the x axis."""
    data = [_finite(series.x, series.y) for series in plot.series]
    if not any(len(x) for x, _ in data) or area.height < 5 or area.width < 20:
        why = "No room to plot." if any(len(x) for x, _ in data) else "Nothing to plot."
        canvas.write(area.x, area.y, why, FIGURES, KEPT, area.width)
        return
    across, up = _ranges(plot.kind, *(np.concatenate(axis) for axis in zip(*data, strict=True)))
    rows = area.height - 3
    ticks = dict(zip((rows - 1, 0), _figures(*up), strict=True))
    if rows >= 7:
        ticks[rows // 2] = _figures(*up, up[1] - (up[1] - up[0]) * (rows // 2 + 0.5) / rows)[2]
    margin = min(max(map(len, ticks.values())) + 2, area.width // 2)
    columns = area.width - margin
    if plot.kind == "diagram":
        columns = min(columns, max(rows * 4, 30))
    field = Rect(area.x + margin, area.y + 1, columns, rows)
    _draw_axes(canvas, field, ticks, _figures(*across), plot.x_label)
    if plot.kind == "diagram":
        _draw_line(canvas, field, np.array([0.0, 1.0]), np.array([0.0, 1.0]), (1, 3), AXIS)
    legend_x = canvas.write(area.x, area.y, shorten(plot.y_label, area.width // 2), FIGURES, KEPT)
    legend_x = max(legend_x + 3, field.x)
    for index, (series, (x, y)) in enumerate(zip(plot.series, data, strict=True)):
        look = index % len(INKS)
        x = _share(x, across)
        y = _share(y, up)
        colour = ink or INKS[look]
        if plot.kind == "bars":
            zero = float(_share(np.zeros(1), up)[0])
            _draw_columns(canvas, field, x, y, zero, (index, len(data)), colour)
            sample = _FILLS[look] * 2
        elif plot.kind == "line" and len(x) > 1:
            _draw_line(canvas, field, x, y, _DASHES[look][:2], colour)
            sample = _DASHES[look][2]
        elif index == 0 and len(x) > _CROWD and plot.kind != "diagram":
            _draw_dots(canvas, field, x, y, colour)
            sample = "⠢"
        else:
            sample = _MARKS[look]
            cells = (
                field.bottom - 1 - np.minimum(y * rows, rows - 1).astype(np.intp),
                field.x + np.minimum(x * columns, columns - 1).astype(np.intp),
            )
            canvas.glyph[cells], canvas.ink[cells] = ord(sample), colour
        if len(data) > 1 and (room := area.right - legend_x - len(sample) - 1) > 1:
            legend_x = canvas.write(legend_x, area.y, sample, colour, KEPT) + 1
            name = shorten(series.name, max(room // (len(data) - index), min(room, 8)))
            legend_x = canvas.write(legend_x, area.y, name, FIGURES, KEPT) + 2
    canvas.style[field.cells] = KEPT


def sparkline(trail: Sequence[float | None], width: int) -> str:
    """Draw the latest values, between their own least and greatest. A gap stays a gap."""
    shown = trail[-width:] if width > 0 else []
    known = [value for value in shown if value is not None and abs(value) < _LARGEST]
    low, span = (min(known), max(known) - min(known)) if known else (0.0, 0.0)
    return "".join(
        _LEVELS[round((value - low) / span * 5) if span else 1]
        if value is not None and value in known
        else " "
        for value in shown
    )


def draw_bar(canvas: Canvas, area: Rect, value: float, signed: bool, ink: int) -> None:
    """Draw a value in 0..1 from the left, or in -1..1 from the middle."""
    zero = area.width // 2 if signed else 0
    room = zero if signed and value < 0 else area.width - zero - signed
    length = min(math.ceil(min(abs(value), 1) * room - 0.25), room) if math.isfinite(value) else 0
    canvas.write(area.x, area.y, "·" * area.width, AXIS, KEPT)
    start = zero - length if value < 0 else zero + signed
    canvas.write(area.x + start, area.y, "━" * length, ink, KEPT)
    canvas.write(area.x + zero, area.y, "│" * signed, FIGURES, KEPT)


def _finite(x: list[float], y: list[float]) -> tuple[Floats, Floats]:
    points = np.array([x[: len(y)], y[: len(x)]], np.float64)
    points = points[:, (np.abs(points) < _LARGEST).all(axis=0)]
    return points[0], points[1]


def _ranges(kind: str, x: Floats, y: Floats) -> tuple[_Range, _Range]:
    if kind == "diagram":
        x = y = np.concatenate([x, y, [0.0]])
    elif kind == "bars":
        y = np.append(y, 0.0)
    return _range(x), _range(y)


def _range(values: Floats) -> _Range:
    low, high = float(values.min()), float(values.max())
    room = 0.0 if high - low > 1e-12 * abs(high) else abs(high) / 2 or 1.0
    return low - room, high + room


def _share(values: Floats, of: _Range) -> Floats:
    return np.clip((values - of[0]) / (of[1] - of[0]), 0, 1)


def _figures(*values: float) -> list[str]:
    """Write values with as many digits as it takes to tell them apart."""
    for digits in range(3, 14):
        written = [
            f"{value:,.{digits - 3}f}" if 1000 <= abs(value) < 1e7 else f"{value + 0.0:.{digits}g}"
            for value in values
        ]
        if len(set(written)) == len(written):
            break
    return written


def _draw_axes(
    canvas: Canvas, field: Rect, ticks: dict[int, str], ends: list[str], label: str
) -> None:
    for row in range(field.height):
        canvas.write(field.x - 1, field.y + row, "┤" if row in ticks else "│", AXIS, KEPT)
        if tick := ticks.get(row):
            canvas.write(field.x - 2 - len(tick), field.y + row, tick, FIGURES, KEPT)
    canvas.write(field.x - 1, field.bottom, "└" + "─" * field.width, AXIS, KEPT)
    y = field.bottom + 1
    room = field.width - 2 * max(map(len, ends)) - 2
    if room >= 0:
        canvas.write(field.x, y, ends[0], FIGURES, KEPT)
        canvas.write(field.right - len(ends[1]), y, ends[1], FIGURES, KEPT)
        label = shorten(label, room)
        canvas.write(field.x + (field.width - width_of(label)) // 2, y, label, FIGURES, KEPT)


def _draw_dots(canvas: Canvas, field: Rect, x: Floats, y: Floats, ink: int) -> None:
    x, y = x * (field.width * 2 - 1) + 0.5, (1 - y) * (field.height * 4 - 1) + 0.5
    _overlay(
        canvas, field, braille.scatter(x, y, np.ones(len(x)), field.width, field.height)[0], ink
    )


def _overlay(canvas: Canvas, field: Rect, glyphs: NDArray[np.uint32], ink: int) -> None:
    under = canvas.glyph[field.cells]
    canvas.stamp(field, glyphs | under * ((under >> 8 == braille.BLANK >> 8) & (glyphs > 0)), ink)


def _draw_line(
    canvas: Canvas, field: Rect, x: Floats, y: Floats, dash: tuple[int, int], ink: int
) -> None:
    steps = np.maximum(np.abs(np.diff(x)) * field.width * 2, np.abs(np.diff(y)) * field.height * 4)
    way = np.concatenate([[0], np.cumsum(steps)])
    along = np.append(np.arange(0, way[-1], max(way[-1] / 50_000, 0.5)), way[-1])
    along = along[along % dash[1] < dash[0]]
    _draw_dots(canvas, field, np.interp(along, way, x), np.interp(along, way, y), ink)


def _draw_columns(
    canvas: Canvas, field: Rect, x: Floats, y: Floats, zero: float, place: tuple[int, int], ink: int
) -> None:
    (index, count), (rows, columns) = place, (field.height * 4, field.width * 2)
    gaps = np.diff(np.unique(x))
    gap = float(gaps.min()) if len(gaps) else 0.25
    slot = columns * gap / (1 + gap)
    thickness = max(int(min(slot * 0.8, 16) / count), 1)
    dots = np.zeros((rows, columns), np.bool_)
    for across, up in zip(x.tolist(), y.tolist(), strict=True):
        left = int(across * (columns - slot) + slot / 2 + (index - count / 2) * thickness)
        left = min(max(left, 0), columns - 1)
        top, bottom = sorted(round((1 - level) * (rows - 1)) for level in (up, zero))
        dots[top : bottom + 1, left : left + thickness] = True
    glyphs = braille.from_bitmap(dots)
    filled = glyphs & ord(_FILLS[index % len(_FILLS)])
    _overlay(canvas, field, np.where(filled > braille.BLANK, filled, glyphs), ink)
