"""What Enter says of the Ego Tunnel, from inside and from outside."""

from collections.abc import Sequence

from bardo_daemon.golem.explanations import MechanismExplanation, accounts_for
from bardo_daemon.golem.state import GolemState
from bardo_proto.model.atlas.ego_tunnel_words import Inscription, inside, outside
from bardo_proto.model.atlas.thought import Percept
from bardo_proto.model.explanation_pages import Table, TableRow

_RULE = "It sent no workspace.item, so ordinary events stand in, as in the Global Workspace."


def _account(
    found: Sequence[Inscription], percepts: list[Percept], meaning: str, send: str
) -> MechanismExplanation:
    rule = _RULE if any(percept.derived for percept in percepts) else None
    rows = [TableRow([one.source, one.text], f"event/{one.position}") for one in found]
    blocks = [Table("Newest first", ["from", "words"], rows)] if rows else []
    return MechanismExplanation(
        len(found) or None, meaning, send, rule, [o.position for o in found], blocks
    )


@accounts_for("tunnel")
def _inside(state: GolemState, time: float, part: str) -> MechanismExplanation:
    meaning = (
        "How many things make up its world: what reached its context, the entries that it last"
        " retrieved, and the skills that it used. The tunnel is as wide as its vitality."
    )
    send = "workspace.item with promoted, grimoire.retrieved or hermes.skill"
    thought = state.inner.thought
    return _account(inside(thought, state.inner.knowledge), thought.context, meaning, send)


@accounts_for("outside-the-tunnel")
def _outside(state: GolemState, time: float, part: str) -> MechanismExplanation:
    meaning = "How many things never reached its context, or were forgotten: for it, they are not."
    send = "workspace.item without promoted, or grimoire.forgotten"
    thought = state.inner.thought
    return _account(outside(thought, state.inner.knowledge), thought.missed, meaning, send)
