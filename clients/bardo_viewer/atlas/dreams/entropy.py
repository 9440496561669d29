"""The Entropy meter: threads that lie straight when it is low, and tangle as it rises.

Near the top the screen's own order gives way, and what the Golem knows runs together.
"""

import math
from typing import NamedTuple

import numpy as np

from bardo_proto.model.atlas.knowledge import Knowledge
from bardo_proto.model.atlas.mechanism_levels import ENTROPY
from bardo_proto.noise import seed_of, unit_noise
from bardo_viewer.atlas.dreams.dreams import chamber_in
from bardo_viewer.atlas.mechanism import Mechanism, Rank
from bardo_viewer.body.cache_keys import ByIdentity, Turn
from bardo_viewer.body.noise import Floats, random_table
from bardo_viewer.body.palette import BONE, DREAM, LABEL
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.slow_motion import step_of
from bardo_viewer.draw.animation_clocks import step_time
from bardo_viewer.draw.array_types import Codes, Indices
from bardo_viewer.draw.captions import register_run
from bardo_viewer.model.commands import Explain
from bardo_viewer.paint import braille
from bardo_viewer.paint.cached_layers import Marks, layer, marks_of
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, ITALIC, KEPT, SPACE, URGENT, Canvas, Rect
from bardo_viewer.paint.canvas import BONE as FIRM
from bardo_viewer.paint.claims import GAP
from bardo_viewer.paint.colour import Colours, pick, ramp, scaled
from bardo_viewer.paint.easing import smooth
from bardo_viewer.paint.typeset import TextRun, typeset

GIVES_WAY_FROM = 0.75
GONE_AT = 0.9
_HEADING = "entropy "
# Each mark: its state, and its label in a narrow window and a wide one.
_MARKS = (
    ("rem", "REM", "REM"),
    ("onset", "onset", "hypnagogia"),
    ("nrem", "NREM", "NREM"),
    ("T2", "T2", "T2 deliberate"),
    ("T1", "T1", "T1 analyse"),
    ("T0", "T0", "T0 routine"),
)
_HEAT = ramp([0x4858A0, 0x6868D0, 0xB060E0, 0xF060A8, 0xFFC880], 24)
_PRISM = ramp([0xF070C0, 0xF0B070, 0x70E0C0, 0x7890FF, 0xC078FF, 0xF070C0], 30)
_STEPS_PER_S = 10
_RIBBONS = 7
_ENTRIES = 12
# How many glyphs after the space are sure to be narrow, and to stand alone.
_PLAIN_LETTERS = 0x2FF - SPACE
# Darks are darkened and lights lifted in each channel, which draws a colour's channels apart.
_VIVID = [
    np.minimum(np.arange(256) * (1 + (np.arange(256) / 120 - 1) * gain), 255)
    .astype(np.uint8)
    .tobytes()
    for gain in (0.12, 0.25, 0.4)
]


def disorder(scene: Scene) -> float:
    entropy = scene.snapshot.tenor.entropy if scene.snapshot else None
    is_shown = entropy is not None and scene.distorts and not scene.is_stale
    return smooth(entropy or 0.0, GIVES_WAY_FROM, GONE_AT) if is_shown else 0.0


def bend(scene: Scene) -> None:
    """The body's outline is the first thing to go."""
    scene.bearing.dissolution = max(scene.bearing.dissolution, 0.07 * disorder(scene))


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    chamber = chamber_in(scene.zones.content)
    share = disorder(scene) * (scene.bearing.dissolution < 0.5)
    if share and (knowledge := scene.panel(Knowledge)):
        left = chamber.words.right + GAP
        area = Rect(left, chamber.meter.y, chamber.meter.x - left - 1, chamber.meter.height)
        _draw_bleeding(canvas, scene, area, latest_texts(ByIdentity(knowledge)), share)
    if not chamber.meter.empty and chamber.meter.height >= 8 and scene.snapshot:
        _draw_meter(canvas, scene, chamber.meter, scene.snapshot.tenor.entropy)


