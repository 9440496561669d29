"""A page of the deep dive, laid out once for a size: its picture, and where the cursor stops."""

import math
import re
from collections.abc import Callable
from itertools import accumulate
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

from bardo_proto import wire
from bardo_proto.model import explanation_pages
from bardo_viewer.body.fixed_colours import PLAIN, RAISED
from bardo_viewer.body.palette import BONE, LABEL, ROSE_BRIGHT, WARNING
from bardo_viewer.model.view_state import Dive
from bardo_viewer.paint.ascii import spell
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, KEPT, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.plots import AXIS, FIGURES, INKS, draw_plot
from bardo_viewer.paint.typeset import shorten, width_of, wrap

LINKED = "›"
_SHADES = "·░▒▓█"
_SCROLL_ROWS = 3
_MOST_ROWS = 2000
_GAP = 2
_FIGURE = re.compile(r"[-+−]?[\d.,]+(e[-+]?\d+)?[%×]?|[–∞]?")


class CursorStop(NamedTuple):
    """A stop is the first row shown, and the chosen row with its link, if any."""

    top: int
    row: int | None = None
    link: str | None = None


class PageLayout(NamedTuple):
    """A layout is a page of the deep dive, drawn for one size."""

    title: str
    drawing: Canvas
    stops: list[CursorStop]
    # For each linked row, the first stop at which it is chosen.
    stop_of_row: dict[int, int]
    # For each stop, how many links the cursor has reached.
    reached: tuple[int, ...]


def layout_of(dive: Dive, width: int, shown: int, in_ascii: bool = False) -> PageLayout:
    """Lay a page out for a window of `width` by `shown`."""
    return _layout(dive, dive.answer is not None, max(width, 4), max(shown, 1), in_ascii)


@cached(8)
def _layout(dive: Dive, is_answered: bool, width: int, shown: int, in_ascii: bool) -> PageLayout:
    sheet = _Sheet(width, shown)
    answer = dive.answer
    title = dive.link
    if isinstance(answer, wire.Explanation) and answer.page:
        title = spell(answer.page.title) if in_ascii else answer.page.title
        for block in answer.page.blocks:
            sheet.add(_in_ascii(block) if in_ascii else block)
    elif isinstance(answer, wire.Failure):
        sheet.prose(f"This cannot be shown: {answer.message}", WARNING)
    else:
        sheet.prose("There is no page for this." if is_answered else "Working it out…", LABEL)
    drawing = sheet.drawn()
    stops = _stops(sheet.links, drawing.height, shown)
    chosen = {stop.row: at for at, stop in reversed([*enumerate(stops)]) if stop.row is not None}
    firsts = set(chosen.values())
    reached = tuple(accumulate(int(at in firsts) for at in range(len(stops))))
    return PageLayout(title, drawing, stops, chosen, reached)


def _in_ascii(part: Any) -> Any:
    """Give any part of a page, with its mathematics in ASCII and its links as they were."""
    match part:
        case str():
            return spell(part)
        case list():
            return [*map(_in_ascii, part)]
        case explanation_pages.TableRow():
            return explanation_pages.TableRow(_in_ascii(part.cells), part.link)
        case Struct():
            return type(part)(*map(_in_ascii, astuple(part)))
    return part


