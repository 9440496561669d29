"""What each kind of modal lists."""

from bardo_proto import wire
from bardo_proto.cues import Decision
from bardo_viewer.actions import matching_commands
from bardo_viewer.body.modal import Sheet, modal_area
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.words import MARKER_SIGNS, moment
from bardo_viewer.paint.typeset import wrap
from bardo_viewer.readings import READINGS, value_and_origin
from bardo_viewer.view import Modal, Row


def sheet_of(modal: Modal, scene: Scene, golems: list[wire.GolemSummary]) -> Sheet:
    def prose(*paragraphs: str) -> list[Row]:
        width = max(modal_area(scene).width - 6, 1)
        return [Row(line) for paragraph in paragraphs for line in wrap(paragraph, width) or [""]]

    seen, title, rows = scene.snapshot, modal.subject, []
    if modal.kind == "palette":
        title = f":{modal.subject}▏"
        rows = matching_commands(modal.subject, [golem.name for golem in golems], scene)
    elif modal.kind == "golems":
        title = "Golems"
        for golem in sorted(golems, key=lambda golem: golem.name):
            note = f"{golem.phase or 'phase absent'} · {golem.events:,} events"
            here = " · shown now" if golem.name == scene.golem else ""
            rows.append(Row(golem.name, note + here, f"golem {golem.name}"))
    elif modal.kind == "readings" and seen:
        title = "The numbers"
        for name in READINGS:
            value, origin = value_and_origin(seen, name)
            rows.append(Row(name, f"{value:14} {origin}", f"explain {name}"))
    elif modal.kind == "meaning" and seen:
        reading, (value, origin) = READINGS[modal.subject], value_and_origin(seen, modal.subject)
        source = (
            f"To see it, send {reading.event}." if origin == "absent" else f"From {reading.event}."
        )
        rows = prose(f"{value}, {origin}. {source}", "", reading.meaning)
    elif modal.kind == "entry":
        title, rows = "Exactly", prose(*_exactly(scene, int(modal.subject)))
    # Prose has no row to choose, so its cursor is the first line shown.
    last = len(rows) - (1 if rows and rows[0].command else modal_area(scene).height - 2)
    return Sheet(title, rows, min(modal.cursor, max(last, 0)))


def _exactly(scene: Scene, position: int) -> list[str]:
    entry = next((entry for entry in scene.entries if entry.cue.entry == position), None)
    if entry is None:
        return ["It is no longer in hand: scroll the history back to it."]
    cue = entry.cue
    lines = [cue.text, "", f"{moment(int(cue.began))} · position {position}"]
    if isinstance(cue, Decision):
        lines[-1] += f" · {cue.tier}" if cue.tier else ""
        lines += [
            f"{MARKER_SIGNS[m.kind]} {m.situation or m.kind}, strength {m.strength:.2f}"
            for m in cue.follows
        ]
    return lines if entry.outcome is None else [*lines, f"Outcome: {entry.outcome:+g}"]
