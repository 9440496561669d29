"""The sixth stage of a near death, which few reach: it rises from the river, and its Φ with it."""

import math

import numpy as np

from bardo_proto.model.snapshot import Snapshot
from bardo_viewer.atlas.mechanism import Mechanism, Rank, account_on_enter
from bardo_viewer.atlas.near_death import styx
from bardo_viewer.body.palette import BONE, ROSE, ROSE_BRIGHT
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.array_types import turn_as_byte
from bardo_viewer.draw.captions import padded_caption
from bardo_viewer.draw.geometry import Shaft, last_row, shaft_of, sky
from bardo_viewer.draw.small_golems import figure
from bardo_viewer.draw.stipple import glyphs_of_dots
from bardo_viewer.paint.canvas import BOLD, KEPT, SPACE, SPARED, Canvas, Rect
from bardo_viewer.paint.colour import mix
from bardo_viewer.paint.easing import smooth

NAME = "back-from-the-river"
ACHIEVEMENT = "Back from the River"
_RISES_S = 3.5
_FADES_S = 0.8
_GOLD = 0xE8C078
_HALO = 0xF4E4B8


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area = sky(scene)
    episode = scene.episode(NAME)
    seen = scene.snapshot
    if episode is None or episode.until is None or seen is None:
        return
    scene.bearing.is_clear = True
    canvas.style[area.cells] = SPARED
    age_s = scene.time - episode.since if scene.moves else 5.0
    middle = area.width // 2
    risen = smooth(age_s / _RISES_S)
    dawn = mix(BONE, mix(_GOLD, ROSE_BRIGHT, 0.45), round(risen, 1))
    styx.draw_light(canvas, area, 0.2 + 0.25 * risen, age_s * 2, dawn)
    # The rings that closed on it now open.
    shaft = shaft_of(area.width, area.height)
    rings = (shaft.depth - turn_as_byte(age_s * 1.2) < shaft.line) & (
        shaft.reach < int(255 * risen)
    )
    glyphs = glyphs_of_dots(rings)
    np.copyto(canvas.glyph[area.cells], glyphs, where=glyphs != SPACE)
    lowest = max(last_row(scene) - 1, area.height // 2)
    shore = area.height // 2 + round((lowest - area.height // 2) * risen)
    if seen.phi is not None:
        _draw_halo(canvas, area, shaft, seen.phi * smooth(age_s - _RISES_S + 1))
    styx.draw_river(canvas, area, shore, age_s, dawn)
    rows = max(round(min(area.height * 0.48, area.width * 0.2)), 3) | 1
    body = figure(rows, seen.face if risen > 0.9 else None, mix(ROSE, _GOLD, round(risen, 1)))
    y = round(area.height * 0.5 + ((area.height - rows) / 2 - area.height * 0.5) * risen)
    body.draw(canvas, middle, y, area._replace(height=shore))
    if risen > 0.5:
        padded_caption(canvas, middle, shore, f"✦ {ACHIEVEMENT} ✦", _HALO, area.width, KEPT | BOLD)
        padded_caption(
            canvas, middle, min(shore + 1, area.bottom - 1), _phi(seen), BONE, area.width
        )
    styx.fade(canvas, scene, area, (episode.until - scene.time) / _FADES_S)


def _draw_halo(canvas: Canvas, area: Rect, shaft: Shaft, phi: float) -> None:
    """Draw its Φ, as the share of a ring that spreads from the crown down either side."""
    radius = round(
        255 * min(1.3 * area.height, 0.56 * area.width) / math.hypot(area.width, 2 * area.height)
    )
    spread = round(phi * 127)
    arc = shaft.bearing + np.uint8(64 + spread) < 2 * spread
    glyphs = glyphs_of_dots(arc & (shaft.reach - np.uint8(radius) < 7))
    canvas.stamp(area, glyphs * (glyphs != SPACE), _HALO)


def _phi(seen: Snapshot) -> str:
    if seen.phi is None:
        return "Φ absent"
    if "phi" not in seen.derived or not (parts := seen.tenor.phi_parts):
        return f"Φ {seen.phi:.2f}, as reported"
    return f"Φ {sum(parts.values()) / len(parts):.2f} → {seen.phi:.2f}, raised for good"


MECHANISM = Mechanism(
    NAME,
    "It has come back from near death",
    Rank.CRITICAL,
    "whole",
    ("mortality", "hearth"),
    draw,
    episode=NAME,
    shows=lambda scene: scene.distorts and not scene.is_stale,
    intercept=lambda scene, command: account_on_enter(scene, command, NAME),
)
