"""A canvas to the bytes that bring a terminal up to date, with no loop over cells.

A colour costs twice the bytes of a move, so the changed cells go out grouped by their pen: looks,
paper and ink. Each cell gets sixteen bytes for its move and its glyph. What is not needed stays
zero, and deleting the zeros leaves the stream, with a `%b` wherever a pen is to be taken up.
"""

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.paint.canvas import (
    LOOKS,
    REVERSE,
    SPACE,
    SPARED,
    UNDERLINE,
    URGENT,
    WIDE,
    Canvas,
    differing,
)
from bardo_viewer.paint.colour_depth import Depth, at_depth
from bardo_viewer.paint.escape_codes import pen_codes
from bardo_viewer.paint.typeset import FIRST_CLUSTER, TAIL

MAX_SIDE = 999
_Words = NDArray[np.uint32]
_Cells = NDArray[np.intp]

_NEVER_DRAWN = 0xFFFFFFFF
_CLUSTER_STAND_IN = 1
_USUAL_BYTES_PER_CELL = 20
_GLYPH_SLOT = 3
# Those between words count, so that a line goes out in one run.
_INKED_SPACES = UNDERLINE | REVERSE | URGENT
_CELL_BITS = 20
# Weights that sort by looks, ink, paper and place. Where sums overflow, it only costs bytes.
_BY_PAPER, _BY_INK, _BY_LOOKS = np.array([1 << _CELL_BITS, 1 << 44, 1 << 59], np.int64)


_THEN_MORE, _THEN_COLUMN = (
    np.array([b"%d%b" % (number, end) for number in range(1, MAX_SIDE + 1)]) for end in (b";", b"H")
)
_SKIPS = np.array([b"", b"", b"\x1b[C", *(b"\x1b[%dC" % n for n in range(2, MAX_SIDE))], "S16")
# A move takes ten of a cell's bytes at most. The next two are the pen's.
_PEN_SLOT = 2
_PEN = np.uint32(int.from_bytes(b"\0\0%b", "little"))


def _utf8(codes: _Words) -> _Words:
    """Give each code point's bytes, first byte lowest."""
    last = codes & 63
    second = codes >> 6 & 63
    third = codes >> 12 & 63
    encoded = np.where(codes < 0x800, 0x80C0 | codes >> 6 | last << 8, codes >> 12 | 0x8080E0)
    encoded = np.where(codes < 0x800, encoded, encoded | second << 8 | last << 16)
    long = 0x808080F0 | codes >> 18 | third << 8 | second << 16 | last << 24
    return np.where(codes < 0x80, codes, np.where(codes < 0x10000, encoded, long)).astype("<u4")


_BASIC_PLANE = _utf8(np.arange(0x10000, dtype=np.uint32))
_BASIC_PLANE[:SPACE] = _BASIC_PLANE[0x7F:0xA0] = ord("?")  # a second lock on control characters

_BASIC_PLANE[ord("%")] = int.from_bytes(b"%%", "little")


