"""Colours that drift by less than the eye can see are most of a film's bytes. This holds them."""

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.paint.canvas import Canvas

# How far a colour may be off, of 255 in any channel, before it is drawn again.
_INK_DRIFT = 8
_PAPER_DRIFT = 2


class SteadyColours:
    """This holds a cell's colour until it has drifted by enough to see."""

    def __init__(self) -> None:
        self._shown: Canvas | None = None

    def apply(self, canvas: Canvas) -> Canvas:
        """The canvas given is left as it is."""
        held = canvas.copy()
        shown = self._shown
        if shown is not None:
            same_mark = (held.glyph == shown.glyph) & near(held.ink, shown.ink, _INK_DRIFT)
            np.copyto(held.ink, shown.ink, where=same_mark)
            np.copyto(held.paper, shown.paper, where=near(held.paper, shown.paper, _PAPER_DRIFT))
        self._shown = held
        return held


def near(one: NDArray[np.uint32], other: NDArray[np.uint32], drift: int) -> NDArray[np.bool_]:
    """Say whether no channel differs by more than `drift`."""
    apart = abs(one.view(np.uint8).astype(np.int16) - other.view(np.uint8))
    return np.asarray((apart > drift).view(np.uint32) == 0)
