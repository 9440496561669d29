"""Claude Code uses bare words, which would mean anything on another program's spans."""

from bardo_daemon.spans.dialects import common
from bardo_daemon.spans.span import Span

_BY_SPAN = {
    "claude_code.tool": {"tool_name": "gen_ai.tool.name"},
    "claude_code.llm_request": {
        "model": "gen_ai.request.model",
        "input_tokens": common.TOKENS_IN,
        "output_tokens": common.TOKENS_OUT,
        "cache_read_tokens": common.CACHE_READ,
        "cache_creation_tokens": common.CACHE_WRITE,
    },
}


def translate(span: Span) -> None:
    common.rename(span, _BY_SPAN.get(span.name, {}))
