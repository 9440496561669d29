"""The roster's screen shows the entries around its cursor, under a heading."""

from msgspec.structs import replace

from bardo_proto.model.roster import RosterRow
from bardo_viewer.atlas.mechanism import draw_waiting
from bardo_viewer.body.palette import LABEL, Tones
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.run_signs import STATUS_COLOURS
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.text_rows import Piece, TextRow, draw_row
from bardo_viewer.model.commands import (
    AskForFilter,
    GroupRoster,
    NextNeed,
    OpenRun,
    SelectRun,
    SortRoster,
)
from bardo_viewer.model.run_views import ListedRow, RosterPage
from bardo_viewer.model.view_state import Row, View
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, KEPT, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.sprites import paste
from bardo_viewer.screens.roster.faces import face_of
from bardo_viewer.screens.roster.rows import rows_of, status_of
from bardo_viewer.screens.screen import Screen

# The next page is fetched when the cursor comes this near to the end of the rows in hand.
_MARGIN = 20
_ROOMY = 56


def selected(scene: Scene) -> ListedRow | None:
    page = scene.panels.roster
    return page.rows[scene.view.roster.index_in(page)] if page and page.rows else None


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area = scene.zones.content
    if (page := scene.panels.roster) is None:
        if scene.snapshot is None and scene.connection.state != "connecting":
            draw_waiting(canvas, scene, area, "No runs yet. `bardo agents` follows coding agents.")
        return
    draw_row(canvas, area.x + 1, area.y, area.width - 1, _heading(scene.view, page, area.width))
    below = Rect(area.x, area.y + 1, area.width, area.height - 1)
    if not page.rows:
        draw_waiting(canvas, scene, below, "No run holds those words. Esc clears the filter.")
        return
    view = scene.view.roster
    shown = page, view.index_in(page), view.by_project, _held_back(scene, page)
    listing, faces = _listing(below, *shown, scene.tones)
    paste(canvas, below, listing, paper=True)
    canvas.hotspots += listing.hotspots
    for y, row in faces:
        face = face_of(row, scene.time if scene.moves and scene.connection.state == "up" else None)
        canvas.write(below.x + 1, below.y + y, face, status_of(row).ink, KEPT)


def _held_back(scene: Scene, page: RosterPage) -> tuple[tuple[int, RosterRow], ...]:
    """Give stand-ins for the shown Golem's rows whose words have not passed the lead."""
    found = []
    for at, (_, row) in enumerate(page.rows):
        is_past = scene.snapshot and row.run and row.run.position <= scene.snapshot.position
        is_held = is_past or (scene.snapshot and scene.snapshot.playback is None)
        if (
            row.run
            and row.golem == scene.golem
            and is_held
            and not scene.may_show(row.run.position)
        ):
            told = scene.evidence if scene.evidence and scene.evidence.id == row.run.id else None
            blank = replace(row.run, why="", open=(), last_error=None)
            found.append((at, replace(row, run=told or blank)))
    return tuple(found)


def _heading(view: View, page: RosterPage, width: int) -> TextRow:
    roster = view.roster
    typed = view.typed_filter
    left = [Piece(f"{page.runs:,} run{'s' * (page.runs != 1)}", LABEL)]
    if page.needing:
        words = f" · {page.needing:,} need{'s' * (page.needing == 1)} you"
        left.append(Piece(words, STATUS_COLOURS["waiting"], BOLD))
    if typed is not None or roster.words:
        left = [Piece(f"/{roster.words if typed is None else typed + '▏'}", 0xE0CC94, BOLD)]
    if width < _ROOMY:
        return TextRow(tuple(left), (Piece(roster.sort, LABEL),) * (roster.sort != "need"))
    keys = f"S by {roster.sort}  G {'ungroup' if roster.by_project else 'group'}"
    return TextRow(tuple(left), (Piece(f"{keys}     age  used      cost", LABEL),))


@cached(1)
def _listing(
    area: Rect,
    page: RosterPage,
    cursor: int,
    by_project: bool,
    stand_ins: tuple[tuple[int, RosterRow], ...],
    tones: Tones,
) -> tuple[Canvas, list[tuple[int, RosterRow]]]:
    """Give the entries, and the row on which each has its face."""
    entries = [*page.rows]
    for at, row in stand_ins:
        entries[at] = entries[at]._replace(row=row)

    def rows_at(at: int) -> list[TextRow]:
        return rows_of(entries[at], area.width - 1, at == cursor, area.height - by_project)

    def begins_group(at: int) -> bool:
        return by_project and (at == 0 or entries[at].row.key[0] != entries[at - 1].row.key[0])

    # The list scrolls only once the cursor has gone two thirds of the way down.
    first = cursor
    room = area.height - len(rows_at(cursor)) - by_project
    room -= min(room, area.height // 4) * (cursor < len(entries) - 1)
    while first and (room := room - len(rows_at(first - 1)) - begins_group(first)) >= 0:
        first -= 1
    listing = Canvas(area.width, area.height, tones.void)
    listing.style[:] = KEPT
    faces = []
    y = 0
    for at in range(first, len(entries)):
        name, row = entries[at]
        rows = rows_at(at)
        has_heading = by_project and (at == first or begins_group(at))
        if y + has_heading + len(rows) > area.height:
            break
        if has_heading:
            project = Piece((row.run and row.run.project) or "no project", tones.speech, BOLD)
            draw_row(listing, 1, y, area.width - 1, TextRow((project,)))
            y += 1
        if at == cursor:
            listing.paper[y : y + len(rows)] = mix(tones.void, tones.accent, 0.14)
            listing.write(0, y, "▸", tones.light, KEPT)
        for line, one in enumerate(rows, y):
            draw_row(listing, 1, line, area.width - 1, one)
        faces.append((y, row))
        listing.hotspots.append((Rect(area.x, area.y + y, area.width, len(rows)), SelectRun(*name)))
        y += len(rows)
    return listing, faces


def _scroll(scene: Scene, steps: int) -> None:
    view = scene.view.roster
    if (page := scene.panels.roster) is None or not page.rows:
        return
    index = min(max(view.index_in(page) + steps, 0), len(page.rows) - 1)
    view.cursor, row = page.rows[index]
    margin = _MARGIN + scene.height // 2
    if (page.more_before and index < margin) or (
        page.more_after and len(page.rows) - index < margin
    ):
        view.around = row.key
    elif not page.more_before and index < _MARGIN:
        view.around = None


def _back(view: View) -> bool:
    had_filter = bool(view.roster.words)
    if had_filter:
        view.roster.words = ""
        view.roster.start_over()
    return had_filter


_HINTS = [
    Row("G", "group", GroupRoster()),
    Row("S", "sort", SortRoster()),
    Row("/", "filter", AskForFilter()),
    Row("!", "next", NextNeed()),
    Row("T", "transcript", OpenRun("transcript")),
    Row("enter", "body", OpenRun("hearth")),
]

SCREEN = Screen(
    "R",
    "Runs: who needs you",
    draw,
    own_keys={hint.text: hint.command for hint in _HINTS if hint.command},
    key_bar=lambda view: {"hearth": ""},
    hints=lambda scene: _HINTS,
    back=_back,
    scroll=_scroll,
    is_never_distorted=True,
    has_timeline=False,
    lists_runs=True,
    needs_golem=False,
)
