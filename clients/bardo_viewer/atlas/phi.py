"""The Phi meter: a breathing ring of light, with a fifth of its corona for each part of Φ."""

import math

import numpy as np
from numpy.typing import NDArray

from bardo_proto.model.atlas.mechanism_levels import PHI_PARTS
from bardo_viewer.atlas.mechanism import Mechanism, Rank
from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.noise import Floats, random_table
from bardo_viewer.body.palette import ASH, BONE, LABEL
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.slow_motion import Turn, step_of
from bardo_viewer.draw.geometry import circle_in
from bardo_viewer.draw.light import edge_fade, light_area
from bardo_viewer.draw.stipple import draw_behind
from bardo_viewer.model.commands import Explain
from bardo_viewer.paint import braille
from bardo_viewer.paint.cached_layers import Marks, marks_of
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import KEPT, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, pick, ramp

# Its radius, as a share of the largest circle that fits: at no Φ, and what all of it adds.
_SMALLEST = 0.8
_GROWS = 0.13
_BREATH_S = 7.0
_STEPS_PER_S = 10
_LEVELS = 16
_FIRE = ramp([0x1C141C, 0x54384C, 0xA07868, 0xE0B878, 0xFFF0CC], 16)
_EMBERS = ramp([0x000000, 0x1A1010, 0x3C2A18, 0x604820], 10)
_ASHES = ramp([0x141216, ASH], 16)
_RAYS_PER_PART = 22
_ALONG = np.linspace(0, 1, 14, dtype=np.float32)
_MIN_ROWS = 8


_Parts = tuple[float | None, ...]
_STRANDS = np.array([[0], [1], [-1], [0.5]], np.float32)
# Below this the ring is one thread, with no corona.
_KINDLES_AT = 0.25


def level_of(scene: Scene) -> float | None:
    """Give Φ as reported, or else the five-part score. With neither, the weakest bipartition."""
    if (seen := scene.snapshot) is None or seen.life == "dead":
        return None
    if seen.phi is None and (coherence := seen.signals.get("coherence")):
        return min(max(coherence.value, 0.0), 1.0)
    return seen.phi


def bend(scene: Scene) -> None:
    """The body makes room for the ring, unless something else has posed it."""
    manner = scene.manner
    roomy = manner._replace(size=manner.size * 0.86, sink=manner.sink + 0.25)
    if scene.bearing.posture.setdefault("manner", roomy) is roomy:
        scene.bearing.eye_scale = 0.9


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area = scene.zones.spectre
    seen = scene.snapshot
    level = level_of(scene)
    if seen is None or level is None or area.height < _MIN_ROWS:
        return
    # A bare figure has an even corona.
    known = seen.tenor.phi_parts or dict.fromkeys(PHI_PARTS, level)
    time = int(step_of(scene, Turn.WATER).shimmer % 700 * _STEPS_PER_S) / _STEPS_PER_S
    shown = coarse(level, _LEVELS)
    fineness = 6 if shown >= _KINDLES_AT else 0.1
    parts = tuple([round(known[n] * fineness) / 6 if n in known else None for n in PHI_PARTS])
    ring = _ring(area, canvas.width, shown, parts, time)
    draw_behind(canvas, ring, _ASHES if scene.is_stale else _FIRE)
    if shown >= _KINDLES_AT and not scene.is_stale:
        glow = _glow(area.width, area.height, coarse(level, 10), _fires(parts))
        light_area(canvas, area, glow * (canvas.style[area.cells] & URGENT == 0))
    x, y = area.right - 9, area.y
    ink = mix(LABEL, BONE, 0 if scene.is_stale else round(level, 1) * 1.3)
    canvas.write(x, y, f"Φ {level:.3f}", ink, KEPT)
    canvas.hotspots.append((Rect(x, y, 7, 1), Explain("phi")))


@cached(1)
def _fires(parts: _Parts) -> tuple[float, ...]:
    return tuple(coarse(part or 0, 2) for part in parts)


def _heat(level: float) -> float:
    return min(level * (1 + 0.5 * level), 1)


