"""The Clade's ring: each Golem in its seat, and a thread wherever two have exchanged anything."""

import math

import numpy as np

from bardo_viewer.atlas.clade.shared_drawing import (
    LIGHTS,
    CladeMembers,
    Label,
    add_comet,
    clade_view,
)
from bardo_viewer.body.noise import Floats
from bardo_viewer.body.palette import DREAM_LIT, ROSE_BRIGHT
from bardo_viewer.body.scene import Scene
from bardo_viewer.draw.array_types import Codes
from bardo_viewer.draw.curves import GlyphLayer, Sketch
from bardo_viewer.draw.light import lighten, radial_light
from bardo_viewer.draw.small_golems import figure
from bardo_viewer.model.commands import Pick
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Canvas, Rect

_WIDEST_NAME = 22
_ALONG = np.linspace(0, 1, 240, dtype=np.float32)
_ROUND = np.linspace(0, math.tau, 120, endpoint=False, dtype=np.float32)


def _rows(height: int, count: int) -> int:
    """Give a figure's height."""
    return max(min(height * 2 // (count + 2), height // 2, 11), 2)


def _halo(rows: int) -> float:
    """Give its radius, in dots."""
    return rows * 2.3 + 2


def _depth(height: int, count: int) -> float:
    """Give half the ring's height, in dots. The halo of the topmost stands above its head."""
    rows = _rows(height, count)
    return max((height - rows - 2) * 2 - (_halo(rows) - rows * 2 + 1), 0) * (count > 1)


def _is_flat(height: int, count: int) -> bool:
    """Its near side would cover its far side."""
    return count > 1 and _depth(height, count) < min(count * 2, 8)


@cached(4)
def _orbit(width: int, height: int, count: int, steps: int) -> Floats:
    """Give places round the ring, in dots. One alone sits in the middle. A flat ring is a row."""
    rows = _rows(height, count)
    turn = np.arange(steps) * math.tau / steps
    if _is_flat(height, count):
        x = width + (turn / math.pi + 1 / steps - 1) * min(width, count * _WIDEST_NAME)
        return np.stack([x, np.full(steps, height * 2 - 2.0)])
    down = _depth(height, count)
    # Each name takes two rows. A ring that has too few of those is drawn out.
    across = down * 2.6 if down / 2 >= count - 1 else max(down * 2.6, count * 12)
    across = max(min(width - rows * 2 - 12, across), 0)
    turn += math.pi / count * (count % 2 == 0)
    return np.stack([width + across * np.sin(turn), height * 2 - 4 - down * np.cos(turn)])


@cached(256)
def _thread(width: int, height: int, count: int, source: int | None, target: int | None) -> Floats:
    """It bows toward the middle, which is where whatever has no other end begins or ends."""
    seats = _orbit(width, height, count, count)
    middle = np.array([[width], [height * 2 - 4]])
    start, end = (middle if at is None else seats[:, at : at + 1] for at in (source, target))
    bow = 0.7 * middle + 0.15 * (start + end)
    return np.asarray((1 - _ALONG) ** 2 * start + 2 * _ALONG * (1 - _ALONG) * bow + _ALONG**2 * end)


@cached(2)
def _web(
    width: int, height: int, colours: tuple[int, ...], bonds: tuple[tuple[int, int, int], ...]
) -> tuple[GlyphLayer, Codes]:
    sketch = Sketch(width, height)
    count = len(colours)
    paper = radial_light(width, height, width, height * 2 - 4, height * 2.2, 0x484070).copy()
    x, y = _orbit(width, height, count, width)
    sketch.add(x, y, ROSE_BRIGHT, 0.5)
    for source, target, worth in bonds:
        x, y = _thread(width, height, count, source, target)[:, :: max(4 - worth, 1)]
        sketch.add(x, y, DREAM_LIT, 0.2 + 0.12 * worth)
    for colour, (x, y) in zip(colours, _orbit(width, height, count, count).T, strict=True):
        lighten(paper, radial_light(width, height, x, y, _rows(height, count) * 5.5, colour))
    return sketch.layer(), paper


def _draw(canvas: Canvas, scene: Scene, area: Rect, kin: CladeMembers) -> list[Label]:
    size = (area.width, area.height)
    count = len(kin.members)
    web, paper = _web(*size, tuple(one.colour for one in kin.members), kin.bonds)
    lighten(canvas.paper[area.cells], paper)
    web.draw(canvas, area)
    sketch = Sketch(*size)
    rows = _rows(area.height, count)
    for pulse, share in kin.passing(scene.time):
        way = _thread(*size, count, pulse.source, pulse.target)
        add_comet(sketch, scene, way, share, LIGHTS[pulse.kind])
    seats = [*zip(kin.members, _orbit(*size, count, count).T.tolist(), strict=True)]
    for one, (x, y) in seats:
        if one.vitality is not None:  # a halo, which burns down from the top
            arc = _ROUND[: math.ceil(one.vitality * len(_ROUND))]
            radius = _halo(rows)
            sketch.add(x + radius * np.sin(arc), y - radius * np.cos(arc), one.colour)
    sketch.layer().draw(canvas, area)
    for one, (x, y) in seats:
        middle = area.x + int(x / 2)
        top = area.y + round(y / 4 - rows / 2)
        substance = 0.3 if one.state in ("dead", "silent") else 1.0
        figure(rows, one.face, one.colour, substance).draw(canvas, middle, top, area)
        canvas.hotspots.append((Rect(middle - rows, top, rows * 2, rows), Pick(one.key)))
    labels = []
    for one, (x, y) in seats:
        facts = [one.state or one.face, one.vitality is not None and f"{one.vitality:.0%}"]
        note = " ".join(fact for fact in facts if fact)
        below = area.y + round(y / 4 - rows / 2) + rows
        middle = area.x + int(x / 2)
        body = Rect(middle - rows + 2, below - rows, 2 * rows - 3, rows)
        labels.append(Label(one, middle, below, note, body))
    return labels


MECHANISM = clade_view("clade", "Its family, in a ring", "content", _draw)
