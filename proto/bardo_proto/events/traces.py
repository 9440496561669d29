"""An OpenTelemetry span, as the log keeps it."""

from bardo_proto.events.base import Count, Event, Loose, Text


class TraceSpan(Event, tag="trace.span"):
    """It has no effect itself. The events that were appraised from it name its `span_id`."""

    span_id: str
    name: Text = None
    trace_id: Text = None
    parent_id: Text = None
    start_ns: Count = None
    end_ns: Count = None
    error: Text = None
    # These are the first words of the newest message that a model heard, and of its reply.
    heard: Text = None
    said: Text = None
    # This is its place in its trace, which is recalled after a restart. Older logs have none.
    node: Loose = None
    attributes: Loose = None
    events: Loose = None
    resource: Loose = None
    scope: Text = None
