"""One span is read into its node, and into the events that it makes if it is a call."""

import re
from dataclasses import dataclass

from msgspec.structs import replace

from bardo_daemon.content.event_size import short
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.runs.call_enrichment import completed
from bardo_daemon.runs.call_inputs import call_text
from bardo_daemon.runs.call_outcomes import stop_in
from bardo_daemon.runs.call_records import excerpt
from bardo_daemon.runs.model_prices import has_window_for
from bardo_daemon.spans import token_usage
from bardo_daemon.spans.calls import ROLE, SpanCall, is_agent, read_call
from bardo_daemon.spans.privacy import SpanPrivacy
from bardo_daemon.spans.span import Span, word
from bardo_daemon.spans.trace_tree import Node
from bardo_proto.events.runs import CallEnded

AGENT_KEYS = ("gen_ai.agent.name", "agent.name")
_CONVERSATION = ("gen_ai.conversation.id", "session.id", "langfuse.session.id")
# LangGraph's interrupt holds its question.
_INTERRUPT_VALUE = re.compile(r"value=(['\"]?)(.{1,400}?)\1(?:, (?:id|resumable)=|\),)")
_NAME_CHARS = 120
_ERROR_CHARS = 400
_DOCUMENTS = 32
_DOCUMENT_CHARS = 4000


@dataclass
class ReadSpan:
    """This is a span as it may be stored, with what it did."""

    span: Span
    call: SpanCall
    node: Node
    ending: CallEnded
    # The clock that dated it was fast by this much.
    ahead_ns: int = 0


def read_span(
    given: Span, settings: TraceSettings, privacy: SpanPrivacy, process: str | None
) -> ReadSpan:
    """Judge a span by its whole content, and then take out whatever may not be stored."""
    whole = read_call(given)
    span = privacy.cleaned(given)
    call = read_call(span) if privacy.alters else whole
    ending = completed(
        _ending(given, whole), whole.input, given.end_ns / 1e9, settings, privacy.salt
    )
    if whole.kind == "model" and not has_window_for(whole.name, settings):
        ending.context_window = token_usage.window_in(given.attributes) or ending.context_window
    error = ending.error
    if error and privacy.alters:
        error = privacy.redacted(error) if privacy.keeps_content else call.error or "an error"
    ending = replace(
        ending,
        name=short(call.name, _NAME_CHARS),
        error=error,
        output=call.output or None,
        thinking=call.thinking or None,
        documents=[
            replace(one, text=short(one.text, _DOCUMENT_CHARS))
            for one in call.documents[:_DOCUMENTS]
        ]
        or None,
    )
    about = span.resource | span.attributes
    conversation = word(given.resource | given.attributes, *_CONVERSATION)
    node = Node(
        span.id,
        span.start_ns,
        span.end_ns,
        whole.kind,
        ending.name or "",
        span.parent,
        service=_name(word(span.attributes | span.resource, "service.name")),
        conversation=_name(conversation and privacy.pseudonym(conversation)),
        process=_name(process or word(span.resource, "service.instance.id", "process.pid")),
        agent=_name(word(about, *AGENT_KEYS, "bardo.agent")),
        is_agent=is_agent(given),
        is_entry=span.is_entry,
        is_part=given.attributes.get(ROLE) == "part",
        asks=_question(call) if stop_in(whole.error or "") == "paused" else None,
        spends=bool(ending.cost_usd or any(_counts(ending))),
        speaks=bool(whole.output),
        outcome=ending.outcome or "ok",
        error=error and excerpt(error, _ERROR_CHARS),
    )
    return ReadSpan(span, call, node, ending)


def _ending(span: Span, call: SpanCall) -> CallEnded:
    # Any other span is judged as an agent: by its status alone, and with what it says it spent.
    kind = "agent" if call.kind == "other" else call.kind
    ending = CallEnded(kind=kind, name=call.name, error=call.error, output=call.output)
    ending.duration_s = round((span.end_ns - span.start_ns) / 1e9, 6)
    if span.dropped_attributes:
        ending.caveat = (
            f"The exporter dropped {span.dropped_attributes:,} attributes of a span: "
            "raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT."
        )
    if kind in ("model", "embedding", "agent"):
        ending.cost_usd = token_usage.cost_in(span.attributes)
        if tokens := token_usage.tokens_in(span.attributes):
            ending.input_tokens = tokens.input
            ending.cache_read_tokens = tokens.cache_read or None
            ending.cache_write_tokens = tokens.cache_write or None
            ending.output_tokens = tokens.output
    return ending


def _question(call: SpanCall) -> str:
    if asked := _INTERRUPT_VALUE.search(call.error or ""):
        return excerpt(asked[2], _NAME_CHARS)
    if call.kind == "tool":
        return excerpt(f"approval of {call_text(call.name, call.input)}", _NAME_CHARS)
    return excerpt(f"an answer at {call.name}", _NAME_CHARS)


def _counts(ending: CallEnded) -> tuple[int | None, ...]:
    cache = ending.cache_read_tokens, ending.cache_write_tokens
    return ending.input_tokens, ending.output_tokens, *cache


def _name(text: str | None) -> str | None:
    return short(text, _NAME_CHARS) if text else None
