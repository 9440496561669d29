"""What the fold keeps of a Golem's supply lines, and of its dealings with death."""

from msgspec import Struct, field

from bardo_proto.model.atlas.cathedral_streams import Cost, Current, PheromoneReading
from bardo_proto.model.atlas.life_review import Ancestor


class FeedPace(Struct):
    """This holds the usual pace of the market feed."""

    time: float | None = None
    position: int = 0
    # Observations that come together are one delivery. When the last began, and the gaps before it.
    delivered: float | None = None
    gaps: list[float] = field(default_factory=list)
    habit_s: float | None = None
    # When the agent was first heard with the feed overdue.
    missed: float | None = None


class StreamStats(Struct):
    """These are the figures of the market feed, costs and pheromones."""

    feed: FeedPace = field(default_factory=FeedPace)
    current: Current = Current()
    costs: list[Cost] = field(default_factory=list)
    tick_cost: Cost | None = None
    scents: list[PheromoneReading] = field(default_factory=list)


class DeathHistory(Struct):
    """This holds how near to death the Golem has come, and who came before it."""

    # 0 is clear of death, 1 Terminal, 2 dying and 3 dead.
    nearness: int = 0
    tick: int | None = None
    # Where this life began, if another went before it.
    born: int = 0
    generation: int | None = None
    ancestors: list[Ancestor] = field(default_factory=list)
