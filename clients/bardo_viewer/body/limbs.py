"""LIMB: the frame is the Golem's bones. Dominance sets their kind; the pulse runs through them."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from bardo_proto.cues import MarkerKind
from bardo_viewer.body.palette import MARKER_COLOURS
from bardo_viewer.body.scene import LIMBS_AT_S, Scene
from bardo_viewer.paint.canvas import BOLD, Canvas, Rect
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


@lru_cache(maxsize=8)
def _outline(area: Rect) -> tuple[NDArray[np.intp], ...]:
    """Each cell of the frame: its row, its column, and which of the six glyphs it takes."""
    part = np.full((area.height, area.width), -1)
    part[[0, -1], :], part[:, [0, -1]] = 0, 1
    part[[0, 0, -1, -1], [0, -1, 0, -1]] = 2, 3, 4, 5
    rows, columns = np.nonzero(part >= 0)
    return rows + area.y, columns + area.x, part[rows, columns]


def draw_limbs(canvas: Canvas, scene: Scene, area: Rect) -> None:
    dominance, tones = scene.pad.dominance or 0.0, scene.tones
    kind = "double" if dominance > 0 else "dashed"
    rest, pulsed = _BONES[kind if abs(dominance) > _FIRM_ABOVE_DOMINANCE else "single"]
    ink = tones.bone
    tense, loose = scene.reaction("negative", LIMBS_AT_S), scene.reaction("positive", LIMBS_AT_S)
    if max(tense, loose) > 0.15:
        marker: MarkerKind = "negative" if tense >= loose else "positive"
        sides, inward = _TENSING if tense >= loose else _LOOSENING
        side = sides[scene.onsets[marker].age_s > 1.5 * LIMBS_AT_S]
        rest, pulsed = (bones[0] + side + bones[2:] for bones in (rest, pulsed))
        area = Rect(area.x + inward, area.y, area.width - 2 * inward, area.height)
        ink = mix(ink, MARKER_COLOURS[marker], round(max(tense, loose) * 4) / 5)

    rows, columns, part = _outline(area)
    swollen = np.zeros(len(part), np.intp)
    if scene.beats is not None:
        # Each beat starts at the crown and runs down both sides.
        way = np.abs(columns - canvas.width / 2) + 2 * rows
        way = np.where(rows == area.bottom - 1, 2 * (area.width / 2 + 2 * rows) - way, way)
        since = scene.beats % 1 - way / (area.width + 2 * area.height) * _PULSE_TRAVELS_BEATS
        swollen[(since >= 0) & (since < _PULSE_LASTS_BEATS)] = 1
    glyphs = np.array([ord(glyph) for glyph in rest + pulsed])
    canvas.glyph[rows, columns] = glyphs.take(part + 6 * swollen)
    canvas.ink[rows, columns] = np.where(swollen, mix(ink, tones.accent, 0.8), ink)
    canvas.style[rows, columns] = swollen * BOLD
