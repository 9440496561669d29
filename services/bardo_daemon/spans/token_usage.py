"""A span's tokens and cost are read here, into counts that do not overlap."""

from bardo_daemon.runs.call_inputs import parsed
from bardo_daemon.spans.span import Attributes, amount
from bardo_proto.model.runs import Tokens

# A dialect sets this where its count of input leaves the cache out.
CACHE_APART = "bardo.usage.cache_apart"
TOKENS_IN = (
    *("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    *("llm.usage.prompt_tokens", "ai.usage.inputTokens", "ai.usage.promptTokens"),
)
TOKENS_OUT = (
    *("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
    *("llm.usage.completion_tokens", "ai.usage.outputTokens", "ai.usage.completionTokens"),
)
_TOKENS = (
    *("gen_ai.usage.total_tokens", "llm.token_count.total", "llm.usage.total_tokens"),
    *("ai.usage.totalTokens", "ai.usage.tokens"),
)
_CACHED = (
    *("gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens"),
    *("llm.token_count.prompt_details.cache_read", "gen_ai.usage.details.cache_read_tokens"),
    *("ai.usage.cachedInputTokens", "gen_ai.usage.input_tokens.cached"),
)
_CACHING = (
    *("gen_ai.usage.cache_creation.input_tokens", "gen_ai.usage.cache_creation_input_tokens"),
    *("llm.token_count.prompt_details.cache_write", "gen_ai.usage.details.cache_write_tokens"),
    "gen_ai.usage.cache_write_input_tokens",
)
COSTS = ("gen_ai.usage.cost", "gen_ai.usage.total_cost", "llm.cost.total", "operation.cost")
_COST_IN = ("gen_ai.usage.input_cost", "llm.cost.prompt", "cost_prompt")
_COST_OUT = ("gen_ai.usage.output_cost", "llm.cost.completion", "cost_completion")


def tokens_in(given: Attributes) -> Tokens | None:
    counts = [amount(given, *keys) for keys in (TOKENS_IN, _CACHED, _CACHING, TOKENS_OUT, _TOKENS)]
    if counts == [None] * 5:
        return None
    read, cached, caching, written, total = (int(count or 0) for count in counts)
    cache = cached + caching
    is_apart = given.get(CACHE_APART) or cache > read or total == read + cache + written
    fresh = read if is_apart else read - cache
    # What a total has beyond its parts is reasoning, which some leave out of their output.
    rest = max(total - fresh - cache - written, 0)
    if counts[0] is None:
        return Tokens(rest, cached, caching, written)
    return Tokens(fresh, cached, caching, written + rest)


def cost_in(given: Attributes) -> float | None:
    costs = [cost for keys in (_COST_IN, _COST_OUT) if (cost := amount(given, *keys)) is not None]
    return amount(given, *COSTS) or (round(sum(costs), 12) if costs else None)


def window_in(given: Attributes) -> float | None:
    options = parsed(given.get("llm.invocation_parameters"))
    return amount(options, "context_window", "num_ctx") if isinstance(options, dict) else None
