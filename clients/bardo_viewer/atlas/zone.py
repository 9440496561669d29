"""The Zone: the edges swim, things are not quite where they were, and the body feels its way."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.atlas.fragments.fragment import write_remark
from bardo_viewer.atlas.mechanism import Mechanism, Rank
from bardo_viewer.body.cache_keys import Turn, coarse
from bardo_viewer.body.layout import Zones
from bardo_viewer.body.limbs import is_stirred
from bardo_viewer.body.noise import Floats, random_share, random_table
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.animation_clocks import step_time
from bardo_viewer.draw.light import add_light
from bardo_viewer.draw.posture import style_toward
from bardo_viewer.draw.stipple import draw_behind
from bardo_viewer.paint import braille
from bardo_viewer.paint.cached_layers import Marks, marks_of
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import KEPT, Canvas, Rect
from bardo_viewer.paint.colour import Colours, pick, ramp
from bardo_viewer.paint.easing import smooth, within

_TURNS_S = 2.0
# Time misbehaves for a spell, and the furniture moves once in a longer one.
_SPELL_S = 1.4
_MOVES_EVERY_S = 5.0
_PROBES_EVERY_S = 4.0
# What a spell does to the particles' clock: on, frozen, on, and backward.
_PACES = (1.0, 0.0, 0.4, -1.0)
_TELEPORTED = 0.14
_ALONG = np.linspace(0, 1, 160, dtype=np.float32)
_COSINE = np.cos(math.tau * _ALONG)
_SINE = np.sin(math.tau * _ALONG)
_STEPS_PER_S = 6
_STEPS = 48
_MOSS = ramp([0x000000, 0x06120C, 0x102418], 6)
_WATER = ramp([0x14241C, 0x4C7C60, 0xD8E8D0], 10)


def _depth(scene: Scene) -> float:
    if (zone := scene.episode("zone")) is None:
        return 0.0
    left_s = math.inf if zone.until is None else zone.until + _TURNS_S - scene.time
    return smooth(min(scene.time - zone.since, left_s), 0, _TURNS_S)


@cached(1)
def _rearranged(zones: Zones, golem: str, spell: int) -> Zones:
    return zones._replace(
        chest=_shifted_zone(zones.chest, random_share(golem + "chest", spell), 0),
        history=_shifted_zone(zones.history, random_share(golem + "history", spell), 2),
    )


def _shifted_zone(area: Rect, luck: float, rows: int) -> Rect:
    """Shift a zone within its own place, so that it covers nothing."""
    if area.width < 24 or area.height <= 2 * rows:
        return area
    right = int(luck * 4)
    lower = int(luck * 64) % (rows + 1)
    return Rect(area.x + right, area.y + lower, area.width - 3, area.height - rows)


def bend(scene: Scene) -> None:
    depth = _depth(scene)
    zones = scene.zones
    bearing = scene.bearing
    if depth > 0.5:
        spell = int(scene.time / _MOVES_EVERY_S) if scene.moves else 0
        scene.zones = _rearranged(zones, scene.golem, spell)
    # It makes itself small, edges forward, and starts back.
    edging = (step_time(scene, Turn.BODY) or 0.0) % _PROBES_EVERY_S / _PROBES_EVERY_S
    nerve = smooth(edging, 0.25, 0.85) - smooth(edging, 0.88, 1)
    nerve = coarse(nerve, 8)
    wary = {"size": 0.74 + 0.08 * nerve, "sink": 0.55 - 0.4 * nerve, "spread": 0.3 + 0.5 * nerve}
    bearing.posture["manner"] = style_toward(scene.manner, depth, sway=0.3, **wary)
    bearing.eye_scale = 1 - 0.15 * depth
    if not scene.moves or depth < 0.5:
        return
    golem = scene.golem
    bearing.posture["clock"] = lambda time: _warped(golem, time)
    bearing.steer = _Teleport(golem, int(scene.time / _SPELL_S * 2), zones.content)


def _warped(golem: str, time: float) -> float:
    """It snaps back to the true time as each spell ends."""
    spells, elapsed_s = divmod(time, _SPELL_S)
    pace = _PACES[int(random_share(golem + "pace", int(spells)) * len(_PACES))]
    return spells * _SPELL_S + pace * elapsed_s


@dataclass(frozen=True)
class _Teleport:
    golem: str
    spell: int
    area: Rect

    def __call__(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        drawn = random_table(self.golem + "zone", 1 << len(x).bit_length(), self.spell)
        (chosen, to_x, to_y), area = drawn[:3, : len(x)], self.area
        gone = chosen < _TELEPORTED
        far_x, far_y = x + (to_x - 0.5) * area.width / 4, y + (to_y - 0.5) * area.height / 2
        return np.where(gone, far_x, x), np.where(gone, far_y, y)


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    """It throws something ahead of it, as a stalker does, and watches the rings spread."""
    area = scene.zones.spectre
    depth = _depth(scene)
    if not scene.view.shows_whole_body or area.height < 8 or not scene.moves:
        return
    throw, age = divmod((step_time(scene, Turn.WATER) or 0.0) / _PROBES_EVERY_S, 1)
    aim = random_share(scene.golem + "aim", int(throw))
    probe = _probe(area, canvas.width, 1 if throw % 2 else -1, aim, age, coarse(depth, 16))
    draw_behind(canvas, probe, _WATER)


@cached(1)
def _probe(area: Rect, width: int, side: int, aim: float, age: float, depth: float) -> Marks:
    to_x, to_y = area.width * (1 + side * (0.5 + 0.2 * aim)), area.height * (3.1 + 0.4 * aim)
    if age < 0.3:
        flown = np.maximum(age / 0.3 - 0.4 * _ALONG, 0)
        x = area.width + (to_x - area.width) * flown**0.7 + 2 * _ALONG * np.sin(12 * _ALONG)
        y = area.height * 2 + (to_y - area.height * 2) * (3.2 * flown - 2.2) * flown
        light = 1 - _ALONG
    else:
        spread = (age - 0.3) / 0.7 - np.array([[0], [0.16], [0.32]], np.float32)
        reach = np.maximum(spread, 0) ** 0.7 * area.width * 0.42
        x, y = to_x + reach * _COSINE, to_y + reach * _SINE / 3
        light = (spread > 0) * (1 - age) * 1.3 * (1 - spread) + 0 * _ALONG
    glyphs, lit = braille.scatter(x.ravel(), y.ravel(), light.ravel(), area.width, area.height)
    return marks_of(area, width, glyphs, lit * depth, len(_WATER))


@cached(2)
def _margin(width: int, height: int) -> tuple[NDArray[np.intp], Floats, Floats, Floats]:
    """Give the cells near the edge, and how near each is, in 0..1."""
    y, x = np.indices((height, width), np.float32)
    inset = np.minimum(np.minimum(x, width - 1 - x) / 2, np.minimum(y, height - 1 - y))
    nearness = 1 - inset / min(max(height / 8, 3), 6)
    cells = np.flatnonzero(nearness > 0)
    return cells, x.take(cells), y.take(cells), nearness.take(cells)


@cached(_STEPS + 2)
def _displaced_cells(
    width: int, height: int, step: int, depth: float
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp], Colours]:
    """Give the displaced cells and their origins, and the cells that grow moss and its light."""
    cells, x, y, nearness = _margin(width, height)
    turn = math.tau * step / _STEPS
    sway = np.sin(y * 0.42 + turn) + 0.6 * np.sin(y * 0.17 + x * 0.05 - 2 * turn)
    heave = np.sin(x * 0.11 - turn) + 0.6 * np.sin(x * 0.047 + y * 0.3 + turn)
    aside = np.abs(x / width - 0.5) > 0.5 - 7 / width
    from_x = within(np.rint(x + aside * sway * nearness * (1.5 * depth)), 0, width - 1)
    from_y = within(np.rint(y + ~aside * heave * nearness * (0.62 * depth)), 0, height - 1)
    sources = (from_y * width + from_x).astype(np.intp)
    moved = sources != cells
    moss = pick(_MOSS, nearness * depth * (0.62 + 0.17 * (sway + heave)))
    return cells[moved], sources[moved], cells, moss


def distort(canvas: Canvas, scene: Scene) -> None:
    write_remark(canvas, scene, "zone")
    limbs = scene.zones.limbs
    step = int(scene.time * _STEPS_PER_S) % _STEPS if scene.moves else 0
    cells, sources, mossy, moss = _displaced_cells(
        canvas.width, limbs.bottom, step, round(_depth(scene), 1)
    )
    glyph, ink, paper, style = canvas.planes.reshape(4, -1)
    add_light(under := paper.take(mossy), moss)
    paper[mossy] = under
    if is_stirred(scene):  # a marker in the limbs must be read as it is
        return
    free = (style.take(cells) | style.take(sources)) & KEPT == 0
    cells = cells[free]
    sources = sources[free]
    for plane in (glyph, ink, style):
        plane[cells] = plane.take(sources)


MECHANISM = Mechanism(
    "zone",
    "A regime that it knows nothing of",
    Rank.TRIGGERED,
    "over",
    None,
    draw,
    episode="zone",
    outro_s=_TURNS_S,
    shows=lambda scene: not scene.is_stale,
    bend=bend,
    distort=distort,
)
