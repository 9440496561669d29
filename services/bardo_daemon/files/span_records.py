"""The spans among a file's records, held until they can be put in order and appraised."""

import contextlib
import math
import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from bardo_daemon.files.entries import Entries, Idle, SpanRecord
from bardo_daemon.files.lines import Skip
from bardo_daemon.files.torn_lines import event_in
from bardo_daemon.spans.json_forms import spans_of_record
from bardo_daemon.spans.settings import TraceSettings
from bardo_daemon.spans.span import Span
from bardo_proto.errors import Refused

if TYPE_CHECKING:
    from bardo_daemon.spans.appraiser import Appraiser

# Spans that are further apart in a file than this are not put in order.
_HELD_BYTES = 128 << 20
# In a pipe, spans that have just ended wait briefly for others, and old ones until it stalls.
_LIVE_WITHIN_S = 60.0
_LIVE_WAIT_S = 0.1
_STALLED_S = 3.0


class SpanEvent(bytes):
    """This is an event that came of a span, with the key by which it is stored once."""

    key: str


class SpanReader:
    """The reader turns a file's spans into events. It reads its settings only once a span comes."""

    def __init__(
        self, settings: Callable[[], TraceSettings] = TraceSettings, golem: str | None = None
    ) -> None:
        self._settings = settings
        self._golem = golem

    def afresh(self) -> "SpanReader":
        """Give a reader with no memory of the spans that this one has seen."""
        return SpanReader(self._settings, self._golem)

    def appraised(self, entries: Entries) -> Entries:
        held = list[tuple[int, Span]]()
        size = 0
        due_at = math.inf
        with contextlib.closing(entries):
            for line, found in entries:
                if isinstance(found, SpanRecord):
                    spans = spans_of_record(found.raw)
                    held += [(line, span) for span in spans or () if isinstance(span, Span)]
                    yield from ((line, Skip(str(s))) for s in spans or () if isinstance(s, Refused))
                    size = size + len(found.raw)
                    found = found.raw if spans is None else None
                    due_at = _due(held[-1][1], due_at) if held else due_at
                if held and (size > _HELD_BYTES or _ends_the_wait(found, due_at)):
                    yield from self._events_of(held)
                    held = []
                    size = 0
                    due_at = math.inf
                elif held and isinstance(found, Idle):
                    found = _with_short_waits(found)
                yield line, found
        if held:
            yield from self._events_of(held)

    @cached_property
    def _appraiser(self) -> "Appraiser":
        from bardo_daemon.spans.appraiser import Appraiser

        return Appraiser(self._settings(), self._golem)

    def _events_of(self, held: list[tuple[int, Span]]) -> Entries:
        lines = {span.key: line for line, span in held}
        for key, raw in self._appraiser.appraise(span for _, span in held):
            event = SpanEvent(raw)
            event.key = key
            yield lines.get(key) or lines[key.rpartition("/")[0]], event


def _due(latest: Span, due_at: float) -> float:
    if time.time() - latest.end_ns / 1e9 < _LIVE_WITHIN_S:
        return min(due_at, time.monotonic() + _LIVE_WAIT_S)
    return time.monotonic() + _STALLED_S


def _ends_the_wait(found: object, due_at: float) -> bool:
    if isinstance(found, Idle):
        return time.monotonic() >= due_at
    return isinstance(found, bytes) and event_in(found) is not None


def _with_short_waits(idle: Idle) -> Idle:
    return Idle(lambda for_s: idle.wait(min(for_s, _LIVE_WAIT_S)))
