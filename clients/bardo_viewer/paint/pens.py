"""The escape codes that take up a pen: looks, paper and ink."""

from typing import get_args

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.paint.canvas import LOOKS
from bardo_viewer.paint.depth import FAINT, Depth

# A change of pen is one number: its new ink, paper and looks, each one too great, or else 0.
_COLOUR_BITS = 25
_COLOUR_MASK = (1 << _COLOUR_BITS) - 1
_PLACES = np.array([1, 1 << _COLOUR_BITS, 1 << 2 * _COLOUR_BITS], np.int64)
_FAINT_LOOK = LOOKS + 1
_LOOK_NUMBERS = (1, 3, 4, 7, 2)
_MOST_KEPT = 4096


class _Codes(dict[int, bytes]):
    """Frames use the same few hundred again and again."""

    def __init__(self, depth: Depth) -> None:
        self._depth = depth

    def __missing__(self, change: int) -> bytes:
        if len(self) >= _MOST_KEPT:
            self.clear()
        code = b""
        if looks := change >> 2 * _COLOUR_BITS:
            taken = (b";%d" % n for bit, n in enumerate(_LOOK_NUMBERS) if looks - 1 >> bit & 1)
            code = b"\x1b[0%bm" % b"".join(taken)
        if ink := change & _COLOUR_MASK:
            code += self._colour(30, ink - 1)
        if paper := change >> _COLOUR_BITS & _COLOUR_MASK:
            code += self._colour(40, paper - 1)
        self[change] = code
        return code

    def _colour(self, base: int, colour: int) -> bytes:
        if self._depth == "truecolor":
            return b"\x1b[%d;2;%d;%d;%dm" % (base + 8, *colour.to_bytes(3))
        if self._depth == "256":
            return b"\x1b[%d;5;%dm" % (base + 8, colour)
        return b"\x1b[%dm" % (base + colour % 8 + colour // 8 * 60)


_CODES = {depth: _Codes(depth) for depth in get_args(Depth)}


def pen_codes(pens: NDArray[np.uint32], depth: Depth) -> tuple[bytes, ...]:
    """What takes up each after the one before. Ink is one too great, or 0 if none is needed."""
    if depth == "none":
        pens[:2], pens[2] = 0, pens[2] & LOOKS | (pens[2] & FAINT != 0) * _FAINT_LOOK
    else:
        pens[2] &= LOOKS
        if depth != "truecolor":  # a palette entry's number is in its top byte
            pens[0], pens[1] = (((pens[0] - 1) >> 24) + 1) * (pens[0] != 0), pens[1] >> 24
    pens[2 if depth == "none" else 1 :] += 1
    is_new = pens[:, 1:] != pens[:, :-1]
    pens[:, 1:] *= is_new | is_new[2]  # new looks reset the colours
    return tuple(map(_CODES[depth].__getitem__, (_PLACES @ pens).tolist()))
