"""Copying a log while it is written and pruned.

SQLite's own backup either starts over at each write or holds one read throughout, and a held read
makes the WAL grow. A row's event never changes, so rows can be copied in many short reads.
"""

import contextlib
import sqlite3
from pathlib import Path
from typing import Any

from bardo_daemon.repair import new_file
from bardo_daemon.repair.new_file import Advance, insert, within
from bardo_daemon.retention.stale_key_cleanup import key_pages
from bardo_daemon.store import database
from bardo_proto.errors import BardoError
from bardo_proto.wire import MAX_BATCH_BYTES, MAX_PAGE

_MOVE_BACK = "UPDATE rows SET time = ?2, arrival = min(arrival, ?2) WHERE golem = ?1 AND time > ?2"


def back_up(path: Path, to: Path, force: bool, advance: Advance) -> int:
    """Copy the log as it is now. Give the number of rows."""
    with (
        contextlib.closing(database.open_for_reading(path)) as source,
        new_file.new_log(to, path, force) as copy,
    ):
        try:
            with database.transaction(copy):
                _copy(source, copy, within(advance, 0, 0.3))
            if dangling_rows(copy):
                raise BardoError(f"{path} has rows of no known Golem or source: {database.ADVICE}")
            new_file.refold(copy, within(advance, 0.3, 1))
        except sqlite3.Error as error:
            raise BardoError(f"cannot back {path} up to {to}: {database.cause_of(error)}") from None
        return new_file.count_rows(copy)


def dangling_rows(connection: sqlite3.Connection) -> int:
    [(rows,)] = connection.execute(
        """SELECT count(*) FROM rows WHERE golem NOT IN (SELECT id FROM golems)
           OR source NOT IN (SELECT id FROM sources)"""
    )
    return int(rows)


def _copy(source: sqlite3.Connection, copy: sqlite3.Connection, advance: Advance) -> None:
    tables = ["golems", "sources", "base_states", "bookmarks"]
    if database.format_of(source) < 2:
        tables.remove("bookmarks")
    # One read, so that watermarks and cursors are those of the last row.
    with database.transaction(source):
        small = {table: source.execute(f"SELECT * FROM {table}").fetchall() for table in tables}
        [(first, last)] = source.execute(
            "SELECT (SELECT min(position) FROM rows), (SELECT max(position) FROM rows)"
        )
    for table, records in small.items():
        insert(copy, table, records)
    opened_at = {golem: 0 for golem, *_ in small["golems"]}
    opened_at |= {golem: position for golem, position, *_ in small["base_states"]}
    latest: dict[int, float] = {}
    after = -1
    while last is not None and after < last:
        with database.transaction(source):
            rows = _page(source, after, last)
            # Where pruning has overtaken us, the copy must open where the log now does.
            bases = [
                source.execute("SELECT * FROM base_states WHERE golem = ?", [golem]).fetchone()
                for golem, at in source.execute("SELECT golem, position FROM base_states")
                if at > max(after, opened_at.get(golem, at))
            ]
        insert(copy, "base_states", bases, "REPLACE")
        insert(copy, "rows", rows)
        for _, golem, time, *_ in rows:
            if time < latest.get(golem, time):  # rows were re-dated after we had copied them
                copy.execute(_MOVE_BACK, (golem, time))
            latest[golem] = time
        opened_at |= {golem: position for golem, position, *_ in bases}
        after = rows[-1][0] if rows else last
        advance((after - first + 1) / (last - first + 1))
    if database.format_of(source) >= 3:  # last, since it must reach as far as any base state
        insert(copy, "world_base", source.execute("SELECT * FROM world_base").fetchall())
    new_file.drop_pruned_rows(copy)
    newest = max(last or 0, *opened_at.values(), 0)
    for keys in key_pages(source):
        insert(copy, "seen_keys", [key for key in keys if key[2] <= newest])


def _page(source: sqlite3.Connection, after: int, last: int) -> list[Any]:
    query = "SELECT * FROM rows WHERE position > ? AND position <= ? ORDER BY position LIMIT ?"
    rows = []
    size = 0
    with contextlib.closing(source.execute(query, (after, last, MAX_PAGE))) as cursor:
        for row in cursor:
            if not isinstance(row[-1], bytes):
                raise BardoError(f"the row at position {row[0]} is damaged: {database.ADVICE}")
            rows.append(row)
            if (size := size + len(row[-1])) >= MAX_BATCH_BYTES:
                break
    return rows
