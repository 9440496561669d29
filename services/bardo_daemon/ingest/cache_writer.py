"""Checkpoints, heads, cues, strips and sequences follow from the rows, and can be thrown away."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import islice, takewhile

import msgspec

from bardo_daemon.golem.event_kinds import KIND_BITS, kind_of, kind_of_type, notable_in, words_of
from bardo_daemon.golem.fold import FOLD_VERSION, fold
from bardo_daemon.golem.snapshot_sampling import DEFAULT_SILENCE_S
from bardo_daemon.golem.state import GolemState
from bardo_daemon.golem.timeline_strip import Strip, standing_of, strip_of
from bardo_daemon.ingest.row_batch import Foldable, Witness
from bardo_daemon.store import run_tables, world_checkpoints
from bardo_daemon.store.base_state import history_of, thaw
from bardo_daemon.store.cache_encoding import pack_state
from bardo_daemon.store.database import CACHE_INDEXES, CACHE_TABLES
from bardo_daemon.store.golem_summary import summary_of
from bardo_daemon.store.history_reader import Archive, fold_row, opening_state, with_meanings
from bardo_daemon.store.log_reader import Log
from bardo_daemon.store.run_tables import RunTables
from bardo_daemon.store.timeline_strips import Strips, StripWriter
from bardo_proto.events import Decoded
from bardo_proto.events.runs import RunAppraisal, RunPrompt
from bardo_proto.events.traces import TraceSpan
from bardo_proto.model.cues import Cue
from bardo_proto.model.log_browsing import Notable
from bardo_proto.wire import BaseState

CHECKPOINT_EVERY_EVENTS = 1000
_PAGE = 64
# The kinds of event that can change mood, vitality, phase or life.
_MOVING = KIND_BITS["mood"] | KIND_BITS["clock"] | KIND_BITS["turn"]
_OTHER = KIND_BITS["other"]
_OF_RUNS = frozenset((RunAppraisal, RunPrompt, TraceSpan))
_pack = msgspec.msgpack.Encoder().encode


@cache
def _bits_of(event: type) -> int:
    return KIND_BITS[kind_of_type(event)]


class Indexer:
    """The indexer folds rows and keeps the caches in step. Flush it to commit, or discard it."""

    def __init__(self, log: Log) -> None:
        self._database = log.database
        self._cues: dict[tuple[int, int], Cue] = {}
        self._strips: defaultdict[int, dict[int, Strip]] = defaultdict(dict)
        self._writer = StripWriter(log.database)
        self._sequences: list[tuple[int, float, int, int]] = []
        self.runs = RunTables(log)

    def open_with(self, golem_id: int, state: GolemState, base: BaseState) -> None:
        for cue in filter(None, [*history_of(base), state.speech.latest]):
            self._cues[golem_id, cue.entry] = cue
        for run in state.work.runs:
            self.runs.put_run(golem_id, run)

    def fold(
        self,
        golem_id: int,
        state: GolemState,
        rows: Iterable[Foldable],
        witness: Witness | None = None,
    ) -> list[tuple[int, Cue]]:
        """Give each cue, after the position of the one before it."""
        strips = self._strips[golem_id]
        cues = []
        for position, time, decoded, raw in rows:
            tick = state.tick
            previous = state.last_cue
            if time - state.time > DEFAULT_SILENCE_S and state.events:
                strips.setdefault(int(state.time), strip_of(state, 0)).holds |= Notable.GAP.value
            cue = fold(state, position, time, decoded, raw)
            if decoded is None:
                holds = _OTHER
            elif cue is None:
                holds = _bits_of(type(decoded.event))
                if type(decoded.event) in _OF_RUNS:
                    self._note_run(golem_id, state, decoded)
            else:
                holds = KIND_BITS[kind_of(decoded.event, cue)] | notable_in(cue)
                self._cues[golem_id, cue.entry] = cue
                cues.append((previous, cue))
            if decoded and decoded.sequence is not None and decoded.time is not None:
                self._sequences.append((golem_id, decoded.time, decoded.sequence, position))
            if strip := strips.get(second := int(time)):
                strip.last = position
                strip.time = time
                strip.holds |= holds
                if holds & _MOVING or strip.standing.dead:
                    strip.stand(standing_of(state))
            else:
                strip = strips[second] = strip_of(state, holds)
            if state.tick != tick:
                strip.count_ticks(state.tick, state.tick)
            if witness:
                witness(state, decoded, raw)
            if state.events % CHECKPOINT_EVERY_EVENTS == 0 and decoded:
                self._checkpoint(golem_id, state)
                strips = self._strips[golem_id]
        return cues

    def _note_run(self, golem_id: int, state: GolemState, decoded: Decoded) -> None:
        event = decoded.event
        if isinstance(event, RunAppraisal):
            self.runs.note(golem_id, state, event)
        elif isinstance(event, RunPrompt):
            self.runs.note_prompt(golem_id, state, decoded.time)
        elif isinstance(event, TraceSpan) and event.node is None:
            self._database.execute(
                "REPLACE INTO old_spans VALUES (?, ?)", (golem_id, state.position)
            )

    def save_head(self, golem_id: int, state: GolemState) -> None:
        place = (golem_id, state.position)
        execute = self._database.execute
        execute("REPLACE INTO heads VALUES (?, ?, ?)", (*place, pack_state(state)))
        summary = state.last_event, _pack(summary_of(state)), state.has_own_row
        counts = state.events, state.clamped
        execute("REPLACE INTO summaries VALUES (?, ?, ?, ?, ?, ?, ?)", (*place, *summary, *counts))

    def forget(self, golem_id: int) -> None:
        """Free what is held in memory for a Golem, which must have been flushed."""
        self._writer.forget(golem_id)

    def rewind(self, golem_id: int, state: GolemState, second: int) -> None:
        """Take back what follows `state`, which has a Golem's rows from before `second`."""
        self.flush()
        self.forget(golem_id)
        after = golem_id, state.position
        self._database.execute("DELETE FROM checkpoints WHERE golem = ? AND position > ?", after)
        self._database.execute("DELETE FROM cues WHERE golem = ? AND entry > ?", after)
        if latest := state.speech.latest:  # later rows may have added to it
            self._cues[golem_id, latest.entry] = latest
        Strips(self._database, golem_id).forget_from(second)
        # It saves folding as far again if more rows are re-dated.
        self.save_head(golem_id, state)

    def _checkpoint(self, golem_id: int, state: GolemState) -> None:
        self._database.execute(
            "INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?)",
            (golem_id, state.time, state.position, pack_state(state)),
        )
        self.flush()

    def flush(self) -> None:
        self._database.executemany(
            "INSERT OR REPLACE INTO cues VALUES (?, ?, ?, ?, ?, ?)",
            [
                (*key, cue.position, cue.__struct_config__.tag, words_of(cue), _pack(cue))
                for key, cue in self._cues.items()
            ],
        )
        self._writer.add({golem: strips for golem, strips in self._strips.items() if strips})
        self._database.executemany(
            "INSERT OR IGNORE INTO sequences VALUES (?, ?, ?, ?)", self._sequences
        )
        self._cues.clear()
        self._strips.clear()
        self._sequences.clear()


