"""A table is printed in plain columns. The last one takes what room the terminal has left."""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence

from wcwidth import wcswidth

from bardo_cli.output.printing import say
from bardo_proto.text import safe_text

_WIDEST = 24
_LEAST_ROOM = 30
_IN_A_FILE = 200


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for line in table_lines(headings, rows, terminal_columns()):
        say(line)


def terminal_columns() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def table_lines(
    headings: Sequence[str],
    rows: Sequence[Sequence[str]],
    columns: int | None,
    widest: int = _WIDEST,
    wraps: bool = False,
) -> Iterator[str]:
    """Where the last column would be too narrow, it goes on a line of its own."""
    table = [headings, *rows] if headings else rows
    cells = [[safe_text(cell, widest) for cell in row[:-1]] for row in table]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    used = sum(widths) + 2 * len(widths)
    columns = columns or used + _IN_A_FILE
    lasts = [" ".join(row[-1][: 4 * columns].split()) for row in table]
    is_beside = columns - used >= min(_LEAST_ROOM, max(map(len, lasts)))
    indent = used if is_beside else 2
    room = max(columns - indent, 1 if is_beside else _LEAST_ROOM)
    for row, whole, last in zip(cells, table, lasts, strict=True):
        line = "".join(c + " " * (w + 2 - _width(c)) for c, w in zip(row, widths, strict=True))
        parts = textwrap.wrap(last, room, max_lines=3, placeholder="…") if wraps else []
        parts = parts or [safe_text(last, room)]
        yield (line + (parts.pop(0) if is_beside else "")).rstrip()
        if whole is not headings:
            yield from (" " * indent + part for part in parts if part)


def _width(text: str) -> int:
    return max(wcswidth(text), 0)
