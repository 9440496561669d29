"""A life, looked back on from near its end."""

from typing import ClassVar

from msgspec import Struct, field

from bardo_proto.model.atlas.panel_base import Content


class Memory(Struct, frozen=True, gc=False):
    """A memory is the most strongly felt moment of one stretch of the life."""

    position: int
    time: float
    face: str | None
    pleasure: float | None
    vitality: float | None
    text: str | None
    emotional: bool


class Ancestor(Struct, frozen=True, gc=False):
    """An ancestor is a Golem that died before this one."""

    name: str | None
    generation: int | None
    cause: str | None
    position: int


class Review(Content, tag="review"):
    """This panel looks back on a life from near its end."""

    every_s: ClassVar[float] = 3.0

    # When the life began, or the log if that is later.
    began: float = 0.0
    memories: list[Memory] = field(default_factory=list)
    ancestors: list[Ancestor] = field(default_factory=list)
    # The warnings that the dead left it.
    relics: list[str] = field(default_factory=list)
    tick_cost: float | None = None
