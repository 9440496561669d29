"""OpenInference traces a hand-off of OpenAI's Agents SDK as if it were a tool."""

from bardo_daemon.spans.calls import ROLE
from bardo_daemon.spans.span import Span


def translate(span: Span) -> None:
    if span.name.partition(" to ")[0] == "handoff" and "tool.name" not in span.attributes:
        span.attributes[ROLE] = "none"
