"""The spans among a file's records, held until they can be put in order and translated."""

import contextlib
import math
import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from bardo_daemon.files.format_dispatch import Entries, Idle, SpanRecord, TranslatedEvent
from bardo_daemon.files.lines import Skip
from bardo_daemon.files.torn_lines import event_in
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.spans.json_forms import spans_of_record
from bardo_daemon.spans.span import LogRecord, Span
from bardo_proto.errors import Refused

if TYPE_CHECKING:
    from bardo_daemon.spans.translator import SpanTranslator

# Spans that are further apart in a file than this are not put in order.
_HELD_BYTES = 128 << 20
# In a pipe, spans that have just ended wait briefly for others, and old ones until it stalls.
_LIVE_WITHIN_S = 60.0
_LIVE_WAIT_S = 0.1
_STALLED_S = 3.0


class SpanReader:
    """The reader turns a file's spans into events. It reads its settings only once a span comes."""

    def __init__(self, settings: Callable[[], TraceSettings], golem: str | None) -> None:
        self._settings = settings
        self._golem = golem

    def translated(self, entries: Entries) -> Entries:
        held = list[tuple[int, Span | LogRecord]]()
        size = 0
        due_at = math.inf
        with contextlib.closing(entries):
            for line, found in entries:
                if isinstance(found, SpanRecord):
                    spans = spans_of_record(found.raw)
                    held += [(line, one) for one in spans or () if not isinstance(one, Refused)]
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
    def _translator(self) -> "SpanTranslator":
        from bardo_daemon.spans.translator import SpanTranslator

        return SpanTranslator(self._settings(), self._golem)

    def _events_of(self, held: list[tuple[int, Span | LogRecord]]) -> Entries:
        lines = {one.key: line for line, one in held}
        for key, raw, cause in self._translator.translate(one for _, one in held):
            yield lines[cause], TranslatedEvent.of(key, raw)


def _due(latest: Span | LogRecord, due_at: float) -> float:
    time_ns = latest.end_ns if isinstance(latest, Span) else latest.time_ns
    if time.time() - time_ns / 1e9 < _LIVE_WITHIN_S:
        return min(due_at, time.monotonic() + _LIVE_WAIT_S)
    return time.monotonic() + _STALLED_S


def _ends_the_wait(found: object, due_at: float) -> bool:
    if isinstance(found, Idle):
        return time.monotonic() >= due_at
    return isinstance(found, bytes) and event_in(found) is not None


def _with_short_waits(idle: Idle) -> Idle:
    return Idle(lambda for_s: idle.wait(min(for_s, _LIVE_WAIT_S)))
