"""Modals, stacked over the content. Head, gut and ground stay in view, and decay stays out."""

from typing import NamedTuple

from bardo_viewer.body.palette import LABEL
from bardo_viewer.body.scene import Scene
from bardo_viewer.paint.canvas import BOLD, KEPT, Canvas, Rect
from bardo_viewer.paint.colour import mix, scaled
from bardo_viewer.paint.typeset import shorten, width_of
from bardo_viewer.view import Row

_RAISED = 0x0C0A0E
_BACKDROP = 0.4
_WIDEST = 72


class Sheet(NamedTuple):
    title: str
    rows: list[Row]
    cursor: int


def modal_area(scene: Scene) -> Rect:
    """The whole width, whatever the margins: a failing Golem must still be readable."""
    content, zones = scene.zones.content, scene.zones
    top, bottom = (0, zones.gut.y) if content.height < 5 else (zones.head.bottom, content.bottom)
    width = min(scene.width, _WIDEST)
    return Rect((scene.width - width) // 2, top, width, max(bottom - top, 0))


def draw_modals(canvas: Canvas, scene: Scene, sheets: list[Sheet]) -> None:
    room = modal_area(scene)
    if sheets and (room.height < 3 or room.width < 8):
        top, line = sheets[-1], scene.zones.head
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
        height = min(max(len(sheet.rows), 1) + 2, room.height)
        x = min(room.x + 2 * depth, scene.width - room.width)
        y = min(room.y + (room.height - height) // 3 + depth, room.bottom - height)
        canvas.hotspots = [
            (Rect(0, 0, scene.width, scene.height - 1), "back"),
            *(h for h in canvas.hotspots if h[0].y == scene.height - 1),
        ]
        _draw_sheet(canvas, scene, sheet, Rect(x, y, room.width, height))


def _draw_sheet(canvas: Canvas, scene: Scene, sheet: Sheet, box: Rect) -> None:
    tones, inner = scene.tones, box.width - 2
    canvas.paper[box.cells] = _RAISED
    canvas.hotspots.append((box, ""))
    for y in range(box.y, box.bottom):
        edges = "╔═╗" if y == box.y else "╚═╝" if y == box.bottom - 1 else "║ ║"
        canvas.write(box.x, y, edges[0] + edges[1] * inner + edges[2], tones.bone, KEPT)
    canvas.write(
        box.x + 2, box.y, f" {shorten(sheet.title, inner - 4)} ", tones.speech, KEPT | BOLD
    )
    shown = box.height - 2
    lead_in = shown // 2 if sheet.rows and sheet.rows[0].command else 0
    first = max(min(sheet.cursor - lead_in, len(sheet.rows) - shown), 0)
    if len(sheet.rows) > shown:
        place = f" {sheet.cursor + 1}/{len(sheet.rows)} "
        canvas.write(box.right - 2 - len(place), box.bottom - 1, place, LABEL, KEPT)
    widest = max((width_of(row.text) for row in sheet.rows if row.note), default=0)
    notes_at = min(widest + 2, inner // 2)
    for y, (index, row) in enumerate(list(enumerate(sheet.rows))[first : first + shown], box.y + 1):
        chosen, line = (
            index == sheet.cursor and row.command is not None,
            Rect(box.x + 1, y, inner, 1),
        )
        if chosen:
            canvas.paper[line.cells] = mix(_RAISED, tones.accent, 0.16)
            canvas.write(line.x, y, "▸", tones.light, KEPT)
        text = shorten(row.text, notes_at - 1 if row.note else inner - 4)
        canvas.write(line.x + 2, y, text, tones.light if chosen else tones.plain, KEPT)
        canvas.write(
            line.x + 2 + notes_at, y, shorten(row.note, inner - 3 - notes_at), tones.plain, KEPT
        )
        if row.command:
            canvas.hotspots.append((line, f"choose {index}"))
