"""The escape codes that take up a pen: looks, paper and ink."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.paint.canvas import LOOKS
from bardo_viewer.paint.colour_depth import FAINT, Depth

_Words = NDArray[np.uint32]


def _slots(texts: Iterable[str], slots: int) -> _Words:
    table = np.array([text.encode() for text in texts], f"S{4 * slots}").view(np.uint32)
    return table.reshape(-1, slots)


def _looks_code(looks: int) -> str:
    return "".join(f";{code}" for bit, code in enumerate((1, 3, 4, 7, 2)) if looks >> bit & 1)


# Faint takes the bit after the looks. It never comes with bold, so the longest code still fits.
_FAINT_LOOK = LOOKS + 1
_LOOKS = _slots((f"\x1b[0{_looks_code(looks)}m" for looks in range(2 * _FAINT_LOOK)), 3)
_OPENINGS = _slots(["\x1b[38;2;", "\x1b[48;2;"], 2)
_THEN_MORE, _THEN_END = (_slots((f"{n}{end}" for n in range(256)), 1).ravel() for end in ";m")
# The codes that set ink, and those that set paper, by a palette entry's number.
_NUMBERED = {
    "256": [_slots((f"\x1b[{base};5;{n}m" for n in range(256)), 5) for base in (38, 48)],
    "16": [
        _slots((f"\x1b[{base + n % 8 + n // 8 * 60}m" for n in range(16)), 5) for base in (30, 40)
    ],
}
_END = b"\n"


def pen_codes(pens: _Words, depth: Depth) -> tuple[bytes, ...]:
    """Give the codes that take up each pen after the one before.

    Ink is one too great, or 0 if none is needed.
    """
    ink = pens[0]
    paper = pens[1]
    style = pens[2]
    codes = np.zeros((len(ink), 14), np.uint32)
    looks = style & LOOKS
    if depth == "none":
        looks[style & FAINT != 0] |= _FAINT_LOOK
    restyled = np.ones(len(ink), np.bool_)
    restyled[1:] = looks[1:] != looks[:-1]
    at = restyled.nonzero()[0]
    codes[at, :3], codes[:, -1] = _LOOKS.take(looks.take(at), axis=0), ord(_END)
    if depth != "none":
        for slots, plane, as_paper in ((slice(3, 8), ink, 0), (slice(8, 13), paper + 1, 1)):
            needed = restyled.copy()  # new looks reset the colours
            needed[1:] |= plane[1:] != plane[:-1]
            rows = (plane * needed).nonzero()[0]
            codes[rows, slots] = _colours(plane.take(rows) - 1, as_paper, depth)
    return tuple(codes.tobytes().translate(None, b"\0").split(_END)[:-1])


def _colours(colours: _Words, as_paper: int, depth: Depth) -> _Words:
    parts = colours.view(np.uint8).reshape(-1, 4)
    if depth != "truecolor":
        return np.asarray(_NUMBERED[depth][as_paper].take(parts[:, 3], axis=0))
    codes = np.empty((5, len(colours)), np.uint32)
    codes[:2] = _OPENINGS[as_paper, :, None]
    codes[2:4], codes[4] = _THEN_MORE.take(parts.T[2:0:-1]), _THEN_END.take(parts[:, 0])
    return codes.T
