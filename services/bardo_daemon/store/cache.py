"""Checkpoints and the table of cues. Both follow from the rows, and can be thrown away."""

import msgspec

from bardo_daemon.core.fold import FOLD_VERSION, fold
from bardo_daemon.core.state import GolemState
from bardo_daemon.store.archive import meaning_of, opening_state
from bardo_daemon.store.base_state import history_of
from bardo_daemon.store.database import CACHE_TABLES
from bardo_daemon.store.log import Log
from bardo_proto.cues import Cue
from bardo_proto.events import Decoded
from bardo_proto.wire import BaseState

CHECKPOINT_EVERY_EVENTS = 1000
_pack = msgspec.msgpack.Encoder().encode


class Indexer:
    """Folds rows and keeps the caches in step. Make one for each transaction, and flush it."""

    def __init__(self, log: Log) -> None:
        self._database = log.database
        self._cues: dict[tuple[int, int], Cue] = {}

    def open_with(self, golem_id: int, state: GolemState, base: BaseState) -> None:
        for cue in filter(None, [*history_of(base), state.speech.latest]):
            self._cues[golem_id, cue.entry] = cue

    def fold(
        self, golem_id: int, state: GolemState, position: int, time: float, decoded: Decoded | None
    ) -> Cue | None:
        if cue := fold(state, position, time, decoded):
            self._cues[golem_id, cue.entry] = cue
        if decoded and state.events % CHECKPOINT_EVERY_EVENTS == 0:
            self._database.execute(
                "INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?)",
                (golem_id, state.time, state.position, _pack(state)),
            )
            self.flush()
        return cue

    def flush(self) -> None:
        self._database.executemany(
            "INSERT OR REPLACE INTO cues VALUES (?, ?, ?, ?, ?)",
            [
                (*key, cue.position, cue.__struct_config__.tag, _pack(cue))
                for key, cue in self._cues.items()
            ],
        )
        self._cues.clear()


def forget_before(log: Log, golem_id: int, base: BaseState) -> None:
    """Call in the transaction that replaces a Golem's rows up to `base` with it."""
    kept_from = min((cue.entry for cue in history_of(base)), default=base.position + 1)
    log.database.execute("DELETE FROM cues WHERE golem = ? AND entry < ?", (golem_id, kept_from))
    log.database.execute(
        "DELETE FROM checkpoints WHERE golem = ? AND time < ?", (golem_id, base.time)
    )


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
            for row in log.rows(golem, state.position):
                indexer.fold(golem_id, state, row.position, row.time, meaning_of(row))
        indexer.flush()
