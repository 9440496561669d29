"""An owner may change these rules and limits, under [traces]."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Effect(NamedTuple):
    """An effect is a push on each axis of mood, and a marker's valence.

    All zeros turn a rule off.
    """

    pleasure: float
    arousal: float
    dominance: float
    marker: float


RULES = {
    "success": Effect(0.0, 0.0, 0.0, 0.0),
    "error": Effect(-0.35, 0.15, -0.3, -0.6),
    "retry": Effect(-0.1, 0.05, -0.15, -0.7),
    "loop": Effect(-0.3, 0.2, -0.3, -0.9),
    "recovery": Effect(0.4, -0.15, 0.3, 0.7),
    # Its marker is a startle, of this strength.
    "latency": Effect(0.0, 0.3, -0.1, 1.0),
}
# The most calls that any rule looks back over.
REMEMBERED_CALLS = 200
BudgetScope = Literal["run", "trace", "day", "golem"]


class Price(NamedTuple):
    """A price is in dollars for a million tokens. The cache costs as input unless it is given."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None


@dataclass(frozen=True)
class TraceSettings:
    """These are an owner's settings for reading traces and appraising runs."""

    content: bool = True
    # A pattern may spell its secret out.
    redact: tuple[str, ...] = field(default=(), repr=False)
    golem_by: Literal["service", "agent", "run"] = "service"
    token_budget: float | None = None
    cost_budget: float | None = None
    budget_per: BudgetScope = "run"
    # By the beginning of a model's name; the empty one is for any.
    context_window: Mapping[str, float] = field(default_factory=dict)
    # These are dollars for a million tokens, by the beginning of a model's name.
    prices: Mapping[str, Price] = field(default_factory=dict)
    # A result that matches one of its tool's patterns has failed. `*` stands for any tool.
    failures: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    loop_calls: int = 3
    latency_factor: float = 3.0
    usual_pace: float = 20.0
    failure_window: int = 20
    fade_s: float = 120.0
    rules: Mapping[str, Effect] = field(default_factory=RULES.copy)
