"""The tables of runs and calls are caches, which follow from the rows of the appraisal."""

import contextlib
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

import msgspec

from bardo_daemon.common.recently_used import RecentlyUsed
from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.state import GolemState
from bardo_daemon.runs.appraisal_settings import REMEMBERED_CALLS
from bardo_daemon.runs.call_records import CallRecord
from bardo_daemon.runs.feelings import pleasure_of
from bardo_daemon.store.cache_encoding import cache_reader
from bardo_daemon.store.history_reader import meaning_of
from bardo_daemon.store.log_reader import Log
from bardo_daemon.store.run_moments import MomentWriter
from bardo_proto.events.runs import CallEvent, RunAppraisal
from bardo_proto.model.runs import Run
from bardo_proto.wire import GetRuns

_RUNS_IN_MEMORY = 256
# An event follows its appraisal at once, or after that of the run that its call has left.
_ROWS_TO_EVENT = 3
_GOLEM_IS = "golem = (SELECT id FROM golems WHERE name = ?)"
_CALL_IS = "run = ? AND turn = ? AND id = ?"
_pack = msgspec.msgpack.Encoder().encode
read_run = cache_reader(Run)
read_record = cache_reader(CallRecord)
_Key = tuple[str, str]


class StoredCall(NamedTuple):
    """This is a call's record, and the appraisals after which its events' text stands."""

    record: CallRecord
    positions: tuple[int | None, ...]
    cursor: tuple[float, int]


class RunTables:
    """This reads and writes both tables. While the log cannot be written it only remembers."""

    def __init__(self, log: Log, writes: bool = True) -> None:
        self._log = log
        self._writes = writes
        self._moments = MomentWriter(log)
        self._moved: tuple[str, str] | None = None
        self._calls = RecentlyUsed[_Key, dict[_Key, CallRecord]](_RUNS_IN_MEMORY, self._load)

    def run(self, golem: str, id: str) -> Run | None:
        found = self._execute(f"SELECT run FROM runs WHERE {_GOLEM_IS} AND id = ?", golem, id)
        return read_run(found[0][0]) if found else None

    def call(self, golem: str, run: str, key: _Key) -> CallRecord | None:
        calls = self._calls.use((golem, run))
        if key in calls or len(calls) < REMEMBERED_CALLS // 2:
            return calls.get(key)
        query = f"SELECT record FROM calls WHERE {_GOLEM_IS} AND {_CALL_IS}"
        found = self._execute(query, golem, run, *key)
        return read_record(found[0][0]) if found else None

    def recent(self, golem: str, run: str) -> Sequence[CallRecord]:
        return [call for call in self._calls.use((golem, run)).values() if call.outcome != "open"]

    def opening_input(self, golem: str, run: str, key: _Key) -> object:
        query = f"SELECT opened FROM calls WHERE {_GOLEM_IS} AND {_CALL_IS}"
        found = self._execute(query, golem, run, *key)
        event = event_after(self._log, golem, found[0][0]) if found else None
        return event and event.input

    def note(self, golem_id: int, state: GolemState, event: RunAppraisal) -> None:
        """Take in an appraisal that has just been folded."""
        id = safe_labels.phrase(event.run) or ""
        if run := state.work.get(id):
            self.put_run(golem_id, run)
        elif event.changes is None:
            self._write("DELETE FROM runs WHERE golem = ? AND id = ?", golem_id, id)
        if self._writes:
            self._note_moments(golem_id, id, run, event)
        with contextlib.suppress(msgspec.ValidationError, OverflowError):
            if event.call and run:
                self._note_call(golem_id, state, id, msgspec.convert(event.call, CallRecord), event)

    def note_prompt(self, golem_id: int, state: GolemState, stated: float | None) -> None:
        """Take in a prompt that has just been folded. A span's may come after later events."""
        if state.work.runs:
            time = min(stated or state.time, state.time)
            self._moments.note_prompt(golem_id, state.work.runs[-1], time, state.position)

    def _note_moments(self, golem_id: int, id: str, run: Run | None, event: RunAppraisal) -> None:
        if run:
            self._moments.note_change(golem_id, run, event.was)
        elif event.changes is None:
            if self._moved and self._moved[0] == id:
                self._moments.move(golem_id, *self._moved)
            self._moments.remove(golem_id, id)
        self._moved = (event.moved_from, id) if event.moved_from else None

    def put_run(self, golem_id: int, run: Run) -> None:
        self._write(
            """INSERT INTO runs
               VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, NULL, NULL)
               ON CONFLICT (golem, id) DO UPDATE SET started = ?3, heard_at = ?4, position = ?5,
               run = ?6, ended = ?7, client = ?8, sign = ?9, project = ?10, usd = ?11,
               context = ?12, words = ?13""",
            *(golem_id, run.id, run.started, run.heard_at, run.position, _pack(run)),
            *(run.ended, run.client, run.sign, run.project, run.cost_usd),
            *(context_share(run), words_of(run)),
        )

    def _note_call(
        self, golem_id: int, state: GolemState, run: str, call: CallRecord, event: RunAppraisal
    ) -> None:
        packed = _pack(call)
        calls = self._calls.use((state.golem, run))
        where = f"WHERE golem = ? AND {_CALL_IS}"
        if event.action != "amend":
            calls.pop(call.key, None)
        if event.action == "withdraw":
            self._write(f"DELETE FROM calls {where}", golem_id, run, *call.key)
            return
        if event.moved_from:
            self._calls.use((state.golem, event.moved_from)).pop(call.key, None)
            moving = f"UPDATE OR REPLACE calls SET run = ? {where}"
            self._write(moving, run, golem_id, event.moved_from, *call.key)
        if event.action != "amend" or call.key in calls:
            calls[call.key] = call
        if len(calls) > REMEMBERED_CALLS:
            del calls[next(iter(calls))]
        column = {"open": "opened", "close": "closed"}.get(event.action or "", "amended")
        is_reordered = event.action != "amend"
        tool_s = call.seconds if call.is_action else None
        self._write(
            f"""INSERT INTO calls (golem, run, turn, id, started, record, position, first, {column},
                                   failed, tool_s, pleasure)
                VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7, ?7, ?9, ?10, ?11)
                ON CONFLICT (golem, run, id, turn)
                DO UPDATE SET started = ?5, record = ?6, position = iif(?8, ?7, position),
                failed = ?9, tool_s = ?10, pleasure = iif(?8, ?11, pleasure),
                {column} = {"coalesce(amended, ?7)" if column == "amended" else "?7"}""",
            *(golem_id, run, *call.key, call.started, packed, state.position, is_reordered),
            *(call.has_failed, tool_s, pleasure_of(state.work.runs[-1])),
        )
        if tool_s is not None:
            self._write(
                """UPDATE runs SET slowest = ?1, slowest_s = ?2
                   WHERE golem = ?3 AND id = ?4 AND ?2 > coalesce(slowest_s, -1)""",
                *(call.name, tool_s, golem_id, run),
            )

    def _load(self, key: _Key) -> dict[_Key, CallRecord]:
        found = self._execute(
            f"""SELECT position, record FROM calls WHERE {_GOLEM_IS} AND run = ?
                ORDER BY started DESC LIMIT ?""",
            *(*key, REMEMBERED_CALLS),
        )
        records = (read_record(packed) for _, packed in sorted(found, key=itemgetter(0)))
        return {record.key: record for record in records}

    def _execute(self, query: str, *values: object) -> list[sqlite3.Row]:
        return self._log.database.execute(query, values).fetchall()

    def _write(self, query: str, *values: object) -> None:
        if self._writes:
            self._execute(query, *values)


