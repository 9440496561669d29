"""A run is one conversation or task of an agent, and a call is one thing that it does."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Status = Literal["working", "waiting", "stuck", "done", "failed", "interrupted", "lost"]
CallOutcome = Literal["ok", "failed", "denied", "cancelled", "open"]
ENDINGS: tuple[Status, ...] = ("done", "failed", "interrupted")
# Any producer can send a run's changes, and viewers draw these without a second look.
_Count = Annotated[int, Meta(ge=0, le=2**62)]
_Time = Annotated[float, Meta(ge=0, le=1e13)]
_Amount = Annotated[float, Meta(ge=0, le=2**62)]
_Limit = Annotated[float, Meta(ge=1e-12)]
_Axis = Annotated[float, Meta(ge=-1, le=1)]


class Tokens(Struct, frozen=True):
    """These counts do not overlap, and reasoning is output."""

    input: _Count = 0
    cache_read: _Count = 0
    cache_write: _Count = 0
    output: _Count = 0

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

    used: _Count
    window: Annotated[int, Meta(ge=1)] | None = None


class OpenCall(Struct, frozen=True, omit_defaults=True):
    """An open call has begun, or has been asked for, and has not ended."""

    id: str
    name: str
    # This is the name with the start of the input.
    text: str
    since: _Time
    overdue_s: _Limit
    kind: str = "tool"
    turn: str = ""
    requested: bool = False
    # It waits for a person, and this says for what.
    asks: str | None = None


class Quota(Struct, frozen=True):
    """A quota is a usage limit that the agent has stated, and the share of it that is gone."""

    name: str
    used: _Amount
    resets_at: _Time | None = None


class Spell(Struct, frozen=True):
    """A spell is a stretch without progress: its evidence, and what it has cost so far."""

    text: str
    since: _Time
    calls: _Count = 0
    tokens: _Count = 0
    usd: _Amount = 0.0
    # This many calls in a row have brought something new.
    fresh: _Count = 0


class Budget(Struct, frozen=True):
    """This is the budget of which least is left."""

    used: _Amount
    limit: _Limit
    in_usd: bool


class Run(Struct, frozen=True, omit_defaults=True):
    """A run is one conversation or task, as it stands."""

    id: str
    status: Status
    why: str
    started: _Time
    heard_at: _Time
    title: str | None = None
    ended: _Time | None = None
    stuck_at: _Time | None = None
    # These two count tool calls, and `steps` calls of every kind.
    calls: _Count = 0
    failed_calls: _Count = 0
    steps: _Count = 0
    tokens: Tokens | None = None
    cost_usd: _Amount | None = None
    cost_is_estimate: bool = False
    context: Context | None = None
    budget: Budget | None = None
    last_error: str | None = None
    # This is the last call, with its arguments, if that failed.
    failed_at: str | None = None
    caveat: str | None = None
    project: str | None = None
    client: str | None = None
    quotas: tuple[Quota, ...] = ()
    # This is the window that the agent has stated for the whole run.
    stated_window: Annotated[int, Meta(ge=1)] | None = None
    unknown_records: _Count = 0
    # Its command has ended, so an event that names no run begins another.
    is_closed: bool = False
    # Of the latest calls of every kind, these are how many failed and how many there are.
    lately: tuple[_Count, _Count] = (0, 0)
    open: tuple[OpenCall, ...] = ()
    spell: Spell | None = None
    # Each open turn has the minute in which it was last heard.
    turns: tuple[tuple[str, int], ...] = ()
    # This is the mood, apart from its pace, with the time at which it was last moved.
    felt: tuple[_Axis, _Axis, _Axis, _Time] = (0.0, 0.0, 0.0, 0.0)
    # Its words may be shown once this position has passed the lead.
    position: _Count = 0

    @property
    def sign(self) -> Status:
        """A tick would say that all is well, so a run that ended while stuck keeps that sign."""
        return "stuck" if self.status == "done" and self.spell else self.status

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
