"""The lines of the log screen: a Golem's events around a position, in words or raw."""

from collections.abc import Iterator

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.golem.event_kinds import KIND_BITS, describe, kind_of
from bardo_daemon.store.history_reader import Archive, meaning_of
from bardo_proto import wire
from bardo_proto.events.runs import RunAppraisal
from bardo_proto.model.cues import Decision, Notice
from bardo_proto.model.log_browsing import Line
from bardo_proto.text import safe_json, safe_text

MAX_LINES = 200
MAX_LINE_CHARS = 8000
_ROWS_PER_SLICE = 100


def lines(archive: Archive, query: wire.GetLines) -> Job[wire.Lines]:
    through = min(query.through, archive.head(query.golem).position)
    around = through if query.around is None else min(query.around, through)
    limit = min(max(query.limit, 1), MAX_LINES)
    sides = []
    for backward in (False, True):
        side: list[Line] = []
        rows = _rows(archive, query, around if backward else around + 1, backward)
        for count, row in enumerate(rows, 1):
            if row.position > through or len(side) > limit:
                break
            if line := _line(archive, query, row, through):
                side.append(line)
            if count % _ROWS_PER_SLICE == 0:
                yield None
        sides.append(side)
    newer, older = sides
    found = [*reversed(newer[:limit]), *older[:limit]]
    return wire.Lines(found, more_newer=len(newer) > limit, more_older=len(older) > limit)


def _rows(
    archive: Archive, query: wire.GetLines, position: int, backward: bool
) -> Iterator[wire.Row]:
    """Yield rows from `position` on, without the stretches that hold nothing of the wanted kind."""
    log = archive.log
    golem = query.golem
    if query.kind is None:
        yield from log.walk(golem, position, backward)
    elif first := next(log.walk(golem, position, backward), None):
        for strip in log.strips(golem).holding(KIND_BITS[query.kind], first.time, backward):
            if backward:
                yield from log.walk(golem, min(strip.last, position), True, strip.first)
            else:
                yield from log.walk(golem, max(strip.first, position), False, strip.last)


def _line(archive: Archive, query: wire.GetLines, row: wire.Row, through: int) -> Line | None:
    if (decoded := meaning_of(row)) is None and not query.raw:  # a derived row
        return None
    if decoded and isinstance(decoded.event, RunAppraisal) and not query.raw:  # bookkeeping
        return None
    cue = next(iter(archive.log.cues_between(row.golem, row.position, row.position)), None)
    kind = kind_of(decoded.event, cue) if decoded else "other"
    if query.kind not in (None, kind):
        return None
    text = describe(decoded.event) if decoded and not query.raw else None
    joined = None
    if kind == "decision" and not query.raw:
        decision = _decision_as_of(archive, row, through)
        if decision and decision.position > row.position:
            return None
        if decision and decision.position == row.position:
            text = _with_reasons(decision)
            joined = decision.text if decision.first < row.position else None
    elif isinstance(cue, Notice) and text:
        text = f"{cue.text} · {text}"
    text = text or safe_json(row.raw).decode()
    return Line(row.position, row.time, kind, safe_text(text, MAX_LINE_CHARS), joined)


def _decision_as_of(archive: Archive, row: wire.Row, through: int) -> Decision | None:
    decision = archive.log.decision_by(row.golem, row.position)
    if decision and decision.position > through:  # still being written then
        return archive.state_as_of(row.golem, None, through).speech.latest
    return decision


def _with_reasons(decision: Decision) -> str:
    after = [f"after “{marker.situation or marker.kind}”" for marker in decision.follows]
    named = [f"id “{decision.id}”"] if decision.id else []
    return " · ".join([f"“{decision.text}”", *filter(None, [decision.tier]), *after, *named])
