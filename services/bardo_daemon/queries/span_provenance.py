"""From an appraised row back to its rule, and to the stored spans that it names."""

import re
from collections.abc import Iterable
from itertools import chain, islice, takewhile
from typing import NamedTuple

import msgspec

from bardo_daemon.golem.state import GolemState
from bardo_daemon.store.log_reader import Log
from bardo_proto.events.base import Appraised
from bardo_proto.wire import Row

# A span is stored when it ends: just after most of what it brought about, but long after its start.
_ROWS_EACH_WAY = 3000
_JUST_AFTER = 40
_SOURCES_TRACED = 4
_SPAN_ID = re.compile(rb'\{\s*"type":\s*"trace\.span",\s*"span_id":\s*"([^"]*)"')


class SpanProvenance(NamedTuple):
    """This names the rule and the spans from which a row was appraised."""

    # None for a reading that only rests on appraised ones, and has a rule of its own.
    rule: str | None
    spans: dict[str, int]


class _Fields(msgspec.Struct):
    appraised: Appraised | None = None


def appraisal_in(row: Row) -> Appraised | None:
    try:
        return msgspec.json.decode(row.raw, type=_Fields).appraised
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None


def span_positions(log: Log, row: Row, appraised: Appraised) -> dict[str, int]:
    """Give the spans' positions, by id.

    Those that are gone from the log, or are very far away, are left out.
    """
    after = islice(log.walk(row.golem, row.position + 1, False), _ROWS_EACH_WAY)
    before = islice(log.walk(row.golem, row.position - 1, True), _ROWS_EACH_WAY)
    sought = set(appraised.spans)
    found = {}
    rows = chain(islice(after, _JUST_AFTER), before) if len(sought) > 1 else chain(after, before)
    for other in takewhile(lambda _: sought, rows):
        if (span := _SPAN_ID.match(other.raw)) and (id := span[1].decode()) in sought:
            sought.remove(id)
            found[id] = other.position
    return found


def traced_back(
    log: Log, state: GolemState, name: str, sources: Iterable[int | None], is_direct: bool
) -> SpanProvenance | None:
    """Give None unless telemetry is behind the reading, whose own events are at `sources`.

    It `is_direct` if it is what those events say, and not worked out from them.
    """
    spans: dict[str, int] = {}
    own = Appraised(state.appraised[name]) if name in state.appraised else None
    for position in sorted(filter(None, sources))[-_SOURCES_TRACED:]:
        row = next(log.walk(state.golem, position, False, position), None)
        if row and (appraised := appraisal_in(row)):
            spans |= span_positions(log, row, appraised)
            own = appraised if own or is_direct else None
    return SpanProvenance(in_words(own) if own else None, spans) if own or spans else None


def in_words(appraised: Appraised) -> str:
    why = f" ({appraised.why})" if appraised.why else ""
    return f"{appraised.rule}{why}. It is a reading of telemetry, which the agent did not report."
