"""LangChain repeats its counts in its output, and names its agent in its metadata."""

from bardo_daemon.runs.call_inputs import parsed
from bardo_daemon.spans.dialects import common
from bardo_daemon.spans.span import Span, amount, first, word
from bardo_daemon.spans.token_usage import tokens_in

_COUNTS = {
    common.TOKENS_IN: ("promptTokens", "prompt_tokens"),
    common.TOKENS_OUT: ("completionTokens", "completion_tokens"),
}


def translate(span: Span) -> None:
    given = span.attributes
    if isinstance(metadata := parsed(given.get("metadata")), dict):
        given |= {"bardo.agent": name} if (name := word(metadata, "lc_agent_name")) else {}
    # An SDK drops the last attributes of a span that has too many, and the counts come last.
    if given.get("openinference.span.kind") != "LLM" or tokens_in(given):
        return
    usage = parsed(given.get("output.value"))
    for names in (("llmOutput", "llm_output"), ("tokenUsage", "token_usage")):
        usage = first(usage, *names) if isinstance(usage, dict) else None
    for ours, theirs in _COUNTS.items() if isinstance(usage, dict) else ():
        if (count := amount(usage, *theirs)) is not None:
            given[ours] = count
