"""A new log as one plain file, which appears whole or not at all."""

import contextlib
import os
import sqlite3
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from bardo_daemon.ingest import cache_writer
from bardo_daemon.store import database
from bardo_daemon.store.log_reader import Log
from bardo_proto.errors import BardoError
from bardo_proto.transport import file_sync
from bardo_proto.wire import Row

# Is told what share of a job is done.
Advance = Callable[[float], None]

_SIDECARS = ("wal", "shm", "journal", "reserve")


def within(advance: Advance, begin: float, end: float) -> Advance:
    return lambda share: advance(begin + (end - begin) * share)


def check_destination(path: Path, source: Path, force: bool) -> None:
    own = [source.resolve(), *(database.sidecar(source, suffix) for suffix in _SIDECARS)]
    if path.resolve() in own or (path.exists() and path.samefile(source)):
        raise BardoError(f"{path} is the log itself, and will not be overwritten")
    if path.exists() and not path.is_file():
        raise BardoError(f"{path} is not a regular file: name a file to make")
    if os.path.lexists(path) and not force:
        raise BardoError(f"{path} exists: add --force to replace it")
    if not path.parent.is_dir():
        raise BardoError(f"there is no folder {path.parent}")
    # SQLite would apply it to the new file.
    for beside in (database.sidecar(path, "wal"), database.sidecar(path, "journal")):
        if beside.exists():
            raise BardoError(f"{beside} is in the way: that log is in use, or was not closed")


@contextlib.contextmanager
def new_log(path: Path, source: Path, force: bool) -> Iterator[sqlite3.Connection]:
    check_destination(path, source, force)
    descriptor, name = tempfile.mkstemp(".partial", f".{path.name[:50]}.", path.parent)
    partial = Path(name)
    try:
        with contextlib.closing(database.open_new(partial)) as connection:
            yield connection
        file_sync.sync(descriptor)
        check_destination(path, source, force)
        partial.replace(path)
    finally:
        os.close(descriptor)
        partial.unlink(missing_ok=True)
    file_sync.sync_folder(path.parent)


def insert(
    connection: sqlite3.Connection,
    table: str,
    records: Sequence[Sequence[Any]],
    clash: str = "FAIL",
) -> None:
    """The records are of one format. An older one lacks the last columns, which take defaults."""
    if records:
        columns = [name for _, name, *_ in connection.execute(f"PRAGMA table_info({table})")]
        given = columns[: len(records[0])]
        marks = ", ".join("?" * len(given))
        connection.executemany(
            f"INSERT OR {clash} INTO {table} ({', '.join(given)}) VALUES ({marks})", records
        )


def count_rows(connection: sqlite3.Connection) -> int:
    [(rows,)] = connection.execute("SELECT count(*) FROM rows")
    return int(rows)


def drop_pruned_rows(connection: sqlite3.Connection) -> None:
    bases = connection.execute("SELECT golem, position FROM base_states").fetchall()
    connection.executemany("DELETE FROM rows WHERE golem = ? AND position <= ?", bases)


def refold(connection: sqlite3.Connection, advance: Advance) -> None:
    """Make the caches from the rows."""
    total = count_rows(connection)
    done = 0

    class Counted(Log):
        def page(self, golem: str | None, after: int, limit: int) -> list[Row]:
            nonlocal done
            rows = super().page(golem, after, limit)
            done += len(rows)
            advance(min(done / max(total, 1), 1))
            return rows

    cache_writer.rebuild(Counted(connection, "the log"))
