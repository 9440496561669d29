"""Checkpoints and the table of cues. Both follow from the rows, and can be thrown away."""

import msgspec

from bardo_daemon.core.fold import FOLD_VERSION
from bardo_daemon.core.state import GolemState
from bardo_daemon.store.archive import fold_row, opening_state
from bardo_daemon.store.database import CACHE_TABLES
from bardo_daemon.store.log import Log
from bardo_proto.cues import Cue

CHECKPOINT_EVERY_EVENTS = 1000
_pack = msgspec.msgpack.Encoder().encode


def remember(log: Log, golem_id: int, state: GolemState, cue: Cue | None) -> None:
    """Call after each fold, in the transaction that holds its row."""
    if cue is not None:
        log.database.execute(
            "INSERT OR REPLACE INTO cues VALUES (?, ?, ?, ?, ?)",
            (golem_id, cue.entry, cue.position, cue.__struct_config__.tag, _pack(cue)),
        )
    if state.events % CHECKPOINT_EVERY_EVENTS == 0:
        log.database.execute(
            "INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?)",
            (golem_id, state.time, state.position, _pack(state)),
        )


def rebuild(log: Log) -> None:
    with log.database as database:
        database.execute("BEGIN")
        for table, columns in CACHE_TABLES.items():
            database.execute(f"DROP TABLE IF EXISTS {table}")
            database.execute(f"CREATE TABLE {table} {columns}")
        database.execute("INSERT INTO cache_version VALUES (?)", [FOLD_VERSION])
        for golem_id, golem in database.execute("SELECT id, name FROM golems").fetchall():
            state = opening_state(log, golem)
            remember(log, golem_id, state, state.speech.latest)
            for row in log.rows(golem, state.position):
                remember(log, golem_id, state, fold_row(state, row))
