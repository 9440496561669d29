"""Mortality from within: a corridor of three clocks, and the door at its end.

The floor is the economic clock, the walls the epistemic, and the ceiling the stochastic.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from wcwidth import wcwidth

from bardo_proto.model.cues import Decision
from bardo_viewer.body.cache_keys import coarse
from bardo_viewer.body.noise import Floats, glyphs_of, hashed, random_table
from bardo_viewer.body.palette import BONE, DREAM, DREAM_LIT, ROSE, WARNING
from bardo_viewer.body.particles import Particles, Priority, Swarm
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.slow_motion import Turn, step_of
from bardo_viewer.body.time_and_history_text import ending_words
from bardo_viewer.body.typography import draw_lines, fitted
from bardo_viewer.paint import braille
from bardo_viewer.paint.cached_layers import Marks, cells_in, layer, marks_of
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import KEPT, SPACE, Canvas, Rect
from bardo_viewer.paint.colour import Colours, mix, pick, ramp
from bardo_viewer.paint.typeset import shorten, sign, width_of

# How much of the view the far wall fills, at full vitality and at none.
_FAR_WALL = 0.14, 0.62
_FADES = 12
_FLOOR_TILES = sign("░·▒").codes


class _Part(NamedTuple):
    """Cells of the canvas, with where each is in -1..1, and how near it is in 0..1."""

    cells: NDArray[np.intp]
    across: Floats
    down: Floats
    near: Floats


class _Hall(NamedTuple):
    golem: str
    area: Rect
    far: float
    width: int
    void: int


@cached(2)
def _whole(area: Rect, width: int) -> tuple[_Part, dict[str, NDArray[np.bool_]]]:
    across, down = np.meshgrid(
        *((np.arange(n, dtype=np.float32) + 0.5) / n * 2 - 1 for n in (area.width, area.height))
    )
    near = np.maximum(np.abs(across), np.abs(down))
    level = np.abs(down) >= np.abs(across)
    sides = {"floor": level & (down > 0), "ceiling": level & (down < 0), "walls": ~level}
    return _Part(cells_in(area, width), across, down, near), sides


@cached(3)
def _part(name: str, area: Rect, far: float, width: int) -> _Part:
    whole, sides = _whole(area, width)
    within = np.flatnonzero(sides[name] & (whole.near > far))
    return _Part(whole.cells.take(within), *(values.take(within) for values in whole[1:]))


@cached(32)
def _fading(void: int, colour: int, most: float) -> Colours:
    return ramp([void, mix(void, colour, most)], _FADES)


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    seen = scene.snapshot
    zones = scene.zones
    area = Rect(zones.gut.x + 1, zones.content.y, zones.gut.width - 2, zones.content.height)
    if seen is None or area.height < 6:
        return
    vitality = 1.0 if seen.vitality is None else seen.vitality
    far = round(_FAR_WALL[1] + (_FAR_WALL[0] - _FAR_WALL[1]) * vitality**0.7, 2)
    hall = _Hall(seen.golem, area, far, canvas.width, scene.tones.void)
    clocks = seen.clocks
    _edges(area, far, canvas.width).draw(canvas, _fading(hall.void, scene.tones.bone, 1.0))
    if clocks.economic is not None:
        _draw_floor(canvas, hall, coarse(clocks.economic, 64), step_of(scene, Turn.BODY).shimmer)
        _draw_relics(canvas, scene, area, clocks.economic)
    if clocks.epistemic is not None:
        latest = (e.cue.text for e in scene.entries[:-12:-1] if isinstance(e.cue, Decision))
        _draw_walls(canvas, hall, coarse(clocks.epistemic, 64), "   ".join(latest)[:600])
    if clocks.stochastic is not None:
        _draw_ceiling(canvas, hall, coarse(clocks.stochastic, 64), step_of(scene, Turn.AIR).shimmer)
        _add_rubble(particles, scene, area, clocks.stochastic)
    if seen.vitality is not None:
        _draw_door(canvas, area, far, coarse(step_of(scene, Turn.WATER).swell, 3), hall.void)
    words = ending_words(seen) if seen.vitality is not None else "vitality absent"
    lines = [f" {line} " for line in fitted(words, max(round(far * area.width), 34), 2)]
    y = area.y + round(area.height * (1 - far) / 2) - len(lines) + (far > 0.4) * (len(lines) + 1)
    draw_lines(canvas, area.x + area.width // 2, y, lines, scene.tones.plain, KEPT, centred=True)


@cached(2)
def _edges(area: Rect, far: float, width: int) -> Marks:
    along = np.linspace(far, 0.999, area.width * 2)
    x = area.width * (1 + along * np.array([[1], [1], [-1], [-1]]))
    y = area.height * 2 * (1 + along * np.array([[1], [-1], [1], [-1]]))
    dots = braille.scatter(x, y, np.tile(0.3 + 0.7 * along, (4, 1)), area.width, area.height)
    return marks_of(area, width, *dots, _FADES)


def _tiles(hall: _Hall, name: str, shimmer: float) -> tuple[_Part, Floats, NDArray[np.intp]]:
    """Give each cell's tile: a lot that says how soon it goes, and 0 or 1 as on a chessboard."""
    part = _part(name, hall.area, hall.far, hall.width)
    # The Golem walks on, and the door comes no nearer for it.
    walked, within = divmod(shimmer * 0.12, 1)
    file = (part.across / part.near * 4 + 4).astype(np.intp)
    rank = (3 / part.near + within).astype(np.intp)
    lot = _lots_ahead(hall.golem + name, int(walked)).take(rank * 16 + file, mode="clip")
    return part, lot, (file + rank + int(walked)) & 1


