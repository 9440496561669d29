"""A call's ending is completed with what only its content or its model can tell.

A source that withholds content does this first. For any other event the appraiser does.
"""

import hashlib
import json
from typing import Any, TypeVar

from msgspec.structs import replace

from bardo_daemon.runs import model_prices
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.runs.call_inputs import parsed, read_input
from bardo_daemon.runs.call_outcomes import Verdict, failure_text, judge, stop_in
from bardo_proto.events.runs import CallEnded, CallResult, Digests
from bardo_proto.model.runs import Tokens
from bardo_proto.text import as_text

_Result = TypeVar("_Result", bound=CallResult)

SPENDING_KINDS = ("model", "embedding", "agent")
_MOST_TOKENS = 10**12
# Libraries put these where content was withheld.
_PLACEHOLDERS = {"__redacted__", "[redacted]", "<redacted>", "redacted", "[hidden]", "***"}
_PLACEHOLDERS |= {"[masked]", "[filtered]", "<omitted>", "[omitted]", "<not specified>"}


def is_placeholder(value: Any) -> bool:
    return isinstance(value, str) and len(value) < 24 and value.strip('" ').lower() in _PLACEHOLDERS


def tokens_of(event: CallResult) -> Tokens | None:
    counts = (
        event.input_tokens,
        event.cache_read_tokens,
        event.cache_write_tokens,
        event.output_tokens,
    )
    if counts == (None,) * 4:
        return None
    return Tokens(*(min(max(count or 0, 0), _MOST_TOKENS) for count in counts))


def completed(
    event: CallEnded,
    given: Any,
    time: float,
    settings: TraceSettings,
    salt: bytes = b"",
    reads_result: bool = True,
) -> CallEnded:
    """Fill in the outcome, digests, cost and window. `given` is the call's input.

    Unless it `reads_result`, only a stated error or an owner's pattern makes a failure.
    """

    def digest(text: str) -> str | None:
        raw = text.encode(errors="replace")
        return hashlib.blake2b(raw, digest_size=6, key=salt).hexdigest() if text else None

    name = event.name or ""
    given, output = (None if is_placeholder(one) else one for one in (given, event.output))
    error = (event.error or "") if event.outcome == "failed" else event.error
    if event.kind in SPENDING_KINDS:
        stop = stop_in(error or "")
        verdict = Verdict("ok") if error is None else Verdict("failed", error or "an error")
        verdict = Verdict("cancelled" if stop == "paused" else stop) if stop else verdict
        subject = ""
        event = with_model_facts(event, time, settings)
    else:
        about = read_input(name, given)
        patterns = (*settings.failures.get(name, ()), *settings.failures.get("*", ()))
        verdict = judge(error, output, about, patterns, reads_result)
        subject = about.subject
    if event.outcome in ("denied", "cancelled"):
        verdict = Verdict(event.outcome)
    failure = None
    if verdict.error is not None:
        failure = failure_text(verdict.error, output)
        # Without words of its own, one command's failure is not another's.
        failure += subject if verdict.error.startswith("exit code") else ""
    digests = Digests(*map(digest, (_canonical(given), as_text(output), subject, failure or "")))
    return replace(event, outcome=verdict.outcome, error=verdict.error, digests=digests)


def _canonical(given: Any) -> str:
    fields = parsed(given)
    return json.dumps(fields, sort_keys=True) if isinstance(fields, dict) else as_text(given)


def with_model_facts(
    event: _Result, time: float, settings: TraceSettings, hour_cache_tokens: int = 0
) -> _Result:
    """Fill in the cost and the window. Some of the cache writes may be for an hour, at more."""
    if not (tokens := tokens_of(event)) or not tokens.total or not (name := event.name):
        return event
    if event.cost_usd is None and (
        usd := model_prices.cost_of(name, tokens, time, settings, hour_cache_tokens)
    ):
        event = replace(event, cost_usd=round(usd, 9), cost_is_estimate=True)
    if event.kind == "model" and not event.context_window:
        event = replace(event, context_window=model_prices.window_of(name, tokens, settings))
    return event
