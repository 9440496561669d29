"""GROUND: the three clocks that the Golem stands on, and whether what is shown is current."""

import numpy as np
from numpy.typing import NDArray

from bardo_proto.model.snapshot import Playback, Snapshot
from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.noise import hashed
from bardo_viewer.body.palette import CLOCK_COLOURS, DREAM_LIT, GHOST, LABEL, SUCCESS, TEXT, WARNING
from bardo_viewer.body.run_clocks import Gauge, gauges_of
from bardo_viewer.body.run_evidence import status_words
from bardo_viewer.body.run_signs import STATUS_COLOURS
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.time_and_history_text import moment, rough_duration
from bardo_viewer.model.commands import Explain, Nothing
from bardo_viewer.model.view_state import Row
from bardo_viewer.paint.cached_layers import layer
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, KEPT, SPARED, Canvas, Rect
from bardo_viewer.paint.typeset import shorten, width_of

_LABEL_CELLS = 24

# With fewer columns, a rewound viewer gives up the date for the keys that lead back to the present.
_ROOMY = 110


def draw_ground(canvas: Canvas, scene: Scene, area: Rect, hints: list[Row]) -> None:
    """`hints` join the key bar, ahead of all but its last two."""
    if area.height > 1 and scene.run:
        _draw_gauges(canvas, area, *gauges_of(scene.run))
    elif area.height > 1 and (seen := scene.snapshot) is not None:
        clocks = seen.clocks.economic, seen.clocks.epistemic, seen.clocks.stochastic
        # Finer than half a cell, and what is not nothing stays so.
        grain = area.width
        _draw_clocks(canvas, area, *[v and max(coarse(v, grain), 1e-9) for v in clocks])
        if clocks[0] is not None:
            _blur(canvas, scene, _clock_place(area, 0))
    word, detail, ink = status(scene, brief=scene.width < _ROOMY)
    if scene.view.traits.is_all_text and scene.width < _ROOMY and ink in (SUCCESS, DREAM_LIT):
        detail = detail.partition(" · ")[0] if ink == DREAM_LIT else ""  # its keys need the room
    row = area.bottom - 1
    x = canvas.write(area.x, row, word, ink, KEPT | BOLD)
    if scene.connection.daemon:
        x = _draw_daemons(canvas, scene, x, row, area.right)
    if not scene.connection.recording:
        x = canvas.write(
            x + 2, row, "NOT RECORDING", WARNING, KEPT | BOLD, max(area.right - x - 2, 0)
        )
    if silence := feed_silence(scene):
        words = f"FEED SILENT {silence}"
        x = canvas.write(x + 2, row, words, WARNING, KEPT | BOLD, max(area.right - x - 2, 0)) + 1
    if scene.run and scene.zones.content.empty:  # with no frame, there is no title to say it
        ink = STATUS_COLOURS[scene.run.sign]
        x = canvas.write(
            x + 1, row, status_words(scene.run), ink, KEPT | BOLD, max(area.right - x - 1, 0)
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
    keys = *scene.key_bar[:-2], *hints, *scene.key_bar[-2:]
    _draw_keys(canvas, x + 2, area.right, row, keys, scene.tones.text)


def _draw_daemons(canvas: Canvas, scene: Scene, x: int, row: int, right: int) -> int:
    """Show which of several is shown, and which others are out of reach."""
    here = f"@{shorten(scene.connection.daemon, _LABEL_CELLS)}"
    x = canvas.write(x + 1, row, here, scene.tones.text, KEPT, max(right - x - 1, 0))
    if away := [one for one in scene.panels.daemons if one.trouble and not one.is_shown]:
        who = shorten(away[0].label, _LABEL_CELLS) if len(away) == 1 else f"{len(away)} daemons"
        words = f"✗ {who} {away[0].trouble if len(away) == 1 else 'unreachable'}"
        x = canvas.write(x + 2, row, words, WARNING, KEPT, max(right - x - 2, 0)) + 1
    return x


@layer
def _draw_keys(
    canvas: Canvas, least: int, right: int, row: int, keys: tuple[Row, ...], ink: int
) -> None:
    for hint in reversed(keys):
        left = right - width_of(hint.text) - 1 - len(hint.note)
        if left < least:
            break
        x = canvas.write(left, row, hint.text, ink, KEPT | BOLD)
        canvas.write(x + 1, row, hint.note, LABEL, KEPT)
        canvas.hotspots.append((Rect(left, row, right - left, 1), hint.command or Nothing()))
        right = left - 2


def _clock_place(area: Rect, index: int) -> Rect:
    share = (area.width + 3) // 3
    return Rect(area.x + index * share, area.y, share - 3, 1)


@layer
def _draw_clocks(canvas: Canvas, area: Rect, *values: float | None) -> None:
    for index, (name, ink) in enumerate(CLOCK_COLOURS.items()):
        _draw_clock(canvas, _clock_place(area, index), name, values[index], ink)
        canvas.hotspots.append((_clock_place(area, index), Explain(name)))


@layer
def _draw_gauges(canvas: Canvas, area: Rect, *gauges: Gauge) -> None:
    for index, ((name, ink), gauge) in enumerate(zip(CLOCK_COLOURS.items(), gauges, strict=True)):
        place = _clock_place(area, index)
        room = place.width + (index < 2)
        words = next((one for one in gauge.words if len(one) <= room), gauge.words[-1])
        x = canvas.write(place.x, place.y, words, TEXT, KEPT, room) + 1
        if gauge.used is not None and (length := place.right - x) >= 3:
            _draw_bar(canvas, x, place.y, length, min(gauge.used, 1.0), ink)
        canvas.hotspots.append((place, Explain(name)))


def _blur(canvas: Canvas, scene: Scene, area: Rect) -> None:
    """A Golem whose luck is failing cannot tell what it has left."""
    if (doubt := scene.frailty.unsure_of_credit) > 0:
        cells = _doubted(scene.golem, int(scene.shimmer * 4), area.width, coarse(doubt, 16))
        cells = cells + (area.y * canvas.width + area.x)
        cells = cells[canvas.style.take(cells) == SPARED]
        canvas.glyph.put(cells, ord("╳"))
        canvas.ink.put(cells, CLOCK_COLOURS["stochastic"])


@cached(2)
def _doubted(golem: str, spell: int, width: int, doubt: float) -> NDArray[np.intp]:
    return np.flatnonzero(hashed(golem + "credit", spell, np.arange(width)) < 0.5 * doubt)


def _draw_clock(canvas: Canvas, area: Rect, name: str, value: float | None, ink: int) -> None:
    x = canvas.write(area.x, area.y, name if area.width > 18 else name[:3], LABEL, KEPT) + 1
    length = area.right - x
    if value is None:
        canvas.write(x, area.y, "absent", LABEL, KEPT, length)
        return
    _draw_bar(canvas, x, area.y, length, value, ink)


def _draw_bar(canvas: Canvas, x: int, y: int, length: int, value: float, ink: int) -> None:
    halves = max(round(value * length * 2), value > 0)
    canvas.write(x, y, "·" * length, GHOST, SPARED)
    canvas.write(x, y, "━" * (halves // 2) + "╸" * (halves % 2), ink, SPARED)


def status(scene: Scene, brief: bool = False) -> tuple[str, str, int]:
    link = scene.connection
    seen = scene.snapshot
    if link.state == "connecting":
        return "○ connecting", "", LABEL
    if link.state == "refused":
        return "✗ KEY REFUSED", link.why, WARNING
    if link.state == "lost":
        since = (
            "none has answered yet" if link.lost_s is None else f"for {rough_duration(link.lost_s)}"
        )
        return "✗ DAEMON LOST", f"{since} · {link.why}" if link.why else since, WARNING
    if seen is None:
        return "○ AGENT SILENT", "no events yet", WARNING
    playback = seen.playback
    if seen.nothing_understood and (playback is None or seen.time >= playback.end):
        return "○ NOTHING UNDERSTOOD", "its events are all of unknown types", WARNING
    if playback:
        return "▸ REPLAY", _pace(seen, playback, brief), DREAM_LIT
    if seen.silent:
        return "○ AGENT SILENT", f"for {rough_duration(seen.quiet_s)}", WARNING
    return "● LIVE", f"last event {rough_duration(seen.quiet_s)} ago", SUCCESS


def feed_silence(scene: Scene) -> str | None:
    """Say for how long the feed has been silent.

    With the link lost or the agent silent, nothing is known of its feed.
    """
    episode = scene.snapshot.episodes.get("ganzfeld") if scene.snapshot else None
    if episode is None or scene.is_stale or not episode.holds_at(scene.time):
        return None
    return rough_duration(
        scene.time - episode.since + episode.levels.get("seconds silent at first", 0)
    )


def _pace(seen: Snapshot, playback: Playback, brief: bool) -> str:
    speed = f"{playback.speed:g}×"
    is_over = seen.time > playback.end and playback.now is None and playback.reading is None
    when = f"ended {moment(playback.end)}" if is_over else moment(seen.time)
    parts = [
        f"paused{f' at {speed}' if playback.speed != 1 else ''}" if playback.paused else speed,
        not (brief and playback.now) and when,
        playback.now and f"{rough_duration(playback.now - seen.time)} behind",
        playback.skip_idle and "skips idle",
        playback.loop and "loops",
        playback.reading is not None
        and f"reading{f' {playback.reading:.0%}' if playback.reading else ''}",
    ]
    return " · ".join(part for part in parts if isinstance(part, str))
