"""The Spectre's eyes: their shape and their pupil tell the emotion."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bardo_proto.model.snapshot import Emotion, Snapshot
from bardo_viewer.body.cache_keys import Turn, coarse
from bardo_viewer.body.noise import random_share
from bardo_viewer.body.palette import BONE as BONE_COLOUR
from bardo_viewer.body.scene import SETTLED_S, Scene
from bardo_viewer.paint import braille
from bardo_viewer.paint.cached_layers import cells_in
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BOLD, BONE, Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, pick, ramp


class Eye(NamedTuple):
    """An eye holds the pupil and the lids of one expression."""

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
SHUT = Eye("", upper=0.44, lower=0.38)
_STARE = Eye("◉", size=1.3, dilation=0.45)
_BLINK_EVERY_S = 6.0
_BLINK_S = 0.14
_APPEAR_AT_S = 4.0
_OPEN_AT_S = 5.0
_CLOSED_BY_S = 3.0
_OUT_FROM_S = 8.0
_OUT_BY_S = 11.0
_GASPS_S = 0.5
# The stops of the ramp that lights the paper behind them.
_Lamp = tuple[int, ...]
_FILLS = np.array([dots.bit_count() / 8 for dots in range(256)], np.float32)


def draw_eyes(canvas: Canvas, scene: Scene, x: int, y: int, scale: float) -> None:
    """`scale` is the zone's and not the pose's, or the eyes would jump a cell with each breath."""
    seen = scene.snapshot
    if seen is None:
        return
    canvas.faces += (_around_eyes(x, y, scale),)
    if seen.dead_s is not None and (seen.dead_s >= _OUT_BY_S or not scene.moves):
        canvas.write(x, y, "†", scene.tones.light, BOLD | BONE)
        return
    light = _light(scene, seen)
    if seen.face is None or light <= 0:
        return
    light = round(light, 1)
    eye = _expression(scene, seen, seen.face)
    tones = scene.tones
    draw_eye_pair(canvas, x, y, eye, scale, *_lit(tones.void, tones.light, tones.accent, light))
    if seen.face == "surprise" and (seen.face_s or 0) < _GASPS_S:
        canvas.write(x, y + max(round(scale / 12), 1), "o", BONE_COLOUR, BOLD | BONE)


@cached(4)
def _around_eyes(x: int, y: int, scale: float) -> Rect:
    across = max(round(scale * 0.36), 3)
    down = round(scale / 16)
    return Rect(x - across, y - down, 2 * across + 1, 2 * down + 1)


def _light(scene: Scene, seen: Snapshot) -> float:
    light = 1.0
    if seen.vitality is not None and seen.vitality < 0.1:
        light = 0.35 + 5 * seen.vitality
    if seen.age_s is not None and scene.moves:
        light *= min(max(seen.age_s - _APPEAR_AT_S, 0) / (_OPEN_AT_S - _APPEAR_AT_S), 1)
    if seen.dead_s is not None:
        light *= min((_OUT_BY_S - seen.dead_s) / (_OUT_BY_S - _OUT_FROM_S), 1)
    return light


def _expression(scene: Scene, seen: Snapshot, face: Emotion) -> Eye:
    weights = scene.faces_on(Turn.WATER)
    eye = _blend(face, *[(name, coarse(weight, 8)) for name, weight in weights.items()])
    if scene.bearing.stares:
        eye = _STARE
    if (startle := scene.onsets.get("startle")) and startle.age_s < SETTLED_S / 2:
        eye = EYES["surprise"]
    if seen.vitality is not None and seen.vitality < 0.05:
        eye = eye._replace(dilation=0.75, pupil="·")
    shut = float(
        scene.is_stale
        or (_blinks(scene) and not any(o.age_s < SETTLED_S for o in scene.onsets.values()))
    )
    if seen.dead_s is not None:
        shut = coarse(min(seen.dead_s / _CLOSED_BY_S, 1), 16)
    elif seen.age_s is not None and seen.age_s < _OPEN_AT_S and scene.moves:
        shut = 1.0
    shut = max(shut, coarse(scene.bearing.lids, 16))
    pupil = scene.bearing.pupil or eye.pupil
    return _between(pupil if shut < 0.7 else "", (eye, 1 - shut), (SHUT, shut))


@cached(8)
def _blend(face: Emotion, *faces: tuple[str, float]) -> Eye:
    weights = dict(faces)
    eyes = [(eye, weights[name]) for name, eye in EYES.items() if name in weights]
    return _between(EYES[face].pupil, *eyes)


@cached(32)
def _between(pupil: str, *eyes: tuple[Eye, float]) -> Eye:
    """Blend in coarse steps, so that the shapes can be kept."""
    whole = sum(weight for _, weight in eyes)
    shapes = zip(*([part * weight for part in eye[1:]] for eye, weight in eyes), strict=True)
    return Eye(pupil, *(coarse(sum(parts) / whole, 50) for parts in shapes))


def _blinks(scene: Scene) -> bool:
    spell, within = divmod(scene.shimmer, _BLINK_EVERY_S)
    at = 1 + random_share(scene.golem, int(spell)) * (_BLINK_EVERY_S - 2)
    return scene.bearing.may_blink and 0 <= within - at < _BLINK_S


def draw_eye_pair(
    canvas: Canvas, centre: int, y: int, eye: Eye, scale: float, ink: int, lamp: _Lamp | None = None
) -> None:
    laid = _laid(canvas.width, canvas.height, centre, y, eye, scale, ink, lamp)
    planes = canvas.planes.ravel()
    planes[laid.places] = laid.values
    if lamp:
        planes[laid.lit] = np.maximum(planes.take(laid.lit), laid.light)
        planes[laid.firm] |= BONE
    for x, pupil, pupil_ink in laid.pupils:
        canvas.write(x, y, pupil, pupil_ink, BOLD | BONE)


class _Laid(NamedTuple):
    """Places count through all of a canvas's planes."""

    places: NDArray[np.intp]
    values: NDArray[np.uint32]
    lit: NDArray[np.intp]
    light: Colours
    firm: NDArray[np.intp]
    pupils: list[tuple[int, str, int]]


