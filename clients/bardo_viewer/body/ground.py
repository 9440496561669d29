"""GROUND: the three clocks that the Golem stands on, and whether what is shown is current."""

from bardo_viewer.body.palette import CLOCK_COLOURS, DREAM_LIT, GHOST, LABEL, SUCCESS, WARNING
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.words import moment, span
from bardo_viewer.paint.canvas import BOLD, URGENT, Canvas, Rect
from bardo_viewer.paint.typeset import width_of


def draw_ground(canvas: Canvas, scene: Scene, area: Rect) -> None:
    if area.height > 1 and scene.snapshot is not None:
        share = (area.width + 3) // 3
        for index, (name, ink) in enumerate(CLOCK_COLOURS.items()):
            place = Rect(area.x + index * share, area.y, share - 3, 1)
            _draw_clock(canvas, place, name, getattr(scene.snapshot.clocks, name), ink)
    word, detail, ink = _status(scene)
    row = area.bottom - 1
    x = canvas.write(area.x, row, word, ink, URGENT | BOLD)
    if not scene.connection.recording:
        x = canvas.write(x + 2, row, "NOT RECORDING", WARNING, URGENT | BOLD)
    x = canvas.write(x + 1, row, detail, LABEL)
    hints = ["enter numbers" if not scene.details else "esc back", "q quit"]
    replaying = scene.snapshot and scene.snapshot.playback
    hints[:0] = ["↑↓ history", *(["←→ skip", "space pause"] if replaying else [])]
    while hints and width_of("   ".join(hints)) > area.right - x - 2:
        del hints[0]
    canvas.write(area.right - width_of("   ".join(hints)), row, "   ".join(hints), LABEL)


def _draw_clock(canvas: Canvas, area: Rect, name: str, value: float | None, ink: int) -> None:
    x = canvas.write(area.x, area.y, name if area.width > 18 else name[:3], LABEL) + 1
    length = area.right - x
    if value is None:
        canvas.write(x, area.y, "absent", LABEL, limit=length)
        return
    halves = max(round(value * length * 2), value > 0)
    canvas.write(x, area.y, "·" * length, GHOST, style=0)
    canvas.write(x, area.y, "━" * (halves // 2) + "╸" * (halves % 2), ink, style=0)


def _status(scene: Scene) -> tuple[str, str, int]:
    link, seen = scene.connection, scene.snapshot
    if link.state == "connecting":
        return "○ connecting", "", LABEL
    if link.state == "lost":
        since = "none has answered yet" if link.lost_s is None else f"for {span(link.lost_s)}"
        return "✗ DAEMON LOST", since, WARNING
    if seen is None:
        return "○ AGENT SILENT", "no events yet", WARNING
    if playback := seen.playback:
        pace = "paused" if playback.paused else f"{playback.speed:g}×"
        where = f"ended {moment(int(playback.end))}" if seen.time > playback.end else ""
        return "▸ REPLAY", f"{pace} · {where or moment(int(seen.time))}", DREAM_LIT
    if seen.silent:
        return "○ AGENT SILENT", f"for {span(seen.quiet_s)}", WARNING
    return "● LIVE", f"last event {span(seen.quiet_s)} ago", SUCCESS
