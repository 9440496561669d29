"""The Spectre's eyes: their shape and their pupil tell the emotion."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bardo_proto.noise import seed_of, unit_noise
from bardo_proto.snapshot import Emotion, Snapshot
from bardo_viewer.body.scene import SETTLED_S, Scene
from bardo_viewer.body.spectre import Pose
from bardo_viewer.paint import braille
from bardo_viewer.paint.canvas import BOLD, Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, pick, ramp


class Eye(NamedTuple):
    pupil: str
    # How far each lid covers the eye, in 0..1; the upper lid's slope, down toward the nose.
    upper: float = 0.0
    lower: float = 0.0
    slope: float = 0.0
    size: float = 1.0
    dilation: float = 0.36


EYES: dict[Emotion, Eye] = {
    "joy": Eye("◉", lower=0.36, size=1.05),
    "trust": Eye("◎", upper=0.1, dilation=0.42),
    "fear": Eye("●", upper=0.1, slope=-0.55, size=1.12, dilation=0.55),
    "surprise": Eye("◎", size=1.22, dilation=0.25),
    "sadness": Eye("◯", upper=0.42, slope=-0.5),
    "disgust": Eye("—", upper=0.42, lower=0.14, slope=0.12, dilation=0),
    "anger": Eye("◉", upper=0.33, slope=0.65, dilation=0.2),
    "anticipation": Eye("◊", upper=0.2, slope=0.2),
}
_SHUT = Eye("", upper=0.44, lower=0.38)
_BLINK_EVERY_S, _BLINK_S = 6.0, 0.14


def draw_eyes(canvas: Canvas, scene: Scene, seen: Snapshot, area: Rect, pose: Pose) -> None:
    row, centre = area.y + int(pose.y / 4), area.x + int(pose.x / 2)
    if seen.life == "dead":
        canvas.write(centre, row, "†", scene.tones.light, BOLD)
    if seen.face is None or seen.life == "dead":
        return
    startle = scene.onsets.get("startle")
    eye = EYES["surprise" if startle and startle.age_s < SETTLED_S / 2 else seen.face]
    if scene.is_stale or (
        _blinks(seen) and not any(o.age_s < SETTLED_S for o in scene.onsets.values())
    ):
        eye = _SHUT
    # Sized by the zone and not by the pose, or the eyes would jump a cell with each breath.
    scale = min(area.width * 0.66, area.height * 1.44)
    apart, radius = round(scale * 0.2), round(scale * 0.185 * eye.size, 1)
    ink = scene.tones.light
    if seen.vitality is not None and seen.vitality < 0.1:
        ink = mix(scene.tones.void, ink, 0.35 + round(seen.vitality * 5, 1))
    for side in (-1, 1):
        x = centre + side * apart
        if radius < 2.5:
            canvas.write(x, row, eye.pupil or "–", ink, BOLD)
            continue
        glyphs, fill = _shape(eye, radius, side)
        height, width = glyphs.shape
        box = Rect(x - width // 2, row - height // 2, width, height)
        canvas.stamp(box, glyphs, ink)
        lit = pick(_lamp(scene.tones.void, scene.tones.accent), fill)
        np.maximum(canvas.paper[box.cells], lit, out=canvas.paper[box.cells])
        canvas.write(x, row, eye.pupil, mix(ink, 0xF0E8E8, 0.5), BOLD)


def _blinks(seen: Snapshot) -> bool:
    spell, within = divmod(seen.shimmer, _BLINK_EVERY_S)
    at = 1 + unit_noise(seed_of(seen.golem), int(spell)) * (_BLINK_EVERY_S - 2)
    return 0 <= within - at < _BLINK_S


@lru_cache(maxsize=32)
def _lamp(void: int, accent: int) -> Colours:
    return ramp([void, mix(void, accent, 0.14), mix(void, accent, 0.42)], 9)


@lru_cache(maxsize=64)
def _shape(eye: Eye, radius: float, side: int) -> tuple[NDArray[np.uint32], braille.Floats]:
    """The eye's glyphs, with its pupil in the middle cell, and how full each cell is."""
    columns, rows = 2 * int(radius / 2 + 0.5) + 1, 2 * int(radius / 3 + 0.9) + 1
    across = (np.arange(columns * 2) - columns + 0.5) / radius
    down = (np.arange(rows * 4)[:, None] - rows * 2 + 0.5) / (radius * 1.08)
    # The pupil keeps to the middle of what the lids leave open.
    lidded = down + (eye.upper - eye.lower) * 0.8
    arch = (0.45 - min(abs(eye.slope), 0.45)) * across**2
    dots = (
        (np.hypot(across, lidded) < 1)
        & (lidded > -1 + 2 * eye.upper + arch - eye.slope * side * across)
        & (lidded < 1 - 2 * eye.lower * (1 - 0.75 * across**2))
    )
    if eye.pupil:
        dots &= np.hypot(across, down * 1.08) > eye.dilation
    return braille.from_bitmap(dots), dots.reshape(rows, 4, columns, 2).mean(axis=(1, 3))
