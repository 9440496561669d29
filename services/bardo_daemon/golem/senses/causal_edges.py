"""What the Golem believes to cause what."""

from msgspec import Struct, field

MAX_EDGES = 64
# The latest changes are kept apart, so that the graph's earlier forms can be had again.
CHANGES_KEPT = 24


class CausalEdge(Struct, frozen=True, omit_defaults=True, gc=False):
    """An edge is the Golem's belief that one thing causes another."""

    position: int = 0
    cause: str = ""
    effect: str = ""
    confidence: float | None = None
    # 1 where more of the cause brings more of the effect, -1 where less, and 0 if it is not said.
    sign: int = 0
    lag_ticks: float | None = None


class Causes(Struct):
    """These are the causal edges that the Golem has reported."""

    settled: list[CausalEdge] = field(default_factory=list)
    changes: list[CausalEdge] = field(default_factory=list)


def changed(edges: list[CausalEdge], change: CausalEdge) -> list[CausalEdge]:
    """It replaces the edge between the same variables. With a confidence of 0, it withdraws it."""
    others = [edge for edge in edges if edge.cause != change.cause or edge.effect != change.effect]
    return others if change.confidence == 0 else [*others[1 - MAX_EDGES :], change]
