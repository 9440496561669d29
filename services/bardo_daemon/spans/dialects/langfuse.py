"""Langfuse calls a span an observation, and packs its counts into objects."""

from typing import Any

from bardo_daemon.spans.dialects import common
from bardo_daemon.spans.span import Attributes, Span, word

_USAGE = {
    **dict.fromkeys(("input", "input_tokens", "prompt_tokens"), common.TOKENS_IN),
    **dict.fromkeys(("output", "output_tokens", "completion_tokens"), common.TOKENS_OUT),
    **dict.fromkeys(("total", "total_tokens"), common.TOKENS_TOTAL),
}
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
    common.unpack(span, "langfuse.observation.usage_details", _USAGE)
    common.unpack(span, "langfuse.observation.cost_details", {"total": common.COST})
    common.unquote_strings(span, "langfuse.observation.")
