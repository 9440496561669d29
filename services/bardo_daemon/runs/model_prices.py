"""A model's window and price come from the agent, else the settings, else an offline table."""

import warnings
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING, TypeVar

from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_proto.model.runs import Tokens

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider

_T = TypeVar("_T")


def window_of(model: str, tokens: Tokens, settings: TraceSettings) -> float | None:
    if window := _by_prefix(settings.context_window, model):
        return window
    found = _in_table(model)
    listed = found and found[1].context_window
    # A call that holds more proves that this agent has a larger window than the table knows of.
    return listed if listed and listed >= tokens.total else None


def has_window_for(model: str, settings: TraceSettings) -> bool:
    return _by_prefix(settings.context_window, model) is not None


def cost_of(
    model: str, tokens: Tokens, time: float, settings: TraceSettings, hour_cache_tokens: int = 0
) -> float | None:
    """Estimate a call's cost in dollars. An unknown model has none."""
    if price := _by_prefix(settings.prices, model):
        read, write = (price.input if p is None else p for p in price[2:])
        cached = tokens.cache_read * read + tokens.cache_write * write
        return (tokens.input * price.input + cached + tokens.output * price.output) / 1e6
    if (found := _in_table(model)) is None:
        return None
    from genai_prices import Usage

    provider, info = found
    usage = Usage(
        input_tokens=tokens.total - tokens.output,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_write,
        cache_write_1h_tokens=min(hour_cache_tokens, tokens.cache_write),
        output_tokens=tokens.output,
    )
    with warnings.catch_warnings(action="ignore"):  # its advice is for programmers
        try:
            when = datetime.fromtimestamp(time, UTC)
            return float(info.calc_price(usage, provider, genai_request_timestamp=when).total_price)
        except ValueError:  # some models are priced by more than tokens
            return None


def _by_prefix(table: Mapping[str, _T], model: str) -> _T | None:
    names = model, model.rpartition("/")[2]
    fitting = (key for key in table if any(name.startswith(key) for name in names))
    longest = max(fitting, key=len, default=None)
    return None if longest is None else table[longest]


@lru_cache(256)
def _in_table(model: str) -> "tuple[Provider, ModelInfo] | None":
    # Loading the table takes a third of a second, which only an agent with a model should pay.
    from genai_prices.data_snapshot import get_snapshot

    provider, _, name = model.rpartition("/")
    for ref, by in ((name, provider or None), (name, None)):
        try:
            return get_snapshot().find_provider_model(ref, None, by, None)
        except LookupError:
            continue
    return None
