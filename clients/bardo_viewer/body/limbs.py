"""LIMB: the frame is the Golem's bones. Dominance sets their kind; the pulse runs through them."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bardo_proto.cues import MarkerKind
from bardo_viewer.body.noise import Floats, hashed
from bardo_viewer.body.palette import MARKER_COLOURS
from bardo_viewer.body.scene import LIMBS_AT_S, Scene
from bardo_viewer.paint.canvas import BOLD, BONE, Canvas, Rect
from bardo_viewer.paint.colour import mix

# Across, down, and the four corners: at rest, and under the pulse.
_BONES = {
    "dashed": ("╌╎┌┐└┘", "╍╏┏┓┗┛"),
    "single": ("─│┌┐└┘", "━┃┏┓┗┛"),
    "double": ("═║╔╗╚╝", "═║╔╗╚╝"),
}
_FIRM_ABOVE_DOMINANCE = 0.3
# What the sides go through as a marker reaches them, and how far they move inward.
_TENSING, _LOOSENING = ("┃║", 1), ("│┊", -1)
_PULSE_TRAVELS_BEATS, _PULSE_LASTS_BEATS = 0.3, 0.09
# An emotion's mark on the frame: its glyphs across and down, and one in how many cells has it.
_ORNAMENTS = {
    "disgust": ("┼┼", 6),
    "anger": ("╬╬", 17),
    "sadness": ("┄┊", 2),
    "anticipation": ("╪╫", 24),
    "trust": ("◦◦", 32),
    "joy": ("++", 20),
}
_TERMINAL_STRIPES = ("╱╲", 2)


class _Outline(NamedTuple):
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    # Which of the six glyphs a cell takes, and how far it is from the crown along the frame.
    part: NDArray[np.intp]
    way: Floats
    steps: NDArray[np.intp]


@lru_cache(maxsize=8)
def _outline(area: Rect) -> _Outline:
    part = np.full((area.height, area.width), -1)
    part[[0, -1], :], part[:, [0, -1]] = 0, 1
    part[[0, 0, -1, -1], [0, -1, 0, -1]] = 2, 3, 4, 5
    rows, columns = np.nonzero(part >= 0)
    aside = np.abs(columns - (area.width - 1) / 2)
    way = np.where(rows == area.height - 1, area.width - 1 - aside, aside) + 2 * rows
    steps = np.where(part[rows, columns] == 1, 2 * rows, way.astype(np.intp))
    return _Outline(rows + area.y, columns + area.x, part[rows, columns], way / way.max(), steps)


def is_stirred(scene: Scene) -> bool:
    return (
        max(scene.reaction("negative", LIMBS_AT_S), scene.reaction("positive", LIMBS_AT_S)) > 0.15
    )


def draw_limbs(canvas: Canvas, scene: Scene, area: Rect) -> None:
    rest, pulsed = _BONES[_kind(scene)]
    ink, stirred = scene.tones.bone, is_stirred(scene)
    if stirred:
        tense, loose = (scene.reaction(kind, LIMBS_AT_S) for kind in ("negative", "positive"))
        marker: MarkerKind = "negative" if tense >= loose else "positive"
        sides, inward = _TENSING if tense >= loose else _LOOSENING
        side = sides[scene.onsets[marker].age_s > 1.5 * LIMBS_AT_S]
        rest, pulsed = (bones[0] + side + bones[2:] for bones in (rest, pulsed))
        inward = max(inward * scene.moves, -area.x)
        area = Rect(area.x + inward, area.y, area.width - 2 * inward, area.height)
        ink = mix(ink, MARKER_COLOURS[marker], round(max(tense, loose) * 4) / 5)

    outline = _outline(area)
    swollen = _swollen(scene, outline)
    glyphs = np.array([ord(glyph) for glyph in rest + pulsed]).take(outline.part + 6 * swollen)
    if scene.distorts and not stirred:
        _mark(scene, outline, glyphs)
    cells = outline.rows, outline.columns
    canvas.glyph[cells] = glyphs
    canvas.ink[cells] = np.where(swollen, mix(ink, scene.tones.accent, 0.8), ink)
    canvas.style[cells] = swollen * BOLD | BONE


def _kind(scene: Scene) -> str:
    dominance = scene.mood.dominance
    if dominance < -_FIRM_ABOVE_DOMINANCE:
        return "dashed"
    commanding = scene.feels("joy") + scene.feels("anger") > 0.5
    return "double" if commanding or dominance > _FIRM_ABOVE_DOMINANCE else "single"


def _swollen(scene: Scene, outline: _Outline) -> NDArray[np.bool_]:
    """Each beat starts at the crown and runs down both sides. Pleasure makes it last."""
    pleasure = scene.mood.pleasure
    lasts = _PULSE_LASTS_BEATS * (1 + min(pleasure, 0)) + max(pleasure, 0) ** 3
    if scene.feels("surprise") > 0.5:
        lasts = max(lasts, 0.8)
    if scene.beats is None:
        return np.full(len(outline.part), lasts >= 0.8 and not scene.is_stale)
    return np.asarray((scene.beats % 1 - outline.way * _PULSE_TRAVELS_BEATS) % 1 < lasts)


def _mark(scene: Scene, outline: _Outline, glyphs: NDArray[np.intp]) -> None:
    sides = outline.part < 2
    ornament = next((o for emotion, o in _ORNAMENTS.items() if scene.feels(emotion) > 0.5), None)
    if scene.snapshot and scene.snapshot.phase == "terminal" and not scene.is_stale:
        ornament = _TERMINAL_STRIPES
    if ornament:
        marked = sides & (outline.steps % ornament[1] == ornament[1] - 2)
        glyphs[marked] = np.array([ord(glyph) for glyph in ornament[0]]).take(outline.part[marked])
    flicker = 0.12 * scene.feels("fear")
    missing = scene.frailty.broken_bones + 0.3 * max(-scene.mood.dominance - 0.5, 0) + flicker
    if missing > 0.01:
        spell = int(scene.shimmer * (3 if flicker > 0.06 else 0.3))
        pieces = outline.rows // 2 * 1000 + outline.columns // 4
        glyphs[sides & (hashed(scene.golem + "bones", spell, pieces) < missing)] = ord(" ")
