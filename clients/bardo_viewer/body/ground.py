"""GROUND: the three clocks that the Golem stands on, and whether what is shown is current."""

import numpy as np

from bardo_proto.snapshot import Playback, Snapshot
from bardo_viewer.body.noise import hashed
from bardo_viewer.body.palette import CLOCK_COLOURS, DREAM_LIT, GHOST, LABEL, SUCCESS, WARNING
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.words import moment, span
from bardo_viewer.paint.canvas import BOLD, KEPT, SPARED, Canvas, Rect
from bardo_viewer.paint.typeset import shorten, width_of
from bardo_viewer.view import Row


def draw_ground(canvas: Canvas, scene: Scene, area: Rect, hints: list[Row]) -> None:
    """`hints` join the key bar, ahead of all but its last two."""
    if area.height > 1 and scene.snapshot is not None:
        share = (area.width + 3) // 3
        for index, (name, ink) in enumerate(CLOCK_COLOURS.items()):
            place = Rect(area.x + index * share, area.y, share - 3, 1)
            value = getattr(scene.snapshot.clocks, name)
            _draw_clock(canvas, place, name, value, ink)
            canvas.hotspots.append((place, f"explain {name}"))
            if name == "economic" and value is not None:
                _blur(canvas, scene, place)
    word, detail, ink = status(scene)
    row = area.bottom - 1
    x = canvas.write(area.x, row, word, ink, KEPT | BOLD)
    if not scene.connection.recording:
        x = canvas.write(
            x + 2, row, "NOT RECORDING", WARNING, KEPT | BOLD, max(area.right - x - 2, 0)
        )
    if area.right < scene.width - 2:  # the rest of the line is the gut's and the head's
        return
    if scene.note:
        if x + width_of(detail) + width_of(scene.note) + 4 <= area.right:
            x = canvas.write(x + 1, row, detail, LABEL, KEPT)
        note = shorten(scene.note, max(area.right - x - 2, 0))
        canvas.write(area.right - width_of(note), row, note, scene.tones.speech, KEPT)
        return
    x = canvas.write(x + 1, row, detail, LABEL, KEPT)
    right = area.right
    for hint in reversed([*scene.key_bar[:-2], *hints, *scene.key_bar[-2:]]):
        left = right - width_of(hint.text) - 1 - len(hint.note)
        if left < x + 2:
            break
        canvas.write(
            canvas.write(left, row, hint.text, scene.tones.text, KEPT | BOLD) + 1,
            row,
            hint.note,
            LABEL,
            KEPT,
        )
        canvas.hotspots.append((Rect(left, row, right - left, 1), hint.command or ""))
        right = left - 2


def _blur(canvas: Canvas, scene: Scene, area: Rect) -> None:
    """A Golem whose luck is failing cannot tell what it has left."""
    if (doubt := scene.frailty.unsure_of_credit) > 0:
        lot = hashed(scene.golem + "credit", int(scene.shimmer * 4), np.arange(area.width))[None, :]
        blurred = (lot < 0.5 * doubt) & (canvas.style[area.cells] == SPARED)
        canvas.stamp(area, blurred * np.uint32(ord("╳")), CLOCK_COLOURS["stochastic"])


def _draw_clock(canvas: Canvas, area: Rect, name: str, value: float | None, ink: int) -> None:
    x = canvas.write(area.x, area.y, name if area.width > 18 else name[:3], LABEL, KEPT) + 1
    length = area.right - x
    if value is None:
        canvas.write(x, area.y, "absent", LABEL, KEPT, length)
        return
    halves = max(round(value * length * 2), value > 0)
    canvas.write(x, area.y, "·" * length, GHOST, SPARED)
    canvas.write(x, area.y, "━" * (halves // 2) + "╸" * (halves % 2), ink, SPARED)


def status(scene: Scene) -> tuple[str, str, int]:
    link, seen = scene.connection, scene.snapshot
    if link.state == "connecting":
        return "○ connecting", "", LABEL
    if link.state == "refused":
        return "✗ KEY REFUSED", link.why, WARNING
    if link.state == "lost":
        since = "none has answered yet" if link.lost_s is None else f"for {span(link.lost_s)}"
        return "✗ DAEMON LOST", since, WARNING
    if seen is None:
        return "○ AGENT SILENT", "no events yet", WARNING
    if playback := seen.playback:
        return "▸ REPLAY", _pace(seen, playback), DREAM_LIT
    if seen.silent:
        return "○ AGENT SILENT", f"for {span(seen.quiet_s)}", WARNING
    return "● LIVE", f"last event {span(seen.quiet_s)} ago", SUCCESS


def _pace(seen: Snapshot, playback: Playback) -> str:
    speed = f"{playback.speed:g}×"
    is_over = seen.time > playback.end and playback.now is None and playback.reading is None
    parts = [
        f"paused{f' at {speed}' * (playback.speed != 1)}" if playback.paused else speed,
        f"ended {moment(playback.end)}" if is_over else moment(seen.time),
        playback.now and f"{span(playback.now - seen.time)} behind",
        playback.skip_idle and "skips idle",
        playback.loop and "loops",
        playback.reading is not None
        and f"reading{f' {playback.reading:.0%}' * bool(playback.reading)}",
    ]
    return " · ".join(part for part in parts if isinstance(part, str))
