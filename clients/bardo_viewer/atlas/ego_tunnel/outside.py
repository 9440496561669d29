"""Outside the tunnel: what it missed, what it forgot and what it does not feel, in a great dark."""

import math
from typing import NamedTuple

import numpy as np

from bardo_proto.model.atlas.ego_tunnel_words import Inscription, outside
from bardo_proto.noise import seed_of, unit_noise
from bardo_viewer.atlas.ego_tunnel import inside
from bardo_viewer.body.cache_keys import ByIdentity, Turn, coarse
from bardo_viewer.body.eyes import EYES, draw_eye_pair
from bardo_viewer.body.noise import Floats, hashed
from bardo_viewer.body.palette import BONE, DREAM, DREAM_LIT, EMOTION_COLOURS, VOID, WARNING, Tones
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.slow_motion import step_of
from bardo_viewer.draw.array_types import Mask, as_bytes, turn_as_byte
from bardo_viewer.draw.captions import padded_caption
from bardo_viewer.draw.geometry import REACH, shaft_of
from bardo_viewer.draw.light import fade_ramp
from bardo_viewer.draw.stipple import glyphs_of_dots, marks_of_dots, stipple_thresholds
from bardo_viewer.model.commands import GoTo, Pick
from bardo_viewer.paint.cached_layers import Marks, layer
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import SPACE, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, pick, ramp
from bardo_viewer.paint.typeset import shorten_between_words, width_of

NAME = "outside-the-tunnel"
_FORGOTTEN = 0x9494C8
_DRIFT = 1
_DRIFT_GRAINS = 8
_ROOM_FOR_EYES = 22


def _clouds(width: int, height: int) -> Floats:
    across, down = np.linspace(0, 9, width), np.linspace(0, 5, height)[:, None]
    folds = np.sin(across * 0.9 + 2 * np.sin(down * 1.1)) * np.sin(down * 1.3 + np.cos(across))
    band = np.exp(-(((down - 4.4 + across * 0.42) / 1.1) ** 2))
    return np.asarray(band * (0.65 + 0.35 * folds) + 0.12 * folds, np.float32)


class _Dark(NamedTuple):
    picture: Canvas
    # Where there is room for a line of words.
    berths: list[Rect]


@cached(2)
def _stars(width: int, height: int) -> Canvas:
    picture = Canvas(width, height)
    clouds = _clouds(width, height)
    picture.paper[:] = pick(fade_ramp(VOID, DREAM, 0.34, 14), clouds)
    dust = as_bytes(0.004 + 0.1 * np.maximum(clouds, 0) ** 2)[..., None]
    picture.glyph[:] = glyphs_of_dots(stipple_thresholds(width, height) < dust)
    lot = hashed("stars", 0, np.arange(width * height)).reshape(height, width)
    picture.ink[:] = pick(ramp([0x28243C, 0x403C5C, DREAM_LIT], 8), lot**3)
    picture.ink *= picture.glyph != SPACE
    return picture


@cached(3)
def _starfield(width: int, height: int, face: str | None, widest: int) -> _Dark:
    """The stars stay where they are as the margins close over them."""
    picture = Canvas(width, height)
    left = (widest - width) // 2
    picture.planes[:] = _stars(widest, height).planes[:, :, left : left + width]
    taken = np.zeros((height, width), np.bool_)
    scale = min(height * 0.62, width * 0.17)
    picture.faces = (_tube(width, height),)
    taken[_tube(width, height).cells] = taken[-1] = True
    for index, (name, eye) in enumerate(EYES.items()):
        turn = math.tau * (index + 0.5) / len(EYES)
        x = round(width * (0.5 + 0.44 * math.cos(turn)))
        y = round(max(height - 3, 0) * (0.5 + 0.42 * math.sin(turn)))
        rows = round(scale / 16) + 1
        half = max(round(scale * 0.36), 7)
        box = slice(max(y - rows + 1, 0), y + rows + 1), slice(max(x - half, 0), x + half)
        if name == face:
            continue
        ink = mix(VOID, EMOTION_COLOURS[name], 0.8)
        if height < _ROOM_FOR_EYES:
            label = padded_caption(picture, x, y, f"{eye.pupil} {eye.pupil} {name}", ink, width)
            taken[label.cells] = True
        else:
            picture.glyph[box] = SPACE
            taken[box] = True
            draw_eye_pair(picture, x, y, eye, scale, mix(VOID, ink, 0.85))
            padded_caption(picture, x, y + rows, name, ink, width)
    return _Dark(picture, _floating_places(taken))


