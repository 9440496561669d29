"""Claude Code uses bare words, which would mean anything on another program's spans."""

from bardo_daemon.spans.calls import ROLE
from bardo_daemon.spans.dialects import common
from bardo_daemon.spans.span import Span, word
from bardo_daemon.spans.token_usage import CACHE_APART

_BY_SPAN = {
    "claude_code.tool": {
        "tool_name": "gen_ai.tool.name",
        **dict.fromkeys(("tool_input", "full_command", "file_path"), "gen_ai.tool.call.arguments"),
    },
    "claude_code.interaction": {"user_prompt": "gen_ai.input"},
    "claude_code.llm_request": {
        "model": "gen_ai.request.model",
        "input_tokens": common.TOKENS_IN,
        "output_tokens": common.TOKENS_OUT,
        "cache_read_tokens": common.CACHE_READ,
        "cache_creation_tokens": common.CACHE_WRITE,
    },
}
_STATE_SUCCESS = ("claude_code.llm_request", "claude_code.tool.execution")


def translate(span: Span) -> None:
    common.rename(span, _BY_SPAN.get(span.name, {}))
    if span.name == "claude_code.llm_request":
        span.attributes[CACHE_APART] = True
    elif span.name.startswith("claude_code.tool."):
        span.attributes[ROLE] = "part"
        if span.attributes.get("decision") == "reject":
            span.error = "ToolDenied"
    if span.name in _STATE_SUCCESS and span.attributes.get("success") in (False, "false"):
        span.error = span.error or word(span.attributes, "error") or ""
