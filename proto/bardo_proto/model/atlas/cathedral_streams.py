"""The raw streams that the Data Cathedral is built of."""

from typing import ClassVar

from msgspec import Struct, field

from bardo_proto.model.atlas.panel_base import Content


class Cost(Struct, frozen=True, gc=False):
    """A cost is what one event reported spending."""

    # None only where it was redacted.
    value: float | None
    position: int


class PheromoneReading(Struct, frozen=True, gc=False):
    """This is one reading of a pheromone."""

    name: str
    value: float | None
    position: int
    time: float


class Current(Struct, frozen=True, gc=False):
    """The current is how fast the market runs. Its distance is folded, so a new pace is no jump."""

    # The root mean square of the price's recent relative changes, and that on a scale of 0 to 1.
    volatility: float = 0.0
    agitation: float = 0.0
    travelled: float = 0.0
    time: float = 0.0
    # With no further observation, it stops after this long.
    lasts_s: float = 0.0

    def at(self, time: float) -> float:
        pace = 0.8 + 15 * self.agitation**2
        return self.travelled + pace * min(max(time - self.time, 0.0), self.lasts_s)


class Streams(Content, tag="streams"):
    """This panel holds the Data Cathedral's raw streams. Every list is oldest first."""

    every_s: ClassVar[float] = 0.2

    # By feature, the price first; and how many observations there have ever been.
    market: dict[str, list[float]] = field(default_factory=dict)
    observed: int = 0
    current: Current = Current()
    costs: list[Cost] = field(default_factory=list)
    scents: list[PheromoneReading] = field(default_factory=list)
