"""Mortality from within: a corridor of three clocks, and the door at its end.

The floor is the economic clock, the walls the epistemic, and the ceiling the stochastic.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from wcwidth import wcwidth

from bardo_proto.cues import Decision
from bardo_viewer.body.noise import Floats, glyphs_of, hashed, lots
from bardo_viewer.body.palette import BONE, DREAM, DREAM_LIT, ROSE, WARNING
from bardo_viewer.body.particles import Particles, Priority
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.typography import draw_lines, fitted
from bardo_viewer.body.words import fate
from bardo_viewer.paint import braille
from bardo_viewer.paint.canvas import KEPT, SPACE, Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, pick, ramp
from bardo_viewer.paint.typeset import shorten, sign, width_of

# How much of the view the far wall fills, at full vitality and at none.
_FAR_WALL = 0.14, 0.62
_Mask = NDArray[np.bool_]


class _Space(NamedTuple):
    """For each cell: where it is in -1..1, how near it is in 0..1, and what it belongs to."""

    across: Floats
    down: Floats
    near: Floats
    floor: _Mask
    ceiling: _Mask
    walls: _Mask


@lru_cache(maxsize=4)
def _space(width: int, height: int, far: float) -> _Space:
    across, down = np.meshgrid(
        (np.arange(width) + 0.5) / width * 2 - 1, (np.arange(height) + 0.5) / height * 2 - 1
    )
    near = np.maximum(np.maximum(np.abs(across), np.abs(down)), 0.01)
    hall, level = near > far, np.abs(down) >= np.abs(across)
    return _Space(
        across, down, near, hall & level & (down > 0), hall & level & (down < 0), hall & ~level
    )


@lru_cache(maxsize=16)
def _fading(void: int, colour: int, most: float) -> Colours:
    return ramp([void, mix(void, colour, most)], 12)


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    seen, zones = scene.snapshot, scene.zones
    area = Rect(zones.gut.x + 1, zones.content.y, zones.gut.width - 2, zones.content.height)
    if seen is None or area.height < 6:
        return
    vitality = 1.0 if seen.vitality is None else seen.vitality
    far = round(_FAR_WALL[1] + (_FAR_WALL[0] - _FAR_WALL[1]) * vitality**0.7, 2)
    space = _space(area.width, area.height, far)
    # The Golem walks on, and the door comes no nearer for it.
    paces = 3 / space.near + scene.shimmer * 0.12
    _draw_edges(canvas, scene, area, far)
    if seen.clocks.economic is not None:
        _draw_floor(canvas, scene, area, space, paces, seen.clocks.economic)
    if seen.clocks.epistemic is not None:
        _draw_walls(canvas, scene, area, space, seen.clocks.epistemic)
    if seen.clocks.stochastic is not None:
        _draw_ceiling(canvas, scene, area, space, paces, seen.clocks.stochastic, particles)
    if seen.vitality is not None:
        _draw_door(canvas, scene, area, far)
    words = fate(seen) if seen.vitality is not None else "vitality absent"
    lines = [f" {line} " for line in fitted(words, max(round(far * area.width), 34), 2)]
    y = area.y + round(area.height * (1 - far) / 2) - len(lines) + (far > 0.4) * (len(lines) + 1)
    draw_lines(canvas, area.x + area.width // 2, y, lines, scene.tones.plain, KEPT, centred=True)


def _draw_edges(canvas: Canvas, scene: Scene, area: Rect, far: float) -> None:
    along = np.linspace(far, 0.999, area.width * 2)
    x = area.width * (1 + along * np.array([[1], [1], [-1], [-1]]))
    y = area.height * 2 * (1 + along * np.array([[1], [-1], [1], [-1]]))
    glyphs, lit = braille.scatter(
        x.ravel(), y.ravel(), np.tile(0.3 + 0.7 * along, 4), area.width, area.height
    )
    canvas.stamp(area, glyphs, pick(_fading(scene.tones.void, scene.tones.bone, 1.0), lit))


def _tiles(scene: Scene, name: str, space: _Space, paces: Floats) -> tuple[Floats, Floats]:
    """Each cell's tile: a lot that says how soon it goes, and 0 or 1 as on a chessboard."""
    file = np.floor(space.across / space.near * 4).astype(np.intp)
    rank = paces.astype(np.intp)
    return hashed(scene.golem + name, 0, rank * 16 + file), ((file + rank) % 2).astype(np.float32)


