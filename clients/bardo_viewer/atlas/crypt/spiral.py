"""A lineage's knowledge: a turn for each life, a stretch for each entry, a gap for each loss."""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from bardo_proto.model.atlas.world import Crypt, Legacy, Tomb
from bardo_proto.noise import seed_of, unit_noise
from bardo_viewer.atlas.crypt.crypt import NOBODY, lay, title_of
from bardo_viewer.atlas.mechanism import Choice, Mechanism, Rank, account_on_enter, draw_waiting
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import ASH, BONE, DREAM_LIT, LABEL, MARKER_COLOURS, ROSE, TEXT, VOID
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.typography import draw_lines, fitted
from bardo_viewer.draw.array_types import Codes, Indices
from bardo_viewer.draw.light import lighten, radial_light
from bardo_viewer.draw.panel_cache_keys import per_panel
from bardo_viewer.draw.stipple import dot_offsets, glyphs_of_dots
from bardo_viewer.model.commands import Explain, Inspect, Nothing, Pick, Scroll, WatchNext
from bardo_viewer.model.view_state import Row
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, ITALIC, KEPT, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.hotspots import Command
from bardo_viewer.paint.typeset import shorten

GAP = "×"
OPEN_GAP = "◉"
_LOSS = MARKER_COLOURS["negative"]
_GOLD = 0xF0D088
# For each kind of stretch: its ink, and its share of the room between two turns.
_KINDS = {
    "carried down the line": (_GOLD, 0.56),
    "passed on": (ROSE, 0.4),
    "held by the living": (DREAM_LIT, 0.3),
    "fate unknown": (ASH, 0.16),
    "lost": (_LOSS, 0.0),
}
_EYE = 0.9
_LEAST_PITCH = 4.5


class _Line(NamedTuple):
    lineages: list[int]
    lives: list[Tomb]
    # By key, from the centre outward: which life, and which of its entries.
    gaps: dict[str, tuple[int, int]]
    choices: list[Choice]


def _arranged(tomb: Tomb) -> Tomb:
    """Arrange by a hash of the id, so that what is carried keeps its bearing in every turn."""
    entries = sorted(tomb.entries or (), key=lambda entry: unit_noise(seed_of(entry.id), 0))
    return replace(tomb, entries=entries)


@per_panel
def _lineage(crypt: Crypt, wanted: str | None) -> _Line:
    """Give the lineage asked for, or else the Golem's own, or else the last to mourn."""
    lineages = sorted({tomb.lineage for tomb in crypt.graves})
    own = crypt.lineage if crypt.lineage in lineages else crypt.graves[0].lineage
    lineage = next((one for one in lineages if str(one) == wanted), own)
    lives = [tomb for tomb in (*crypt.graves, *crypt.heirs) if tomb.lineage == lineage]
    lives = [_arranged(tomb) for tomb in sorted(lives, key=lambda tomb: (tomb.ring, tomb.id))]
    gaps = {}
    choices = []
    for turn, tomb in enumerate(lives):
        for at, entry in enumerate(tomb.entries or ()):
            if entry.fate == "lost":
                gaps[key := f"gap/{entry.position}"] = turn, at
                choices.append(Choice(key, Explain(f"world/event/{entry.position}")))
    return _Line(lineages, lives, gaps, choices)


def _line_of(scene: Scene) -> _Line | None:
    crypt = scene.panel(Crypt)
    return _lineage(crypt, scene.view.settings.get("lineage")) if crypt and crypt.graves else None


def _kind(entry: Legacy) -> int:
    """Give its place in `_KINDS`."""
    if entry.fate in ("lost", "unknown"):
        return 4 if entry.fate == "lost" else 3
    return 0 if entry.carried else 2 if entry.fate == "held" else 1


class _Winding(NamedTuple):
    stretch: float
    pitch: float
    # The dots that any stretch could cover: where each is, its life, and its bearing in turns.
    dots: Indices
    life: Indices
    bearing: Floats
    # How far it lies from the middle of its turn, as a share of the pitch.
    aside: Floats


