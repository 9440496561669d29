"""LIMB: the frame is the Golem's bones. Dominance sets their kind; the pulse runs through them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bardo_proto.model.cues import MarkerKind
from bardo_viewer.body.cache_keys import ByIdentity, coarse
from bardo_viewer.body.noise import Floats, hashed
from bardo_viewer.body.palette import MARKER_COLOURS
from bardo_viewer.body.scene import LIMBS_AT_S, Scene
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, BONE, SPACE, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.typeset import sign

# Across, down, and the four corners: at rest, and under the pulse.
_BONES = {
    "dashed": ("╌╎┌┐└┘", "╍╏┏┓┗┛"),
    "single": ("─│┌┐└┘", "━┃┏┓┗┛"),
    "double": ("═║╔╗╚╝", "═║╔╗╚╝"),
}
_FIRM_ABOVE_DOMINANCE = 0.3
# What the sides go through as a marker reaches them, and how far they move inward.
_TENSING = ("┃║", 1)
_LOOSENING = ("│┊", -1)
_PULSE_TRAVELS_BEATS = 0.3
_PULSE_LASTS_BEATS = 0.09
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


_Bones = tuple[NDArray[np.intp], NDArray[np.uint32], NDArray[np.uint32]]


class _Outline(NamedTuple):
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    # Which of the six glyphs a cell takes, and how far it is from the crown along the frame.
    part: NDArray[np.intp]
    way: Floats
    steps: NDArray[np.intp]


class _Marks(NamedTuple):
    ornament: tuple[str, int] | None = None
    # The share of the frame that is gone, and what picks the pieces.
    missing: float = 0.0
    name: str = ""
    spell: int = 0


@cached(8)
def _outline(area: Rect) -> _Outline:
    part = np.full((area.height, area.width), -1)
    part[[0, -1], :] = 0
    part[:, [0, -1]] = 1
    part[[0, 0, -1, -1], [0, -1, 0, -1]] = 2, 3, 4, 5
    rows, columns = np.nonzero(part >= 0)
    aside = np.abs(columns - (area.width - 1) / 2)
    way = np.where(rows == area.height - 1, area.width - 1 - aside, aside) + 2 * rows
    steps = np.where(part[rows, columns] == 1, 2 * rows, way.astype(np.intp))
    return _Outline(rows + area.y, columns + area.x, part[rows, columns], way / way.max(), steps)


def is_stirred(scene: Scene) -> bool:
    return bool(scene.onsets) and (
        max(scene.reaction("negative", LIMBS_AT_S), scene.reaction("positive", LIMBS_AT_S)) > 0.15
    )


def draw_limbs(canvas: Canvas, scene: Scene, area: Rect) -> None:
    rest, pulsed = _BONES[_kind(scene)]
    ink = scene.tones.bone
    stirred = is_stirred(scene)
    if stirred:
        tense, loose = (scene.reaction(kind, LIMBS_AT_S) for kind in ("negative", "positive"))
        marker: MarkerKind = "negative" if tense >= loose else "positive"
        sides, inward = _TENSING if tense >= loose else _LOOSENING
        side = sides[scene.onsets[marker].age_s > 1.5 * LIMBS_AT_S]
        rest, pulsed = (bones[0] + side + bones[2:] for bones in (rest, pulsed))
        inward = max(inward if scene.moves else 0, -area.x)
        area = Rect(area.x + inward, area.y, area.width - 2 * inward, area.height)
        ink = mix(ink, MARKER_COLOURS[marker], round(max(tense, loose) * 4) / 5)

    marks = _marks(scene) if scene.distorts and not stirred else _Marks()
    bones = _bones(area, canvas.width, canvas.height, rest + pulsed, marks)
    inks = ink, mix(ink, scene.tones.accent, 0.8)
    canvas.planes.ravel()[bones[0]] = _pulsed(area, ByIdentity(bones), *_pulse(scene), inks)


@cached(2)
def _pulsed(
    area: Rect, bones: ByIdentity[_Bones], phase: float, lasts: float, inks: tuple[int, int]
) -> NDArray[np.uint32]:
    _, at_rest, under_pulse = bones.value
    since = phase - _outline(area).way * _PULSE_TRAVELS_BEATS
    values = np.where(since - np.floor(since) < lasts, under_pulse, at_rest)
    values[1] = np.where(values[1], inks[1], inks[0])
    return values


@cached(8)
def _bones(area: Rect, width: int, height: int, glyphs: str, marks: _Marks) -> _Bones:
    """Give places in the planes of glyph, ink and style, and their values. Ink says which state."""
    outline = _outline(area)
    states = np.empty((2, 3, len(outline.part)), np.uint32)
    states[:, 0] = sign(glyphs).codes.reshape(2, 6).take(outline.part, axis=1)
    states[:, 1:] = [[[0], [BONE]], [[1], [BONE | BOLD]]]
    sides = outline.part < 2
    if marks.ornament:
        shapes, every = marks.ornament
        marked = sides & (outline.steps % every == every - 2)
        states[:, 0, marked] = sign(shapes).codes.take(outline.part[marked])
    if marks.missing:
        pieces = outline.rows // 2 * 1000 + outline.columns // 4
        states[:, 0, sides & (hashed(marks.name, marks.spell, pieces) < marks.missing)] = SPACE
    places = np.array([[0], [1], [3]]) * (width * height) + outline.rows * width + outline.columns
    return places, states[0], states[1]


def _kind(scene: Scene) -> str:
    dominance = scene.mood.dominance
    if dominance < -_FIRM_ABOVE_DOMINANCE:
        return "dashed"
    commanding = scene.feels("joy") + scene.feels("anger") > 0.5
    return "double" if commanding or dominance > _FIRM_ABOVE_DOMINANCE else "single"


def _pulse(scene: Scene) -> tuple[float, float]:
    """Each beat starts at the crown and runs down both sides. Pleasure makes it last.

    Give the phase and how long it lasts, in beats. While none is in the frame, these hold still.
    """
    pleasure = scene.mood.pleasure
    lasts = _PULSE_LASTS_BEATS * (1 + min(pleasure, 0)) + max(pleasure, 0) ** 3
    if scene.feels("surprise") > 0.5:
        lasts = max(lasts, 0.8)
    if scene.beats is None:
        return 0.0, 2.0 * (lasts >= 0.8 and not scene.is_stale)
    phase = scene.beats % 1
    return (phase, lasts) if phase < _PULSE_TRAVELS_BEATS + lasts else (0.0, 0.0)


def _marks(scene: Scene) -> _Marks:
    faces = scene.snapshot.faces if scene.snapshot else {}
    ornament = next((_ORNAMENTS.get(name) for name in faces if scene.feels(name) > 0.5), None)
    if scene.snapshot and scene.snapshot.phase == "terminal" and not scene.is_stale:
        ornament = _TERMINAL_STRIPES
    flicker = 0.12 * scene.feels("fear")
    missing = scene.frailty.broken_bones + 0.3 * max(-scene.mood.dominance - 0.5, 0) + flicker
    if missing <= 0.01:
        return _Marks(ornament)
    spell = int(scene.shimmer * (3 if flicker > 0.06 else 0.3))
    return _Marks(ornament, coarse(missing, 50), scene.golem + "bones", spell)
