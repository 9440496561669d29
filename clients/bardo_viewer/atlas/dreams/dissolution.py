"""Ego dissolution: the body is gone for a moment, and its data shows through where it was."""

import re
from bisect import bisect_left

import numpy as np

from bardo_proto.model.atlas.knowledge import Knowledge
from bardo_proto.model.readings import value_of, written
from bardo_viewer.atlas.dreams.dreams import chamber_in
from bardo_viewer.atlas.dreams.entropy import latest_texts
from bardo_viewer.atlas.mechanism import Mechanism, Rank
from bardo_viewer.body.cache_keys import ByIdentity, Turn
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.particles import Particles
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.animation_clocks import step_time
from bardo_viewer.draw.array_types import Mask
from bardo_viewer.paint.cached_layers import layer
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import SPACE, SPARED, Canvas, Rect
from bardo_viewer.paint.colour import Colours, pick, ramp
from bardo_viewer.paint.easing import smooth
from bardo_viewer.paint.typeset import width_of

GOES_S = 0.6
RETURNS_S = 1.5
_READINGS = "pleasure arousal dominance vitality economic epistemic stochastic phi tick tier regime"
# Chinese and Japanese have no spaces to break a line at.
_UNSPACED = re.compile("[\u3001-\u9fff]{4}")
_DATA = ramp([0x28343C, 0x70A0A0, 0xD8F0E8], 10)


def _absence(scene: Scene, turn: Turn) -> float:
    if (episode := scene.episode("dissolution")) is None or episode.until is None:
        return 0.0
    if not scene.moves:
        return float(episode.holds_at(scene.time))
    now = step_time(scene, turn) or scene.time
    return smooth(now - episode.since, 0, GOES_S) - smooth(now - episode.until, 0, RETURNS_S)


def bend(scene: Scene) -> None:
    scene.bearing.dissolution = max(scene.bearing.dissolution, _absence(scene, Turn.BODY))


@cached(4)
def _outline(width: int, height: int) -> Floats:
    """Give how far out each cell is in the shape of the bell, where 1 is its edge."""
    scale = min(width * 0.66, height * 1.34)
    across = (np.arange(width, dtype=np.float32) - width // 2) * 2 / (scale * 1.2)
    down = (np.arange(height, dtype=np.float32)[:, None] + 0.5 - height * 0.47) * 4 / (scale * 1.15)
    return np.asarray(np.hypot(across, down))


@cached(2)
def _wall(width: int, height: int, words: tuple[str, ...]) -> tuple[Canvas, Colours]:
    """Whole words only, set to the outline, so that no figure is cut in two."""
    wall = Canvas(width, height)
    outline = _outline(width, height)
    at = 0
    for y, room in enumerate((outline < 1).sum(axis=1).tolist()):
        line = list[str]()
        used = -1
        while words and (longer := used + 1 + width_of(word := words[at % len(words)])) <= room:
            line = [*line, word]
            used = longer
            at = at + 1
        wall.write((width - used + 1) // 2, y, " ".join(line), 0)
    return wall, pick(_DATA, 1.2 - outline)


def draw(canvas: Canvas, scene: Scene, particles: Particles) -> None:
    area = chamber_in(scene.zones.content).sleeper
    seen = scene.snapshot
    knowledge = scene.panel(Knowledge)
    if seen is None or area.height < 4 or (absence := _absence(scene, Turn.AIR)) < 0.4:
        return
    values = ((name, value_of(seen, name)) for name in _READINGS.split())
    figures = tuple(f"{name}={written(value)}" for name, value in values if value is not None)
    _draw_data(
        canvas,
        scene,
        area,
        figures,
        latest_texts(ByIdentity(knowledge)) if knowledge else (),
        absence,
    )


def _draw_data(
    canvas: Canvas,
    scene: Scene,
    area: Rect,
    figures: tuple[str, ...],
    texts: tuple[str, ...],
    absence: float,
) -> None:
    # It opens row by row from the middle, as an eye does.
    opened = bisect_left(_rows_outward(area.width, area.height), (absence - 0.4) / 0.55)
    _draw_wall(canvas, area, texts, opened, len(figures), scene.tones.void)
    rows = _opening(area.width, area.height, opened, len(figures))[1]
    ink = int(_DATA[-1])
    for y, figure in zip(rows, figures, strict=False):
        x = area.x + max(area.width - width_of(figure) + 1, 0) // 2
        canvas.write(x, area.y + y, figure, ink, SPARED, area.width)


@cached(2)
def _rows_outward(width: int, height: int) -> list[float]:
    return sorted(_outline(width, height)[:, width // 2].tolist())


@cached(2)
def _opening(width: int, height: int, opened: int, figures: int) -> tuple[Mask, list[int]]:
    """Give the cells that show with so many rows open, and the rows that are left to the
    figures.
    """
    outline = _outline(width, height)
    farthest = [-1.0, *_rows_outward(width, height)][opened]
    shown = (outline < 1.04) & (outline[:, width // 2, None] <= farthest)
    rows = np.flatnonzero(shown.sum(axis=1) >= 18)[1::2].tolist()
    return shown, rows[max(len(rows) - figures, 0) // 2 :][:figures]


@layer
def _draw_wall(
    canvas: Canvas, area: Rect, texts: tuple[str, ...], opened: int, figures: int, void: int
) -> None:
    wall, ink = _wall(area.width, area.height, _words(texts))
    shown, rows = _opening(area.width, area.height, opened, figures)
    glyphs = wall.glyph.copy()
    glyphs[rows] = SPACE
    values: list[Colours | int] = [glyphs, ink, void, SPARED]
    for plane, value in zip(canvas.planes, values, strict=True):
        np.copyto(plane[area.cells], value, where=shown)
    canvas.clusters |= wall.clusters
    canvas.wide_codes |= wall.wide_codes


@cached(2)
def _words(texts: tuple[str, ...]) -> tuple[str, ...]:
    words = (word for text in texts for word in _UNSPACED.sub(r"\g<0> ", text).split())
    return tuple(word for word in words if width_of(word) <= 16)


MECHANISM = Mechanism(
    "dissolution",
    "At the peak of entropy, it has no self",
    Rank.TRIGGERED,
    "over",
    ("dreams",),
    draw,
    episode="dissolution",
    outro_s=RETURNS_S,
    shows=lambda scene: scene.distorts and not scene.is_stale,
    needs=(Knowledge,),
    bend=bend,
)
