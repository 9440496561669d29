"""A screen of text is a list of rows, each made of pieces in their own colours."""

from collections.abc import Iterable
from typing import NamedTuple

from bardo_viewer.paint.canvas import KEPT, Canvas
from bardo_viewer.paint.typeset import shorten, width_of


class Piece(NamedTuple):
    """A piece is some words of a row, with their colour and looks."""

    text: str
    ink: int
    looks: int = 0


class TextRow(NamedTuple):
    """A row's left side is cut before its right side is."""

    left: tuple[Piece, ...]
    right: tuple[Piece, ...] = ()


def draw_row(canvas: Canvas, x: int, y: int, width: int, row: TextRow) -> None:
    end = x + width
    if (taken := _width(row.right)) and taken < width:
        _draw_pieces(canvas, end - taken, y, end, row.right)
        end -= taken + 1
    _draw_pieces(canvas, x, y, end, row.left)


def _width(pieces: Iterable[Piece]) -> int:
    return sum(width_of(piece.text) for piece in pieces)


def _draw_pieces(canvas: Canvas, x: int, y: int, end: int, pieces: Iterable[Piece]) -> None:
    for piece in pieces:
        if x >= end:
            return
        # Cut first, since measuring a long text is slow.
        text = shorten(piece.text[: 2 * (end - x) + 2], end - x)
        x = canvas.write(x, y, text, piece.ink, KEPT | piece.looks)
        if text != piece.text:
            return
