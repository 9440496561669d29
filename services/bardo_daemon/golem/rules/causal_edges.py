"""Causal edges, in each of their spellings."""

import re
from functools import reduce

from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.rules.handler_registry import note_sense, senses
from bardo_daemon.golem.senses.causal_edges import CHANGES_KEPT, CausalEdge, changed
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import catalogue, older_runtime_spelling, rust_spelling

_RAISES = ("pos", "+", "up", "increas", "rais", "same")
_LOWERS = ("neg", "-", "down", "decreas", "lower", "invers", "oppos")
_ARROW = re.compile(r"->|=>|→| causes | leads to ", re.IGNORECASE)


@senses
def _edge(state: GolemState, event: catalogue.GrimoireCausalEdge) -> None:
    ends = event.from_variable, event.to_variable
    _believe(state, *ends, event.confidence, _sign(event.direction), event.lag_ticks)


@senses
def _link(state: GolemState, event: older_runtime_spelling.GrimoireCausalLink) -> None:
    """This spelling has only a summary, which is read where it is plainly `A → B`."""
    ends = _ARROW.split(safe_labels.phrase(event.summary) or "")
    if len(ends) == 2:
        _believe(state, ends[0], ends[1], event.confidence)


@senses
def _published(state: GolemState, event: rust_spelling.CausalEdgePublished) -> None:
    """It says less than an update does, so it replaces none."""
    sense = state.senses.causes
    ends = (safe_labels.label(event.from_var), safe_labels.label(event.to_var))
    edges = reduce(changed, sense.changes, sense.settled)
    if all((edge.cause, edge.effect) != ends for edge in edges):
        _believe(state, event.from_var, event.to_var, None)


def _sign(direction: object) -> int:
    if isinstance(direction, str):
        word = direction.strip().lower()
        return 0 if ">" in word else word.startswith(_RAISES) - word.startswith(_LOWERS)
    if isinstance(direction, int | float) and not isinstance(direction, bool):
        return (direction > 0) - (direction < 0)
    return 0


def _believe(
    state: GolemState,
    from_: str | None,
    to: str | None,
    confidence: float | None,
    sign: int = 0,
    lag_ticks: float | None = None,
) -> None:
    cause = safe_labels.label(from_)
    effect = safe_labels.label(to)
    sense = state.senses.causes
    if cause is None or effect is None:
        return
    if confidence is not None:  # the runtime's `strength` carries the sign itself
        sign = sign or -(confidence < 0)
        confidence = min(abs(confidence), 1.0)
    sense.changes.append(CausalEdge(state.position, cause, effect, confidence, sign, lag_ticks))
    if len(sense.changes) > CHANGES_KEPT:
        sense.settled = changed(sense.settled, sense.changes.pop(0))
    note_sense(state, "causes")
