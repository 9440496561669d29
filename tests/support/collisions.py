"""Finding words that overprint or run into each other.

Each line is written with a number in the spare bits of its style. That survives every cache and
paste, so a finished frame says which line each cell came from.
"""

import re
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from bardo_viewer import state
from bardo_viewer.paint.canvas import SPACE, UNTOUCHED, URGENT, Canvas
from tests.support.frames import viewer_caches

_STYLE_BITS = 8
_WORD = re.compile(r"\w\w")


class Collisions:
    def __init__(self):
        self.found = []
        self._lines = [None]

    def number(self, canvas, x, run, limit):
        codes = run.codes[:limit][max(-x, 0) : max(canvas.width - x, 0)]
        text = "".join(run.clusters.get(code) or chr(code) for code in codes.tolist() if code)
        if not _WORD.search(text):
            return 0
        self._lines.append((text, codes[codes != SPACE]))
        return len(self._lines) - 1

    def examine(self, canvas):
        numbers = np.where(canvas.style == UNTOUCHED, 0, canvas.style >> _STYLE_BITS)
        inked = np.where(canvas.glyph == SPACE, 0, numbers)
        for y in np.flatnonzero(inked.any(axis=1)):
            troubles = [*self._broken(canvas, inked[y], y), *self._touching(inked[y])]
            self.found += [f"{trouble} in row {y} of\n{canvas.text()}" for trouble in troubles]
        for face in canvas.faces:
            under = inked[max(face.y, 0) : face.bottom, max(face.x, 0) : face.right]
            for number in set(under.ravel().tolist()) - {0}:
                self.found.append(f"{self._lines[number][0]!r} covers a face in\n{canvas.text()}")

    def _broken(self, canvas, row, y):
        for number in set(row.tolist()) - {0}:
            text, codes = self._lines[number]
            left = canvas.glyph[y, row == number]
            if len(left) % len(codes) or (left.reshape(-1, len(codes)) != codes).any():
                yield f"{text!r} is overprinted"

    def _touching(self, row):
        for x in np.flatnonzero((row[:-1] != row[1:]) & (row[:-1] != 0) & (row[1:] != 0)):
            yield f"{self._lines[row[x]][0]!r} runs into {self._lines[row[x + 1]][0]!r}"


@contextmanager
def watching_for_collisions():
    """Examine each frame for collisions, before its effects and modals are drawn."""
    collisions = Collisions()
    place = Canvas.place
    compose = state.compose

    def numbered(canvas, x, y, run, ink, style=URGENT, limit=None):
        style |= collisions.number(canvas, x, run, limit) << _STYLE_BITS
        return place(canvas, x, y, run, ink, style, limit)

    def examined(scene):
        canvas = compose(scene)
        collisions.examine(canvas)
        return canvas

    _forget_drawings()
    try:
        with patch.object(Canvas, "place", numbered), patch.object(state, "compose", examined):
            yield collisions
    finally:
        _forget_drawings()


def _forget_drawings():
    for cache in viewer_caches():
        cache.cache_clear()
