"""Reading the log's tables, a short page at a time: a held read would make the WAL grow."""

import sqlite3
from collections.abc import Iterator

import msgspec

from bardo_daemon.core.fold import FOLD_VERSION
from bardo_daemon.core.state import GolemState
from bardo_proto.cues import Cue, CueKind
from bardo_proto.wire import MAX_BATCH_BYTES, BaseState, Row

_GOLEM_IS = "golem = (SELECT id FROM golems WHERE name = :golem)"
_read_cue = msgspec.msgpack.Decoder(Cue).decode
_read_state = msgspec.msgpack.Decoder(GolemState).decode


class Log:
    def __init__(self, database: sqlite3.Connection, name: str) -> None:
        self.database, self.name = database, name

    def golems(self) -> list[str]:
        return [name for (name,) in self.database.execute("SELECT name FROM golems")]

    def delays(self) -> dict[str, float]:
        return dict(self.database.execute("SELECT name, delay FROM golems WHERE delay NOT NULL"))

    def losses(self) -> tuple[int, int]:
        """How many events were refused here, and how many their producers had to drop."""
        [totals] = self.database.execute("SELECT total(refused), total(dropped) FROM sources")
        refused, dropped = (int(min(total, 2**62)) for total in totals)
        return refused, dropped

    def page(self, golem: str | None, after: int, limit: int) -> list[Row]:
        cursor = self.database.execute(
            f"""SELECT position, golems.name, time, arrival, kind, sources.name, raw FROM rows
                CROSS JOIN golems ON golems.id = golem CROSS JOIN sources ON sources.id = source
                WHERE position > :after {"" if golem is None else f"AND {_GOLEM_IS}"}
                ORDER BY position LIMIT :limit""",
            {"golem": golem, "after": after, "limit": limit},
        )
        rows, size = [], 0
        for columns in cursor:
            rows.append(Row(*columns))
            size += len(rows[-1].raw)
            if size >= MAX_BATCH_BYTES:
                break
        cursor.close()
        return rows

    def rows(self, golem: str, after: int) -> Iterator[Row]:
        while page := self.page(golem, after, 250):
            yield from page
            after = page[-1].position

    def bases(self, golem: str | None) -> list[BaseState]:
        found = self.database.execute(
            """SELECT name, position, time, version, state FROM base_states
               JOIN golems ON golems.id = golem WHERE name = coalesce(?, name)""",
            [golem],
        )
        return [BaseState(*columns) for columns in found]

    def has_current_cache(self) -> bool:
        try:
            [(fold, *_)] = self.database.execute(
                """SELECT fold, (SELECT 1 FROM checkpoints), (SELECT 1 FROM cues)
                   FROM cache_version"""
            )
        except (sqlite3.OperationalError, ValueError):
            return False
        return bool(fold == FOLD_VERSION)

    def checkpoint(self, golem: str, time: float) -> GolemState | None:
        found = self.database.execute(
            f"""SELECT state FROM checkpoints WHERE {_GOLEM_IS} AND time <= :time
                ORDER BY time DESC, position DESC LIMIT 1""",
            {"golem": golem, "time": time},
        ).fetchall()
        try:
            return _read_state(found[0][0]) if found else None
        except (msgspec.DecodeError, TypeError):  # only a cache: the rows give the same
            return None

    def cues(
        self, golem: str, after: int, before: int, kinds: list[CueKind] | None, limit: int
    ) -> list[Cue]:
        """Newest first. Of those that began by `after`, only the last decision can have grown."""
        found = self.database.execute(
            f"""SELECT cue FROM cues WHERE {_GOLEM_IS} AND entry < :before AND position > :after
                AND entry >= coalesce((SELECT entry FROM cues WHERE {_GOLEM_IS} AND entry <= :after
                                       AND kind = 'decision' ORDER BY entry DESC LIMIT 1), :after)
                AND (:kinds IS NULL OR instr(:kinds, kind))
                ORDER BY entry DESC LIMIT :limit""",
            {
                "golem": golem,
                "after": after,
                "before": before,
                "kinds": None if kinds is None else " ".join(kinds),
                "limit": limit,
            },
        ).fetchall()
        return [_read_cue(cue) for (cue,) in found]
