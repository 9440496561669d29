"""The Dreams screen: the sleeper in the land of its stage, and what it is dreaming."""

import math
from typing import NamedTuple

import numpy as np

from bardo_proto.model.atlas.dream import Dream, Musing
from bardo_proto.model.atlas.mechanism_levels import STAGES
from bardo_viewer.atlas.dreams.landscape import draw_land
from bardo_viewer.atlas.mechanism import Choice, Mechanism, Rank
from bardo_viewer.body.limbs import is_stirred
from bardo_viewer.body.noise import random_table
from bardo_viewer.body.palette import BONE, DREAM, DREAM_LIT, LABEL, TEXT
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.spectre import draw_spectre
from bardo_viewer.body.time_and_history_text import rough_duration
from bardo_viewer.body.typography import draw_lines, fitted
from bardo_viewer.draw.posture import style_toward
from bardo_viewer.model.commands import Explain, Pick, Scroll
from bardo_viewer.model.view_state import Row
from bardo_viewer.paint.cached_layers import layer
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, ITALIC, KEPT, SPACE, URGENT, Canvas, Rect
from bardo_viewer.paint.canvas import BONE as FRAME
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.typeset import shorten

STAGE_NAMES = dict(zip(STAGES, ("onset", "NREM", "REM", "integration", "return"), strict=True))
_INKS = {"replay": 0x88A8F0, "hypothesis": 0xE0A8E8, "counterfactual": 0x88D8D0, "insight": BONE}
_SIGNS = {"replay": "◦", "hypothesis": "◇", "counterfactual": "╳", "insight": "◆"}
_BRIEF_KINDS = {"counterfactual": "what if"}
_WAITING = "No dream yet: this agent has not told of any sleep"
_SIMULATED = "No dream yet: in bardo demo, it sleeps after a minute"
_SPIKE = "It reported an entropy spike, with no stage of sleep"
_MOST_LINES = 4


class DreamsLayout(NamedTuple):
    """The layout says where the words, the sleeper and the meter go."""

    words: Rect
    sleeper: Rect
    meter: Rect


