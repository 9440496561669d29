"""The third tier: pages of mathematics that the daemon composes, and any viewer can lay out.

A link is `SIGNAL`, `SIGNAL/PART…`, `tick/POSITION` or `event/POSITION`.
"""

from typing import Literal

from msgspec import Struct


class Block(Struct, tag_field="block"):
    """A block is one part of a page."""


class Prose(Block, tag="prose"):
    """This block is a paragraph."""

    text: str


class Formula(Block, tag="formula"):
    """This block is a formula."""

    text: str


class TableRow(Struct, array_like=True):
    """A row holds cells, and the link that it leads to."""

    cells: list[str]
    link: str | None = None


class Table(Block, tag="table"):
    """This block is a table."""

    title: str
    columns: list[str]
    rows: list[TableRow]


class Series(Struct):
    """A series is one named set of a plot's points."""

    name: str
    x: list[float]
    y: list[float]


class Plot(Block, tag="plot"):
    """A `diagram` is a scatter with equal axes and its diagonal. A `line` breaks at no point."""

    title: str
    kind: Literal["line", "scatter", "diagram", "bars"]
    series: list[Series]
    x_label: str = ""
    y_label: str = ""


class Matrix(Block, tag="matrix"):
    """A matrix is shaded by value. Without `rows`, it is square and `columns` names both sides."""

    title: str
    columns: list[str]
    values: list[list[float | None]]
    rows: list[str] | None = None


AnyBlock = Prose | Formula | Table | Plot | Matrix


class Page(Struct):
    """A page is one step of the deep dive."""

    title: str
    blocks: list[AnyBlock]


def number(value: float | None) -> str:
    return "–" if value is None else f"{value:.4g}" if abs(value) < 1000 else f"{value:,.2f}"
