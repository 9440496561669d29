"""The one particle system. Every source shares its cap, and the least important give way."""

from collections.abc import Callable
from enum import IntEnum
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.noise import Floats
from bardo_viewer.body.overrides import BodyOverrides
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import BONE, SPACE, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import Colours

MAX_PARTICLES = 500
_Steer = Callable[[Floats, Floats], tuple[Floats, Floats]]
# A cell and its neighbours, and what bars a particle in each: beside a word, it is punctuation.
_AROUND = np.array([[-1], [0], [1]])
_BARS = np.array([[URGENT], [URGENT | BONE], [URGENT]], np.uint32)


class Priority(IntEnum):
    """A priority says which particles give way when there are too many."""

    CRITICAL = 0
    BODY = 1
    EMOTION = 2
    AFTERIMAGE = 3
    TRIGGERED = 4
    AMBIENCE = 5


class Swarm:
    """A swarm is kept for several frames.

    Each particle has a light in 0..1, for a ramp of `steps`.
    """

    def __init__(
        self,
        area: Rect,
        x: Floats,
        y: Floats,
        glyphs: NDArray[np.uint32],
        light: Floats,
        steps: int,
    ) -> None:
        """Places are in cells within `area`. Those outside it cost nothing."""
        self.area = area
        self.x = x
        self.y = y
        self.glyphs = glyphs
        self.levels = (light * steps).astype(np.intp)


# With the bytes of its ramp, which can be a key.
_Added = tuple[Priority, Swarm, bytes]


@cached(8)
def _placed(swarm: Swarm, ramp: bytes, steer: _Steer | None) -> NDArray[np.intp]:
    """Give rows, columns, glyphs and inks."""
    area = swarm.area
    x, y = swarm.x + area.x, swarm.y + area.y
    if steer:
        x, y = steer(x, y)
    placed = np.empty((4, len(x)), np.intp)
    placed[0], placed[1], placed[2] = y, x, swarm.glyphs
    placed[3] = np.frombuffer(ramp, np.uint32).take(swarm.levels, mode="clip")
    inside = (x >= area.x) & (x < area.right) & (y >= area.y) & (y < area.bottom)
    return placed.compress(inside, axis=1)


@cached(1)
def _crowd(
    width: int, steer: _Steer | None, *added: _Added
) -> tuple[NDArray[np.intp], NDArray[np.intp], int]:
    """Give those under the cap, with their cells for columns; the cells around; and how many
    cover.
    """
    swarms = []
    covering = 0
    for priority, swarm, ramp in sorted(added, key=itemgetter(0)):
        swarms.append(_placed(swarm, ramp, steer))
        covering += swarms[-1].shape[1] * (priority <= Priority.BODY)
    chosen = np.concatenate(swarms, axis=1)[:, :MAX_PARTICLES]
    chosen[1] += chosen[0] * width
    return chosen[1:], chosen[1] + _AROUND, covering


class Particles:
    """This gathers a frame's particles from every source, and draws them within one cap."""

    def __init__(self, bearing: BodyOverrides | None = None) -> None:
        self._steer = bearing.steer if bearing else None
        self._added: list[_Added] = []

    def add(self, priority: Priority, swarm: Swarm, inks: Colours) -> None:
        self._added.append((priority, swarm, inks.tobytes()))

    def draw(self, canvas: Canvas) -> None:
        """Only the body's own cover anything, and none covers a word or a bone."""
        if not self._added:
            return
        chosen, around, covering = _crowd(canvas.width, self._steer, *self._added)
        barred = np.bitwise_or.reduce(canvas.style.take(around, mode="clip") & _BARS)
        barred[covering:] |= canvas.glyph.take(chosen[0, covering:]) ^ SPACE
        # Backward, so that the most important lands last.
        free = chosen.take((barred == 0).nonzero()[0][::-1], axis=1)
        canvas.glyph.put(free[0], free[1])
        canvas.ink.put(free[0], free[2])
