"""The timeline under the body: mood above and below zero, vitality, and what is worth a look."""

import numpy as np

from bardo_proto import wire
from bardo_proto.model.log_browsing import Column, Feeling, Notable
from bardo_viewer.body.cache_keys import ByIdentity
from bardo_viewer.body.palette import (
    ASH,
    BONE,
    DREAM_LIT,
    EMOTION_COLOURS,
    GHOST,
    LABEL,
    MARKER_COLOURS,
    PHASE_COLOURS,
    ROSE,
    ROSE_BRIGHT,
    SUCCESS,
    VOID,
    WARNING,
)
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.time_and_history_text import MARKER_SIGNS, moment
from bardo_viewer.model.commands import SeekColumn
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, KEPT, SPARED, Canvas, Rect
from bardo_viewer.paint.colour import mix

SIGNS = {
    Notable.POSITIVE: (MARKER_SIGNS["positive"], mix(VOID, MARKER_COLOURS["positive"], 0.6)),
    Notable.NEGATIVE: (MARKER_SIGNS["negative"], mix(VOID, MARKER_COLOURS["negative"], 0.65)),
    Notable.STARTLE: (MARKER_SIGNS["startle"], mix(VOID, MARKER_COLOURS["startle"], 0.65)),
    Notable.CONSCIOUSNESS: ("Φ", DREAM_LIT),
    Notable.GAP: ("…", WARNING),
    Notable.PHASE: ("◆", ROSE_BRIGHT),
    Notable.BIRTH: ("*", SUCCESS),
    Notable.DEATH: ("†", 0xF0E8F0),
    Notable.BOOKMARK: ("¶", BONE),
}
_RISING = "⣀⣤⣶⣿"
_FALLING = "⠉⠛⠿⣿"
_LEVELS = "▁▂▃▄▅▆▇"
# Where mood has one row, its upper half is for pleasure.
_ABOVE = "⠀⠒⠛"
_BELOW = "⠀⠤⣤"
_TRACKS = {
    1: ("marks",),
    3: ("mood", "life", "marks"),
    5: ("best", "worst", "life", "marks", "times"),
    6: ("", "best", "worst", "life", "marks", "times"),
}
_LABELS = {"mood": "mood", "best": "mood +", "worst": "     −", "life": "life", "marks": "time"}
_PLAYHEAD_PAPER = 0x2A222C
# A glyph and its ink.
_Cell = tuple[str, int]
_BLANK = (" ", GHOST)
_UNMARKED = ("─", mix(GHOST, LABEL, 0.3))


def draw_timeline(canvas: Canvas, scene: Scene, area: Rect) -> None:
    timeline = scene.panels.timeline
    seen = scene.snapshot
    if timeline is None or seen is None or len(timeline.columns) != area.width:
        return
    tracks = _TRACKS[area.height]
    playhead = _column_at(timeline, seen.time)
    strip = _strip(ByIdentity(timeline), ByIdentity(scene.panels.bookmarks), tracks)
    canvas.planes[:2, *area.cells] = strip.planes[:2]
    canvas.style[area.cells] = SPARED
    for y, track in enumerate(tracks, area.y):
        if not track:
            continue
        canvas.write(scene.zones.ground.x, y, _LABELS.get(track, ""), LABEL, SPARED)
        canvas.hotspots.append((Rect(area.x, y, area.width, 1), SeekColumn(track)))
        if track == "times":
            _draw_times(canvas, scene, Rect(area.x, y, area.width, 1), timeline, playhead)
        elif 0 <= playhead < area.width:
            canvas.paper[y, area.x + playhead] = _PLAYHEAD_PAPER
    y = area.y + tracks.index("marks")
    played = Rect(area.x, y, max(min(playhead, area.width), 0), 1).cells
    canvas.ink[played][canvas.glyph[played] == ord("─")] = ROSE
    if 0 <= playhead < area.width:
        canvas.write(area.x + playhead, y, "◉", scene.tones.light, KEPT | BOLD)


