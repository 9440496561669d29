"""The causal graph made acyclic, and the chain along which an effect goes furthest."""

from collections import deque
from functools import cache
from typing import NamedTuple

from bardo_daemon.golem.senses.causal_edges import CausalEdge


class Chain(NamedTuple):
    """A chain is a path of causal edges, with how far an effect reaches along it."""

    # How many of its links an effect can be expected to cross: c₁ + c₁c₂ + c₁c₂c₃ …
    reach: float
    edges: tuple[CausalEdge, ...]


class CausalGraph(NamedTuple):
    """This is the causal graph without its loops."""

    edges: list[CausalEdge]
    # Each variable's edges to its effects, the surest first, without those that close a loop.
    onward: dict[str, list[CausalEdge]]
    # Each begins with the edge that was set aside.
    loops: list[tuple[CausalEdge, ...]]
    chain: Chain


def weight(edge: CausalEdge) -> float:
    """An edge that comes without a confidence is taken at the agent's word."""
    return 1.0 if edge.confidence is None else edge.confidence


def variables(edges: tuple[CausalEdge, ...]) -> list[str]:
    return [edge.cause for edge in edges[:1]] + [edge.effect for edge in edges]


def graph_of(edges: list[CausalEdge]) -> CausalGraph:
    """Edges are taken surest first, and of equals newest first: so a loop loses its weakest."""
    ranked = sorted(edges, key=lambda edge: (-weight(edge), -edge.position))
    onward: dict[str, list[CausalEdge]] = {
        n: [] for edge in ranked for n in (edge.cause, edge.effect)
    }
    loops = []
    for edge in ranked:
        if (back := _way(onward, edge.effect, edge.cause)) is None:
            onward[edge.cause].append(edge)
        else:
            loops.append((edge, *back))

    @cache
    def furthest(name: str) -> Chain:
        return _best(
            [
                Chain(weight(edge) * (1 + rest.reach), (edge, *rest.edges))
                for edge in onward[name]
                for rest in [furthest(edge.effect)]
            ]
        )

    return CausalGraph(ranked, onward, loops, _best([*map(furthest, onward)]))


def _best(chains: list[Chain]) -> Chain:
    return max(chains, key=lambda chain: (chain.reach, len(chain.edges)), default=Chain(0.0, ()))


def _way(
    onward: dict[str, list[CausalEdge]], start: str, goal: str
) -> tuple[CausalEdge, ...] | None:
    """Give the shortest, if there is any."""
    ways: dict[str, tuple[CausalEdge, ...]] = {start: ()}
    queue = deque([start])
    while queue and goal not in ways:
        for edge in onward[queue.popleft()]:
            if edge.effect not in ways:
                ways[edge.effect] = (*ways[edge.cause], edge)
                queue.append(edge.effect)
    return ways.get(goal)