@cached(2)
def _lots_ahead(name: str, walked: int) -> Floats:
    return hashed(name, 0, np.arange(16 * math.ceil(3 / _FAR_WALL[0] + 1)) + (16 * walked - 4))


def _lay(
    canvas: Canvas, cells: NDArray[np.intp], glyphs: NDArray[np.integer] | int, ink: Colours
) -> None:
    canvas.glyph.put(cells, glyphs)
    canvas.ink.put(cells, ink)


@layer
def _draw_floor(canvas: Canvas, hall: _Hall, left: float, shimmer: float) -> None:
    void, ((cells, across, down, near), lot, chequer) = hall.void, _tiles(hall, "floor", shimmer)
    whole = lot < left
    gone = lot > left + 0.18
    light = near * (0.55 + 0.45 * chequer)
    canvas.paper.put(cells[whole], pick(_fading(void, WARNING, 0.4), light[whole]))
    tiles = _FLOOR_TILES.take(whole * (1 + chequer))
    _lay(canvas, cells[~gone], tiles[~gone], pick(_fading(void, WARNING, 0.5), light[~gone] + 0.15))
    # Where the floor is gone, the Styx shows through.
    cells = cells[gone]
    near = near[gone]
    current = np.sin(across[gone] * 26 + down[gone] * 61 + shimmer * 0.9 % math.tau)
    canvas.paper.put(cells, pick(_fading(void, DREAM, 0.3), near))
    waves = current > 0.1
    ink = pick(_fading(void, DREAM_LIT, 0.9), near * (0.6 + 0.4 * current))
    _lay(canvas, cells[waves], ord("~"), ink[waves])


def _draw_relics(canvas: Canvas, scene: Scene, area: Rect, left: float) -> None:
    relics = scene.panels.chart.relics if scene.panels.chart and left < 0.7 else []
    for row, relic in enumerate(relics[-(area.height // 12 + 1) :]):
        text = shorten(f"† {relic}", area.width // 2)
        room = int(area.width * 0.7) - width_of(text)
        x = area.x + int(area.width * 0.15) + int(scene.shimmer * 1.5 + 17 * row) % max(room, 1)
        canvas.write(x, area.bottom - 1 - 2 * row, text, DREAM_LIT)


@cached(2)
def _letters(said: str) -> NDArray[np.uint32]:
    """Give letters without figures, since one cut off by the wall's edge would read as another."""
    kept = (char if char.isalpha() and wcwidth(char) == 1 else " " for char in said)
    return sign("".join(kept) or " ").codes


@layer
def _draw_walls(canvas: Canvas, hall: _Hall, left: float, said: str) -> None:
    """They bear the Golem's own decisions, legible for as far as its knowledge reaches."""
    area, (cells, _, _, near) = hall.area, _part("walls", hall.area, hall.far, hall.width)
    canvas.paper.put(cells, pick(_fading(hall.void, DREAM, 0.22), near * near))
    row, column = np.divmod(cells - (area.y * hall.width + area.x), hall.width)
    letters = _letters(said)
    places = row * area.width + column
    text = letters.take(places % len(letters))
    written = np.flatnonzero((text != SPACE) & (row & 1 == 0))
    cells = cells[written]
    near = near[written]
    places = places[written]
    text = text[written]
    lost = hashed(hall.golem + "walls", 0, places) * 0.5 + 0.65 * (1 - near) > left
    ink = pick(_fading(hall.void, DREAM_LIT, 0.9), near**1.5 * np.where(lost, 0.45, 1))
    _lay(canvas, cells, np.where(lost, ord("░"), text), ink)


@layer
def _draw_ceiling(canvas: Canvas, hall: _Hall, left: float, shimmer: float) -> None:
    part, lot, chequer = _tiles(hall, "ceiling", shimmer)
    cells = part.cells[lot < left]
    light = (part.near * (0.7 + 0.3 * chequer))[lot < left]
    canvas.paper.put(cells, pick(_fading(hall.void, ROSE, 0.24), light))
    _lay(canvas, cells, ord("░"), pick(_fading(hall.void, ROSE, 0.34), light))


def _add_rubble(particles: Particles, scene: Scene, area: Rect, left: float) -> None:
    void = scene.tones.void
    column, start, pace, size, _ = random_table(scene.golem + "rubble", 40)[
        :, : round(40 * (1 - left))
    ]
    fallen = (start + scene.shimmer * (0.1 + 0.15 * pace.astype(np.float64))) % 1
    x, y = (0.15 + 0.7 * column) * area.width, fallen**2 * area.height
    inks = _fading(void, ROSE, 1.0)
    rubble = Swarm(area, x, y, glyphs_of("▓▓▪", size), 1 - fallen / 2, len(inks))
    particles.add(Priority.BODY, rubble, inks)


@layer
def _draw_door(canvas: Canvas, area: Rect, far: float, swell: float, void: int) -> None:
    width, height = (
        max(round(far * area.width * 0.18), 2) * 2 + 1,
        max(round(far * area.height * 0.72), 2),
    )
    sill = area.y + round(area.height * (1 + far) / 2)
    door = Rect(area.x + (area.width - width) // 2, sill - height, width, height)
    across, down = np.linspace(-1, 1, width * 2), np.linspace(1, 0, height * 4)[:, None]
    arch = np.hypot(across, np.maximum(down - 0.6, 0) / 0.4) <= 1.02
    light = (0.9 + 0.1 * swell - 0.45 * down[::4]) * (1 - 0.3 * across[::2] ** 2)
    canvas.stamp(door, braille.from_bitmap(arch), pick(_fading(void, BONE, 1.0), light))
    lit = arch.reshape(height, 4, width, 2).mean(axis=(1, 3)) * light
    canvas.paper[door.cells] = pick(_fading(void, BONE, 0.35), lit)