def _half_widths(pitch: float) -> Floats:
    return np.array([girth and max(girth / 2, 0.55 / pitch) for _, girth in _KINDS.values()])


@cached(2)
def _winding(width: int, height: int, turns: int) -> _Winding:
    stretch = min(max(width / (height * 2), 1), 1.35)
    pitch = min(width / stretch, height * 2) / (turns + _EYE + 0.1)
    across, down = dot_offsets(width, height)
    bearing = np.arctan2(across / stretch, -down) / np.float32(math.tau) % 1
    out = np.hypot(across / stretch, down) / pitch - _EYE - bearing
    turn = np.rint(out).astype(np.intp)
    aside = abs(out - turn)
    dots = np.flatnonzero((turn >= 0) & (turn < turns) & (aside < _half_widths(pitch).max()))
    return _Winding(stretch, pitch, dots, *(each.take(dots) for each in (turn, bearing, aside)))


@cached(1)
def _stretches(width: int, height: int, kinds: tuple[bytes, ...]) -> tuple[Codes, Codes]:
    """Give glyphs and inks. The panel changes with any lineage, and these only with this one."""
    turns = len(kinds)
    counts = np.array([len(some) for some in kinds])
    _, pitch, places, life, bearing, aside = _winding(width, height, turns)
    entry = np.minimum(bearing * counts[life], counts[life] - 1).astype(np.intp)
    kind = np.frombuffer(b"".join(kinds), np.uint8)[(counts.cumsum() - counts)[life] + entry]
    drawn = aside < _half_widths(pitch)[kind]
    # The older the turn, the deeper it lies.
    shades = [
        [mix(VOID, ink, 1 - 0.45 * n / turns) for n in reversed(range(turns))]
        for ink, _ in _KINDS.values()
    ]
    dots = np.zeros((height, width, 8), np.bool_)
    inks = np.zeros(height * width, np.uint32)
    dots.put(places, drawn)
    np.maximum.at(inks, places // 8, np.array(shades, np.uint32)[kind, life] * drawn)
    return glyphs_of_dots(dots), inks.reshape(height, width)


@per_panel
def _coil(line: _Line, width: int, height: int, first: int, turns: int) -> Canvas:
    coil = Canvas(width, height)
    lives = line.lives[first : first + turns]
    stretch, pitch, *_ = _winding(width, height, turns)
    # A life with no entries listed is a bare thread, so that every break is a loss.
    kinds = tuple(bytes([*map(_kind, tomb.entries or ())] or [3]) for tomb in lives)
    coil.glyph[:], coil.ink[:] = _stretches(width, height, kinds)
    coil.paper[:] = radial_light(width, height, width, height * 2, height * 2.3, 0x806078)
    for key, (whose, at) in line.gaps.items():
        if 0 <= whose - first < turns:
            share = (at + 0.5) / len(kinds[whose - first])
            radius = (whose - first + share + _EYE) * pitch
            x = min(int((width + radius * stretch * math.sin(share * math.tau)) / 2), width - 1)
            y = min(max(int(height / 2 - radius * math.cos(share * math.tau) / 4), 0), height - 1)
            coil.write(x, y, GAP, mix(VOID, _LOSS, 0.7), KEPT)
            coil.hotspots.append((Rect(x, y, 1, 1), Pick(key)))
    # A near miss counts, unless it is a hit on another.
    coil.hotspots[:0] = [(Rect(box.x - 1, box.y, 3, 1), does) for box, does in coil.hotspots]
    return coil


def _description(tomb: Tomb, entry: Legacy) -> list[tuple[str, int, int]]:
    wrote = "It wrote this" + ("" if entry.tick is None else f" at tick {entry.tick:,}")
    sure = "" if entry.confidence is None else f", {entry.confidence:.0%} sure"
    died = "It died" + ("" if tomb.last_tick is None else f" at tick {tomb.last_tick:,}")
    return [
        (title_of(tomb), _LOSS, BOLD),
        (entry.text or f"{entry.id} (no text was sent)", BONE, ITALIC),
        (f"{wrote}{sure}. {died}, and never passed it on.", TEXT, 0),
    ]


def _draw_legend(canvas: Canvas, line: _Line, side: Rect, first: int, turns: int) -> None:
    lost = sum(tomb.fates.get("lost", 0) for tomb in line.lives)
    rows = [(f"{lost:,} lost in {len(line.lives):,} lives", BONE)]
    rows += [(f"{lost - len(line.gaps):,} are only counted", LABEL)] * (lost > len(line.gaps))
    rows += [(f"lives {first + 1} to {first + turns} are drawn", LABEL)] * (turns < len(line.lives))
    rows += [(f"{'━' if girth else GAP} {name}", ink) for name, (ink, girth) in _KINDS.items()]
    rows.append(("", TEXT))
    for tomb in reversed(line.lives[first : first + turns]):
        end = "lives" if tomb.died is None else f"lost {tomb.fates.get('lost', 0):,}"
        rows.append((f"{shorten(title_of(tomb), side.width - len(end) - 1)} {end}", LABEL))
    top = side.y + max(side.height - len(rows), 0) // 2
    for y, (words, ink) in enumerate(rows[: side.height], top):
        canvas.write(side.x, y, shorten(words, side.width), ink, KEPT)


def _draw(canvas: Canvas, scene: Scene, _: object) -> None:
    area = scene.zones.content
    line = _line_of(scene)
    if line is None:
        if scene.panel(Crypt):
            draw_waiting(canvas, scene, area, NOBODY)
        return
    room = min(max(area.width // 3, 27), 46, area.width // 2)
    side = Rect(area.right - room, area.y, room, area.height)
    width = area.width - room - 1
    turns = min(max(int(min(width, area.height * 2) / _LEAST_PITCH) - 1, 1), len(line.lives))
    opened = line.gaps.get(scene.view.pick or "")
    first = min(len(line.lives) - turns, opened[0] if opened else len(line.lives))
    coil = _coil(line, width, area.height, first, turns)
    lay(canvas, coil, area.x, area.y)
    if opened is None:
        _draw_legend(canvas, line, side, first, turns)
        return
    gap = next(box for box, does in reversed(coil.hotspots) if does == Pick(scene.view.pick or ""))
    glow = radial_light(area.width, area.height, gap.x * 2 + 1, gap.y * 4 + 2, 16, 0xFF7090)
    lighten(canvas.paper[area.cells], glow)
    canvas.write(area.x + gap.x, area.y + gap.y, OPEN_GAP, 0xFFF4E0, KEPT | BOLD)
    tomb = line.lives[opened[0]]
    apart = area.height > 14
    parts = [
        (fitted(words, room, max(area.height - 5, 1)), ink, style)
        for words, ink, style in _description(tomb, (tomb.entries or [])[opened[1]])
    ]
    y = area.y + max(area.height - sum(len(lines) + apart for lines, *_rest in parts), 0) // 2
    for lines, ink, style in parts:
        draw_lines(canvas, side.x, y, lines[: max(area.bottom - y, 0)], ink, KEPT | style)
        y += len(lines) + apart


def _choices(scene: Scene) -> list[Choice]:
    line = _line_of(scene)
    return line.choices if line else []


def _intercept(scene: Scene, command: Command) -> Command | None:
    if command == WatchNext() and (line := _line_of(scene)):
        following = line.lineages.index(line.lives[0].lineage) + 1
        scene.view.settings["lineage"] = str(line.lineages[following % len(line.lineages)])
        scene.view.pick = None
        return Nothing()
    is_enter = command == Inspect()
    return account_on_enter(scene, command, "spiral", _choices(scene)) if is_enter else None


MECHANISM = Mechanism(
    "spiral",
    "What a lineage kept, and what it lost",
    Rank.AMBIENT,
    "view",
    ("crypt",),
    _draw,
    needs=(Crypt,),
    choices=_choices,
    intercept=_intercept,
    hints=(Row("n", "lineage", WatchNext()), Row("↑↓", "gaps", Scroll(1))),
)
