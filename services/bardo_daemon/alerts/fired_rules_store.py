"""Storing which rules stand crossed, so that a restart does not announce them again."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path

import msgspec

from bardo_daemon.alerts.crossings import Marks


class _MarksFile(msgspec.Struct):
    marks: list[tuple[str, str, float]]


def read_marks(database: sqlite3.Connection) -> Marks:
    found = database.execute("SELECT rule, golem, time FROM alert_marks")
    return {(rule, golem): time for rule, golem, time in found}


def write_marks(
    database: sqlite3.Connection, marks: Marks, changed: Iterable[tuple[str, str]]
) -> None:
    for key in changed:
        if key in marks:
            database.execute("REPLACE INTO alert_marks VALUES (?, ?, ?)", (*key, marks[key]))
        else:
            database.execute("DELETE FROM alert_marks WHERE rule = ? AND golem = ?", key)


def take_in_marks_file(database: sqlite3.Connection, path: Path) -> None:
    """Migrate the file that held the marks beside a log of format 2 or 3."""
    found = msgspec.json.decode(path.read_bytes(), type=_MarksFile)
    with database:
        database.execute("BEGIN")
        database.executemany("INSERT OR IGNORE INTO alert_marks VALUES (?, ?, ?)", found.marks)
    path.unlink()
