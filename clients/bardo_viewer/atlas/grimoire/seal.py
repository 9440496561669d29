"""An entry's seal: a rosette of its own, in a ring that is as whole as the confidence in it."""

import math

import numpy as np

from bardo_proto.noise import seed_of
from bardo_viewer.body.noise import Floats, random_table
from bardo_viewer.body.palette import BONE, DREAM_LIT
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.animation_clocks import clock_of
from bardo_viewer.draw.geometry import circle, evenly_spaced
from bardo_viewer.draw.light import light_pool
from bardo_viewer.draw.uncoloured_dots import DotCanvas, DotLayer, draw_layers
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Canvas, Rect

# Each kind's sign and colour.
KINDS = {
    "insight": ("◇", 0xC488A4),
    "heuristic": ("◆", 0xC8B890),
    "warning": ("▴", 0xD09858),
    "cause": ("→", 0x9490D4),
    "entry": ("·", 0x988090),
}
_ALIEN_FROM = 0.4
_CRUMBLES_S = 5.0


@cached(8)
def _rosette(name: str, radius: int) -> tuple[Floats, Floats]:
    """Give angle and reach: woven waves, as on a banknote."""
    seed = seed_of(name)
    petals = 5 + seed % 5
    strands = 1 + (radius > 14) + (radius > 30)
    along = evenly_spaced(radius * 11) * math.tau
    shift = evenly_spaced(strands)[:, None] * math.tau
    wave = np.cos(petals * along + shift)
    outer = 0.62 + 0.2 * wave
    twist = along + (seed // 5 % 4 - 1) * 0.45 / petals * np.sin(petals * along + shift)
    inner = 0.36 * np.abs(np.cos((3 + seed // 20 % 4) * along[::2] / 2))
    return np.concatenate([twist.ravel(), along[::2]]), np.concatenate([outer.ravel(), inner])


def draw_seal(
    canvas: Canvas,
    scene: Scene,
    area: Rect,
    name: str,
    hue: int,
    confidence: float | None,
    strangeness: float = 0.0,
    lost: tuple[float, float] = (0.0, 0.0),
) -> None:
    """`lost` is the confidence that it had, and the seconds for which the rest has been falling."""
    radius = min(area.width - 1, area.height * 2 - 1, 46)
    if radius < 5:
        return
    had, falling_s = lost
    layers = [_engraved(area, name, radius, strangeness, clock_of(scene))]
    layers.append(_ring(area, radius, confidence))
    if confidence is not None and had > confidence and falling_s < _CRUMBLES_S:
        layers.append(_lost_fragments(area, radius, confidence, had, max(falling_s, 0)))
    pool = Rect(
        area.x + area.width // 2, area.y + area.height // 2, int(radius * 0.62), int(radius * 0.31)
    )
    lamp = DREAM_LIT if strangeness > _ALIEN_FROM else hue
    light_pool(canvas, scene, area, pool, lamp, 0.3 + 0.5 * (confidence or 0))
    draw_layers(canvas, scene, area, (hue, BONE, DREAM_LIT), *layers)


@cached(2)
def _engraved(area: Rect, name: str, radius: int, strangeness: float, clock: float) -> DotLayer:
    dots = DotCanvas(area)
    x = area.width
    y = area.height * 2
    angle, reach = _rosette(name, radius)
    light = 0.55 + 0.2 * np.sin(angle - clock * 0.5) + 0.15 * (reach < 0.4)
    if strangeness:
        reach = reach * (1 + 0.4 * strangeness * np.sin(3 * angle + 9 * reach + clock))
        angle = angle + strangeness * 1.2 * np.sin(5 * reach + 2 * angle - clock * 0.7)
    angle = angle + clock * 0.05
    tint = 2 * (strangeness > _ALIEN_FROM)
    dots.add(x + radius * reach * np.sin(angle), y - radius * reach * np.cos(angle), light, tint)
    return dots.layer()


@cached(2)
def _ring(area: Rect, radius: int, confidence: float | None) -> DotLayer:
    dots = DotCanvas(area)
    x = area.width
    y = area.height * 2
    along, across, down = _bands(radius)
    dots.add(x + across[0, ::4], y + down[0, ::4], 0.3, 2)
    if confidence is not None:
        dots.add(x + across, y + down, 0.7 * (along < confidence), 1)
    return dots.layer()


@cached(2)
def _bands(radius: int) -> tuple[Floats, Floats, Floats]:
    """Give the way round the ring, and each band's place."""
    cosine, sine = circle(radius * 7)
    bands = radius - np.arange(1 + radius // 12, dtype=np.float32)[:, None]
    return evenly_spaced(radius * 7), bands * sine, -bands * cosine


@cached(2)
def _lost_fragments(
    area: Rect, radius: int, confidence: float, had: float, falling_s: float
) -> DotLayer:
    """The part of the ring that it has lost falls away."""
    dots, (along, across, down) = DotCanvas(area), _bands(radius)
    lost = slice(*along.searchsorted(np.array([confidence, had], np.float32)))
    drift, weight = random_table("crumbs", across.size).reshape(5, *across.shape)[:2, :, lost]
    fallen_s = np.maximum(falling_s - (had - along[lost]) / (had - confidence) * 2, 0)
    x = area.width + across[:, lost] + (drift - 0.5) * fallen_s * 9
    down = down[:, lost] + fallen_s * fallen_s * radius * (0.15 + 0.4 * weight)
    dots.add(x, area.height * 2 + down, 0.7 - 0.25 * fallen_s, 1)
    return dots.layer()
