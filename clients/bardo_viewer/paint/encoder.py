"""A canvas to the bytes that bring a terminal up to date, with no loop over cells.

Each changed cell gets a row of four-byte slots: move, style, ink, paper, glyph. A slot that is
not needed stays zero, and deleting the zeros leaves the stream.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.paint.canvas import LOOKS, SPACE, SPARED, URGENT, WIDE, Canvas
from bardo_viewer.paint.depth import FAINT, Depth, at_depth, shows_ink
from bardo_viewer.paint.typeset import FIRST_CLUSTER, TAIL

MAX_SIDE = 999
_Words = NDArray[np.uint32]
_Cells = NDArray[np.intp]

_NEVER_DRAWN = 0xFFFFFFFF
_CLUSTER_STAND_IN = 1
_USUAL_BYTES_PER_CELL = 24
_MOVE, _STYLE, _INK, _PAPER, _GLYPH = slice(0, 3), slice(3, 6), slice(6, 11), slice(11, 16), 16


def _slots(texts: Iterable[str], slots: int = 1) -> _Words:
    table = np.array([text.encode() for text in texts], f"S{4 * slots}").view(np.uint32)
    return table.reshape(-1, slots) if slots > 1 else table


def _style_code(looks: int) -> str:
    return "".join(f";{code}" for bit, code in enumerate((1, 3, 4, 7, 2)) if looks >> bit & 1)


_THEN_MORE, _THEN_COLUMN, _THEN_END = (
    _slots(f"{number}{end}" for number in range(MAX_SIDE + 1)) for end in ";Hm"
)
_SKIPS = _slots(["", "\x1b[C", *(f"\x1b[{n}C" for n in range(2, MAX_SIDE + 1))], 3)
# Faint takes the bit after the looks. It never comes with bold, so the longest code still fits.
_FAINT_LOOK = LOOKS + 1
_STYLES = _slots((f"\x1b[0{_style_code(looks)}m" for looks in range(2 * _FAINT_LOOK)), 3)
_SET_INK, _SET_PAPER = _slots(["\x1b[38;2;", "\x1b[48;2;"], 2)
# The codes that set ink, and those that set paper, by a palette entry's number.
_NUMBERED = {
    "256": [_slots((f"\x1b[{base};5;{n}m" for n in range(256)), 5) for base in (38, 48)],
    "16": [
        _slots((f"\x1b[{base + n % 8 + n // 8 * 60}m" for n in range(16)), 5) for base in (30, 40)
    ],
}
[_CSI] = _slots(["\x1b["])


def _changes(values: _Words) -> NDArray[np.bool_]:
    changed = np.ones(len(values), np.bool_)
    changed[1:] = values[1:] != values[:-1]
    return changed


def _utf8(codes: _Words) -> _Words:
    """Each code point's bytes, first byte lowest."""
    last, second, third = codes & 63, codes >> 6 & 63, codes >> 12 & 63
    encoded = np.where(codes < 0x800, 0x80C0 | codes >> 6 | last << 8, codes >> 12 | 0x8080E0)
    encoded = np.where(codes < 0x800, encoded, encoded | second << 8 | last << 16)
    long = 0x808080F0 | codes >> 18 | third << 8 | second << 16 | last << 24
    return np.where(codes < 0x80, codes, np.where(codes < 0x10000, encoded, long)).astype("<u4")


_BASIC_PLANE = _utf8(np.arange(0x10000, dtype=np.uint32))
_BASIC_PLANE[:SPACE] = _BASIC_PLANE[0x7F:0xA0] = ord("?")  # a second lock on control characters