def _stops(links: dict[int, str], height: int, shown: int) -> list[CursorStop]:
    """Give every linked row in turn, with steps between them so that no row goes by unseen."""
    last_top = max(height - shown, 0)
    step = min(_SCROLL_ROWS, shown)
    wanted = [
        CursorStop(min(max(row - shown * 3 // 4, 0), last_top), row, link)
        for row, link in links.items()
        if row < height
    ]
    stops = [
        wanted[0]._replace(top=0) if wanted and (wanted[0].row or 0) < shown else CursorStop(0)
    ]
    for stop in [*wanted[stops[0].row is not None :], CursorStop(last_top)]:
        while stops[-1].top + step * (stop.row is not None) < stop.top:
            top = min(stops[-1].top + step, stop.top)
            before = stops[-1]
            stops.append(before._replace(top=top) if (before.row or 0) >= top else CursorStop(top))
        if stop.row is not None:
            stops.append(stop)
    return stops


class _Sheet:
    """Blocks are measured as they come, and drawn when the height is known."""

    def __init__(self, width: int, shown: int) -> None:
        self._width = width
        self._shown = shown
        self._y = 0
        self._texts: list[tuple[int, int, str, int, int]] = []
        self._figures: list[Callable[[Canvas], None]] = []
        self.links: dict[int, str] = {}

    def add(self, block: explanation_pages.AnyBlock) -> None:
        if self._y >= _MOST_ROWS:
            return
        self._y += bool(self._y)
        match block:
            case explanation_pages.Prose():
                self.prose(block.text, PLAIN)
            case explanation_pages.Formula():
                top = self._y
                for line in block.text.splitlines():  # equations side by side part before they wrap
                    parts = re.split(" {3,}", line) if width_of(line) > self._width - 2 else [line]
                    self.prose("\n".join(parts), BONE, indent=2)
                self._texts += [(0, y, "│", AXIS, 0) for y in range(top, self._y)]
            case explanation_pages.Table():
                self._table(block)
            case explanation_pages.Plot():
                self._plot(block)
            case explanation_pages.Matrix():
                self._matrix(block)

    def prose(self, text: str, ink: int, indent: int = 0, style: int = 0) -> None:
        for paragraph in text.splitlines():
            for line in wrap(paragraph, self._width - indent) or [""]:
                self._put(indent, line, ink, style)
                self._y += 1

    def drawn(self) -> Canvas:
        canvas = Canvas(self._width, max(self._y, 1), RAISED)
        canvas.style[:] = KEPT
        for x, y, text, ink, style in self._texts:
            canvas.write(x, y, text, ink, KEPT | style)
        for draw in self._figures:
            draw(canvas)
        return canvas

    def _put(self, x: int, text: str, ink: int, style: int = 0) -> None:
        self._texts.append((x, self._y, shorten(text, max(self._width - x, 0)), ink, style))

    def _table(self, table: explanation_pages.Table) -> None:
        self.prose(table.title, ROSE_BRIGHT, style=BOLD)
        entries = table.rows[:_MOST_ROWS]
        count = max([len(table.columns), *(len(entry.cells) for entry in entries)])
        grid = [
            [*cells, *[""] * (count - len(cells))]
            for cells in (table.columns, *(entry.cells for entry in entries))
        ]
        columns = list(zip(*grid, strict=True))
        widths = [max(map(width_of, column)) for column in columns]
        are_figures = [all(map(_FIGURE.fullmatch, column[1:])) for column in columns]
        for _ in range(sum(widths) + _GAP * count - self._width):
            # Words give way before figures do.
            widest = max(range(count), key=lambda at: widths[at] - (12 if are_figures[at] else 0))
            widths[widest] = max(widths[widest] - 1, 1)
        for index, (cells, link) in enumerate(
            zip(grid, [None, *(entry.link for entry in entries)], strict=True)
        ):
            x = 0
            for cell, width, is_figure in zip(cells, widths, are_figures, strict=True):
                cell = shorten(cell, width)
                self._put(
                    x + (width - width_of(cell) if is_figure else 0),
                    cell,
                    PLAIN if index else LABEL,
                )
                x += width + _GAP
            if link:
                self.links[self._y] = link
                self._put(self._width - 1, LINKED, ROSE_BRIGHT)
            self._y += 1
        self.prose("" if entries else "None.", LABEL)

    def _plot(self, plot: explanation_pages.Plot) -> None:
        self.prose(plot.title, ROSE_BRIGHT, style=BOLD)
        tallest = 17 if plot.kind in ("diagram", "scatter") else 12
        height = min(max(self._shown - 2, 7), tallest) if any(s.x for s in plot.series) else 1
        area = Rect(0, self._y, self._width, height)
        self._figures.append(lambda canvas: draw_plot(canvas, area, plot))
        self._y += height

    def _matrix(self, matrix: explanation_pages.Matrix) -> None:
        """Each cell has its figure where there is room, and always a shade for its size."""
        self.prose(matrix.title, ROSE_BRIGHT, style=BOLD)
        names = (matrix.columns if matrix.rows is None else matrix.rows)[:_MOST_ROWS]
        sizes = [abs(v) for row in matrix.values for v in row if v is not None and math.isfinite(v)]
        greatest = max(sizes, default=0.0) or 1.0
        count = max(len(matrix.columns), 1)
        margin = min(max(map(width_of, names), default=0), self._width // 4) + 1
        cell = min(max((self._width - margin) // count, 1), 13)
        fitting = (self._width - margin) // cell
        for index, name in enumerate(matrix.columns[:fitting] if cell > 2 else ()):
            self._put(margin + index * cell, shorten(name, cell - 1), LABEL)
        self._y += cell > 2
        for name, values in zip(names, matrix.values, strict=False):
            self._put(0, shorten(name, margin - 1), LABEL)
            for index, value in enumerate(values[:fitting]):
                self._cell(margin + index * cell, cell, value, greatest)
            self._y += 1
        cut = f"; {count - fitting} more columns do not fit" * (count > fitting)
        self.prose(f"{_SHADES} from 0 to {greatest:.3g} in size{cut}", FIGURES, margin)

    def _cell(self, x: int, width: int, value: float | None, greatest: float) -> None:
        if value is None or not math.isfinite(value):
            self._put(x, "–", LABEL)
            return
        share = abs(value) / greatest
        room = max(width - 1, 1)
        ink = mix(AXIS, INKS[2 if value < 0 else 0], 0.3 + 0.7 * share)
        written = (f"{value:.{digits}g}" for digits in (3, 2, 1))
        figure = next(
            (text for text in written if len(text) <= room - 3), "−" * (value < 0 < room - 1)
        )
        shade = _SHADES[math.ceil(share * 4)] * (
            2 if len(figure) > 1 or room > 5 else room - len(figure)
        )
        self._put(x, shade, ink)
        self._put(x + len(shade) + (room > 5), figure, PLAIN)
