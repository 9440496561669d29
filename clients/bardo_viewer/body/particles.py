"""The one particle system. Every source shares its cap, and the least important give way."""

from collections.abc import Callable
from enum import IntEnum
from functools import lru_cache
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.bearing import Bearing
from bardo_viewer.body.noise import Floats
from bardo_viewer.paint.canvas import BONE, SPACE, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import Colours

MAX_PARTICLES = 500
_Steer = Callable[[Floats, Floats], tuple[Floats, Floats]]
# A cell and its neighbours, and what bars a particle in each: beside a word, it is punctuation.
_AROUND = np.array([[-1], [0], [1]])
_BARS = np.array([[URGENT], [URGENT | BONE], [URGENT]], np.uint32)


class Priority(IntEnum):
    CRITICAL = 0
    BODY = 1
    EMOTION = 2
    AFTERIMAGE = 3
    TRIGGERED = 4
    AMBIENCE = 5


class Swarm:
    """Particles to be kept for several frames. Each has a light in 0..1, for a ramp of `steps`."""

    def __init__(
        self,
        area: Rect,
        x: Floats,
        y: Floats,
        glyphs: NDArray[np.uint32],
        light: Floats,
        steps: int,
    ) -> None:
        self.loose, self.levels = (area, x, y, glyphs), (light * steps).astype(np.intp)
        self.placed = _placed(*self.loose, self.levels)


def _placed(
    area: Rect, x: Floats, y: Floats, glyphs: NDArray[np.uint32], ink: NDArray[np.integer]
) -> NDArray[np.intp]:
    inside = (x >= 0) & (x < area.width) & (y >= 0) & (y < area.height)
    swarm = np.empty((4, len(x)), np.intp)
    swarm[0], swarm[1], swarm[2], swarm[3] = y + area.y, x + area.x, glyphs, ink
    return swarm.compress(inside, axis=1)


def _steered(steer: _Steer, area: Rect, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    x, y = steer(x + area.x, y + area.y)
    return x - area.x, y - area.y


@lru_cache(maxsize=8)
def _led(swarm: Swarm, steer: _Steer) -> NDArray[np.intp]:
    area, x, y, glyphs = swarm.loose
    return _placed(area, *_steered(steer, area, x, y), glyphs, swarm.levels)


class Particles:
    def __init__(self, bearing: Bearing | None = None) -> None:
        self._steer = bearing.steer if bearing else None
        self._swarms: list[tuple[Priority, NDArray[np.intp]]] = []

    def add(
        self,
        priority: Priority,
        area: Rect,
        x: Floats,
        y: Floats,
        glyphs: NDArray[np.uint32],
        ink: Colours,
    ) -> None:
        """Places are in cells within `area`. Those outside it cost nothing."""
        if self._steer:
            x, y = _steered(self._steer, area, x, y)
        self._swarms.append((priority, _placed(area, x, y, glyphs, ink)))

    def add_swarm(self, priority: Priority, swarm: Swarm, inks: Colours) -> None:
        placed = (_led(swarm, self._steer) if self._steer else swarm.placed).copy()
        placed[3] = inks.take(placed[3], mode="clip")
        self._swarms.append((priority, placed))

    def draw(self, canvas: Canvas) -> None:
        """Only the body's own cover anything, and none covers a word or a bone."""
        if not self._swarms:
            return
        self._swarms.sort(key=itemgetter(0))
        chosen = np.concatenate([swarm for _, swarm in self._swarms], axis=1)[:, :MAX_PARTICLES]
        covering = sum(swarm.shape[1] for rank, swarm in self._swarms if rank <= Priority.BODY)
        cells = chosen[0] * canvas.width + chosen[1]
        barred = np.bitwise_or.reduce(canvas.style.take(cells + _AROUND, mode="clip") & _BARS)
        barred[covering:] |= canvas.glyph.take(cells[covering:]) ^ SPACE
        free = (barred == 0).nonzero()[0][::-1]  # so that the most important lands last
        cells = cells.take(free)
        canvas.glyph.put(cells, chosen[2].take(free))
        canvas.ink.put(cells, chosen[3].take(free))
