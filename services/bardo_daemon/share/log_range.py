"""A stretch of a log, read through queries alone, so that it costs what it holds."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from bardo_proto import wire
from bardo_proto.transport.client import Ask, expect

_SMALLEST_PAGE = 20


@dataclass(frozen=True)
class LogRange:
    """A range includes both its ends, but no row that arrives after `golems` was listed."""

    ask: Ask
    golems: list[wire.GolemSummary]
    start: float = -math.inf
    end: float = math.inf

    @property
    def span(self) -> tuple[float, float]:
        """This is the part of the range that the log covers."""
        start = max(self.start, min(golem.start for golem in self.golems))
        return start, max(start, min(self.end, max(golem.end for golem in self.golems)))

    def base(self, golem: wire.GolemSummary) -> wire.BaseState:
        # A Golem that fell quiet before the range opens, and ends, at its last moment.
        at = min(max(self.start, golem.start), math.nextafter(golem.end, math.inf))
        base = expect(wire.Opening, self.ask(wire.GetOpening(golem.name, at))).base
        until = min(self.end, golem.end)
        return replace(base, time=min(base.time, until), until=until)

    def rows(self, golem: wire.GolemSummary, after: int) -> Iterator[wire.Row]:
        limit = max(wire.MAX_PAGE // 2 // len(self.golems), _SMALLEST_PAGE)
        while after < golem.position:
            page = expect(
                wire.Rows, self.ask(wire.GetRows(golem.name, after, limit, unbroken=True))
            ).rows
            for row in page:
                if row.time > self.end or row.position > golem.position:
                    return
                yield row
            after = page[-1].position if page else golem.position

    def has_events_of(self, golem: wire.GolemSummary) -> bool:
        if golem.end < self.start or golem.start > self.end:
            return False
        rows = self.rows(golem, self.base(golem).position)
        return any(row.source_kind != "derived" for row in rows)

    @property
    def is_whole(self) -> bool:
        return (self.start, self.end) == (-math.inf, math.inf)

    def bookmarks(self) -> list[wire.Bookmark]:
        names = {golem.name for golem in self.golems}
        found = expect(wire.Bookmarks, self.ask(wire.GetBookmarks())).bookmarks
        return [b for b in found if b.golem in names and self.start <= b.time <= self.end]

    def items(self) -> Iterator[wire.Item]:
        """Yield in the order in which another log can take them: base states, rows, bookmarks."""
        golems = sorted(self.golems, key=lambda golem: golem.name)
        bases = [self.base(golem) for golem in golems]
        for golem, base in zip(golems, bases, strict=True):
            if not self.is_whole:
                yield base
            else:
                yield from expect(wire.Rows, self.ask(wire.GetRows(golem.name, limit=1))).bases
        each = (self.rows(golem, base.position) for golem, base in zip(golems, bases, strict=True))
        yield from heapq.merge(*each, key=lambda row: row.position)
        yield from self.bookmarks()
