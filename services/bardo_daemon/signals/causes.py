"""Cause-effect chain: the strongest chain in what the Golem believes to cause what."""

from itertools import accumulate

import msgspec

from bardo_daemon.golem.senses.causal_edges import CausalEdge, changed
from bardo_daemon.signals import causes_explanation
from bardo_daemon.signals.causes_explanation import written
from bardo_daemon.signals.causes_graph import CausalGraph, graph_of, variables, weight
from bardo_daemon.signals.worker_task import Inputs, SignalFinding, TooFew, Wanted
from bardo_proto.model.explanation_pages import Page

_BARS = 7
_NOTE_CHARS = 88
_RULE = (
    "The greatest c₁ + c₁c₂ + … over the confidences along any chain, once each loop has lost "
    "its weakest edge; an edge without a confidence counts as 1."
)


def derive(inputs: Inputs, wanted: Wanted) -> dict[str, SignalFinding]:
    *earlier, edges = _history(inputs)
    graph = graph_of(edges)
    chain = graph.chain
    before = [
        graph_of(old).chain.reach if old else None
        for old in (earlier if wanted.trail else earlier[-1:])
    ]
    finding = SignalFinding(
        chain.reach,
        _note(graph),
        f"{chain.reach:.1f} links",
        previous=before[-1] if before else None,
        inputs=sorted(edge.position for edge in edges),
        rule=_RULE,
        trail=[*before, chain.reach] if wanted.trail else [],
        parts=[
            (written((edge,), 30), weight(edge) * (edge.sign or 1)) for edge in chain.edges[:_BARS]
        ],
    )
    if wanted.detail:
        finding.detail = {
            "variables": sorted(graph.onward),
            "edges": [msgspec.structs.asdict(edge) for edge in edges],
            "loops": [variables(loop) for loop in graph.loops],
            "chain": variables(chain.edges),
        }
    return {"cause-effect-chain": finding}


def deep_dive(inputs: Inputs, signal: str, path: list[str]) -> Page:
    return causes_explanation.page(graph_of(_history(inputs)[-1]), path)


def _history(inputs: Inputs) -> list[list[CausalEdge]]:
    """Give the edges after each of the latest changes."""
    sense = inputs.senses.causes
    history = [*accumulate(sense.changes, changed, initial=sense.settled)]
    if not history[-1]:
        raise TooFew("Send grimoire.causal_edge with from_variable, to_variable and confidence.")
    return history if sense.settled else history[1:]


def _note(graph: CausalGraph) -> str:
    if not graph.chain.edges:
        return f"There is no chain, only a loop: {written(graph.loops[0], 54)}."
    count = len(graph.loops)
    loops = f", and {count} loop{'s' if count > 1 else ''}" if count else ""
    return f"{written(graph.chain.edges, _NOTE_CHARS - len(loops))}{loops}."
