"""A span, whatever form it came in, and the forgiving ways in which its values are read."""

import math
from typing import Any

from msgspec import Struct

Attributes = dict[str, Any]
_LARGEST = 1e15


class Span(Struct):
    """A span is one OpenTelemetry span, whatever form it came in."""

    trace: str
    id: str
    parent: str | None
    name: str
    start_ns: int
    end_ns: int
    # None if it did not fail; otherwise its status message, which may be empty.
    error: str | None
    attributes: Attributes
    events: list[tuple[str, Attributes]]
    resource: Attributes
    scope: str | None = None
    # Its parent is in another process, as a server's or a consumer's is.
    is_entry: bool = False
    dropped_attributes: int = 0

    @property
    def key(self) -> str:
        """A span's id is unique only within its trace."""
        return f"{self.trace}/{self.id}"

    @property
    def parent_key(self) -> str | None:
        return self.parent and f"{self.trace}/{self.parent}"


def first(fields: Attributes, *names: str) -> Any:
    return next((fields[name] for name in names if fields.get(name) not in (None, "")), None)


def word(fields: Attributes, *names: str) -> str | None:
    found = first(fields, *names)
    if isinstance(found, float) and found.is_integer():  # from a tool that has only doubles
        found = int(found)
    return (str(found).strip() or None) if isinstance(found, str | int) else None


def amount(fields: Attributes, *names: str) -> float | None:
    """Give the first that is a count or a sum of money, even in quotes."""
    for name in names:
        if name in fields and not isinstance(fields[name], bool):
            try:
                value = float(fields[name])
            except (TypeError, ValueError, OverflowError):
                continue
            if math.isfinite(value) and 0 <= value < _LARGEST:
                return value
    return None


class LogRecord(Struct):
    """A log record holds content that belongs to the span with this key."""

    key: str
    name: str
    time_ns: int
    attributes: Attributes