@cached(4)
def chamber_in(area: Rect) -> DreamsLayout:
    """The last row is the night's."""
    height = area.height - 1
    meter = 0 if area.width < 44 else 17 if area.width < 100 else 25 if area.width < 160 else 31
    words = min(area.width * 3 // 10, 48) if area.width >= 60 else 0
    between = area.width - meter - words
    width = min(between, max(height * 2, 16))
    return DreamsLayout(
        Rect(area.x, area.y, words, height),
        Rect(area.x + words + (between - width) // 2, area.y, width, height),
        Rect(area.right - meter, area.y, meter, height),
    )


def bend(scene: Scene) -> None:
    if (seen := scene.snapshot) is None or not (asleep := sum(seen.tenor.sleep.values())):
        return
    weights = seen.tenor.sleep
    bearing = scene.bearing
    deep = weights.get("nrem", 0.0)
    vivid = weights.get("rem", 0.0)
    manner = style_toward(scene.manner, asleep, size=0.86, sink=0.3, sway=1.8, tremble=0, spikes=0)
    manner = style_toward(manner, deep, squat=1.15, sink=0.6, sway=0.6, spread=0.6)
    bearing.posture["manner"] = style_toward(manner, vivid, sway=3.5, spread=2)
    bearing.lids = deep + 0.55 * weights.get("onset", 0.0) + 0.5 * weights.get("integration", 0.0)
    bearing.pulses = asleep <= 0.5
    if asleep > 0.25:
        bearing.pupil = "◉" if asleep < 0.55 else "◎" if asleep < 0.8 else "◇"


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area = scene.zones.content
    seen = scene.snapshot
    dream = scene.panel(Dream)
    chamber = chamber_in(area)
    if seen is None or area.height < 4:
        _draw_night(canvas, scene, area, dream)
        return
    draw_spectre(canvas, scene.posed(), chamber.sleeper, particles)
    if dream and not chamber.words.empty:
        _draw_musings(canvas, scene, chamber.words, dream)
    _draw_night(canvas, scene, area, dream)
    land = Rect(area.x - 2, area.y, area.width + 4, area.height - 1)
    if canvas.holds(land) and scene.distorts and not scene.is_stale:
        clearing = chamber.words.right - land.x, chamber.meter.x - land.x
        draw_land(canvas, land, clearing, seen.tenor.sleep, seen.time if scene.moves else 0.0)


def _draw_night(canvas: Canvas, scene: Scene, area: Rect, dream: Dream | None) -> None:
    """Draw its five stages in a row: those that this dream has had, and the present one."""
    stage = scene.snapshot.tenor.stage if scene.snapshot else None
    passages = dream.passages if dream else []
    y = area.bottom - 1
    if stage is None:
        lines = fitted(_while_awake(scene, dream) if dream else "", area.width, 1)
        draw_lines(canvas, area.x + area.width // 2, y, lines, TEXT, centred=True)
        return
    _draw_stages(canvas, area, stage, frozenset(passage.stage for passage in passages))


def _while_awake(scene: Scene, dream: Dream) -> str:
    seen = scene.snapshot
    # A spike comes out of a dream, so it would contradict any word that there is none.
    if seen and seen.tenor.entropy is not None and not seen.tenor.entropy_is_derived:
        return _SPIKE
    if dream.passages:
        ago = rough_duration(scene.time - dream.passages[-1].time)
        return f"Awake. Dream {dream.count} ended {ago} ago."
    return _SIMULATED if seen and seen.simulated else _WAITING


@layer
def _draw_stages(canvas: Canvas, area: Rect, stage: str, had: frozenset[str]) -> None:
    y = area.bottom - 1
    gap = min((area.width - 44) // 4, 10)
    names = STAGE_NAMES if gap > 0 else {stage: STAGE_NAMES[stage]}
    x = area.x + (area.width - sum(len(n) + 3 + gap for n in names.values()) + gap) // 2
    for key, name in names.items():
        sign, ink = ("●", DREAM_LIT) if key in had else ("○", LABEL)
        sign, ink, style = ("◉", 0xD8C8F8, KEPT | BOLD) if key == stage else (sign, ink, URGENT)
        x = canvas.write(x, y, f"{sign} {name} ", ink, style)
        x = canvas.write(x, y, "╌" * (gap - 1) + " ", DREAM, 0) if key != STAGES[-1] else x


@cached(64)
def _card(musing: Musing, width: int) -> tuple[str, ...]:
    sure = "" if musing.confidence is None else f" · {musing.confidence:.0%}"
    sign = _SIGNS[musing.kind]
    headings = f"{sign} {musing.kind}{sure}", f"{sign} {musing.kind}"
    brief = f"{sign} {_BRIEF_KINDS.get(musing.kind, musing.kind)}"
    lines = [next((one for one in headings if len(one) <= width), shorten(brief, width))]
    lines += fitted(musing.text or "", width, _MOST_LINES)
    came_to = ": ".join(filter(None, [musing.outcome, musing.lesson]))
    return (*lines, *(fitted(f"→ {came_to}", width, 2) if came_to else ()))


def _draw_musings(canvas: Canvas, scene: Scene, area: Rect, dream: Dream) -> None:
    """The newest is on top and brightest. Older ones sink, and sway while it sleeps."""
    tenor = scene.snapshot.tenor if scene.snapshot else None
    stage = tenor.stage if tenor else None
    musings = dream.musings[::-1]
    keys = [str(musing.position) for musing in musings]
    first = max(keys.index(scene.view.pick) - 1, 0) if scene.view.pick in keys else 0
    shown = musings[first : first + 6]
    swaying = stage == "rem" and scene.distorts
    sways = (
        (round(math.sin(scene.shimmer * 0.4 + one.position)) if swaying else 0) for one in shown
    )
    _draw_cards(canvas, area, tuple(zip(shown, sways, strict=True)), stage, scene.view.pick)


@layer
def _draw_cards(
    canvas: Canvas,
    area: Rect,
    swayed: tuple[tuple[Musing, int], ...],
    stage: str | None,
    pick: str | None,
) -> None:
    y = area.y
    width = area.width - 5
    for age, (musing, sway) in enumerate(swayed):
        lines = _card(musing, width)[: area.height - 1]
        if y + len(lines) >= area.bottom:
            break
        is_picked = pick == str(musing.position)
        x = area.x + 2 + sway
        own = BONE if stage == "integration" else _INKS[musing.kind]
        ink = own if is_picked else mix(own, LABEL, age * 0.22 + 0.4 * (stage is None))
        box = Rect(x - 1, y, width + 2, len(lines))
        canvas.glyph[box.cells], canvas.style[box.cells] = SPACE, URGENT
        canvas.write(
            x, y, lines[0], ink if is_picked else LABEL, URGENT | (BOLD if is_picked else 0)
        )
        draw_lines(canvas, x, y + 1, [*lines[1:]], ink, URGENT | ITALIC * (stage == "rem"))
        if is_picked or musing.kind == "replay":
            edge = "╭" + "│" * (len(lines) - 2) + "╰" if not is_picked else "▌" * len(lines)
            for row, glyph in enumerate(edge[: len(lines)]):
                canvas.write(x - 2, y + row, glyph, ink)
        canvas.hotspots.append((box, Pick(str(musing.position))))
        y += len(lines) + 1


def distort(canvas: Canvas, scene: Scene) -> None:
    """The frame melts at onset, is round in NREM, is gone in REM, and sets again after."""
    seen = scene.snapshot
    frame = scene.frame
    is_needed = is_stirred(scene) or scene.view.portal or scene.is_stale
    if seen is None or not scene.distorts or is_needed or seen.phase == "terminal":
        return
    weights = seen.tenor.sleep
    melted = weights.get("onset", 0.0)
    gone = 0.45 * melted + 1.1 * weights.get("rem", 0.0) + 0.4 * weights.get("integration", 0.0)
    if weights.get("nrem", 0.0) > 0.5:
        for y, glyphs in ((frame.y, "╭╮"), (frame.bottom - 1, "╰╯")):
            canvas.glyph[y, [frame.x, frame.right - 1]] = [ord(glyph) for glyph in glyphs]
    if gone < 0.03:
        return
    cells, lot, pace = _frame_cells(frame, canvas.width)
    glyph, ink, _, style = canvas.planes.reshape(4, -1)
    lost = (lot < gone) & (style.take(cells) & FRAME != 0)
    glyph[cells[lost]] = SPACE
    if melted > 0.1:
        fallen = (
            1
            + (lot * 40 + (seen.time % 1000 if scene.moves else 0.0) * (0.1 + 0.3 * pace))
            % 1
            * 7
            * melted
        )
        drops = (cells + fallen.astype(np.intp) * canvas.width)[lost & (pace < 0.5)]
        drops = drops[drops < frame.bottom * canvas.width]
        drops = drops[(glyph.take(drops) == SPACE) & (style.take(drops) == 0)]
        glyph[drops], ink[drops] = ord("╎"), scene.tones.bone


@cached(4)
def _frame_cells(frame: Rect, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    outline = np.ones((frame.height, frame.width), bool)
    outline[1:-1, 1:-1] = False
    rows, columns = np.nonzero(outline)
    lot, pace, *_ = random_table("wax", len(rows))
    return (rows + frame.y) * width + columns + frame.x, lot.take(np.arange(len(rows)) // 3), pace


def _choices(scene: Scene) -> list[Choice]:
    dream = scene.panel(Dream)
    musings = reversed(dream.musings) if dream else ()
    return [Choice(str(one.position), Explain(f"event/{one.position}")) for one in musings]


MECHANISM = Mechanism(
    "dreams",
    "Its sleep, and what it dreams",
    Rank.AMBIENT,
    "content",
    ("dreams",),
    draw,
    needs=(Dream,),
    bend=bend,
    distort=distort,
    choices=_choices,
    hints=(Row("↑↓", "select", Scroll(1)),),
)
