"""Checkpoints, cues and strips. They all follow from the rows, and can be thrown away."""

from collections import defaultdict

import msgspec

from bardo_daemon.core.fold import FOLD_VERSION, fold
from bardo_daemon.core.kinds import KIND_BITS, kind_of, notable_in, words_of
from bardo_daemon.core.sample import DEFAULT_SILENCE_S
from bardo_daemon.core.state import GolemState
from bardo_daemon.core.strip import Strip, standing_of, strip_of
from bardo_daemon.store.archive import opening_state, with_meanings
from bardo_daemon.store.base_state import history_of
from bardo_daemon.store.database import CACHE_TABLES
from bardo_daemon.store.log import Log
from bardo_daemon.store.packing import pack_state
from bardo_daemon.store.strips import Strips, StripWriter
from bardo_daemon.world import keeping
from bardo_proto.browsing import Notable
from bardo_proto.cues import Cue
from bardo_proto.events import Decoded
from bardo_proto.wire import BaseState

CHECKPOINT_EVERY_EVENTS = 1000
# The kinds of event that can change mood, vitality, phase or life.
_MOVING = frozenset(("mood", "clock", "turn"))
_pack = msgspec.msgpack.Encoder().encode


class Indexer:
    """Folds rows and keeps the caches in step. Flush it to commit; discard it to roll back."""

    def __init__(self, log: Log) -> None:
        self._database = log.database
        self._cues: dict[tuple[int, int], Cue] = {}
        self._strips: defaultdict[int, dict[int, Strip]] = defaultdict(dict)
        self._writer = StripWriter(log.database)

    def open_with(self, golem_id: int, state: GolemState, base: BaseState) -> None:
        for cue in filter(None, [*history_of(base), state.speech.latest]):
            self._cues[golem_id, cue.entry] = cue

    def fold(
        self,
        golem_id: int,
        state: GolemState,
        position: int,
        time: float,
        decoded: Decoded | None,
        raw: bytes,
    ) -> Cue | None:
        strips, tick = self._strips[golem_id], state.tick
        if time - state.time > DEFAULT_SILENCE_S and state.events:
            strips.setdefault(int(state.time), strip_of(state, 0)).holds |= Notable.GAP.value
        if cue := fold(state, position, time, decoded, raw):
            self._cues[golem_id, cue.entry] = cue
        kind = kind_of(decoded.event, cue) if decoded else "other"
        holds = KIND_BITS[kind] | notable_in(cue) if cue else KIND_BITS[kind]
        if strip := strips.get(second := int(time)):
            strip.last, strip.time, strip.holds = position, time, strip.holds | holds
            if kind in _MOVING or strip.standing.dead:
                strip.stand(standing_of(state))
        else:
            strip = strips[second] = strip_of(state, holds)
        if state.tick != tick:
            strip.count_ticks(state.tick, state.tick)
        if decoded and state.events % CHECKPOINT_EVERY_EVENTS == 0:
            self._database.execute(
                "INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?)",
                (golem_id, state.time, state.position, pack_state(state)),
            )
            self.flush()
        return cue

    def flush(self) -> None:
        self._database.executemany(
            "INSERT OR REPLACE INTO cues VALUES (?, ?, ?, ?, ?, ?)",
            [
                (*key, cue.position, cue.__struct_config__.tag, words_of(cue), _pack(cue))
                for key, cue in self._cues.items()
            ],
        )
        self._writer.add(self._strips)
        self._cues.clear()
        self._strips.clear()


def forget_before(log: Log, golem_id: int, base: BaseState) -> None:
    """Call in the transaction that replaces a Golem's rows up to `base` with it."""
    kept_from = min((cue.entry for cue in history_of(base)), default=base.position + 1)
    log.database.execute("DELETE FROM cues WHERE golem = ? AND entry < ?", (golem_id, kept_from))
    log.database.execute(
        "DELETE FROM checkpoints WHERE golem = ? AND time < ?", (golem_id, base.time)
    )
    Strips(log.database, golem_id).forget_before(base.time)


def rebuild(log: Log) -> None:
    with log.database as database:
        database.execute("BEGIN")
        for table, columns in CACHE_TABLES.items():
            database.execute(f"DROP TABLE IF EXISTS {table}")
            database.execute(f"CREATE TABLE {table} {columns}")
        database.execute("INSERT INTO cache_version VALUES (?)", [FOLD_VERSION])
        indexer = Indexer(log)
        for golem_id, golem in database.execute("SELECT id, name FROM golems").fetchall():
            state = opening_state(log, golem)
            for base in log.bases(golem):
                indexer.open_with(golem_id, state, base)
            for row, decoded in with_meanings(log.rows(golem, state.position)):
                indexer.fold(golem_id, state, row.position, row.time, decoded, row.raw)
        indexer.flush()
        keeping.rebuild(log)
