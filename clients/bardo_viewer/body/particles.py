"""The one particle system. Every source shares its cap, and the least important give way."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.bearing import Bearing
from bardo_viewer.body.noise import Floats
from bardo_viewer.paint.canvas import BONE, SPACE, URGENT, Canvas, Rect
from bardo_viewer.paint.colour import Colours

MAX_PARTICLES = 500


class Priority(IntEnum):
    CRITICAL = 0
    BODY = 1
    EMOTION = 2
    AFTERIMAGE = 3
    TRIGGERED = 4
    AMBIENCE = 5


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
            x, y = self._steer(x + area.x, y + area.y)
            x, y = x - area.x, y - area.y
        inside = (x >= 0) & (x < area.width) & (y >= 0) & (y < area.height)
        swarm = np.array([y + area.y, x + area.x, glyphs, ink]).astype(np.intp)
        self._swarms.append((priority, swarm[:, inside]))

    def draw(self, canvas: Canvas) -> None:
        """Only the body's own cover anything, and none covers a word or a bone."""
        room = MAX_PARTICLES
        for priority, swarm in sorted(self._swarms, key=lambda swarm: swarm[0]):
            y, x, glyphs, ink = swarm[:, :room]
            room -= len(x)
            free = canvas.style[y, x] & (URGENT | BONE) == 0
            for aside in (-1, 1):  # beside a word, one would read as punctuation
                free &= canvas.style[y, (x + aside) % canvas.width] & URGENT == 0
            if priority > Priority.BODY:
                free &= canvas.glyph[y, x] == SPACE
            cells = y[free], x[free]
            canvas.glyph[cells], canvas.ink[cells] = glyphs[free], ink[free]