class Encoder:
    """Remembers what the terminal shows. Autowrap must be off."""

    def __init__(self, width: int, height: int, depth: Depth = "truecolor") -> None:
        self.size, self._depth = (width, height), depth
        self._shown = np.full((4, width * height), _NEVER_DRAWN, np.uint32)
        self._shown[3] = 0
        self._row, self._column = np.divmod(np.arange(width * height), width)
        self._resume_at = 0

    def encode(self, canvas: Canvas, budget: int | None = None) -> bytes:
        """With a budget of bytes, words go first and ambience takes turns."""
        wanted = _visible(at_depth(canvas, self._depth))
        cells = np.flatnonzero((wanted != self._shown).any(axis=0))
        if budget is not None:
            cells = self._thinned(cells, wanted, budget // _USUAL_BYTES_PER_CELL)
        changed = wanted.take(cells, axis=1)
        self._shown[:, cells] = changed
        if canvas.has_wide:
            cells, changed = cells[changed[0] != TAIL], changed[:, changed[0] != TAIL]
        if not len(cells):
            return b""
        glyph, _, _, style = changed
        slots = np.zeros((len(cells), _GLYPH + 1), np.uint32)
        self._moves(slots, cells, (glyph >= FIRST_CLUSTER) | (style & WIDE != 0))
        return _finish(slots, changed, canvas, self._depth)

    def _thinned(self, cells: _Cells, wanted: _Words, room: int) -> _Cells:
        if len(cells) <= room:
            return cells
        now, before = wanted.take(cells, axis=1), self._shown.take(cells, axis=1)
        urgent = ((now[3] | before[3]) & URGENT != 0) & (now[0] != before[0])
        # Words go a whole row at a time, so that old and new figures never mix. The lead's rows
        # always go; the others, such as a history that has moved, as there is room.
        rows = self._row.take(cells)
        leading = np.isin(rows, rows[urgent & ((now[3] | before[3]) & SPARED != 0)]) & urgent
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

    def _moves(self, slots: _Words, cells: _Cells, unsure: NDArray[np.bool_]) -> None:
        """Terminals disagree on the width of `unsure` glyphs, so the next place is given whole."""
        row = self._row.take(cells)
        slots[1:, _MOVE] = _SKIPS.take(cells[1:] - cells[:-1] - 1, axis=0, mode="clip")
        jumps = _changes(row)
        jumps[1:] |= unsure[:-1]
        at = np.flatnonzero(jumps)
        slots[at, 0] = _CSI
        slots[at, 1] = _THEN_MORE.take(row.take(at) + 1)
        slots[at, 2] = _THEN_COLUMN.take(self._column.take(cells.take(at)) + 1)


def encode_lines(canvas: Canvas, depth: Depth = "truecolor") -> bytes:
    """The whole canvas as coloured lines, to print wherever the cursor is."""
    lines = []
    for row in at_depth(canvas, depth).planes.swapaxes(0, 1):
        cells = row[:, row[0] != TAIL]
        lines.append(
            _finish(np.zeros((cells.shape[1], _GLYPH + 1), np.uint32), cells, canvas, depth)
        )
    return b"\n".join(lines)


def _visible(canvas: Canvas) -> _Words:
    wanted = canvas.planes.reshape(4, -1).copy()
    wanted[1] *= shows_ink(wanted[0], wanted[3])
    return wanted


def _finish(slots: _Words, cells: _Words, canvas: Canvas, depth: Depth) -> bytes:
    glyph, ink, paper, style = cells
    looks = style & LOOKS
    if depth == "none":
        looks[style & FAINT != 0] |= _FAINT_LOOK
    restyled = _changes(looks)
    at = np.flatnonzero(restyled)
    slots[at, _STYLE] = _STYLES.take(looks.take(at), axis=0)
    if depth != "none":
        # A new style resets the colours; counting styles into the top bits forces a change.
        epoch = np.cumsum(restyled, dtype=np.uint64) << np.uint64(32)
        inked = np.flatnonzero(shows_ink(glyph, style))
        new_ink = inked[_changes((ink | epoch).take(inked))]
        new_paper = np.flatnonzero(_changes(paper | epoch))
        if depth == "truecolor":
            _colours(slots[:, _INK], new_ink, ink, _SET_INK)
            _colours(slots[:, _PAPER], new_paper, paper, _SET_PAPER)
        else:
            inks, papers = _NUMBERED[depth]
            slots[new_ink, _INK] = inks.take(ink.take(new_ink) >> 24, axis=0)
            slots[new_paper, _PAPER] = papers.take(paper.take(new_paper) >> 24, axis=0)
    slots[:, _GLYPH] = _BASIC_PLANE.take(glyph, mode="clip")
    rare = np.flatnonzero(glyph > 0xFFFF)
    if len(rare):
        codes = glyph.take(rare)
        slots[rare, _GLYPH] = np.where(codes < FIRST_CLUSTER, _utf8(codes), _CLUSTER_STAND_IN)
    stream = slots.tobytes().translate(None, b"\0")
    if canvas.clusters:
        texts = [canvas.char(code).encode() for code in glyph[glyph >= FIRST_CLUSTER].tolist()]
        parts = zip(stream.split(bytes([_CLUSTER_STAND_IN])), [*texts, b""], strict=True)
        stream = b"".join(part + text for part, text in parts)
    return stream + b"\x1b[0m"


def _colours(slots: _Words, at: _Cells, colours: _Words, opening: _Words) -> None:
    chosen = colours.take(at)
    code = np.empty((len(at), 5), np.uint32)
    code[:, :2] = opening
    code[:, 2] = _THEN_MORE.take(chosen >> 16)
    code[:, 3] = _THEN_MORE.take(chosen >> 8 & 255)
    code[:, 4] = _THEN_END.take(chosen & 255)
    slots[at] = code