def _column_at(timeline: wire.Timeline, time: float) -> int:
    count = len(timeline.columns)
    return min(
        int((time - timeline.start) / (timeline.end - timeline.start) * count // 1), count - 1
    )


@cached(1)
def _strip(
    drawn: ByIdentity[wire.Timeline],
    bookmarks: ByIdentity[list[wire.Bookmark]],
    tracks: tuple[str, ...],
) -> Canvas:
    timeline = drawn.value
    strip = Canvas(len(timeline.columns), len(tracks))
    inside = (mark.time for mark in bookmarks.value if mark.time <= timeline.end)
    marked = {_column_at(timeline, time) for time in inside}
    for y, track in enumerate(tracks):
        if cells := _cells(track, timeline.columns, marked):
            glyphs, strip.ink[y] = zip(*cells, strict=True)
            strip.glyph[y] = np.frombuffer("".join(glyphs).encode("utf-32-le"), np.uint32)
    return strip


def _cells(track: str, columns: list[Column], bookmarked: set[int]) -> list[_Cell]:
    if track == "mood":
        return [_mood(c.best, c.worst) if c.best and c.worst else _BLANK for c in columns]
    if track == "best":
        bests = (column.best for column in columns)
        return [_bar(_RISING, one) if one and one.pleasure >= 0 else _BLANK for one in bests]
    if track == "worst":
        worsts = (column.worst for column in columns)
        return [_bar(_FALLING, one) if one and one.pleasure < 0 else _BLANK for one in worsts]
    if track == "life":
        return [_BLANK if c.vitality is None else _life(c.vitality, c.phase) for c in columns]
    if track == "marks":
        signs = [_sign(column.notable) if column.notable else _UNMARKED for column in columns]
        for x in bookmarked.intersection(range(len(columns))):
            signs[x] = _sign(columns[x].notable | Notable.BOOKMARK)
        return signs
    return []


def _sign(notable: int) -> _Cell:
    return SIGNS[Notable(1 << int(notable).bit_length() - 1)]


def _mood(best: Feeling, worst: Feeling) -> _Cell:
    above = _ABOVE[(best.pleasure >= 0) + (best.pleasure > 0.5)]
    below = _BELOW[(worst.pleasure < 0) + (worst.pleasure < -0.5)]
    return chr(ord(above) | ord(below)), _ink(best if best.pleasure >= -worst.pleasure else worst)


@cached(256)
def _life(vitality: float, phase: str | None) -> _Cell:
    level = _LEVELS[min(int(vitality * len(_LEVELS)), len(_LEVELS) - 1)]
    return level, mix(VOID, PHASE_COLOURS.get(phase or "", ASH), 0.62)


@cached(512)
def _bar(glyphs: str, feeling: Feeling) -> _Cell:
    return glyphs[min(int(abs(feeling.pleasure) * 5), len(glyphs) - 1)], _ink(feeling)


def _ink(feeling: Feeling) -> int:
    strength = min(0.62 + 0.6 * abs(feeling.pleasure), 1)
    return mix(VOID, EMOTION_COLOURS.get(feeling.face, ROSE), strength)


def _draw_times(
    canvas: Canvas, scene: Scene, row: Rect, timeline: wire.Timeline, playhead: int
) -> None:
    assert scene.snapshot
    start, end = moment(timeline.start), moment(timeline.end)
    tick = "" if scene.snapshot.tick is None else f" · tick {scene.snapshot.tick}"
    playback = scene.snapshot.playback
    time = scene.snapshot.time
    if playback and playback.now is None:
        time = min(time, playback.end)
    here = moment(time, exactly=bool(playback and playback.paused))[11:] + tick
    x = row.x + max(min(playhead - len(here) // 2, row.width - len(here)), 0)
    canvas.write(x, row.y, here, scene.tones.plain, SPARED, row.width)
    if row.x + len(start) + 2 <= x:
        canvas.write(row.x, row.y, start, LABEL, SPARED)
    if x + len(here) + 2 <= row.right - len(end):
        canvas.write(row.right - len(end), row.y, end, LABEL, SPARED)
