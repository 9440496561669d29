"""A run is one conversation or task of an agent, and a call is one thing that it does."""

from typing import Literal

from msgspec import Struct

Status = Literal["working", "waiting", "stuck", "done", "failed", "interrupted", "lost"]
CallOutcome = Literal["ok", "failed", "denied", "cancelled", "open"]
ENDINGS: tuple[Status, ...] = ("done", "failed", "interrupted")


class Tokens(Struct, frozen=True):
    """These counts do not overlap, and reasoning is output."""

    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0

    @property
    def total(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.output

    def plus(self, other: "Tokens", times: int = 1) -> "Tokens":
        return Tokens(
            max(self.input + times * other.input, 0),
            max(self.cache_read + times * other.cache_read, 0),
            max(self.cache_write + times * other.cache_write, 0),
            max(self.output + times * other.output, 0),
        )


class Context(Struct, frozen=True):
    """This says how full the last model call left its window, in tokens."""

    used: int
    window: int | None = None


class OpenCall(Struct, frozen=True, omit_defaults=True):
    """An open call has begun, or has been asked for, and has not ended."""

    id: str
    name: str
    # This is the name with the start of the input.
    text: str
    since: float
    overdue_s: float
    kind: str = "tool"
    turn: str = ""
    requested: bool = False


class Spell(Struct, frozen=True):
    """A spell is a stretch without progress: its evidence, and what it has cost so far."""

    text: str
    since: float
    calls: int = 0
    tokens: int = 0
    usd: float = 0.0
    # This many calls in a row have brought something new.
    fresh: int = 0


class Budget(Struct, frozen=True):
    """This is the budget of which least is left."""

    used: float
    limit: float
    in_usd: bool


class Run(Struct, frozen=True, omit_defaults=True):
    """A run is one conversation or task, as it stands."""

    id: str
    status: Status
    why: str
    started: float
    heard_at: float
    title: str | None = None
    ended: float | None = None
    stuck_at: float | None = None
    # These two count tool calls, and `steps` calls of every kind.
    calls: int = 0
    failed_calls: int = 0
    steps: int = 0
    tokens: Tokens | None = None
    cost_usd: float | None = None
    cost_is_estimate: bool = False
    context: Context | None = None
    budget: Budget | None = None
    last_error: str | None = None
    caveat: str | None = None
    # Its command has ended, so an event that names no run begins another.
    is_closed: bool = False
    # Of the latest calls of every kind, these are how many failed and how many there are.
    lately: tuple[int, int] = (0, 0)
    open: tuple[OpenCall, ...] = ()
    spell: Spell | None = None
    # Each open turn has the minute in which it was last heard.
    turns: tuple[tuple[str, int], ...] = ()
    # This is the mood, apart from its pace, with the time at which it was last moved.
    felt: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)
    # Its words may be shown once this position has passed the lead.
    position: int = 0

    @property
    def is_at_rest(self) -> bool:
        """This says whether silence is to be expected of it."""
        return self.status == "waiting" or self.status in ENDINGS


class ListedRun(Struct):
    """This is a run in a list of many Golems' runs."""

    golem: str
    run: Run


class Call(Struct):
    """This is a call as it is listed, with its whole text."""

    golem: str
    run: str
    id: str
    parent: str | None
    agent: str | None
    kind: str
    name: str
    started: float
    duration_s: float | None
    input: str | None
    output: str | None
    thinking: str | None
    error: str | None
    outcome: CallOutcome
    tokens: Tokens | None
    cost_usd: float | None