def _draw_meter(canvas: Canvas, scene: Scene, area: Rect, entropy: float | None) -> None:
    glass = Rect(
        area.x + 1, area.y + 2, area.width - (16 if area.width > 20 else 12), area.height - 2
    )
    level = math.inf if entropy is None else min(entropy, ENTROPY["rem"])
    near = frozenset([state for state, _, _ in _MARKS if abs(level - ENTROPY[state]) < 0.062])
    _draw_glass(canvas, area, glass, near, scene.tones.void)
    canvas.write(
        glass.x + len(_HEADING),
        area.y,
        "absent" if entropy is None else f"{entropy:.2f}",
        BONE,
        KEPT | BOLD,
    )
    if entropy is not None:
        step = int(step_of(scene, Turn.WATER).shimmer % (100 * math.tau) * _STEPS_PER_S)
        threads, glow = _threads(glass, canvas.width, 2 * round(entropy * 50), step)
        threads.draw(canvas, _HEAT)
        canvas.paper[glass.cells] += glow


@layer
def _draw_glass(canvas: Canvas, area: Rect, glass: Rect, near: frozenset[str], void: int) -> None:
    is_wide = area.width > 20
    heading = Rect(glass.x, area.y, area.width - 1, 1)
    canvas.glyph[glass.cells] = canvas.glyph[heading.cells] = SPACE
    canvas.paper[glass.cells], canvas.style[glass.cells] = void, FIRM
    canvas.write(glass.x, area.y, _HEADING, LABEL, KEPT)
    canvas.hotspots.append((area, Explain("entropy")))
    walls = slice(glass.y, glass.bottom), slice(glass.x - 1, glass.right + 1, glass.width + 1)
    canvas.glyph[walls], canvas.ink[walls], canvas.style[walls] = ord("│"), DREAM, FIRM
    for state, *labels in _MARKS:
        y = glass.y + min(int((1 - ENTROPY[state]) * glass.height), glass.height - 1)
        is_here = state in near
        ink = int(_HEAT[int(ENTROPY[state] * len(_HEAT))]) | 0x404040 if is_here else LABEL
        words = f"{'◂' if is_here else '┤'} {labels[is_wide]}"
        canvas.write(glass.right, y, words, ink, URGENT | (BOLD if is_here else 0))


class _Loom(NamedTuple):
    """What does not move in the threads. Each row is a height, and each column a thread."""

    up: Floats
    y: Floats
    light: Floats
    home: Floats
    room: Floats
    # The phase of a slow wave and its pace; and the phase of a fine one, and its size.
    slow: Floats
    pace: Floats
    fine: Floats
    fray: Floats