def _draw_floor(
    canvas: Canvas, scene: Scene, area: Rect, space: _Space, paces: Floats, left: float
) -> None:
    void, (lot, chequer) = scene.tones.void, _tiles(scene, "floor", space, paces)
    whole, gone = space.floor & (lot < left), space.floor & (lot > left + 0.18)
    light = space.near * (0.55 + 0.45 * chequer)
    np.copyto(canvas.paper[area.cells], pick(_fading(void, WARNING, 0.4), light), where=whole)
    tiles = np.where(whole, np.where(chequer, ord("▒"), ord("·")), ord("░") * (space.floor & ~gone))
    canvas.stamp(area, tiles.astype(np.uint32), pick(_fading(void, WARNING, 0.5), light + 0.15))
    # Where the floor is gone, the Styx shows through.
    current = np.sin(space.across * 26 + space.down * 61 + scene.shimmer % (20 * np.pi) * 0.9)
    np.copyto(canvas.paper[area.cells], pick(_fading(void, DREAM, 0.3), space.near), where=gone)
    waves = (gone & (current > 0.1)) * np.uint32(ord("~"))
    canvas.stamp(
        area, waves, pick(_fading(void, DREAM_LIT, 0.9), space.near * (0.6 + 0.4 * current))
    )
    relics = scene.panels.chart.relics if scene.panels.chart and left < 0.7 else []
    for row, relic in enumerate(relics[-(area.height // 12 + 1) :]):
        text = shorten(f"† {relic}", area.width // 2)
        room = int(area.width * 0.7) - width_of(text)
        x = area.x + int(area.width * 0.15) + int(scene.shimmer * 1.5 + 17 * row) % max(room, 1)
        canvas.write(x, area.bottom - 1 - 2 * row, text, DREAM_LIT)


@lru_cache(maxsize=2)
def _letters(said: str) -> NDArray[np.uint32]:
    """No figures: one cut off by the wall's edge would read as another."""
    kept = (char if char.isalpha() and wcwidth(char) == 1 else " " for char in said)
    return sign("".join(kept) or " ").codes


def _draw_walls(canvas: Canvas, scene: Scene, area: Rect, space: _Space, left: float) -> None:
    """They bear the Golem's own decisions, legible for as far as its knowledge reaches."""
    void = scene.tones.void
    np.copyto(
        canvas.paper[area.cells], pick(_fading(void, DREAM, 0.22), space.near**2), where=space.walls
    )
    said = "   ".join(e.cue.text for e in scene.entries[:-12:-1] if isinstance(e.cue, Decision))
    letters = _letters(said[:600])
    cells = np.arange(area.width * area.height).reshape(area.height, area.width)
    text = letters.take(cells, mode="wrap").astype(np.uint32)
    lost = hashed(scene.golem + "walls", 0, cells) * 0.5 + 0.65 * (1 - space.near) > left
    glyphs = np.where(lost, ord("░"), text) * (
        space.walls & (text != SPACE) & (cells // area.width % 2 == 0)
    )
    light = space.near**1.5 * np.where(lost, 0.45, 1)
    canvas.stamp(area, glyphs.astype(np.uint32), pick(_fading(void, DREAM_LIT, 0.9), light))


def _draw_ceiling(
    canvas: Canvas,
    scene: Scene,
    area: Rect,
    space: _Space,
    paces: Floats,
    left: float,
    particles: Particles,
) -> None:
    void, (lot, chequer) = scene.tones.void, _tiles(scene, "ceiling", space, paces)
    standing, light = space.ceiling & (lot < left), space.near * (0.7 + 0.3 * chequer)
    np.copyto(canvas.paper[area.cells], pick(_fading(void, ROSE, 0.24), light), where=standing)
    canvas.stamp(area, standing * np.uint32(ord("░")), pick(_fading(void, ROSE, 0.34), light))
    column, start, pace, size, _ = lots(scene.golem + "rubble", 40)[:, : round(40 * (1 - left))]
    fallen = (start + scene.shimmer * (0.1 + 0.15 * pace.astype(np.float64))) % 1
    x, y = (0.15 + 0.7 * column) * area.width, fallen**2 * area.height
    particles.add(
        Priority.BODY,
        area,
        x,
        y,
        glyphs_of("▓▓▪", size),
        pick(_fading(void, ROSE, 1.0), 1 - fallen / 2),
    )


def _draw_door(canvas: Canvas, scene: Scene, area: Rect, far: float) -> None:
    width, height = (
        max(round(far * area.width * 0.18), 2) * 2 + 1,
        max(round(far * area.height * 0.72), 2),
    )
    sill = area.y + round(area.height * (1 + far) / 2)
    door = Rect(area.x + (area.width - width) // 2, sill - height, width, height)
    across, down = np.linspace(-1, 1, width * 2), np.linspace(1, 0, height * 4)[:, None]
    arch = np.hypot(across, np.maximum(down - 0.6, 0) / 0.4) <= 1.02
    light = (0.9 + 0.1 * scene.swell - 0.45 * down[::4]) * (1 - 0.3 * across[::2] ** 2)
    canvas.stamp(door, braille.from_bitmap(arch), pick(_fading(scene.tones.void, BONE, 1.0), light))
    lit = arch.reshape(height, 4, width, 2).mean(axis=(1, 3)) * light
    canvas.paper[door.cells] = pick(_fading(scene.tones.void, BONE, 0.35), lit)
