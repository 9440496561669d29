"""Modals, stacked over the content. Head, gut and ground stay in view, and decay stays out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.fixed_colours import RAISED
from bardo_viewer.body.page_layout import PageLayout
from bardo_viewer.body.palette import LABEL
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.typography import draw_lines
from bardo_viewer.model.commands import Back, ChooseRow, Nothing
from bardo_viewer.model.view_state import Modal, Row
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, KEPT, SPACE, Canvas, Rect
from bardo_viewer.paint.colour import mix, scaled
from bardo_viewer.paint.hotspots import Command
from bardo_viewer.paint.sprites import paste
from bardo_viewer.paint.typeset import TextRun, shorten, typeset, width_of

# Of a deeper stack, the breadcrumb tells the rest.
MOST_DRAWN = 3
_BACKDROP = 0.4
_ABOUT_ROWS = 2
_FEWEST_LISTED = 3
_WIDEST = 72
_WIDEST_PAGE = 114


class ModalContent(NamedTuple):
    """This is what one modal shows."""

    title: str
    rows: list[Row]
    cursor: int
    # A page of the deep dive has a row for each stop of its cursor.
    leaf: PageLayout | None = None
    footer: str = ""
    # These lines describe the chosen row, under the list.
    about: tuple[str, ...] = ()


def modal_area(scene: Scene, is_page: bool = False) -> Rect:
    """Take the whole width, whatever the margins: a failing Golem must still be readable."""
    content = scene.zones.content
    zones = scene.zones
    top, bottom = (0, zones.gut.y) if content.height < 5 else (zones.head.bottom, content.bottom)
    width = min(scene.width, min(max(scene.width - 12, 76), _WIDEST_PAGE) if is_page else _WIDEST)
    return Rect((scene.width - width) // 2, top, width, max(bottom - top, 0))


def page_window(scene: Scene) -> tuple[int, int]:
    room = modal_area(scene, is_page=True)
    return room.width - 6, room.height - 2


def draw_modals(canvas: Canvas, scene: Scene, sheets: list[ModalContent]) -> None:
    room = modal_area(scene)
    if sheets and (room.height < 3 or room.width < 8):
        top = sheets[-1]
        line = scene.zones.head
        row = top.rows[top.cursor] if top.cursor < len(top.rows) else Row("")
        text = shorten(f"{top.title} ▸ {row.text} {row.note}", line.width).ljust(line.width)
        canvas.write(line.x, line.bottom - 1, text, scene.tones.light, KEPT, line.width)
        return
    behind = Rect(0, room.y, scene.width, room.height)
    for depth, sheet in enumerate(sheets):
        for plane in (canvas.ink, canvas.paper):
            plane[behind.cells] = scaled(
                plane[behind.cells], _BACKDROP if plane is canvas.ink else 0.8
            )
        room = modal_area(scene, is_page=bool(sheet.leaf))
        rows = sheet.leaf.drawing.height if sheet.leaf else max(len(sheet.rows), 1)
        height = min(rows + 2 + _rows_about(sheet, room), room.height)
        x = min(room.x + 2 * depth, scene.width - room.width)
        y = min(room.y + (room.height - height) // 3 + depth, room.bottom - height)
        canvas.hotspots = [
            (Rect(0, 0, scene.width, scene.height - 1), Back()),
            *(h for h in canvas.hotspots if h[0].y == scene.height - 1),
        ]
        box = Rect(x, y, room.width, height)
        _draw_box(canvas, sheet.title, box, scene.tones.bone, scene.tones.speech)
        if sheet.leaf:
            place = _draw_leaf(canvas, scene, sheet.leaf, sheet.cursor, box)
        else:
            place = _draw_rows(canvas, scene, sheet, box)
        modals = scene.view.modals[: len(scene.view.modals) - len(sheets) + depth + 1]
        _draw_footer(canvas, box, modals, " · ".join(filter(None, [sheet.footer, place])))


def _draw_box(canvas: Canvas, title: str, box: Rect, bone: int, speech: int) -> None:
    glyph, ink, paper, style = canvas.planes[:, *box.cells]
    glyph[:], ink[:], paper[:], style[:] = _outline(box.width, box.height), bone, RAISED, KEPT
    canvas.hotspots.append((box, Nothing()))
    canvas.write(box.x + 2, box.y, f" {shorten(title, box.width - 6)} ", speech, KEPT | BOLD)


@cached(MOST_DRAWN)
def _outline(width: int, height: int) -> NDArray[np.uint32]:
    corners = np.array([[*map(ord, row)] for row in ("╔═╗", "║ ║", "╚═╝")], np.uint32)
    return corners.repeat([1, height - 2, 1], axis=0).repeat([1, width - 2, 1], axis=1)


def _draw_footer(canvas: Canvas, box: Rect, modals: list[Modal], remark: str) -> None:
    """Draw the way here, for a modal that a page led to, and the remark on the right."""
    remark = f" {shorten(remark, box.width - 6)} " if remark else ""
    canvas.write(box.right - 2 - len(remark), box.bottom - 1, remark, LABEL, KEPT)
    crumbs: list[str] = []
    for modal in modals:
        if modal.dive or (crumbs and modal.kind == "event"):
            crumbs.append(modal.subject if modal.dive else f"event/{modal.subject}")
    if len(crumbs) > 1 and modals[-1].kind in ("page", "event"):
        room = box.width - 8 - len(remark)
        tail = crumbs[-6:]
        short = [tail[0], *(crumb.removeprefix(crumbs[0] + "/") for crumb in tail[1:])]
        ways = (
            " › ".join([f"{len(crumbs) - kept} more"] * (kept < len(crumbs)) + short[-kept:])
            for kept in range(len(short), 0, -1)
        )
        if way := next((way for way in ways if width_of(way) <= room), None):
            canvas.write(box.x + 2, box.bottom - 1, f" {way} ", LABEL, KEPT)


def _draw_leaf(canvas: Canvas, scene: Scene, leaf: PageLayout, cursor: int, box: Rect) -> str:
    stop = leaf.stops[cursor]
    shown = box.height - 2
    height = leaf.drawing.height
    paste(canvas, Rect(box.x + 3, box.y + 1, box.width - 6, shown), leaf.drawing, stop.top)
    for y, row in enumerate(range(stop.top, stop.top + shown), box.y + 1):
        line = Rect(box.x + 1, y, box.width - 2, 1)
        if row in leaf.stop_of_row:
            canvas.hotspots.append((line, ChooseRow(leaf.stop_of_row[row])))
        if row == stop.row:
            _mark_chosen(canvas, scene, line)
    return f"{stop.top + shown}/{height}{' ↓' if stop.top + shown < height else ''}" * (
        height > shown
    )


def _mark_chosen(canvas: Canvas, scene: Scene, line: Rect) -> None:
    canvas.paper[line.cells] = mix(RAISED, scene.tones.accent, 0.16)
    canvas.write(line.x, line.y, "▸", scene.tones.light, KEPT)


def _rows_about(sheet: ModalContent, room: Rect) -> int:
    """Give the rows of the description and of the rule above it, or none where they do not fit."""
    rows = 1 + max(len(sheet.about), _ABOUT_ROWS)
    return rows if sheet.about and room.height - 2 - rows >= _FEWEST_LISTED else 0


def _draw_rows(canvas: Canvas, scene: Scene, sheet: ModalContent, box: Rect) -> str:
    under = _rows_about(sheet, modal_area(scene))
    shown = box.height - 2 - under
    if under:
        y = box.y + 1 + shown
        canvas.write(box.x, y, f"╟{'─' * (box.width - 2)}╢", scene.tones.bone, KEPT)
        draw_lines(canvas, box.x + 3, y + 1, list(sheet.about), scene.tones.text, KEPT)
    rows = sheet.rows
    lead_in = shown // 2 if rows and rows[0].command else 0
    first = max(min(sheet.cursor - lead_in, len(rows) - shown), 0)
    widest = _widest(*[row.text for row in rows if row.note])
    notes_at = min(widest + 2, box.width // 2 - 1)
    line = Rect(box.x + 1, box.y + 1, box.width - 2, 1)
    _list_rows(canvas, line, notes_at, first, scene.tones.plain, rows[first : first + shown])
    if 0 <= sheet.cursor - first < min(shown, len(rows)) and rows[sheet.cursor].command is not None:
        line = line._replace(y=line.y + sheet.cursor - first)
        _mark_chosen(canvas, scene, line)
        text = _cut(rows[sheet.cursor], line.width, notes_at)
        canvas.write(line.x + 2, line.y, text, scene.tones.light, KEPT)
    return f"{sheet.cursor + 1}/{len(sheet.rows)}" * (len(sheet.rows) > shown)


@cached(MOST_DRAWN)
def _widest(*texts: str) -> int:
    return max(map(width_of, texts), default=0)


def _list_rows(
    canvas: Canvas, top: Rect, notes_at: int, first: int, ink: int, rows: list[Row]
) -> None:
    """Each is laid out by itself, since in a list of numbers some row changes in every frame."""
    if not rows:
        return
    runs = [_laid_out(row, top.width, notes_at) for row in rows]
    cells = top._replace(height=len(rows)).cells
    canvas.glyph[cells] = np.concatenate([run.codes for run in runs]).reshape(len(rows), -1)
    canvas.ink[cells] = ink
    for y, run in enumerate(runs, top.y):
        if run.clusters or run.has_wide:
            canvas.place(top.x, y, run, ink, KEPT)
    canvas.hotspots += _choices(top, first, *[bool(row.command) for row in rows])


@cached(128)
def _laid_out(row: Row, width: int, notes_at: int) -> TextRun:
    text = typeset(_cut(row, width, notes_at))
    note = typeset(shorten(row.note, width - 3 - notes_at))
    codes = np.full(width, SPACE, np.uint32)
    codes[2 : 2 + len(text.codes)] = text.codes
    codes[2 + notes_at : 2 + notes_at + len(note.codes)] = note.codes
    return TextRun(codes, text.clusters | note.clusters, text.has_wide or note.has_wide)


@cached(MOST_DRAWN)
def _choices(top: Rect, first: int, *have_commands: bool) -> list[tuple[Rect, Command]]:
    return [
        (top._replace(y=top.y + index), ChooseRow(first + index))
        for index, has_command in enumerate(have_commands)
        if has_command
    ]


def _cut(row: Row, width: int, notes_at: int) -> str:
    return shorten(row.text, notes_at - 1 if row.note else width - 4)
