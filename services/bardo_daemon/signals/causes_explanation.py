"""The causal graph at the third tier: drawn as a tree, and walked from variable to variable."""

from collections.abc import Iterator
from urllib.parse import quote, unquote

from bardo_daemon.golem.senses.causal_edges import CausalEdge
from bardo_daemon.signals.causes_graph import CausalGraph, variables, weight
from bardo_proto.model.explanation_pages import (
    AnyBlock,
    Formula,
    Page,
    Prose,
    Table,
    TableRow,
    number,
)
from bardo_proto.text import safe_text

_SIGNS = {1: "raises", -1: "lowers", 0: "–"}
_ABOUT = ["way", "confidence", "lag"]
_DEEPEST_INDENT = 18
_LOOPS_SHOWN = 12


def written(edges: tuple[CausalEdge, ...], limit: int) -> str:
    """Where it is too long it loses its middle, and then the ends of its names."""
    names = variables(edges)
    for kept in range(len(names) - 1, 0, -1):
        shown = [*names[:kept], *["…"] * (kept < len(names) - 1), names[-1]]
        if len(text := " → ".join(shown)) <= limit:
            return text
    room = (limit - len(" → ".join(["", *shown[1:-1], ""]))) // 2
    return " → ".join(safe_text(name, room) for name in shown)


def page(graph: CausalGraph, path: list[str]) -> Page:
    if path:
        return _variable(graph, unquote("/".join(path)).lower())
    blocks: list[AnyBlock] = [
        Formula("reach = c₁ + c₁c₂ + c₁c₂c₃ + …"),
        Prose(
            "With each confidence c as the chance that its link holds, reach is how many links "
            "an effect can be expected to cross. These are the agent's beliefs, and are not tested."
        ),
    ]
    blocks += [_chain(graph)] if graph.chain.edges else []
    title = f"The graph: {len(graph.onward)} variables, {len(graph.edges)} edges"
    blocks.append(Table(title, ["cause ▸ effect", *_ABOUT], [*_drawing(graph)]))
    if graph.loops:
        rows = [
            TableRow([written(loop, 52), _about(loop[0])[1]], f"event/{loop[0].position}")
            for loop in graph.loops[:_LOOPS_SHOWN]
        ]
        title = f"Loops ({len(graph.loops)}): no chain uses the first edge of one, its weakest"
        blocks.append(Table(title, ["loop", "confidence"], rows))
    return Page("Causal Graph — Directed Edges and the Strongest Chain", blocks)


def _link(name: str) -> str:
    return f"cause-effect-chain/{quote(name, safe='')}"


def _about(edge: CausalEdge) -> list[str]:
    confidence = "not given" if edge.confidence is None else f"{edge.confidence:.2f}"
    return [_SIGNS[edge.sign], confidence, safe_text(number(edge.lag_ticks), 8)]


def _chain(graph: CausalGraph) -> Table:
    rows = []
    chance = 1.0
    for edge in graph.chain.edges:
        chance *= weight(edge)
        cells = [written((edge,), 36), *_about(edge)[:2], f"{chance:.3f}"]
        rows.append(TableRow(cells, f"event/{edge.position}"))
    title = f"The strongest chain: a reach of {graph.chain.reach:.3f}"
    return Table(title, ["link", *_ABOUT[:2], "gets this far"], rows)


def _drawing(graph: CausalGraph) -> Iterator[TableRow]:
    """Draw every edge once. A variable's effects are drawn under its first appearance."""
    set_aside = [loop[0] for loop in graph.loops]
    drawn = set()

    def effects(name: str) -> list[CausalEdge]:
        return graph.onward[name] + [edge for edge in set_aside if edge.cause == name]

    def below(name: str, indent: str) -> Iterator[TableRow]:
        drawn.add(name)
        edges = effects(name)
        shown = indent if len(indent) <= _DEEPEST_INDENT else "…" + indent[1 - _DEEPEST_INDENT :]
        for edge in edges:
            is_last = edge is edges[-1]
            loops = edge in set_aside
            again = edge.effect in drawn
            mark = " (loop)" if loops else " (above)" * (again and bool(effects(edge.effect)))
            branch = f"{shown}{'└' if is_last else '├'}▸ {safe_text(edge.effect, 24)}{mark}"
            yield TableRow([branch, *_about(edge)], _link(edge.effect))
            if not (loops or again):
                yield from below(edge.effect, indent + ("   " if is_last else "│  "))

    caused = {edge.effect for edges in graph.onward.values() for edge in edges}
    for root in (name for name in graph.onward if name not in caused):
        yield TableRow([root, "", "", ""], _link(root))
        yield from below(root, "")


def _variable(graph: CausalGraph, name: str) -> Page:
    if name not in graph.onward:
        raise LookupError(name)
    sides = {
        "cause": [(edge.cause, edge) for edge in graph.edges if edge.effect == name],
        "effect": [(edge.effect, edge) for edge in graph.edges if edge.cause == name],
    }
    blocks: list[AnyBlock] = []
    for side, ends in sides.items():
        rows = [TableRow([other, *_about(edge)], _link(other)) for other, edge in ends]
        none = Prose(f"It has no known {side}.")
        blocks.append(Table(f"Its {side}s", [side, *_ABOUT], rows) if rows else none)
    events = [
        TableRow([str(edge.position), written((edge,), 56)], f"event/{edge.position}")
        for edge in graph.edges
        if name in (edge.cause, edge.effect)
    ]
    blocks.append(Table("The events that say so", ["position", "edge"], events))
    return Page(f"Causal Graph — {name}", blocks)