@cached(2)
def _ring(area: Rect, width: int, level: float, parts: _Parts, time: float) -> Marks:
    circle = circle_in(area)
    breath = math.sin(math.tau * time / _BREATH_S)
    radius = _SMALLEST + _GROWS * level + 0.016 * breath
    heat = _heat(level) + 0.04 * breath
    # An absent part leaves its fifth of the ring open.
    strength = np.array([-1 if part is None else part for part in parts], np.float32)
    turn, sine, cosine, fifth, bulge = _around(int(circle.radius * 6))
    own = strength.take(fifth)
    x, y = radius * sine, radius * cosine
    light: Floats = (own >= 0) * np.float32(0.17 + 0.62 * heat)
    if level >= _KINDLES_AT:
        twist = 0.4 + 0.6 * np.sin(turn * 20 + (time * 0.9 + 2.1 * _STRANDS))
        reach = radius + twist * _STRANDS * (0.055 * level * own * bulge)
        lit = (own >= 0) * (light + heat * (0.3 * own - 0.2 * np.abs(_STRANDS)))
        ray_sine, ray_cosine, ray_fifth, length, lag = _rays()
        flare = strength.take(ray_fifth) * length * (0.8 + 0.2 * np.sin(time * 1.8 + lag)) * level
        ray_reach = radius + 0.03 + _ALONG * (0.62 * flare)
        ray_lit = (flare > 0.06) * (heat * (1 - 0.85 * _ALONG))
        pairs = (
            (reach * sine, ray_reach * ray_sine),
            (reach * cosine, ray_reach * ray_cosine),
            (lit, ray_lit),
        )
        x, y, light = (np.concatenate(pair, axis=None) for pair in pairs)
    x, y = circle.x + circle.radius * x, circle.y - circle.radius * y
    return marks_of(area, width, *braille.scatter(x, y, light, area.width, area.height), len(_FIRE))


@cached(8)
def _glow(width: int, height: int, level: float, fires: tuple[float, ...]) -> Colours:
    distance, fifth, bulge = _cells(Rect(0, 0, width, height))
    off = distance - (_SMALLEST + _GROWS * level)
    fire = np.array(fires, np.float32).take(fifth) * bulge
    falling = np.maximum(off / -0.06, off / (0.06 + 0.2 * level * fire))
    glow = 0.55 * _heat(level) ** 1.6 * (1 + fire) * np.exp(-falling)
    return pick(_EMBERS, glow * edge_fade(width, height))


def _fifths(turn: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Say which part each angle belongs to, the first at the top; and how near its middle it is."""
    along = (turn / math.tau * len(PHI_PARTS) + 0.5) % len(PHI_PARTS)
    fifth = np.minimum(along.astype(np.intp), len(PHI_PARTS) - 1)
    return fifth, np.abs(np.sin(math.pi * along)).astype(np.float32)


@cached(4)
def _around(count: int) -> tuple[Floats, Floats, Floats, NDArray[np.intp], Floats]:
    turn = np.linspace(0, math.tau, count, endpoint=False, dtype=np.float32)
    return turn, np.sin(turn), np.cos(turn), *_fifths(turn)


@cached(1)
def _rays() -> tuple[Floats, Floats, NDArray[np.intp], Floats, Floats]:
    count = _RAYS_PER_PART * len(PHI_PARTS)
    _, sine, cosine, fifth, bulge = _around(count)
    lag = random_table("rays", count)[0]
    length = bulge * np.where(np.arange(count) % 2, np.float32(0.45), 0.8 + 0.2 * lag)
    return sine[:, None], cosine[:, None], fifth[:, None], length[:, None], 9 * lag[:, None]


@cached(2)
def _cells(area: Rect) -> tuple[Floats, NDArray[np.intp], Floats]:
    circle = circle_in(area)
    across = np.arange(area.width, dtype=np.float32) * 2 + 1 - circle.x
    down = np.arange(area.height, dtype=np.float32)[:, None] * 4 + 2 - circle.y
    return np.hypot(across, down) / circle.radius, *_fifths(np.arctan2(across, -down))


MECHANISM = Mechanism(
    "phi",
    "The ring of light: how much of its mind is at work",
    Rank.AMBIENT,
    "over",
    ("hearth",),
    draw,
    shows=lambda scene: level_of(scene) is not None,
    bend=bend,
)
