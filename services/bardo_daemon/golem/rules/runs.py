"""Runs take the changes that their appraisal stored, and a model's words become decisions."""

import contextlib
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from bardo_daemon.golem import decision_text, safe_labels
from bardo_daemon.golem.rules.handler_registry import handles, senses
from bardo_daemon.golem.run_state import MOST_RUNS
from bardo_daemon.golem.state import GolemState
from bardo_proto.events import runs
from bardo_proto.model.cues import Decision
from bardo_proto.model.runs import Run
from bardo_proto.text import as_text, safe_text

AnyRunEvent = (
    runs.RunPrompt
    | runs.RunUpdated
    | runs.UnknownRecord
    | runs.RunWaiting
    | runs.RunEnded
    | runs.CallStarted
    | runs.CallEnded
    | runs.CallUpdated
)
_BUDGETS_KEPT = 16
_TEXT_CHARS = 400
_MOST_ITEMS = 32
_MOST_DEPTH = 3


@handles
def _appraisal(state: GolemState, event: runs.RunAppraisal) -> None:
    work = state.work
    work.appraised = safe_labels.phrase(event.of)
    before = work.get(id := safe_labels.phrase(event.run) or "")
    others = [run for run in work.runs if run is not before]
    if event.changes is None:
        work.runs = others
        return
    # The event itself comes next, and the run's words must wait for the lead as long as its own.
    fields = (asdict(before) if before else {}) | _harmless(event.changes, 0)
    with contextlib.suppress(msgspec.ValidationError):
        run = msgspec.convert(fields | {"id": id, "position": state.position + 1}, Run)
        if len(others) >= MOST_RUNS:
            others.remove(min(others, key=lambda one: one.status in ("waiting", "stuck")))
        work.runs = [*others, run]
    if event.spent and 0 <= event.spent[1] < 2**62:
        name, tokens, usd = event.spent
        kept = [budget for budget in work.spent if budget[0] != name]
        work.spent = [*kept[1 - _BUDGETS_KEPT :], (safe_labels.phrase(name) or "", tokens, usd)]


def _harmless(value: Any, depth: int) -> Any:
    """Bound what a row says, since any producer can send one."""
    if isinstance(value, str):
        return safe_text(value, _TEXT_CHARS)
    if isinstance(value, dict | list) and depth > _MOST_DEPTH:
        return None
    if isinstance(value, dict):
        return {key: _harmless(inner, depth + 1) for key, inner in value.items()}
    if isinstance(value, list):
        return [_harmless(inner, depth + 1) for inner in value[:_MOST_ITEMS]]
    return min(max(value, -(2**62)), 2**62) if type(value) is int else value


@senses
def _follow_appraisal(state: GolemState, event: AnyRunEvent) -> None:
    work = state.work
    if work.appraised and work.runs and work.runs[-1].position < state.position:
        work.runs = [*work.runs[:-1], replace(work.runs[-1], position=state.position)]
    work.appraised = None


@handles
def _call_ended(state: GolemState, event: runs.CallEnded) -> Decision | None:
    if event.kind not in ("model", "agent"):
        return None
    text = as_text(event.output)
    if not text.strip() and event.request:
        text = f"[{event.request}]"
    elif not text.strip() and event.kind == "model":
        read = (event.input_tokens, event.cache_read_tokens, event.cache_write_tokens)
        counts = (sum(filter(None, read)), "in"), (event.output_tokens, "out")
        usage = ", ".join(f"{count:,} tokens {way}" for count, way in counts if count)
        what = f"failed: {event.error}" if event.error else "answered"
        # It stands in brackets, as these are not the model's words.
        text = f"[{event.name or 'the model'} {what}{'; ' if usage else ''}{usage}]"
    return _decide(state, text)


@handles
def _call_updated(state: GolemState, event: runs.CallUpdated) -> Decision | None:
    return _decide(state, as_text(event.output)) if event.kind == "model" else None


@handles
def _run_ended(state: GolemState, event: runs.RunEnded) -> Decision | None:
    return _decide(state, event.text or "")


def _decide(state: GolemState, text: str) -> Decision | None:
    if not text.strip():
        return None
    decision_text.start_thinking(state.speech, None)
    piece = decision_text.DecisionPiece(state.position, state.time, text)
    return decision_text.end_thinking(state.speech, piece)
