"""What each kind of modal lists."""

import contextlib
from bisect import bisect_left

import msgspec

from bardo_proto import wire
from bardo_proto.model.cues import Decision
from bardo_proto.text import safe_json
from bardo_viewer.body.modal import ModalContent, modal_area, page_window
from bardo_viewer.body.page_layout import layout_of
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.time_and_history_text import MARKER_SIGNS, daemon_trouble, moment
from bardo_viewer.modals.actions import matching_commands
from bardo_viewer.modals.readings import readings_of
from bardo_viewer.model.commands import Explain, OpenList, SeekEvent, Watch
from bardo_viewer.model.daemons import Daemon, full_name
from bardo_viewer.model.view_state import Dive, Modal, Row
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.typeset import wrap, wrap_lines

_PROMPTS = {
    "search": ("/", "Any words, in any case. Begin with re: for a regular expression."),
    "seek": (
        "Jump to ",
        "+90s from the start, -5m from the end, 21:30 or a date in UTC, or tick 120.",
    ),
    "note": ("Bookmark: ", "Type a note, or none. Enter keeps it."),
}
_SHOWN_BYTES = 32_000


def content_of(modal: Modal, scene: Scene) -> ModalContent:
    if modal.dive:
        return _page(modal, modal.dive, scene)
    golems = scene.panels.golems
    width = max(modal_area(scene).width - 6, 1)

    def prose(*paragraphs: str) -> list[Row]:
        return [Row(line) for paragraph in paragraphs for line in wrap_lines(paragraph, width)]

    seen = scene.snapshot
    title = modal.subject
    rows = []
    daemons = scene.panels.daemons
    if modal.kind == "palette":
        title = f":{modal.subject}▏"
        names = [full_name(golem.name, one.label) for one in daemons for golem in one.golems]
        names = names if daemons else [golem.name for golem in golems]
        rows = matching_commands(modal.subject, names)
    elif modal.kind in _PROMPTS:
        lead_in, advice = _PROMPTS[modal.kind]
        title = f"{lead_in}{modal.subject[len(lead_in) + 2 - width :]}▏"
        rows = prose(advice)
        if modal.kind == "search":
            is_wide = scene.view.searches_everywhere
            reach = (
                "every Golem. Tab narrows it to this one"
                if is_wide
                else "only this Golem. Tab widens it"
            )
            rows += prose(f"It covers {reach}.")
    elif modal.kind == "bookmarks":
        title = "Bookmarks · enter goes there, del removes"
        rows = [
            Row(moment(mark.time), mark.note or "no note", SeekEvent(mark.time, mark.position))
            for mark in scene.panels.bookmarks
        ] or prose("None yet: b makes one.")
    elif modal.kind == "event":
        title = f"Event {modal.subject} · enter goes there, y copies"
        found = scene.panels.event
        for row in (
            [row for row in found.rows if str(row.position) == modal.subject] if found else ()
        ):
            rows = prose(*_about(scene, row)) + _laid_out(row.raw, width)
        rows = rows or prose("Fetching it. An event that has expired is no longer in the log.")
    elif modal.kind == "golems":
        title = "Golems"
        rows = [row for daemon in daemons for row in _daemon_rows(daemon, scene)]
        rows = rows or _golem_rows(golems, scene.golem)
    elif modal.kind == "readings" and seen:
        title = "What moves here" if modal.subject else "The numbers"
        if readings := readings_of(scene, modal.subject):
            cursor = min(modal.cursor, len(readings) - 1)
            about = wrap(readings[cursor].description, width)
            return ModalContent(title, [one.row for one in readings], cursor, about=about)
    elif modal.kind == "entry":
        title = "Exactly"
        rows = prose(*_exactly(scene, int(modal.subject)))
    # Prose has no row to choose, so its cursor is the first line shown.
    last = len(rows) - (1 if rows and rows[0].command else modal_area(scene).height - 2)
    return ModalContent(title, rows, min(modal.cursor, max(last, 0)))


def _golem_rows(golems: list[wire.GolemSummary], shown: str | None, label: str = "") -> list[Row]:
    rows = []
    for golem in sorted(golems, key=lambda golem: golem.name):
        name = full_name(golem.name, label) if label else golem.name
        note = f"{golem.phase or 'phase absent'} · {golem.events:,} events"
        rows.append(Row(name, note + " · shown now" * (golem.name == shown), Watch(name)))
    return rows


def _daemon_rows(daemon: Daemon, scene: Scene) -> list[Row]:
    """The Golems of one that is out of reach are not listed: nothing is known of them now."""
    if daemon.is_up and daemon.golems:
        return _golem_rows(daemon.golems, scene.golem if daemon.is_shown else None, daemon.label)
    note = " · ".join(filter(None, [daemon_trouble(daemon), daemon.connection.why]))
    return [Row(f"{'✗' if daemon.trouble else '○'} {daemon.label}", note, OpenList("golems"))]


def _page(modal: Modal, dive: Dive, scene: Scene) -> ModalContent:
    leaf = layout_of(dive, *page_window(scene), scene.view.in_ascii)
    if dive.reached != leaf.reached:  # another size has other stops: stay on the same link
        nth = dive.reached[min(modal.cursor, len(dive.reached) - 1)] if dive.reached else 0
        modal.cursor = bisect_left(leaf.reached, nth)
        dive.reached = leaf.reached
    rows = [Row("", command=Explain(stop.link) if stop.link else None) for stop in leaf.stops]
    frozen = f"frozen at {moment(dive.at)[11:]}"
    return ModalContent(leaf.title, rows, min(modal.cursor, len(rows) - 1), leaf, frozen)


def _exactly(scene: Scene, position: int) -> list[str]:
    entry = next((entry for entry in scene.entries if entry.cue.entry == position), None)
    if entry is None:
        return ["It is no longer in hand: scroll the history back to it."]
    cue = entry.cue
    lines = [
        cue.as_written if isinstance(cue, Decision) else cue.text,
        "",
        f"{moment(cue.began)} · position {position}",
    ]
    if isinstance(cue, Decision):
        lines[-1] += f" · {cue.tier}" if cue.tier else ""
        lines += [
            f"{MARKER_SIGNS[m.kind]} {m.situation or m.kind}, strength {m.strength:.2f}"
            for m in cue.follows
        ]
    return lines if entry.outcome is None else [*lines, f"Outcome: {entry.outcome:+g}"]


def _about(scene: Scene, row: wire.Row) -> list[str]:
    lines = [f"{moment(row.time, exactly=True)} · from {row.source_kind} {row.source}"]
    lines += [f"Bookmark: {m.note}" for m in scene.panels.bookmarks if m.position == row.position]
    lines += [line.joined for line in scene.lines if line.position == row.position and line.joined]
    return [*lines, ""]


@cached(2)
def _laid_out(raw: bytes, width: int) -> list[Row]:
    """Only the spacing changes: numbers and escapes stay as they were written."""
    with contextlib.suppress(msgspec.DecodeError):
        raw = msgspec.json.format(raw)
    rows = []
    for line in safe_json(raw)[:_SHOWN_BYTES].decode(errors="ignore").split("\n"):
        indent = " " * min(len(line) - len(line.lstrip(" ")), width // 2)
        rows += [Row(indent + part) for part in wrap(line, max(width - len(indent), 1))]
    return rows + [Row("… y copies all of it")] * (len(raw) > _SHOWN_BYTES)
