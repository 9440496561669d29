"""The cache of strips at four scales, so that a year of log is drawn and sifted like a minute."""

import math
import sqlite3
from collections.abc import Callable, Iterator
from itertools import pairwise

import msgspec
from msgspec.structs import replace

from bardo_daemon.golem.timeline_strip import Strip
from bardo_daemon.store.cache_encoding import cache_reader

WIDTHS_S = (1, 16, 256, 4096)
_PAGE = 256
_INSERT = "INSERT OR REPLACE INTO strips VALUES (?, ?, ?, ?, ?, ?, ?)"
_pack = msgspec.msgpack.Encoder().encode
_read: Callable[[bytes], Strip] = cache_reader(Strip)


class Strips:
    """These are one Golem's strips. A strip of a given width begins at a multiple of it."""

    def __init__(self, database: sqlite3.Connection, golem_id: int) -> None:
        self._database = database
        self._golem_id = golem_id

    def forget_before(self, time: float) -> None:
        self._database.executemany(
            "DELETE FROM strips WHERE golem = ? AND width = ? AND start <= ?",
            [(self._golem_id, width, time - width) for width in WIDTHS_S],
        )

    def forget_from(self, second: int) -> None:
        """Leave the strips as they were before any row of this second, or a later one."""
        self._database.executemany(
            "DELETE FROM strips WHERE golem = ? AND width = ? AND start > ?",
            [(self._golem_id, width, second - width) for width in WIDTHS_S],
        )
        for finer, width in pairwise(WIDTHS_S):
            start = second - second % width
            if parts := self.between(finer, start, second):
                for part in parts[1:]:
                    parts[0].join(part)
                self._database.execute(_INSERT, _record(self._golem_id, width, start, parts[0]))

    def between(self, width: int, start: float, end: float) -> list[Strip]:
        found = self._database.execute(
            "SELECT strip FROM strips WHERE golem = ? AND width = ? AND start BETWEEN ? AND ?",
            (self._golem_id, width, start - start % width, end),
        )
        return [_read(strip) for (strip,) in found.fetchall()]

    def before(self, time: float) -> Strip | None:
        found = self._database.execute(
            """SELECT strip FROM strips WHERE golem = ? AND width = 1 AND start < ?
               ORDER BY start DESC LIMIT 1""",
            (self._golem_id, math.floor(time)),
        ).fetchall()
        return _read(found[0][0]) if found else None

    def holding(self, bits: int, time: float, backward: bool) -> Iterator[Strip]:
        """Give the finest strips with any of these bits, from the one at `time` onward."""
        return self._descend("holds & :wanted", bits, time, backward)

    def spanning_tick(self, tick: int, time: float, backward: bool) -> Iterator[Strip]:
        return self._descend(":wanted BETWEEN least_tick AND most_tick", tick, time, backward)

    def _descend(self, test: str, wanted: int, time: float, backward: bool) -> Iterator[Strip]:
        def within(level: int, low: float, high: float) -> Iterator[Strip]:
            width = WIDTHS_S[level]
            while page := self._database.execute(
                f"""SELECT start, strip FROM strips WHERE golem = :golem AND width = :width
                    AND start > :low - :width AND start <= :high AND {test}
                    ORDER BY start {"DESC" if backward else ""} LIMIT {_PAGE}""",
                {"golem": self._golem_id, "width": width, "wanted": wanted}
                | {"low": low, "high": high},
            ).fetchall():
                for start, strip in page:
                    if level:
                        yield from within(level - 1, max(low, start), min(high, start + width - 1))
                    else:
                        yield _read(strip)
                if len(page) < _PAGE:
                    return
                low, high = (low, start - 1) if backward else (start + width, high)

        return within(len(WIDTHS_S) - 1, *((0, time) if backward else (time, math.inf)))


class StripWriter:
    """The writer adds to the strips. Discard it if a transaction is rolled back.

    It remembers each Golem's last strip of each width: time never goes back, so no other can grow.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._last: dict[tuple[int, int], dict[int, Strip]] = {}

    def add(self, by_golem: dict[int, dict[int, Strip]]) -> None:
        """Take in new strips of the finest scale, by their start, in order."""
        rows = []
        for golem_id, strips in by_golem.items():
            for width in WIDTHS_S:
                joined = self._last.get((golem_id, width)) or self._stored(golem_id, width, strips)
                changed = {}
                for start, strip in strips.items():
                    if begun := joined.get(start := start - start % width):
                        begun.join(strip)
                    else:
                        begun = joined[start] = replace(strip)
                    changed[start] = begun
                self._last[golem_id, width] = {start: joined[start]}
                rows += [_record(golem_id, width, start, strip) for start, strip in changed.items()]
                # These also hold what the next scale has taken before, which does no harm.
                strips = changed
        self._database.executemany(_INSERT, rows)

    def forget(self, golem_id: int) -> None:
        for width in WIDTHS_S:
            self._last.pop((golem_id, width), None)

    def _stored(self, golem_id: int, width: int, strips: dict[int, Strip]) -> dict[int, Strip]:
        first = next(iter(strips))
        for strip in Strips(self._database, golem_id).between(width, first, first):
            return {first - first % width: strip}
        return {}


def _record(golem_id: int, width: int, start: int, strip: Strip) -> tuple[object, ...]:
    packed = bytearray(_pack(strip))  # quicker to bind than bytes
    return golem_id, width, start, strip.holds, strip.least_tick, strip.most_tick, packed
