"""The one writer. Rows, watermarks and caches commit together, or not at all."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice, repeat
from operator import attrgetter
from typing import NamedTuple

import msgspec

from bardo_daemon.golem.state import GolemState, newborn
from bardo_daemon.ingest import cache_writer
from bardo_daemon.ingest.duplicates import DuplicateFinder
from bardo_daemon.ingest.redating import SLACK_S, Dates, InquiryBackoff, LateEvent, better_dates
from bardo_daemon.ingest.row_batch import RowBatch, Witness
from bardo_daemon.ingest.state_rollback import Undo
from bardo_daemon.runs.appraiser import Appraiser
from bardo_daemon.store.base_state import thaw
from bardo_daemon.store.history_reader import Archive, meaning_of
from bardo_daemon.store.inserting import StoredRow, insert_rows
from bardo_daemon.store.latest_states import DEFAULT_MOST_AWAKE
from bardo_daemon.store.log_reader import Log
from bardo_daemon.store.world_checkpoints import WorldCheckpointer
from bardo_daemon.store.world_seeking import forget_recent
from bardo_proto.errors import Refused
from bardo_proto.events import Decoded
from bardo_proto.events.runs import RunEvent
from bardo_proto.model.cues import Cue
from bardo_proto.wire import BaseState, Bookmark, Item, Row, SourceKind

MAX_COUNT = 2**62
_ROWS_PER_INSERT = 1000
_ROWS_HELD = 64
# Enough that a disk which takes it has room for more than one small commit.
_PROBE_BYTES = 64 << 10
_counts_of = attrgetter(
    "id", "watermark", "refused", "dropped", "late", "missing", "cursor", "recovered"
)


@dataclass
class Source:
    """A source holds the watermark, cursor and counts of one origin of events."""

    id: int
    kind: SourceKind
    watermark: int = 0
    refused: int = 0
    dropped: int = 0
    late: int = 0
    missing: int = 0
    cursor: str | None = None
    # These were counted as missing, and came after all.
    recovered: int = 0

    def count_missing(self, events: int) -> None:
        self.missing = min(self.missing + max(events, 0), MAX_COUNT)

    def count_recovered(self, events: int) -> None:
        events = min(events, self.missing)
        self.missing, self.recovered = (
            self.missing - events,
            min(self.recovered + events, MAX_COUNT),
        )


class Announcement(NamedTuple):
    """An announcement is a cue for viewers, with the position of the one before it."""

    golem: str
    previous: int
    cue: Cue


@dataclass(slots=True)
class _Held:
    """Rows that were appended one by one, and wait to be entered together."""

    source: Source
    row_batch: RowBatch
    first: int


class Recorder:
    """The recorder is the log's one writer. Rows, watermarks and caches commit together."""

    def __init__(
        self, log: Log, most_awake: int = DEFAULT_MOST_AWAKE, appraiser: Appraiser | None = None
    ) -> None:
        if not log.has_current_cache():
            cache_writer.rebuild(log)
        self.archive = Archive(log, most_awake)
        # Of the last row. During an import, a base state may stand further on.
        self.position = self.archive.position
        self.appraiser = appraiser or Appraiser()
        self._log = log
        self._database = log.database
        self._rows: list[StoredRow] = []
        self._held: _Held | None = None
        self._sources: dict[tuple[SourceKind, str], Source] = {}
        self._delays: dict[str, float] = {}
        self._undo = Undo(self.archive.heads)
        self._indexer = cache_writer.Indexer(log)
        self._golem_ids: dict[str, int] = {}
        self._checkpointer = WorldCheckpointer(log)
        self._duplicates = DuplicateFinder(log)
        self._patience: dict[str, InquiryBackoff] = {}
        self._has_redated = False
        # These go dormant when this transaction commits.
        self._leaving: set[str] = set()
        # It is told of each Golem that has gone dormant.
        self.on_dormant: Callable[[str], None] = lambda _: None
        # This counts the commits that changed the times of earlier rows.
        self.redatings = 0

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit as the block is left. After an error, memory is as the log has it again."""
        archive = self.archive
        before = archive.position, archive.last_event, archive.latest
        try:
            with self._database:
                self._database.execute("BEGIN IMMEDIATE")
                self._checkpointer.begin()
                yield
                self._flush()
                self._save_the_leaving()
                self._database.executemany(
                    """UPDATE sources SET watermark = ?2, refused = ?3, dropped = ?4, late = ?5,
                       missing = ?6, cursor = ?7, recovered = ?8 WHERE id = ?1""",
                    map(_counts_of, self._sources.values()),
                )
                self._database.executemany(
                    "UPDATE golems SET delay = ?2 WHERE name = ?1", self._delays.items()
                )
        except BaseException:
            archive.position, archive.last_event, archive.latest = before
            self._roll_back()
            raise
        else:
            self._undo.commit()
            self.redatings += self._has_redated
            for golem in self._leaving:
                self._forget(golem)
        finally:
            self._held = None
            self._has_redated = False
            self._leaving.clear()
            self._duplicates.settle()
            self._rows.clear()
            self._sources.clear()
            self._delays.clear()

    def put_to_rest(self, golems: Iterable[str]) -> None:
        """Save these Golems' heads and free their memory. Their next event or query wakes them."""
        with self.transaction():
            self._leaving.update(golems)

    def probe(self) -> None:
        """Raise sqlite3.Error unless the log can be written. It leaves nothing behind."""
        with self.transaction():
            self._database.execute(
                "INSERT INTO rows VALUES (-1, 0, 0, 0, 0, zeroblob(?))", [_PROBE_BYTES]
            )
            self._database.execute("DELETE FROM rows WHERE position = -1")
        # A log that was opened on a full disk could not be given its write-ahead log then.
        self._database.execute("PRAGMA journal_mode = WAL").fetchall()

    def watermark(self, kind: SourceKind, name: str) -> int:
        """Give the watermark as committed.

        This and `has_key` only read, so they work on a full disk.
        """
        found = self._database.execute(
            "SELECT watermark FROM sources WHERE kind = ? AND name = ?", (kind, name)
        ).fetchall()
        return int(found[0][0]) if found else 0

    def has_key(self, kind: SourceKind, key: str) -> bool:
        query = "SELECT 1 FROM seen_keys WHERE kind = ? AND key = ?"
        return bool(self._database.execute(query, (kind, key)).fetchall())

    def source(self, kind: SourceKind, name: str) -> Source:
        """Changes to it commit with this transaction."""
        if (kind, name) not in self._sources:
            self._database.execute(
                "INSERT OR IGNORE INTO sources (kind, name) VALUES (?, ?)", (kind, name)
            )
            [(id, *counts)] = self._database.execute(
                """SELECT id, watermark, refused, dropped, late, missing, cursor, recovered
                   FROM sources WHERE kind = ? AND name = ?""",
                (kind, name),
            )
            self._sources[kind, name] = Source(id, kind, *counts)
        return self._sources[kind, name]

    def claim(self, source: Source, key: str, ahead: int = 0) -> bool:
        """Reserve `key` for the row that will be stored `ahead` rows after the next one.

        Give False if another row has it. Sources that have no counter use this.
        """
        return bool(
            self._database.execute(
                "INSERT OR IGNORE INTO seen_keys VALUES (?, ?, ?)",
                (source.kind, key, self.position + 1 + ahead),
            ).rowcount
        )

    def append(
        self,
        source: Source,
        golem: str,
        time: float,
        arrival: float,
        raw: bytes,
        decoded: Decoded | None,
        position: int = 0,
    ) -> None:
        """Store one row, and fold it before the commit. Only an import names its position."""
        held = self._held
        if not (
            held
            and held.source is source
            and held.row_batch.golem == golem
            and position <= self.position + 1 < held.first + _ROWS_HELD
        ):
            self._enter_held()
            state = self._make_way(golem, time, position)
            held = self._held = _Held(source, RowBatch(golem, state.time), self.position + 1)
        held.row_batch.add(time, arrival, decoded, raw)
        self.position += 1

    def take(self, source: Source, golem: str, time: float, raw: bytes, decoded: Decoded) -> bool:
        """Store a file's event at the time that it states. Give False for a duplicate."""
        if not self.is_new(golem, decoded, raw, flushes=True):
            return False
        held = self._held
        is_held = held and held.row_batch.golem == golem
        head = None if is_held else self.archive.heads.get(golem)
        latest = held.row_batch.latest if held and is_held else head.time if head else 0.0
        if time < latest - SLACK_S:
            self.dispute(golem, LateEvent(source.id, time, None, True))
        if isinstance(decoded.event, RunEvent):
            for meaning, row in self.appraise(golem, decoded.event, time):
                self.append(source, golem, time, time, row, meaning)
        self.append(source, golem, time, time, raw, decoded)
        return True

    def appraise(self, golem: str, event: RunEvent, time: float) -> list[tuple[Decoded, bytes]]:
        """Give the rows that are to go ahead of this event."""
        self._enter_held()
        self._insert_rows()
        state = self.archive.heads.get(golem)
        return self.appraiser.rows_ahead_of(event, golem, state, self._indexer.runs, time)

    def is_new(self, golem: str, decoded: Decoded, raw: bytes, flushes: bool = False) -> bool:
        """Give False if the log holds this event. If it `flushes`, all earlier ones are entered."""
        if flushes and len(self._duplicates) >= _ROWS_PER_INSERT:
            self._flush()
            self._duplicates.settle()
        return self._duplicates.claim(golem, decoded, raw)

    def dispute(self, golem: str, late: LateEvent) -> bool:
        """Hear that the next row is dated well before its Golem's last.

        Give True if that proves earlier rows to have been dated ahead, which are then re-dated.
        """
        self._enter_held()
        patience = self._patience.setdefault(golem, InquiryBackoff())
        if not patience.is_due(self.archive.heads[golem].events):
            return False
        self._insert_rows()
        if dates := better_dates(self._log, self._id_of(golem), late):
            self.redate({golem: dates})
        return bool(dates)

    def redate(self, dates: dict[str, list[Dates]]) -> None:
        """Give each of these Golems' last rows new dates, and fold them again."""
        self._flush()
        self._has_redated = True
        self._log.note_all_saved(False)
        for golem, rows in dates.items():
            self._undo.before_redating(golem)
            self._patience.pop(golem, None)
            self._database.executemany(
                "UPDATE rows SET time = ?2, arrival = ?3 WHERE position = ?1", rows
            )
            head = cache_writer.refold_from(self.archive, self._indexer, golem, rows[0].position)
            self.archive.heads.put(head)
        self._checkpointer.forget_from(min(rows[0].position for rows in dates.values()))
        self._forget_old_dates()

    def extend(
        self, source: Source, row_batch: RowBatch, witness: Witness | None
    ) -> list[Announcement]:
        """Store and fold these rows, of which there is at least one."""
        self._enter_held()
        self._make_way(row_batch.golem, row_batch.times[0])
        first = self.position + 1
        self.position = self.position + len(row_batch.times)
        cues = self._enter(source, row_batch, first, witness)
        return [Announcement(row_batch.golem, previous, cue) for previous, cue in cues]

    def note_delays(self, delays_s: dict[str, float]) -> None:
        """Note how far Golems' timelines run behind our clock, which a restart must keep."""
        self._delays |= delays_s

    def restore(self, item: Item) -> None:
        """Take in a part of another log, exactly as it is."""
        if isinstance(item, Row):
            source = self.source(item.source_kind, item.source)
            times = item.time, item.arrival
            self.append(source, item.golem, *times, item.raw, meaning_of(item), item.position)
        elif isinstance(item, Bookmark):
            if item.golem not in self.archive.heads:
                raise Refused(f"a bookmark must come after the first row of {item.golem}")
            self._database.execute(
                "INSERT OR REPLACE INTO bookmarks VALUES (?, ?, ?, ?)",
                (self._id_of(item.golem), item.position, item.time, item.note),
            )
        elif item.golem in self.archive.heads:
            raise Refused(f"a base state must come before the other rows of {item.golem}")
        else:
            self._open_with(item)

    def _make_way(self, golem: str, time: float, position: int = 0) -> GolemState:
        """Give the Golem's head, and moves to just before the position of its next row."""
        state = self.archive.heads.get(golem) or self._bear(golem, newborn(golem, time))
        self.position = max(position - 1, self.position, state.position)
        return state

    def _enter_held(self) -> None:
        if held := self._held:
            self._held = None
            self._enter(held.source, held.row_batch, held.first, None)

    def _enter(
        self, source: Source, row_batch: RowBatch, first: int, witness: Witness | None
    ) -> list[tuple[int, Cue]]:
        golem = row_batch.golem
        times = row_batch.times
        arrivals = row_batch.arrivals
        state = self.archive.heads[golem]
        golem_id = self._id_of(golem)
        self._undo.note(row_batch, first)
        self.archive.heads.unsaved.add(golem)
        blobs = map(bytearray, row_batch.raws)
        self._rows += zip(count(first), repeat(golem_id), times, arrivals, repeat(source.id), blobs)
        if len(self._rows) >= _ROWS_PER_INSERT:
            self._insert_rows()
        cues = self._indexer.fold(golem_id, state, row_batch.rows_from(first), witness)
        self.archive.note(state)
        self._checkpointer.note(
            zip(count(first), repeat(golem), times, arrivals, row_batch.meanings)
        )
        return cues

    def _open_with(self, base: BaseState) -> None:
        state = self._bear(base.golem, thaw(base))
        golem_id = self._id_of(base.golem)
        self._database.execute(
            "INSERT INTO base_states VALUES (?, ?, ?, ?, ?, ?, ?)",
            (golem_id, *msgspec.structs.astuple(base)[1:]),
        )
        self._indexer.open_with(golem_id, state, base)

    def _bear(self, golem: str, state: GolemState) -> GolemState:
        self._undo.before(golem)
        added = self._database.execute("INSERT INTO golems (name) VALUES (?)", [golem])
        self._golem_ids[golem] = added.lastrowid or 0
        self.archive.heads.add(state)
        self.archive.note(state)
        return state

    def _id_of(self, golem: str) -> int:
        if golem not in self._golem_ids:
            self._golem_ids[golem] = self._log.id_of(golem)
        return self._golem_ids[golem]

    def _flush(self) -> None:
        self._enter_held()
        self._insert_rows()
        self._indexer.flush()

    def _save_the_leaving(self) -> None:
        heads = self.archive.heads
        self._leaving.update(islice(heads.awake, max(len(heads.awake) - heads.most_awake, 0)))
        for golem in self._leaving & heads.unsaved:
            self._indexer.save_head(self._id_of(golem), heads.awake[golem])
        if self._leaving and heads.unsaved <= self._leaving:
            self._log.note_all_saved(True)

    def _forget(self, golem: str) -> None:
        self.archive.heads.drop(golem)
        self._undo.forget(golem)
        self._duplicates.forget(golem)
        self._patience.pop(golem, None)
        self._indexer.forget(self._golem_ids.pop(golem, 0))
        self.on_dormant(golem)

    def _forget_old_dates(self) -> None:
        self.archive.forget_bounds()
        forget_recent(self._log)

    def _roll_back(self) -> None:
        """Restore memory without the log, which would need a disk that works."""
        for golem in self._undo.roll_back():
            self._golem_ids.pop(golem, None)
        self.position = self.archive.position
        self._indexer = cache_writer.Indexer(self._log)
        self._checkpointer.roll_back(self.position)
        if self._has_redated:
            self._checkpointer.reset()
            self._forget_old_dates()

    def _insert_rows(self) -> None:
        insert_rows(self._database, self._rows)
        self._rows.clear()
