"""Reading the log's tables, a short page at a time: a held read would make the WAL grow."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

import msgspec

from bardo_daemon.golem.fold import FOLD_VERSION
from bardo_daemon.golem.state import GolemState
from bardo_daemon.store.cache_encoding import cache_reader, read_state
from bardo_daemon.store.database import FORMAT_VERSION, HAS_LOSSES, format_of
from bardo_daemon.store.golem_summary import HeadSummary
from bardo_daemon.store.timeline_strips import Strips
from bardo_proto.model.cues import Cue, CueKind, Decision
from bardo_proto.wire import MAX_BATCH_BYTES, BaseState, Bookmark, Row

_GOLEM_IS = "golem = (SELECT id FROM golems WHERE name = :golem)"
_IS_NAMED = "name IN (SELECT value FROM json_each(?))"
_LAST_POSITION = 2**63 - 1
_IS_LATEST = """summaries.position >= coalesce(
    (SELECT max(position) FROM rows WHERE rows.golem = golems.id),
    (SELECT position FROM base_states WHERE base_states.golem = golems.id))"""
_END = "(SELECT coalesce(max(position), 0) FROM rows) || ' ' || (SELECT max(id) FROM golems)"
_read_cue = cache_reader(Cue)
_read_summary = msgspec.msgpack.Decoder(HeadSummary).decode
_T = TypeVar("_T")


class Losses(NamedTuple):
    """These count the events that a log did not store, or stored late."""

    refused: int
    dropped: int
    late: int
    missing: int


class GolemBounds(NamedTuple):
    """These say where a Golem's log starts, how far it runs at least, and its clock's delay."""

    start: float
    until: float
    delay: float | None


class Log:
    """The log reads rows, base states and bookmarks in any format, and the rest in the newest."""

    def __init__(self, database: sqlite3.Connection, name: str) -> None:
        self.database = database
        self.name = name

    def golems(self) -> list[str]:
        return [name for (name,) in self.database.execute("SELECT name FROM golems")]

    def count_golems(self) -> int:
        [(count,)] = self.database.execute("SELECT count(*) FROM golems")
        return int(count)

    def id_of(self, golem: str) -> int:
        """Give 0 for one that was never stored, as can happen while the disk is full."""
        [(found,)] = self.database.execute("SELECT max(id) FROM golems WHERE name = ?", [golem])
        return int(found or 0)

    def strips(self, golem: str) -> Strips:
        return Strips(self.database, self.id_of(golem))

    def delay(self, golem: str) -> float | None:
        [(found,)] = self.database.execute("SELECT max(delay) FROM golems WHERE name = ?", [golem])
        return None if found is None else float(found)

    def bounds(self, golem: str) -> tuple[float, float]:
        """Give the time at which a Golem's log starts, and one before which it does not end."""
        if bases := self.bases(golem):
            return bases[0].time, bases[0].until or bases[0].time
        query = f"SELECT time FROM rows WHERE {_GOLEM_IS} ORDER BY position LIMIT 1"
        [(time,)] = self.database.execute(query, {"golem": golem})
        return time, time

    def timelines(self, golems: Iterable[str]) -> dict[str, GolemBounds]:
        """Give what `bounds` and `delay` do, for many Golems at once."""
        found = self.database.execute(
            f"""SELECT name, coalesce(base_states.time, (SELECT time FROM rows
                    WHERE rows.golem = id ORDER BY position LIMIT 1)), until, delay FROM golems
                LEFT JOIN base_states ON base_states.golem = id WHERE {_IS_NAMED}""",
            [_as_json(golems)],
        )
        return {name: GolemBounds(at, until or at, delay) for name, at, until, delay in found}

    def losses(self) -> Losses:
        totals = ", ".join(f"total({name})" for name in Losses._fields)
        [found] = self.database.execute(f"SELECT {totals} FROM sources WHERE {HAS_LOSSES}")
        return Losses(*(int(min(total, 2**62)) for total in found))

    def recovered(self) -> int:
        """Count the events that were taken for missing, and came after all."""
        [(total,)] = self.database.execute(
            "SELECT total(recovered) FROM sources WHERE recovered > 0"
        )
        return int(min(total, 2**62))

    def cursor(self, kind: str, name: str) -> str | None:
        """Say where a source was when its last event was stored."""
        found = self.database.execute(
            "SELECT cursor FROM sources WHERE kind = ? AND name = ?", (kind, name)
        ).fetchall()
        return str(found[0][0]) if found and found[0][0] is not None else None

    def cursors(self, kind: str) -> dict[str, str]:
        query = "SELECT name, cursor FROM sources WHERE kind = ? AND cursor NOT NULL"
        return dict(self.database.execute(query, [kind]))

    def page(self, golem: str | None, after: int, limit: int) -> list[Row]:
        return self._page(golem, after + 1, _LAST_POSITION, False, limit)

    def rows(self, golem: str, after: int) -> Iterator[Row]:
        return self.walk(golem, after + 1, backward=False)

    def walk(
        self, golem: str, start: int, backward: bool, stop: int | None = None
    ) -> Iterator[Row]:
        """Walk from position `start` to `stop`, both included.

        Pages grow, as most walks are short.
        """
        low, high = (
            (stop or 0, start) if backward else (start, _LAST_POSITION if stop is None else stop)
        )
        limit = 4
        while page := self._page(golem, low, high, backward, limit):
            yield from page
            low, high = (low, page[-1].position - 1) if backward else (page[-1].position + 1, high)
            limit = min(4 * limit, 256)

    def _page(
        self, golem: str | None, low: int, high: int, backward: bool, limit: int
    ) -> list[Row]:
        cursor = self.database.execute(
            f"""SELECT position, golems.name, time, arrival, kind, sources.name, raw FROM rows
                CROSS JOIN golems ON golems.id = golem CROSS JOIN sources ON sources.id = source
                WHERE position BETWEEN :low AND :high {"" if golem is None else f"AND {_GOLEM_IS}"}
                ORDER BY position {"DESC" if backward else ""} LIMIT :limit""",
            {"golem": golem, "low": low, "high": high, "limit": limit},
        )
        rows = []
        size = 0
        for columns in cursor:
            rows.append(Row(*columns))
            size += len(rows[-1].raw)
            if size >= MAX_BATCH_BYTES:
                break
        cursor.close()
        return rows

    def bases(self, golem: str | None) -> list[BaseState]:
        found = self.database.execute(
            """SELECT name, base_states.* FROM base_states
               JOIN golems ON golems.id = golem WHERE name = coalesce(?, name)""",
            [golem],
        )
        return [BaseState(name, *columns) for name, _, *columns in found]

    def bookmarks(self, golem: str | None) -> list[Bookmark]:
        if format_of(self.database) < 2:
            return []
        found = self.database.execute(
            """SELECT name, position, time, note FROM bookmarks JOIN golems ON golems.id = golem
               WHERE name = coalesce(?, name) ORDER BY position""",
            [golem],
        )
        return [Bookmark(*columns) for columns in found]

    def has_current_cache(self) -> bool:
        try:
            [(fold, *_)] = self.database.execute(
                """SELECT fold, (SELECT 1 FROM checkpoints), (SELECT words FROM cues),
                          (SELECT 1 FROM strips), (SELECT 1 FROM world_checkpoints),
                          (SELECT 1 FROM heads), (SELECT 1 FROM summaries),
                          (SELECT 1 FROM sequences), (SELECT 1 FROM runs), (SELECT 1 FROM calls),
                          (SELECT 1 FROM old_spans), (SELECT 1 FROM moments)
                   FROM cache_version"""
            )
        except (sqlite3.OperationalError, ValueError):
            return False
        return (fold, format_of(self.database)) == (FOLD_VERSION, FORMAT_VERSION)

    def checkpoint(self, golem: str, time: float, through: int) -> GolemState | None:
        found = self.database.execute(
            f"""SELECT state FROM checkpoints WHERE {_GOLEM_IS} AND time <= :time
                AND position <= :through ORDER BY time DESC, position DESC LIMIT 1""",
            {"golem": golem, "time": time, "through": through},
        ).fetchall()
        return _if_readable(read_state, found[0][0]) if found else None

    def saved_head(self, golem: str, through: int) -> GolemState | None:
        """Give the state in which a Golem last went dormant. It may have had rows since."""
        query = f"SELECT state FROM heads WHERE {_GOLEM_IS} AND position <= :through"
        found = self.database.execute(query, {"golem": golem, "through": through}).fetchall()
        return _if_readable(read_state, found[0][0]) if found else None

    def saved_summaries(self) -> Iterator[tuple[str, HeadSummary | None]]:
        """Give every Golem, with the summary of its saved head if that is its latest state."""
        after = -1
        while page := self.database.execute(
            f"""SELECT id, name, CASE WHEN {_IS_LATEST} THEN summary END FROM golems
                LEFT JOIN summaries ON summaries.golem = id WHERE id > ? ORDER BY id LIMIT 128""",
            [after],
        ).fetchall():
            yield from ((name, _if_readable(_read_summary, packed)) for _, name, packed in page)
            after = page[-1][0]

    def summaries_of(self, golems: Iterable[str]) -> dict[str, HeadSummary | None]:
        """Do as `saved_summaries` does, for those of these that exist."""
        found = self.database.execute(
            f"""SELECT name, CASE WHEN {_IS_LATEST} THEN summary END FROM golems
                LEFT JOIN summaries ON summaries.golem = id WHERE {_IS_NAMED}""",
            [_as_json(golems)],
        )
        return {name: _if_readable(_read_summary, packed) for name, packed in found}

    def summaries_with_own_rows(self, limit: int) -> list[HeadSummary]:
        """Give the Golems heard last that the roster lists for themselves."""
        found = self.database.execute(
            "SELECT summary FROM summaries WHERE has_own_row ORDER BY last_event DESC LIMIT ?",
            [limit],
        ).fetchall()
        return [*filter(None, (_if_readable(_read_summary, packed) for (packed,) in found))]

    def unsaved_golems(self) -> list[str]:
        """Name those whose latest state is not saved, as when a daemon runs or was killed."""
        if self.database.execute(
            f"SELECT 1 FROM cache_version WHERE all_saved = {_END}"
        ).fetchall():
            return []
        query = f"""SELECT name FROM golems LEFT JOIN summaries ON summaries.golem = id
                    WHERE ({_IS_LATEST}) IS NOT TRUE"""
        return [name for (name,) in self.database.execute(query)]

    def note_all_saved(self, is_so: bool) -> None:
        """Spare the next start a look at every Golem, unless a row or a Golem is added first."""
        self.database.execute(f"UPDATE cache_version SET all_saved = iif(?, {_END}, NULL)", [is_so])

    def saved_counts(self, but_for: Iterable[str]) -> tuple[int, int]:
        """Count the events and the clamped values of all Golems but some."""
        sums = "SELECT total(events), total(clamped) FROM summaries"
        [every] = self.database.execute(sums)
        [some] = self.database.execute(
            f"{sums} JOIN golems ON id = golem WHERE {_IS_NAMED}",
            [_as_json(but_for)],
        )
        return int(every[0] - some[0]), int(every[1] - some[1])

    def heard_last(self, limit: int) -> list[str]:
        """Name the saved Golems that were stored last, and the transcripts written last."""
        stored = "summaries JOIN golems ON id = golem ORDER BY last_event DESC"
        written = (
            "runs JOIN golems ON golems.id = golem WHERE client NOT NULL ORDER BY heard_at DESC"
        )
        queries = (f"SELECT name FROM {rows} LIMIT ?" for rows in (stored, written))
        return [name for query in queries for (name,) in self.database.execute(query, [limit])]

    def last_saved(self) -> tuple[int, int, str | None]:
        """Give the saved heads' last position, their last event's, and whose event that is."""
        [(position,)] = self.database.execute("SELECT coalesce(max(position), 0) FROM summaries")
        found = self.database.execute(
            """SELECT last_event, name FROM summaries JOIN golems ON id = golem
               WHERE last_event = (SELECT max(last_event) FROM summaries) ORDER BY id LIMIT 1"""
        ).fetchall()
        return (position, *found[0]) if found else (0, 0, None)

    def cues_between(self, golem: str, first: int, last: int) -> list[Cue]:
        found = self.database.execute(
            f"SELECT cue FROM cues WHERE {_GOLEM_IS} AND entry BETWEEN :first AND :last",
            {"golem": golem, "first": first, "last": last},
        ).fetchall()
        return [_read_cue(cue) for (cue,) in found]

    def decision_by(self, golem: str, position: int) -> Decision | None:
        """Give the last one to have begun by then, as it ended."""
        found = self.cues(golem, 0, position + 1, ["decision"], 1)
        return found[0] if found and isinstance(found[0], Decision) else None

    def cues(
        self, golem: str, after: int, before: int, kinds: list[CueKind] | None, limit: int
    ) -> list[Cue]:
        """Yield the cues, newest first.

        Of those that began by `after`, only the last decision can have grown.
        """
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


def _as_json(names: Iterable[str]) -> str:
    return msgspec.json.encode([*names]).decode()


def _if_readable(read: Callable[[bytes], _T], packed: bytes) -> _T | None:
    try:
        return read(packed)
    except (msgspec.DecodeError, TypeError):  # only a cache: the rows give the same
        return None
