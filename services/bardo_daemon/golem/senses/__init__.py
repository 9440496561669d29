"""The inputs of the signals: bounded windows, folded with the state.

So a signal is a function of the state alone, and a clip or a pruned log derives the same.
"""

from msgspec import Struct, field

from bardo_daemon.golem.senses.causal_edges import Causes
from bardo_daemon.golem.senses.decision_outcomes import Rounds
from bardo_daemon.golem.senses.marker_history import Feelings
from bardo_daemon.golem.senses.market import Market
from bardo_daemon.golem.senses.subsystems import Subsystems


class SenseChanges(Struct, frozen=True, array_like=True, gc=False):
    """This says how often a sense has changed, and where it last did."""

    count: int = 0
    position: int = 0
    time: float = 0.0


class Senses(Struct):
    """The senses are the bounded windows of input from which signals are derived."""

    market: Market = field(default_factory=Market)
    rounds: Rounds = field(default_factory=Rounds)
    subsystems: Subsystems = field(default_factory=Subsystems)
    feelings: Feelings = field(default_factory=Feelings)
    causes: Causes = field(default_factory=Causes)
    seen: dict[str, SenseChanges] = field(default_factory=dict)