def context_share(run: Run) -> float | None:
    context = run.context
    return context.used / context.window if context and context.window else None


def words_of(run: Run) -> str:
    """Give what the roster's filter looks through, besides the Golem's name and the status."""
    return " ".join(
        filter(None, [run.id, run.title, run.project, run.client, run.last_error])
    ).lower()


def event_after(log: Log, golem: str, position: int | None) -> CallEvent | None:
    """Find the call's event that the appraisal at this position went ahead of."""
    for row in islice(log.rows(golem, position) if position else (), _ROWS_TO_EVENT):
        if (decoded := meaning_of(row)) and isinstance(decoded.event, CallEvent):
            return decoded.event
    return None


def listed_runs(
    log: Log, query: GetRuns, after: tuple[float, int] | None, limit: int
) -> list[tuple[str, Run, tuple[float, int]]]:
    """Give a page of runs, newest first, each with its Golem and its cursor."""
    found = log.database.execute(
        """SELECT name, run, started, first FROM runs JOIN golems ON golems.id = golem
           WHERE name = coalesce(?, name) AND heard_at >= ? AND (started, first) < (?, ?)
           AND (ended IS NULL OR NOT ?) ORDER BY started DESC, first DESC LIMIT ?""",
        (query.golem, query.since or 0.0, *(after or (float("inf"), 0)), query.open_only, limit),
    ).fetchall()
    return [(name, read_run(packed), (started, id)) for name, packed, started, id in found]


def latest_transcript(log: Log) -> str | None:
    """Name the Golem whose transcript was written to last, whenever that was read."""
    found = log.database.execute(
        """SELECT name FROM runs JOIN golems ON golems.id = golem WHERE client NOT NULL
           ORDER BY heard_at DESC LIMIT 1"""
    ).fetchall()
    return found[0][0] if found else None


def listed_calls(
    log: Log, golem: str, run: str, after: tuple[float, int] | None, limit: int
) -> Iterator[StoredCall]:
    found = log.database.execute(
        f"""SELECT record, started, first, opened, closed, amended FROM calls
            WHERE {_GOLEM_IS} AND run = ? AND (started, first) > (?, ?)
            ORDER BY started, first LIMIT ?""",
        (golem, run, *(after or (-1.0, 0)), limit),
    ).fetchall()
    for packed, started, id, *positions in found:
        yield StoredCall(read_record(packed), tuple(positions), (started, id))


def forget_before(log: Log, golem_id: int, position: int, kept: Sequence[Run]) -> None:
    """Drop what a pruned Golem's rows and base state no longer tell of."""
    execute = log.database.execute
    where = "WHERE golem = ? AND position <= ?"
    execute(f"DELETE FROM calls {where}", (golem_id, position))
    execute(f"DELETE FROM moments {where}", (golem_id, position))
    spared = msgspec.json.encode([run.id for run in kept]).decode()
    execute(
        f"DELETE FROM runs {where} AND id NOT IN (SELECT value FROM json_each(?))",
        (golem_id, position, spared),
    )
