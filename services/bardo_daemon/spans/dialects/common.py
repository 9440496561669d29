"""Several dialects share these names and steps."""

import contextlib
import json
from collections.abc import Mapping

from bardo_daemon.runs.call_inputs import parsed
from bardo_daemon.spans.span import Span, amount

TOKENS_IN = "gen_ai.usage.input_tokens"
TOKENS_OUT = "gen_ai.usage.output_tokens"
TOKENS_TOTAL = "gen_ai.usage.total_tokens"
CACHE_READ = "gen_ai.usage.cache_read.input_tokens"
CACHE_WRITE = "gen_ai.usage.cache_creation.input_tokens"
COST = "gen_ai.usage.cost"


def rename(span: Span, names: Mapping[str, str]) -> None:
    """Copy attributes to their conventional names. What the span says there already stays."""
    for old, new in names.items():
        if old in span.attributes:
            span.attributes.setdefault(new, span.attributes[old])


def unpack(span: Span, key: str, names: Mapping[str, str]) -> None:
    """Copy the numbers that one attribute holds in an object to their conventional names."""
    if isinstance(packed := parsed(span.attributes.get(key)), dict):
        for old, new in names.items():
            if amount(packed, old) is not None:
                span.attributes.setdefault(new, packed[old])


def unquote_strings(span: Span, prefix: str) -> None:
    """Undo the JSON quoting that a library gives to every attribute of its own."""
    for key, value in span.attributes.items():
        if key.startswith(prefix) and isinstance(value, str) and value.startswith('"'):
            with contextlib.suppress(ValueError):
                span.attributes[key] = json.loads(value)