def forget_before(log: Log, golem_id: int, base: BaseState) -> None:
    """Call in the transaction that replaces a Golem's rows up to `base` with it."""
    kept_from = min((cue.entry for cue in history_of(base)), default=base.position + 1)
    log.database.execute("DELETE FROM cues WHERE golem = ? AND entry < ?", (golem_id, kept_from))
    log.database.execute(
        "DELETE FROM checkpoints WHERE golem = ? AND time < ?", (golem_id, base.time)
    )
    log.database.execute(
        "DELETE FROM sequences WHERE golem = ? AND stamp <= ? AND position <= ?",
        (golem_id, base.time, base.position),
    )
    Strips(log.database, golem_id).forget_before(base.time)
    run_tables.forget_before(log, golem_id, base.position, thaw(base).work.runs)


def refold_from(archive: Archive, indexer: Indexer, golem: str, position: int) -> GolemState:
    """Mend the caches of a Golem whose rows have new times from `position` on. Give its head."""
    log = archive.log
    golem_id = log.id_of(golem)
    # A strip holds a whole second, and the one before the first new time may hold a gap too.
    before = next(log.walk(golem, position - 1, backward=True), None)
    second = int(before.time if before else log.bounds(golem)[0])
    state = archive.last_checkpoint(golem, math.nextafter(second, -1), position - 1)
    for row in takewhile(lambda row: row.time < second, log.rows(golem, state.position)):
        fold_row(state, row)
    indexer.rewind(golem_id, state, second)
    _index_the_rest(log, indexer, golem_id, state)
    return state


def _index_the_rest(log: Log, indexer: Indexer, golem_id: int, state: GolemState) -> None:
    rows = with_meanings(log.rows(state.golem, state.position))
    while page := [(row.position, row.time, said, row.raw) for row, said in islice(rows, _PAGE)]:
        indexer.fold(golem_id, state, page)


def set_indexes(log: Log, are_wanted: bool) -> None:
    for index, columns in CACHE_INDEXES.items():
        create = f"CREATE INDEX IF NOT EXISTS {index} ON {columns}"
        log.database.execute(create if are_wanted else f"DROP INDEX IF EXISTS {index}")


def rebuild(log: Log) -> None:
    with log.database as database:
        database.execute("BEGIN")
        for table, columns in CACHE_TABLES.items():
            database.execute(f"DROP TABLE IF EXISTS {table}")
            database.execute(f"CREATE TABLE {table} {columns}")
        set_indexes(log, are_wanted=True)
        database.execute("INSERT INTO cache_version VALUES (?, NULL)", [FOLD_VERSION])
        indexer = Indexer(log)
        for golem_id, golem in database.execute("SELECT id, name FROM golems").fetchall():
            state = opening_state(log, golem)
            for base in log.bases(golem):
                indexer.open_with(golem_id, state, base)
            _index_the_rest(log, indexer, golem_id, state)
            indexer.save_head(golem_id, state)
            indexer.flush()
            indexer.forget(golem_id)
        world_checkpoints.rebuild(log)
        log.note_all_saved(True)
