"""Any agent can tell of its runs and calls with these events, and Bardo appraises them."""

from typing import Any, Literal

from msgspec import Struct

from bardo_proto.events.base import Count, Event, Flag, Id, Loose, Number, Text

Outcome = Literal["ok", "failed", "denied", "cancelled"]


class Document(Struct, omit_defaults=True):
    """A document is a text that a retrieval returned."""

    text: str
    score: Number = None


class Digests(Struct, frozen=True, omit_defaults=True):
    """Digests let calls be compared where their content is not stored."""

    input: Text = None
    output: Text = None
    # This is what the call acts on, such as its file, or its command without the options.
    subject: Text = None
    failure: Text = None


class StatedQuota(Struct, omit_defaults=True):
    """This is how much of a usage limit is gone, from 0 to 1. It resets at a Unix time."""

    name: str
    used: float
    resets_at: Number = None


class RunEvent(Event, kw_only=True):
    """Each event of a run may name it. One that does not belongs to the Golem's latest run."""

    run: Id = None
    # Turns of one run may overlap. The run ends with the last of them.
    turn: Id = None
    # This is the OpenTelemetry span that the event was translated from.
    span: Text = None


class RunPrompt(RunEvent, kw_only=True, tag="run.prompt"):
    """The run is given a task, or a person says more."""

    text: Text = None
    project: Text = None
    # This names the coding agent whose transcript the run is.
    client: Text = None


class RunUpdated(RunEvent, kw_only=True, tag="run.updated"):
    """This tells more of a run that has begun, and does not reopen it."""

    title: Text = None
    project: Text = None
    client: Text = None
    quotas: list[StatedQuota] | None = None
    context_window: Number = None


class UnknownRecord(RunEvent, kw_only=True, tag="run.unknown_record"):
    """A transcript's record that Bardo cannot read is kept in this, and counted."""

    kind: Text = None
    record: Loose = None


class RunWaiting(RunEvent, kw_only=True, tag="run.waiting"):
    """The run needs a person, until its next prompt or call."""

    reason: Text = None
    # Given an open call's id, it waits until that call ends or starts again, and no sooner.
    call: Id = None


class RunEnded(RunEvent, kw_only=True, tag="run.ended"):
    """A turn has ended or, with `process`, the whole command has."""

    outcome: Literal["done", "failed", "interrupted"] | None = None
    error: Text = None
    # This is the answer, where no model call gave it.
    text: Text = None
    process: Flag = None
    # A run that has ended already then stays as it is.
    if_open: Flag = None
    # The turn was this sub-agent's, so its ending ends no other.
    agent: Text = None
    # A command that told of no run is one itself, with this title and this start in Unix seconds.
    title: Text = None
    started: Number = None


class CallEvent(RunEvent, kw_only=True):
    """Each event of a call has these."""

    id: Id = None
    # It is `tool` unless it is `model`, `retrieval`, `embedding`, `guardrail` or the like.
    kind: Text = None
    name: Text = None
    parent: Id = None
    agent: Text = None
    input: Loose = None
    # This is the id of the request that the call carries out.
    replaces: Id = None


class CallStarted(CallEvent, kw_only=True, tag="call.started"):
    """A call has begun or, with `requested`, a model has only asked for it."""

    requested: Flag = None
    # These are the openings of earlier results that a model's prompt does not hold.
    left_out: list[str] | None = None


class CallResult(CallEvent, kw_only=True):
    """This is what came of a call. The four counts of tokens do not overlap."""

    outcome: Outcome | None = None
    error: Text = None
    output: Loose = None
    input_tokens: Count = None
    cache_read_tokens: Count = None
    cache_write_tokens: Count = None
    output_tokens: Count = None
    cost_usd: Number = None
    cost_is_estimate: Flag = None
    context_window: Number = None


class CallEnded(CallResult, kw_only=True, tag="call.ended"):
    """A call has ended."""

    thinking: Text = None
    # A model that said nothing asked for this call, which is shown in place of its words.
    request: Text = None
    documents: list[Document] | None = None
    # This is in Unix seconds.
    started: Number = None
    duration_s: Number = None
    token_budget: Number = None
    cost_budget: Number = None
    # With these, the source has already read the result and looked the model up.
    digests: Digests | None = None
    # This says what the source knows to be missing from the call.
    caveat: Text = None


class CallUpdated(CallResult, kw_only=True, tag="call.updated"):
    """What was learnt later corrects a call, moves it to another run, or withdraws it."""

    # This is the start of the task, where no prompt gave it.
    title: Text = None
    to_run: Id = None
    withdrawn: Flag = None


class Earlier(Struct, frozen=True, array_like=True):
    """This is how a run stood before an event. One that had not begun has no status."""

    status: str | None
    is_stuck: bool
    usd: float


class RunAppraisal(Event, kw_only=True, tag="run.appraisal"):
    """Bardo stores this just ahead of each run or call event: it is what became of the run."""

    run: str
    # This names the event, which is then not appraised again when it comes from an export.
    of: str
    # These are the fields of the run that have changed. None means that the run is no more.
    changes: dict[str, Any] | None = None
    call: dict[str, Any] | None = None
    action: Literal["open", "close", "amend", "withdraw", "move"] | None = None
    moved_from: Text = None
    # This is a budget's name, with its tokens and dollars so far.
    spent: tuple[str, int, float] | None = None
    # It is given only if the event changed one of its parts.
    was: Earlier | None = None
