"""The log: every event up to the moment shown, newest first, in words or raw. Never distorted."""

from bardo_proto.browsing import EventKind, Line, Notable
from bardo_viewer.body.palette import DREAM_LIT, LABEL, MARKER_COLOURS, WARNING
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.timeline import SIGNS
from bardo_viewer.body.words import moment
from bardo_viewer.paint.canvas import BOLD, KEPT, UNDERLINE, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.typeset import shorten, width_of, wrap

_TIME_COLUMNS, _KIND_COLUMNS = 15, 9
_ROOMY = 64
# Enter shows the rest.
_ROWS_OF_A_DECISION, _ROWS_IN_FOCUS = 3, 6
_INKS: dict[EventKind, int] = {"marker": MARKER_COLOURS["startle"], "turn": DREAM_LIT}


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area, lines, focus = scene.zones.content, scene.lines, scene.line_in_focus
    _draw_heading(canvas, scene, area)
    gap = 1 + (area.height >= 16)
    area = Rect(area.x, area.y + gap, area.width, area.height - gap)
    if focus is None:
        if scene.panels.lines is not None:
            wanted = f"{scene.view.kind} " if scene.view.kind else ""
            canvas.write(area.x, area.y, f"No {wanted}events so far.", LABEL, KEPT, area.width)
        return
    indent = 2 + (_TIME_COLUMNS + _KIND_COLUMNS) * (area.width >= _ROOMY)
    width, first, above = area.width - indent, lines.index(focus), 0
    while (
        first and (above := above + len(_rows(lines[first - 1], False, width))) < area.height // 2
    ):
        first -= 1
    y, day = area.y, moment(lines[first].time)[:10]
    canvas.write(scene.zones.content.x + 2, area.y - gap, day, LABEL, KEPT)
    for line in lines[first:]:
        if day != (day := moment(line.time)[:10]) and y < area.bottom:
            canvas.write(area.x + 2, y, day, LABEL, KEPT)
            y += 1
        rows = _rows(line, line is focus, width)[: max(area.bottom - y, 0)]
        if not rows:
            break
        _draw_line(canvas, scene, Rect(area.x, y, area.width, len(rows)), line, rows, indent)
        y += len(rows)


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
    canvas: Canvas, scene: Scene, box: Rect, line: Line, rows: list[str], indent: int
) -> None:
    tones, is_chosen = scene.tones, line is scene.line_in_focus
    ink = tones.speech if line.kind == "decision" else _INKS.get(line.kind, tones.plain)
    if is_chosen:
        canvas.paper[box.cells] = mix(tones.void, tones.accent, 0.14)
        canvas.write(box.x, box.y, "▸", tones.light, KEPT)
    if any(mark.position == line.position for mark in scene.panels.bookmarks):
        canvas.write(
            box.x + (_TIME_COLUMNS if indent > 2 else 1), box.y, *SIGNS[Notable.BOOKMARK], KEPT
        )
    if indent > 2:
        canvas.write(box.x + 2, box.y, moment(line.time)[11:], LABEL, KEPT)
        kind_ink = LABEL if ink == tones.plain else ink
        canvas.write(box.x + 2 + _TIME_COLUMNS, box.y, line.kind, kind_ink, KEPT)
    sought = (scene.view.search or "").lower()
    for y, row in enumerate(rows, box.y):
        canvas.write(box.x + indent, y, row, ink, KEPT)
        if sought and (at := row.lower().find(sought)) >= 0:
            x, hit = box.x + indent + width_of(row[:at]), row[at : at + len(sought)]
            canvas.write(x, y, hit, tones.light, KEPT | BOLD | UNDERLINE)
    canvas.hotspots.append((box, f"open {line.position}"))


def _draw_heading(canvas: Canvas, scene: Scene, area: Rect) -> None:
    view, status = scene.view, scene.panels.status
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
