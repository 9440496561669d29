"""A range of a log as so many columns."""

from bardo_daemon.golem.timeline_strip import Standing, Strip, standing_of
from bardo_daemon.store.history_reader import Archive, opening_state
from bardo_daemon.store.timeline_strips import WIDTHS_S
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.model.log_browsing import Column, Notable

MAX_COLUMNS = 1000
_NOTABLE_BITS = int(~Notable(0))


def timeline(archive: Archive, query: wire.GetTimeline, silence_s: float) -> wire.Timeline:
    start, end = max(query.start, archive.start(query.golem)), query.end
    if not (0 < query.columns <= MAX_COLUMNS and query.start < end):
        raise BardoError(f"a timeline has 1 to {MAX_COLUMNS} columns, and ends after it starts")
    step_s = (end - query.start) / query.columns
    width = max((width for width in WIDTHS_S if width <= step_s), default=WIDTHS_S[0])
    strips = archive.log.strips(query.golem)
    joined: dict[int, Strip] = {}
    since: dict[int, float] = {}
    for strip in strips.between(width, start, end):
        if strip.time >= start:
            index = min(int((strip.time - query.start) / step_s), query.columns - 1)
            since.setdefault(index, strip.time - strip.time % width)
            if joined.setdefault(index, strip) is not strip:
                joined[index].join(strip)

    opening = opening_state(archive.log, query.golem)
    standing = standing_of(opening)
    heard_at = opening.heard_at
    if (earlier := strips.before(start)) and earlier.last > opening.position:
        standing = earlier.standing
        heard_at = earlier.time
    columns = []
    for index in range(query.columns):
        begins = query.start + index * step_s
        if found := joined.get(index):
            notable = found.holds & _NOTABLE_BITS
            standing = found.standing
            heard_at = found.time
            columns.append(
                Column(
                    found.best, found.worst, found.weakest, standing.phase, notable, since[index]
                )
            )
        elif standing.dead or begins + step_s < start or begins - heard_at > silence_s:
            columns.append(Column())
        else:
            columns.append(_unchanged(standing))
    return wire.Timeline(query.start, end, columns)


def _unchanged(standing: Standing) -> Column:
    return Column(standing.feeling, standing.feeling, standing.vitality, standing.phase)
