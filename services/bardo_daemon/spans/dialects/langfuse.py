"""Langfuse calls a span an observation, and packs its counts into objects."""

from typing import Any

from bardo_daemon.runs.call_inputs import parsed
from bardo_daemon.spans.dialects import common
from bardo_daemon.spans.span import Attributes, Span, amount, word
from bardo_daemon.spans.token_usage import CACHE_APART

_TOTALS = {"total": common.TOKENS_TOTAL, "total_tokens": common.TOKENS_TOTAL}
# Each token is under one name alone. A name counts as the first of these whose word it has.
_COUNTS = (
    *(("cache_creation", common.CACHE_WRITE), ("cache_write", common.CACHE_WRITE)),
    *(("cache", common.CACHE_READ), ("input", common.TOKENS_IN), ("prompt", common.TOKENS_IN)),
    *(("output", common.TOKENS_OUT), ("completion", common.TOKENS_OUT)),
)
_OBSERVED = {
    **{field: field for field in ("type", "input", "output")},
    "model": "model.name",
    "usagedetails": "usage_details",
    "costdetails": "cost_details",
}


def is_observation(fields: dict[str, Any]) -> bool:
    """Tell an exported observation by its keys, which are in lower case with no underscores."""
    return "parentobservationid" in fields


def of_observation(fields: dict[str, Any]) -> Attributes:
    """Give the attributes that Langfuse made its fields of."""
    named = {f"langfuse.observation.{name}": fields.get(key) for key, name in _OBSERVED.items()}
    return named | {"otel.status_code": "ERROR" if word(fields, "level") == "ERROR" else None}


def translate(span: Span) -> None:
    key = "langfuse.observation.usage_details"
    common.unpack(span, key, _TOTALS)
    if isinstance(usage := parsed(span.attributes.get(key)), dict):
        counts: Attributes = {CACHE_APART: True}
        for name in usage:
            ours = next((ours for part, ours in _COUNTS if part in name), None)
            if ours and (count := amount(usage, name)) is not None:
                counts[ours] = counts.get(ours, 0) + count
        span.attributes = counts | span.attributes
    common.unpack(span, "langfuse.observation.cost_details", {"total": common.COST})
    common.unquote_strings(span, "langfuse.observation.")
