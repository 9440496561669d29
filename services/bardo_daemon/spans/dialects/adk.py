"""Google's ADK adds a span that only merges the results of tools that ran together."""

from bardo_daemon.spans.calls import ROLE
from bardo_daemon.spans.span import Span


def translate(span: Span) -> None:
    if (
        span.name == "execute_tool (merged)"
        or span.attributes.get("gen_ai.tool.name") == "(merged tools)"
    ):
        span.attributes[ROLE] = "none"