class Encoder:
    """The encoder remembers what the terminal shows, and writes what differs.

    Autowrap must be off.
    """

    def __init__(self, width: int, height: int, depth: Depth = "truecolor") -> None:
        self.size = (width, height)
        self._depth = depth
        self._shown = np.full((4, width * height), _NEVER_DRAWN, np.uint32)
        self._shown[3] = 0
        self._row, self._column = np.divmod(np.arange(width * height), width)
        # The moves to the right by each distance, and then those to each cell.
        jumps = np.zeros((height, width), [("", "S2"), ("", "S4"), ("", "S10")])
        jumps["f0"], jumps["f1"] = b"\x1b[", _THEN_MORE[:height, None]
        jumps["f2"] = _THEN_COLUMN[:width]
        self._moves = np.frombuffer(_SKIPS.tobytes() + jumps.tobytes(), "<u4").reshape(-1, 4)
        self._resume_at = 0
        # The last budget left some cells unsent.
        self.is_behind = False

    def encode(self, canvas: Canvas, budget: int | None = None) -> bytes:
        """With a budget of bytes, words go first and ambience takes turns."""
        wanted = at_depth(canvas, self._depth).planes.reshape(4, -1)
        cells = differing(wanted, self._shown)
        self.is_behind = budget is not None and len(cells) > budget // _USUAL_BYTES_PER_CELL
        if budget is None:
            self._shown[:] = wanted
        else:
            cells = self._thinned(cells, wanted, budget // _USUAL_BYTES_PER_CELL)
            self._shown[:, cells] = wanted.take(cells, axis=1)
        if canvas.has_wide:
            cells = cells[wanted[0].take(cells) != TAIL]
        if not len(cells):
            return b""
        pens = wanted[1:].take(cells, axis=1)
        pens[2] &= LOOKS
        cells += pens[0] * _BY_INK + pens[1] * _BY_PAPER + pens[2] * _BY_LOOKS
        cells.sort()
        cells &= (1 << _CELL_BITS) - 1
        changed = wanted.take(cells, axis=1)

        gaps = cells[1:] - cells[:-1]
        skips = (gaps > 0) & (gaps <= self._column.take(cells[1:]))
        if canvas.has_wide or canvas.clusters:
            # Terminals disagree on the width of these, so the next place is given whole.
            skips &= (changed[0, :-1] < FIRST_CLUSTER) & (changed[3, :-1] & WIDE == 0)
        moves = cells + len(_SKIPS)
        np.putmask(moves[1:], skips, gaps)
        return _finish(self._moves.take(moves, axis=0), changed, canvas, self._depth)

    def _thinned(self, cells: _Cells, wanted: _Words, room: int) -> _Cells:
        if len(cells) <= room:
            return cells
        now = wanted.take(cells, axis=1)
        before = self._shown.take(cells, axis=1)
        urgent = ((now[3] | before[3]) & URGENT != 0) & (now[0] != before[0])
        # Words go a whole row at a time, so that old and new figures never mix. The lead's rows
        # always go; the others, such as a history that has moved, as there is room.
        rows = self._row.take(cells)
        of_the_lead = rows[urgent & ((now[3] | before[3]) & SPARED != 0)]
        leading = np.isin(rows, of_the_lead, kind="table") & urgent
        others = rows[urgent & ~leading]
        spare = room - int(leading.sum())
        if len(others) > spare:
            urgent = leading | (urgent & (rows <= others[spare - 1] if spare > 0 else False))
            return np.asarray(cells[urgent])
        rest = cells[~urgent]
        start = int(np.searchsorted(rest, self._resume_at))
        turn = np.roll(rest, -start)[: max(room - int(urgent.sum()), 0)]
        if len(turn):
            self._resume_at = int(turn[-1]) + 1
        return np.sort(np.concatenate([cells[urgent], turn]))


def encode_lines(canvas: Canvas, depth: Depth = "truecolor") -> bytes:
    """Give the whole canvas as coloured lines, to print wherever the cursor is."""
    lines = []
    for row in at_depth(canvas, depth).planes.swapaxes(0, 1):
        cells = row[:, row[0] != TAIL]
        lines.append(_finish(np.zeros((cells.shape[1], 4), np.uint32), cells, canvas, depth))
    return b"\n".join(lines)


def _finish(slots: _Words, cells: _Words, canvas: Canvas, depth: Depth) -> bytes:
    glyph = cells[0]
    starts = np.empty(cells.shape[1], np.bool_)
    starts[:1] = True
    ink = cells[1]
    ink += 1
    ink *= (glyph != SPACE) | (cells[3] & _INKED_SPACES != 0)
    np.logical_or.reduce(cells[1:, 1:] != cells[1:, :-1], out=starts[1:])
    slots[:, _PEN_SLOT] |= starts * _PEN
    slots[:, _GLYPH_SLOT] = _BASIC_PLANE.take(glyph, mode="clip")
    if len(rare := (glyph > 0xFFFF).nonzero()[0]):
        codes = glyph.take(rare)
        slots[rare, _GLYPH_SLOT] = np.where(codes < FIRST_CLUSTER, _utf8(codes), _CLUSTER_STAND_IN)
    pens = pen_codes(cells[1:].compress(starts, axis=1), depth)
    stream = slots.tobytes().translate(None, b"\0") % pens
    if canvas.clusters:
        texts = [canvas.char(code).encode() for code in glyph[glyph >= FIRST_CLUSTER].tolist()]
        parts = zip(stream.split(bytes([_CLUSTER_STAND_IN])), [*texts, b""], strict=True)
        stream = b"".join(part + text for part, text in parts)
    return stream + b"\x1b[0m"