@cached(8)
def _laid(
    width: int,
    height: int,
    centre: int,
    y: int,
    eye: Eye,
    scale: float,
    ink: int,
    lamp: _Lamp | None,
) -> _Laid:
    apart = max(round(scale * 0.2), 2)
    radius = round(scale * 0.185 * eye.size, 1)
    columns, rows = _box(radius)
    top = y - rows // 2
    sides = (centre - apart, centre + apart)
    plane = width * height
    fits = radius >= 2.5 and 0 <= top <= height - rows
    whole = tuple(fits and columns // 2 <= x < width - columns // 2 for x in sides)
    pair = _pair(eye, max(radius, 2.5), apart, width, whole)
    first = top * width + centre
    values = np.empty((2, len(pair.cells)), np.uint32)
    values[0], values[1] = pair.glyphs, ink
    return _Laid(
        pair.cells + np.array([[first], [first + plane]]),
        values,
        lit=pair.box + (first + 2 * plane),
        light=pick(ramp(lamp or (0, 0), 9), pair.fill),
        firm=pair.cells + (first + 3 * plane),
        pupils=[
            (x, eye.pupil, mix(ink, 0xF0E8E8, 0.5)) if is_whole else (x, eye.pupil or "–", ink)
            for x, is_whole in zip(sides, whole, strict=True)
        ],
    )


class _Pair(NamedTuple):
    """Places count from the middle of the top row."""

    cells: NDArray[np.intp]
    glyphs: NDArray[np.uint32]
    box: NDArray[np.intp]
    fill: braille.Floats


def _box(radius: float) -> tuple[int, int]:
    return 2 * int(radius / 2 + 0.5) + 1, 2 * int(radius / 3 + 0.9) + 1


@cached(48)
def _pair(eye: Eye, radius: float, apart: int, width: int, whole: tuple[bool, ...]) -> _Pair:
    columns, rows = _box(radius)
    left = cells_in(Rect(-apart - columns // 2, 0, columns, rows), width)
    box = np.array([left, left + 2 * apart]).compress(whole, axis=0).ravel()
    glyphs = _shapes(eye, radius).compress(whole, axis=0).ravel()
    drawn = glyphs.nonzero()[0]
    return _Pair(box.take(drawn), glyphs.take(drawn), box, _FILLS.take(glyphs & 255))


@cached(4)
def _lit(void: int, bright: int, accent: int, light: float) -> tuple[int, _Lamp]:
    glow = mix(void, accent, light)
    return mix(void, bright, light), (void, mix(void, glow, 0.14), mix(void, glow, 0.42))


def _shapes(eye: Eye, radius: float) -> NDArray[np.uint32]:
    """Give both eyes' glyphs, each with its pupil in the middle cell."""
    columns, rows = _box(radius)
    across = (np.arange(columns * 2) - columns + 0.5) / radius
    down = (np.arange(rows * 4)[:, None] - rows * 2 + 0.5) / (radius * 1.08)
    # The pupil keeps to the middle of what the lids leave open.
    lidded = down + (eye.upper - eye.lower) * 0.8
    arch = (0.45 - min(abs(eye.slope), 0.45)) * across**2
    dots = (
        (across * across + lidded * lidded < 1)
        & (lidded > -1 + 2 * eye.upper + arch + eye.slope * across)
        & (lidded < 1 - 2 * eye.lower * (1 - 0.75 * across**2))
    )
    if eye.pupil:
        dots &= across * across + (down * 1.08) ** 2 > eye.dilation**2
    return braille.from_bitmap(np.concatenate([dots, dots[:, ::-1]])).reshape(2, rows, columns)
