"""A table is printed in plain columns. The last one takes what room the terminal has left."""

import shutil
import sys
from collections.abc import Sequence

from wcwidth import wcswidth

from bardo_cli.output.printing import say
from bardo_proto.text import safe_text

_WIDEST = 24
_LEAST_ROOM = 30
_IN_A_FILE = 200


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Where the last column would be too narrow, it goes on a line of its own."""
    cells = [[safe_text(cell, _WIDEST) for cell in row[:-1]] for row in (headings, *rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    used = sum(widths) + 2 * len(widths)
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else used + _IN_A_FILE
    for row, whole in zip(cells, (headings, *rows), strict=True):
        line = "".join(c + " " * (w + 2 - _width(c)) for c, w in zip(row, widths, strict=True))
        last = " ".join(whole[-1][: 4 * columns].split())
        if columns - used >= _LEAST_ROOM:
            say((line + safe_text(last, columns - used)).rstrip())
            continue
        say(line.rstrip())
        if whole is not headings and last:
            say("  " + safe_text(last, max(columns - 2, _LEAST_ROOM)))


def _width(text: str) -> int:
    return max(wcswidth(text), 0)
