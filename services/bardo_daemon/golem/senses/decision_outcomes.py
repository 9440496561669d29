"""Decisions, what warned against each, and how each turned out."""

from msgspec import Struct, field

# Hedge gives the oldest of these a twentieth of the newest's weight.
KEPT = 300
MAX_AWAITED = 64


class Advice(Struct, frozen=True, array_like=True, gc=False):
    """Advice says how strongly a signal warned, from 0 to 1, and which events that rests on."""

    warning: float
    positions: tuple[int, ...]


class DecisionRound(Struct, frozen=True, array_like=True, gc=False):
    """A round is one decision, what warned against it, and how it turned out."""

    # The positions of the decision and of its outcome.
    decision: int
    outcome: int = 0
    value: float = 0.0
    error: Advice | None = None
    gut: Advice | None = None
    structure: Advice | None = None


class Rounds(Struct):
    """These are the decisions that have been judged, and those that await an outcome."""

    judged: list[DecisionRound] = field(default_factory=list)
    # By the decision's id.
    awaited: dict[str, DecisionRound] = field(default_factory=dict)
    # The latest decision, until it has an id: a stream may give that with any token.
    unnamed: DecisionRound | None = None
    error: Advice | None = None