@cached(2)
def _thread_layout(width: int, height: int) -> _Loom:
    count = max(width * 2 // 3, 2)
    up = np.linspace(0, 1, height * 8, dtype=np.float32)[:, None]
    lag, pitch, pace, _, _ = random_table("threads", count)
    home = (np.arange(count, dtype=np.float32) + 0.5) / count
    slow = up * (14 + 22 * pitch) + 9 * lag, 1 + 2 * np.round(pace, 1)
    fine = up * (50 + 40 * lag) + 9 * pitch, up * up
    parts = (1 - up) * (height * 4 - 1), up + 0.01, home, 0.62 * up**2.2, *slow, *fine
    return _Loom(up.ravel(), *np.array(np.broadcast_arrays(*parts)))


@cached(2)
def _threads(glass: Rect, stride: int, percent: int, step: int) -> tuple[Marks, Colours]:
    _, _, width, height = glass
    time = step / _STEPS_PER_S
    level = percent / 100
    loom = _thread_layout(width, height)
    level = min(level * (1 + 0.03 * math.sin(2.2 * time) + 0.02 * level * math.sin(5.1 * time)), 1)
    filled = loom.up.searchsorted(np.float32(level), "right")
    y, light, home, room, slow, pace, fine, fray = (part[:filled] for part in loom[1:])
    across = home + (np.sin(slow - time * pace) + fray * np.sin(fine + time * 3)) * room
    x = (1 - np.abs(1 - np.abs(across))) * (width * 2 - 0.01)  # they turn back at the glass
    marks = marks_of(glass, stride, *braille.scatter(x, y, light, width, height), len(_HEAT))
    return marks, _glow(width, height, int(level * height + 0.5))


@cached(8)
def _glow(width: int, height: int, filled: int) -> Colours:
    rows: Floats = 1 - (np.arange(height, dtype=np.float32)[:, None] + 0.5) / height
    return (scaled(pick(_HEAT, rows), 0.2) * (rows < filled / height)).repeat(width, axis=1)


@cached(2)
def latest_texts(knowledge: ByIdentity[Knowledge]) -> tuple[str, ...]:
    entries = list(knowledge.value.entries.values())[-_ENTRIES:]
    return tuple(entry.text for entry in sorted(entries, key=lambda one: one.id) if entry.text)


@cached(32)
def _spliced(one: str, other: str) -> TextRun:
    """One entry runs out into another. Figures are left out, or they would mislead."""
    first, second = (
        [word for word in text.split() if not any(map(str.isdigit, word))][:12]
        for text in (one, other)
    )
    return typeset(" ".join([*first[: len(first) * 2 // 3], *second[len(second) // 3 :]]))


def _draw_bleeding(
    canvas: Canvas, scene: Scene, area: Rect, texts: tuple[str, ...], share: float
) -> None:
    time = step_time(scene, Turn.AIR) or 0.0
    count = min(_RIBBONS, area.height // 4)
    lanes = (area.y + (2 * index + 1) * area.height // (2 * count) for index in range(count))
    # A double is cast a row away, and neither may cross the face.
    clear = [y for y in lanes if not any(one.y - 1 <= y <= one.bottom for one in canvas.faces)]
    if texts and (rows := tuple(clear[: round(len(clear) * share)])):
        cells, codes, inks, runs = _ribbons(area, canvas.width, scene.golem, texts, rows, time)
        free = (canvas.style.take(cells) == 0).nonzero()[0]  # they pass behind data
        glyph, ink, _, style = canvas.planes.reshape(4, -1)
        cells = cells.take(free)
        glyph[cells], ink[cells], style[cells] = codes.take(free), inks.take(free), ITALIC
        for run in runs:  # whole, since an edge may part a wide glyph from its tail
            register_run(canvas, run)


@cached(2)
def _ribbons(
    area: Rect, width: int, golem: str, texts: tuple[str, ...], rows: tuple[int, ...], time: float
) -> tuple[Indices, Codes, Colours, list[TextRun]]:
    """Give their cells, glyphs and inks, end to end; and their runs."""
    cells = list[Indices]()
    codes = list[Codes]()
    hues = list[Indices]()
    runs = list[TextRun]()
    for index, y in enumerate(rows):
        lap, along = divmod(time / (9 + index) + 0.37 * index + 0.4, 1)
        one = int(unit_noise(seed_of(golem) + index, int(lap)) * len(texts))
        run = _spliced(texts[one], texts[(one + 1 + index % max(len(texts) - 1, 1)) % len(texts)])
        along = along if index % 2 else 1 - along
        x = round(along * (area.width + len(run.codes))) - len(run.codes)
        start = max(-x, 0)
        codes.append(run.codes[start : max(area.width - x, 0)])
        first = y * width + area.x + x + start
        hue = start + 7 * index
        length = len(codes[-1])
        cells.append(np.arange(first, first + length))
        hues.append(np.arange(hue, hue + length))
        runs.append(run)
    inks = _PRISM.take(np.concatenate(hues), mode="wrap")
    return np.concatenate(cells), np.concatenate(codes), inks, runs


def distort(canvas: Canvas, scene: Scene) -> None:
    """Colours saturate, and the drifting words cast doubles that overlap them."""
    if not (share := disorder(scene)):
        return
    area = scene.zones.limbs
    glyph, ink, _, style = canvas.planes[:, : area.bottom].reshape(4, -1)
    table = _VIVID[int(share * (len(_VIVID) - 0.01))]
    vivid = np.frombuffer(bytearray(ink).translate(table), np.uint32)
    np.copyto(ink, vivid, where=style & KEPT == 0)
    words = (style == ITALIC).nonzero()[0]
    if not len(words := words[glyph.take(words) - (SPACE + 1) < _PLAIN_LETTERS]):
        return
    letters = glyph.take(words)
    inks = ink.take(words)
    offset = canvas.width + round(2 * math.sin(scene.shimmer * 0.9))
    doubles = np.concatenate([words + offset, words - offset])
    free = (style.take(doubles, mode="clip") == 0).nonzero()[0]
    doubles = doubles.take(free)
    glyph.put(doubles, letters.take(free, mode="wrap"), "clip")
    ink.put(doubles, np.concatenate([scaled(inks, 0.42), scaled(inks, 0.25)]).take(free), "clip")


MECHANISM = Mechanism(
    "entropy",
    "How disordered its thinking is",
    Rank.AMBIENT,
    "over",
    ("dreams",),
    draw,
    needs=(Knowledge,),
    bend=bend,
    distort=distort,
)
