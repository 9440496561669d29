"""Checking a log. The checks run on a scratch copy, so no read is held and nothing is changed."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bardo_daemon.repair import cache_check, new_file
from bardo_daemon.repair.backup import dangling_rows
from bardo_daemon.repair.new_file import Advance, within
from bardo_daemon.repair.record_checks import TABLES, checked_record
from bardo_daemon.store import database
from bardo_daemon.store.log_reader import Log
from bardo_proto.errors import BardoError

_EXAMPLES = 5


class Verdict(NamedTuple):
    """A verdict lists what is wrong with a log."""

    faults: list[str]
    # Of a sound log.
    rows: int = 0


def check(path: Path, advance: Advance) -> Verdict:
    if not database.is_database(path):
        return Verdict(["the file does not begin with SQLite's header"])
    try:
        with contextlib.closing(database.open_for_reading(path)) as source:
            has_cache = Log(source, str(path)).has_current_cache()
            copy = database.open_scratch(copy_of=source)
        with contextlib.closing(copy):
            # Text that is not UTF-8 then fails as a value of the wrong type.
            copy.text_factory = _text_or_bytes
            # Each check relies on those before it.
            faults = (
                list(_structure(copy))
                or list(_records(copy, within(advance, 0.1, 0.4)))
                or list(_relations(copy))
                or list(_caches(copy, has_cache, within(advance, 0.4, 1)))
            )
            return Verdict(faults) if faults else Verdict([], new_file.count_rows(copy))
    except database.BadHeader as error:
        return Verdict([error.fault])
    except (sqlite3.Error, BardoError, UnicodeDecodeError) as error:
        cause = error.__cause__ or error
        # A mangled schema shows as a missing column, or as a message that is not even text.
        is_misshapen = getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
        if database.is_damage(cause) or is_misshapen or isinstance(cause, UnicodeDecodeError):
            return Verdict([f"SQLite cannot read it: {cause}"])
        raise


def _text_or_bytes(stored: bytes) -> str | bytes:
    try:
        return stored.decode()
    except UnicodeDecodeError:
        return stored


def _structure(copy: sqlite3.Connection) -> Iterator[str]:
    for (found,) in copy.execute(f"PRAGMA integrity_check({_EXAMPLES})").fetchall():
        yield from (
            f"SQLite finds: {line}"
            for line in str(found).splitlines()
            if line != "ok" and not line.startswith("***")
        )


def _some(what: str, keys: list[object]) -> Iterator[str]:
    if keys:
        more = f" and {len(keys) - _EXAMPLES:,} more" if len(keys) > _EXAMPLES else ""
        yield f"{what}: {', '.join(map(str, keys[:_EXAMPLES]))}{more}"


def _records(copy: sqlite3.Connection, advance: Advance) -> Iterator[str]:
    total = new_file.count_rows(copy)
    done = 0
    for table in TABLES:
        cursor = copy.execute(f"SELECT * FROM {table}")
        unreadable = []
        while page := cursor.fetchmany(100):
            unreadable += [record[0] for record in page if checked_record(table, record) is None]
            done += len(page) * (table == "rows")
            advance(done / max(total, 1))
        yield from _some(f"unreadable in {table}, by {cursor.description[0][0]}", unreadable)


def _relations(copy: sqlite3.Connection) -> Iterator[str]:
    if rows := dangling_rows(copy):
        yield f"{rows:,} rows are of no known Golem or source"
    queries = {
        "base states or bookmarks of no known Golem, by its id": """
            SELECT golem FROM base_states UNION SELECT golem FROM bookmarks
            EXCEPT SELECT id FROM golems""",
        "Golems with neither rows nor a base state": """
            SELECT name FROM golems WHERE id NOT IN (SELECT golem FROM base_states)
            AND NOT EXISTS (SELECT 1 FROM rows WHERE golem = id)""",
        "rows from before their Golem's base state, by position": f"""
            SELECT position FROM rows AS kept WHERE position <= {cache_check.OPENS_AT}""",
    }
    for what, query in queries.items():
        yield from _some(what, [key for (key,) in copy.execute(query)])
    early: list[object] = [position for _, position in times_going_back(copy)]
    yield from _some("rows dated before their Golem's previous one, by position", early)


def times_going_back(connection: sqlite3.Connection) -> Iterator[tuple[float, int]]:
    """Yield, for each such row, the time that it cannot be before, and its position."""
    latest = dict(connection.execute("SELECT golem, time FROM base_states"))
    for position, golem, time in connection.execute(
        "SELECT position, golem, time FROM rows ORDER BY position"
    ):
        latest[golem] = max(latest.get(golem, time), time)
        if time < latest[golem]:
            yield latest[golem], position


def _caches(copy: sqlite3.Connection, has_cache: bool, advance: Advance) -> Iterator[str]:
    """Those of another version are rebuilt at the next opening, and so cannot be wrong."""
    if not has_cache:
        new_file.refold(copy, advance)
        return
    cache_check.set_aside(copy)
    new_file.refold(copy, advance)
    yield from _some("the caches disagree with the rows, by position", cache_check.positions(copy))
    yield from _some("the timeline disagrees with the rows, by time", cache_check.times(copy))
