"""The cache of strips at four scales, so that a year of log is drawn and sifted like a minute."""

import math
import sqlite3
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from bardo_daemon.core.strip import Strip

WIDTHS_S = (1, 16, 256, 4096)
_PAGE = 256
_pack = msgspec.msgpack.Encoder().encode
_read = msgspec.msgpack.Decoder(Strip).decode


class Strips:
    """One Golem's. A strip of a given width begins at a multiple of it."""

    def __init__(self, database: sqlite3.Connection, golem_id: int) -> None:
        self._database, self._golem_id = database, golem_id

    def add(self, strips: dict[int, Strip]) -> None:
        """Take in new strips of the finest scale, by their start, in order."""
        rows = []
        for width in WIDTHS_S:
            joined: dict[int, Strip] = {}
            for start, strip in strips.items():
                if (start := start - start % width) in joined:
                    joined[start].join(strip)
                else:
                    joined[start] = replace(strip)
            strips = joined
            # Time never goes back, so only the first can have been begun before.
            first, merged = next(iter(joined)), {}
            for begun in self.between(width, first, first):
                begun.join(joined[first])
                merged = {first: begun}
            rows += [
                (self._golem_id, width, start, s.holds, s.least_tick, s.most_tick, _pack(s))
                for start, s in (joined | merged).items()
            ]
        self._database.executemany(
            "INSERT OR REPLACE INTO strips VALUES (?, ?, ?, ?, ?, ?, ?)", rows
        )

    def forget_before(self, time: float) -> None:
        self._database.executemany(
            "DELETE FROM strips WHERE golem = ? AND width = ? AND start <= ?",
            [(self._golem_id, width, time - width) for width in WIDTHS_S],
        )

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
        """The finest strips with any of these bits, from the one at `time` onward."""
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
