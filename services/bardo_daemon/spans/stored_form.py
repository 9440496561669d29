"""A span's own row holds what its events do not, and no event passes the size limit."""

from typing import Any

import msgspec

from bardo_daemon.content.event_size import short
from bardo_daemon.runs.call_records import excerpt
from bardo_daemon.spans.attribute_size_limit import fitted
from bardo_daemon.spans.calls import CONTENT_KEYS
from bardo_daemon.spans.reading import ReadSpan
from bardo_daemon.spans.span import Attributes, Span
from bardo_daemon.spans.trace_tree import Node
from bardo_proto.events.traces import TraceSpan

# Frameworks put the whole conversation here once more.
_REPEATED = ("pydantic_ai.all_messages", "all_messages_events", "ai.prompt", "user_prompt")
_LEFT_OUT = tuple(f"{key}." for key in (*CONTENT_KEYS, *_REPEATED))
_ATTRIBUTE_BYTES = 64 << 10
_EVENT_BYTES = 32 << 10
_RESOURCE_BYTES = 4 << 10
_NAME_CHARS = 200
_OPENING_CHARS = 40


def span_row(one: ReadSpan) -> TraceSpan:
    span = one.span
    is_model = one.node.kind == "model"
    own = (event for event in span.events if not event[0].startswith("gen_ai."))
    events = [{"name": name, "attributes": _without_content(fields)} for name, fields in own]
    return TraceSpan(
        span_id=span.id,
        name=short(span.name, _NAME_CHARS),
        trace_id=span.trace,
        parent_id=span.parent,
        start_ns=span.start_ns,
        end_ns=span.end_ns,
        error=one.node.error,
        attributes=fitted(_without_content(span.attributes), _ATTRIBUTE_BYTES),
        events=fitted(events, _EVENT_BYTES) or None,
        resource=fitted(span.resource, _RESOURCE_BYTES),
        scope=span.scope and short(span.scope, _NAME_CHARS),
        node=one.node,
        heard=_opening(str(one.call.prompt[-1].what)) if is_model and one.call.prompt else None,
        said=_opening(one.call.output) if is_model else None,
    )


def _opening(text: str) -> str | None:
    return excerpt(text, _OPENING_CHARS) or None


def node_in(row: TraceSpan) -> Node | None:
    try:
        return msgspec.convert(row.node, Node)
    except msgspec.ValidationError:
        return None


def span_in(row: TraceSpan) -> Span | None:
    """Read back a span that an older Bardo stored with its content."""

    def table(value: Any) -> Attributes:
        return value if isinstance(value, dict) else {}

    if not (row.trace_id and row.start_ns and row.end_ns):
        return None
    listed = map(table, row.events if isinstance(row.events, list) else ())
    events = [(str(one.get("name")), table(one.get("attributes"))) for one in listed]
    place = row.trace_id, row.span_id, row.parent_id, row.name or "unnamed"
    times = row.start_ns, max(row.start_ns, row.end_ns)
    return Span(*place, *times, row.error, table(row.attributes), events, table(row.resource))


def _without_content(fields: Attributes) -> Attributes:
    return {key: value for key, value in fields.items() if not f"{key}.".startswith(_LEFT_OUT)}