def _floating_places(taken: Mask) -> list[Rect]:
    height, width = taken.shape
    found = []
    most = min(max(width // 3, 40), 56)
    for y in range(0, height, 2 if height > 32 else 1):
        edges = np.flatnonzero(np.diff(taken[y], prepend=True, append=True)).tolist()
        for left, right in zip(edges[::2], edges[1::2], strict=True):
            count = max((right - left) // most, right - left >= 28)
            found += [
                Rect(left + n * ((right - left) // count), y, (right - left) // count, 1)
                for n in range(count)
            ]
    return found


def _tube(width: int, height: int) -> Rect:
    rows = max(min(height * 2 // 5, width // 7), 1)
    return Rect((width - 2 * rows) // 2, (height - 1 - rows) // 2, 2 * rows, rows)


class _Adrift(NamedTuple):
    key: str
    text: str
    x: int
    y: int
    colour: int
    lot: float


@cached(2)
def _floating_entries(
    held: ByIdentity[tuple[Inscription, ...]], dark: ByIdentity[_Dark]
) -> list[_Adrift]:
    """The older keep their berths, so that a newcomer moves nothing."""
    found = held.value
    berths = dark.value.berths
    placed = {}
    forgotten = [one for one in found if one.source == "forgotten"][: len(berths) // 3]
    missed = [one for one in found if one.source != "forgotten"]
    for one in reversed([*missed[: len(berths) // 2], *forgotten]):
        seed = seed_of(one.text)
        at = seed % len(berths)
        while at in placed:
            at = (at + 1) % len(berths)
        berth = berths[at]
        lot = unit_noise(seed, 0)
        is_lost = one.source == "forgotten"
        text = shorten_between_words("† " * is_lost + one.text, berth.width - 2 * _DRIFT - 2)
        x = berth.x + _DRIFT + int(lot * (berth.width - 2 * _DRIFT - 1 - width_of(text)))
        colour = _FORGOTTEN if is_lost else WARNING
        placed[at] = _Adrift(inside.key_of(one), f" {text} ", x, berth.y, colour, lot)
    return list(placed.values())


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area = inside.area_of(scene)
    found = inside.inscriptions(scene, outside)
    seen = scene.snapshot
    if area.empty or seen is None:
        return
    dark = _starfield(area.width, area.height, seen.face, canvas.width)
    canvas.planes[:, *area.cells] = dark.picture.planes
    _draw_tunnel(canvas, scene, area)
    adrift = _floating_entries(ByIdentity(found or ()), ByIdentity(dark))
    shimmer = step_of(scene, Turn.AIR).shimmer
    _draw_adrift(canvas, area, ByIdentity(adrift), coarse(shimmer, _DRIFT_GRAINS), scene.view.pick)
    lost = sum(one.source == "forgotten" for one in found or ())
    unfelt = f"{len(EYES) - 1} emotions unfelt" if seen.face else "feeling absent"
    words = f"{len(found or ()) - lost} missed · {lost} † forgotten · {unfelt}"
    if found == ():
        words = f"it has noticed and recalled nothing yet · {unfelt}"
    inside.draw_footing(canvas, scene, area, found or (), words)


@layer
def _draw_adrift(
    canvas: Canvas,
    area: Rect,
    adrift: ByIdentity[list[_Adrift]],
    shimmer: float,
    picked: str | None,
) -> None:
    for one in adrift.value:
        phase = shimmer * (0.15 + 0.2 * one.lot) + 40 * one.lot
        ink = mix(VOID, one.colour, round(0.86 + 0.14 * math.cos(1.7 * phase), 1))
        x, y = area.x + one.x + round(_DRIFT * math.sin(phase)), area.y + one.y
        end = canvas.write(x, y, one.text, BONE if one.key == picked else ink, URGENT)
        canvas.hotspots.append((Rect(x, y, end - x, 1), Pick(one.key)))


def _draw_tunnel(canvas: Canvas, scene: Scene, area: Rect) -> None:
    """Draw all that it knows, from far off: one small, warm light."""
    x, y, width, height = _tube(area.width, area.height)
    box = Rect(area.x + x, area.y + y, width, height)
    mouth = 0.1 + 0.42 * inside.aperture(scene)
    inks, glow = _tube_light(width, height, mouth, scene.tones)
    travelled = turn_as_byte(step_of(scene, Turn.BODY).shimmer * 0.4)
    _tube_rings(box, canvas.width, mouth, travelled).draw(canvas, inks)
    paper = canvas.paper[box.cells]
    np.maximum(paper, glow, out=paper)
    canvas.hotspots.append((box, GoTo(inside.NAME)))


@cached(2)
def _tube_rings(box: Rect, width: int, mouth: float, travelled: np.uint8) -> Marks:
    shaft = shaft_of(box.width, box.height)
    rings = (shaft.depth - travelled < shaft.line) & (shaft.reach < int(mouth * 255))
    return marks_of_dots(rings, box, width, shaft.cells)


@cached(2)
def _tube_light(width: int, height: int, mouth: float, tones: Tones) -> tuple[Colours, Colours]:
    """Give an ink for each distance from the centre, and the paper."""
    light = np.maximum(1 - REACH / (mouth + 0.19), 0)
    glow = pick(fade_ramp(VOID, tones.accent, 0.75), light**2)
    return pick(tones.body, 0.45 + 0.6 * light), glow.take(shaft_of(width, height).cells)


MECHANISM = inside.view_of(outside, NAME, "all that is not in its mind", draw)
