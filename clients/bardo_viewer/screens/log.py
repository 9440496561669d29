"""The log: every event up to the moment shown, newest first, in words or raw. Never distorted."""

from bardo_proto.model.log_browsing import EventKind, Line, Notable
from bardo_viewer.body.cache_keys import ByIdentity
from bardo_viewer.body.palette import DREAM_LIT, LABEL, MARKER_COLOURS, WARNING, Tones
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.time_and_history_text import moment
from bardo_viewer.body.timeline import SIGNS
from bardo_viewer.model.commands import OpenEvent
from bardo_viewer.model.view_state import View
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, KEPT, UNDERLINE, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.sprites import paste
from bardo_viewer.paint.typeset import shorten, width_of, wrap
from bardo_viewer.screens.screen import Screen

_TIME_COLUMNS = 15
_KIND_COLUMNS = 9
_ROOMY = 64
# Enter shows the rest.
_ROWS_OF_A_DECISION = 3
_ROWS_IN_FOCUS = 6
_INKS: dict[EventKind, int] = {"marker": MARKER_COLOURS["startle"], "turn": DREAM_LIT}


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area = scene.zones.content
    page = scene.panels.lines
    focus = scene.line_in_focus
    _draw_heading(canvas, scene, area)
    gap = 1 + (area.height >= 16)
    below = Rect(area.x, area.y + gap, area.width, max(area.height - gap, 0))
    if page is None:
        return
    if focus is None:
        wanted = f"{scene.view.kind} " if scene.view.kind else ""
        canvas.write(below.x, below.y, f"No {wanted}events so far.", LABEL, KEPT, below.width)
        return
    shown = ByIdentity(page.lines), scene.lines[0].position, focus.position
    marked = frozenset(mark.position for mark in scene.panels.bookmarks)
    day, listing = _listing(below, *shown, marked, (scene.view.search or "").lower(), scene.tones)
    canvas.write(area.x + 2, area.y, day, LABEL, KEPT)
    paste(canvas, below, listing, paper=True)
    canvas.hotspots += listing.hotspots


@cached(1)
def _listing(
    area: Rect,
    page: ByIdentity[list[Line]],
    newest: int,
    focus: int,
    marked: frozenset[int],
    sought: str,
    tones: Tones,
) -> tuple[str, Canvas]:
    """Give the day of its first line, and the lines."""
    lines = [line for line in page.value if line.position <= newest]
    listing = Canvas(area.width, area.height, tones.void)
    indent = 2 + (_TIME_COLUMNS + _KIND_COLUMNS) * (area.width >= _ROOMY)
    width = area.width - indent
    first = [line.position for line in lines].index(focus)
    above = 0
    while (
        first and (above := above + len(_rows(lines[first - 1], False, width))) < area.height // 2
    ):
        first -= 1
    y = 0
    days = [moment(lines[first].time)[:10]]
    for line in lines[first:]:
        if (day := moment(line.time)[:10]) != days[-1]:
            days.append(day)
            listing.write(2, y, day, LABEL, KEPT)
            y += 1
        if not (rows := _rows(line, line.position == focus, width)[: max(area.height - y, 0)]):
            break
        if line.position == focus:
            listing.paper[y : y + len(rows)] = mix(tones.void, tones.accent, 0.14)
            listing.write(0, y, "▸", tones.light, KEPT)
        if line.position in marked:
            listing.write(_TIME_COLUMNS if indent > 2 else 1, y, *SIGNS[Notable.BOOKMARK], KEPT)
        _draw_line(listing, tones, (indent, y), line, rows, sought)
        spot = Rect(area.x, area.y + y, area.width, len(rows))
        listing.hotspots.append((spot, OpenEvent(line.position)))
        y += len(rows)
    return days[0], listing


def _rows(line: Line, in_focus: bool, width: int) -> list[str]:
    most = _ROWS_IN_FOCUS if in_focus else _ROWS_OF_A_DECISION if line.kind == "decision" else 1
    # Cut first, since measuring a long text is slow, and only its start is shown.
    text = line.text[: 2 * width * most]
    return [shorten(text, width)] if most == 1 else _wrapped(text, width, most)


def _wrapped(text: str, width: int, most: int) -> list[str]:
    rows = [*wrap(text, width)] or [""]
    return (
        rows
        if len(rows) <= most
        else [*rows[: most - 1], shorten(" ".join(rows[most - 1 :]), width)]
    )


def _draw_line(
    canvas: Canvas, tones: Tones, at: tuple[int, int], line: Line, rows: list[str], sought: str
) -> None:
    indent, top = at
    ink = tones.speech if line.kind == "decision" else _INKS.get(line.kind, tones.plain)
    if indent > 2:
        canvas.write(2, top, moment(line.time)[11:], LABEL, KEPT)
        canvas.write(2 + _TIME_COLUMNS, top, line.kind, LABEL if ink == tones.plain else ink, KEPT)
    for y, row in enumerate(rows, top):
        canvas.write(indent, y, row, ink, KEPT)
        if sought and (found := row.lower().find(sought)) >= 0:
            x = indent + width_of(row[:found])
            hit = row[found : found + len(sought)]
            canvas.write(x, y, hit, tones.light, KEPT | BOLD | UNDERLINE)


def _draw_heading(canvas: Canvas, scene: Scene, area: Rect) -> None:
    view = scene.view
    status = scene.panels.status
    title = f"{view.kind or 'all'} events, {'raw' if view.other_side else 'in words'}"
    title += " · held: esc follows again" * (view.selected is not None)
    x = area.x + 2 + _TIME_COLUMNS
    x = canvas.write(
        x, area.y, shorten(title, max(area.right - x, 0)), scene.tones.plain, KEPT | BOLD
    )
    names = ("refused", "late", "missing", "dropped") if status else ()
    lost = ", ".join(f"{count:,} {name}" for name in names if (count := getattr(status, name)))
    if lost := shorten(lost, max(area.right - x - 2, 0)):
        canvas.write(area.right - len(lost), area.y, lost, WARNING, KEPT)


def _scroll(scene: Scene, steps: int) -> None:
    if scene.line_in_focus and (page := scene.panels.lines):
        index = scene.lines.index(scene.line_in_focus) + steps
        follows = index < 0 and not page.more_newer
        line = scene.lines[min(max(index, 0), len(scene.lines) - 1)]
        scene.view.selected = None if follows else line.position


def _key_bar(view: View) -> dict[str, str]:
    names = "hearth", "bookmark", "copy", "pause", "flip", "filter", "numbers", "search"
    words = {"flip": "words" if view.other_side else "raw", "numbers": "open"}
    return dict.fromkeys(names, "") | words


SCREEN = Screen(
    "l",
    "Log: every event",
    draw,
    own_keys={"enter": OpenEvent()},
    key_bar=_key_bar,
    scroll=_scroll,
    is_never_distorted=True,
    lists_events=True,
)
