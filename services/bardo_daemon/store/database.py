"""The log's file format, and the ways to open one. docs/log.md describes the tables."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from bardo_daemon.store import alert_tables
from bardo_proto.errors import BardoError

FORMAT_VERSION = 4
_IMPLAUSIBLE_FORMAT = FORMAT_VERSION + 50
APPLICATION_ID = int.from_bytes(b"Brdo")
ADVICE = "`bardo verify` says what is damaged, and can salvage the rest"
_MAGIC = b"SQLite format 3\0"
# It can be chosen only while a file is empty, and without it a pruned log could never shrink.
_ABLE_TO_SHRINK = "PRAGMA auto_vacuum = INCREMENTAL"

# Each run of a producer is a source, and few of them lose anything.
HAS_LOSSES = "refused + dropped + late + missing > 0"

# Step n makes format n + 1 out of format n. A new log takes them all, so none goes untested.
_STEPS = (
    f"""
PRAGMA application_id = {APPLICATION_ID};
CREATE TABLE golems (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, delay REAL);
CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    watermark INTEGER NOT NULL DEFAULT 0,
    refused INTEGER NOT NULL DEFAULT 0,
    dropped INTEGER NOT NULL DEFAULT 0,
    UNIQUE (kind, name)
);
CREATE TABLE rows (
    position INTEGER PRIMARY KEY,
    golem INTEGER NOT NULL,
    time REAL NOT NULL,
    arrival REAL NOT NULL,
    source INTEGER NOT NULL,
    raw BLOB NOT NULL
);
CREATE INDEX rows_by_golem ON rows (golem);
CREATE TABLE seen_keys (
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (kind, key)
) WITHOUT ROWID;
CREATE TABLE base_states (
    golem INTEGER PRIMARY KEY,
    position INTEGER NOT NULL,
    time REAL NOT NULL,
    version INTEGER NOT NULL,
    state BLOB NOT NULL
);
""",
    f"""
ALTER TABLE base_states ADD COLUMN history BLOB NOT NULL DEFAULT x'5b5d';
ALTER TABLE base_states ADD COLUMN until REAL;
ALTER TABLE sources ADD COLUMN late INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sources ADD COLUMN missing INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sources ADD COLUMN cursor TEXT;
CREATE INDEX sources_with_losses ON sources (id) WHERE {HAS_LOSSES};
CREATE TABLE bookmarks (
    golem INTEGER NOT NULL,
    position INTEGER NOT NULL,
    time REAL NOT NULL,
    note TEXT NOT NULL,
    PRIMARY KEY (golem, position)
);
""",
    """
CREATE TABLE world_base (
    id INTEGER PRIMARY KEY,
    position INTEGER NOT NULL,
    version INTEGER NOT NULL,
    state BLOB NOT NULL
);
""",
    f"{alert_tables.SCHEMA} ALTER TABLE sources ADD COLUMN recovered INTEGER NOT NULL DEFAULT 0;"
    "CREATE INDEX sources_that_recovered ON sources (id) WHERE recovered > 0;",
)

CACHE_TABLES = {
    # `all_saved` says how the log ended when every head was last saved.
    "cache_version": "(fold INTEGER NOT NULL, all_saved TEXT)",
    "checkpoints": """(
        golem INTEGER NOT NULL, time REAL NOT NULL, position INTEGER NOT NULL, state BLOB NOT NULL,
        PRIMARY KEY (golem, time, position))""",
    "heads": "(golem INTEGER PRIMARY KEY, position INTEGER NOT NULL, state BLOB NOT NULL)",
    # These are apart from the heads, so that listing every Golem reads few pages.
    "summaries": """(
        golem INTEGER PRIMARY KEY, position INTEGER NOT NULL, last_event INTEGER NOT NULL,
        summary BLOB NOT NULL, has_own_row INTEGER NOT NULL,
        events INTEGER NOT NULL, clamped INTEGER NOT NULL)""",
    "sequences": """(
        golem INTEGER NOT NULL, stamp REAL NOT NULL, sequence INTEGER NOT NULL,
        position INTEGER NOT NULL, PRIMARY KEY (golem, stamp, sequence, position)) WITHOUT ROWID""",
    "cues": """(
        golem INTEGER NOT NULL, entry INTEGER NOT NULL, position INTEGER NOT NULL,
        kind TEXT NOT NULL, words TEXT, cue BLOB NOT NULL,
        PRIMARY KEY (golem, entry))""",
    "strips": """(
        golem INTEGER NOT NULL, width INTEGER NOT NULL, start INTEGER NOT NULL,
        holds INTEGER NOT NULL, least_tick INTEGER, most_tick INTEGER, strip BLOB NOT NULL,
        PRIMARY KEY (golem, width, start)) WITHOUT ROWID""",
    # `first` is the position at which one was first listed, which orders those of one instant.
    "runs": """(
        golem INTEGER NOT NULL, id TEXT NOT NULL, started REAL NOT NULL, heard_at REAL NOT NULL,
        position INTEGER NOT NULL, first INTEGER NOT NULL, run BLOB NOT NULL,
        ended REAL, client TEXT, sign TEXT NOT NULL, project TEXT, usd REAL, context REAL,
        words TEXT NOT NULL, slowest TEXT, slowest_s REAL,
        PRIMARY KEY (golem, id)) WITHOUT ROWID""",
    # A call's text is in the events that follow the last three positions.
    "calls": """(
        golem INTEGER NOT NULL, run TEXT NOT NULL, turn TEXT NOT NULL, id TEXT NOT NULL,
        started REAL NOT NULL, position INTEGER NOT NULL, first INTEGER NOT NULL,
        record BLOB NOT NULL, opened INTEGER, closed INTEGER, amended INTEGER,
        failed INTEGER NOT NULL, tool_s REAL, pleasure REAL NOT NULL,
        PRIMARY KEY (golem, run, id, turn)) WITHOUT ROWID""",
    # These are a run's prompts, waits, stuck spells and endings. The middle two last `until`.
    "moments": """(
        golem INTEGER NOT NULL, run TEXT NOT NULL, started REAL NOT NULL, first INTEGER NOT NULL,
        kind TEXT NOT NULL, position INTEGER NOT NULL, until REAL, pleasure REAL NOT NULL,
        record BLOB NOT NULL, PRIMARY KEY (golem, run, started, first, kind)) WITHOUT ROWID""",
    # These Golems have spans from before runs were recorded, the last of them at this position.
    "old_spans": "(golem INTEGER PRIMARY KEY, position INTEGER NOT NULL)",
    "world_checkpoints": """(
        position INTEGER PRIMARY KEY, time REAL NOT NULL, state BLOB NOT NULL)""",
}

# These only make queries quicker. Each takes a page even while it is empty.
CACHE_INDEXES = {
    "runs_by_start": "runs (started, first)",
    "transcripts_by_time": "runs (heard_at) WHERE client NOT NULL",
    "runs_by_age": "runs (-heard_at, -first)",
    "runs_by_sign": "runs (sign, heard_at)",
    "calls_by_start": "calls (golem, run, started, first)",
    "failed_calls": "calls (golem, run, started, first) WHERE failed",
    "lasting_moments": "moments (golem, run, kind) WHERE until IS NULL",
    "cues_by_entry": "cues (entry)",
    "summaries_by_event": "summaries (last_event, position, events, clamped)",
    "own_rows": "summaries (last_event) WHERE has_own_row",
}


class BadHeader(BardoError):
    """A log's header is damaged, or claims a format that cannot be."""

    def __init__(self, fault: str) -> None:
        super().__init__(f"{fault} ({ADVICE})")
        self.fault = fault


def is_database(path: Path) -> bool:
    if not path.is_file():  # a pipe can be read only once
        return False
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def open_for_writing(path: Path) -> sqlite3.Connection:
    """The caller holds the home's lock: two writing connections can corrupt an older SQLite."""
    os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    database = _connect(str(path))
    with _explained(path, database):
        if database.execute("SELECT 1 FROM sqlite_master").fetchone():
            _check_format(database, path)
        else:
            database.execute(_ABLE_TO_SHRINK)
        _migrate(database)
        # On a full disk the log can still be read, and `Recorder.probe` tries this again.
        with contextlib.suppress(sqlite3.OperationalError):
            database.executescript("PRAGMA journal_mode = WAL")
        database.executescript(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
            f"PRAGMA journal_size_limit = {64 << 20};"
        )
    return database


def close_for_writing(database: sqlite3.Connection) -> None:
    """Leave one plain file, which opens anywhere. With a reader attached it stays in WAL mode."""
    with contextlib.suppress(sqlite3.Error):
        database.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;")
    database.close()


def open_for_reading(path: Path) -> sqlite3.Connection:
    path = path.resolve()
    # WAL mode needs sidecar files; where they can be neither found nor made, nobody is writing.
    frozen = not os.access(path.parent, os.W_OK) and not sidecar(path, "wal").exists()
    database = _connect(f"{path.as_uri()}?mode=ro{'&immutable=1' if frozen else ''}")
    with _explained(path, database):
        _check_format(database, path)
    return database


def open_scratch(copy_of: sqlite3.Connection | None = None) -> sqlite3.Connection:
    """Give a nameless log that spills to disk as it grows, and is gone when the process ends."""
    database = _connect("")
    if copy_of is not None:
        copy_of.backup(database)
    _migrate(database)
    return database


def open_new(path: Path) -> sqlite3.Connection:
    """Open an empty file that is thrown away unless it is finished, and so needs no journal."""
    database = _connect(path.resolve().as_uri())
    database.executescript(
        f"{_ABLE_TO_SHRINK}; PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF;"
    )
    _migrate(database)
    return database


@contextlib.contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    with database:
        database.execute("BEGIN")
        yield


def pragma(database: sqlite3.Connection, name: str) -> int:
    [(value,)] = database.execute(f"PRAGMA {name}")
    return int(value)


def sidecar(path: Path, suffix: str) -> Path:
    """SQLite keeps them beside the file itself, and not beside a link to it."""
    return Path(f"{path.resolve()}-{suffix}")


def is_damage(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def cause_of(error: sqlite3.Error) -> str:
    return f"{error} ({ADVICE})" if is_damage(error) else str(error)


def format_of(database: sqlite3.Connection) -> int:
    return pragma(database, "user_version")


def _migrate(database: sqlite3.Connection) -> None:
    if steps := "".join(_STEPS[format_of(database) :]):
        database.executescript(f"BEGIN; {steps} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")


def _connect(name: str) -> sqlite3.Connection:
    # Opened on one thread and then handed to the one that serves it; never shared.
    return sqlite3.connect(name, uri=True, isolation_level=None, check_same_thread=False)


def _check_format(database: sqlite3.Connection, path: Path) -> None:
    application = pragma(database, "application_id")
    version = format_of(database)
    if application != APPLICATION_ID:
        if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'rows_by_golem'").fetchall():
            raise BadHeader(f"{path} is not a Bardo log by its header, yet has our tables")
        raise BardoError(f"{path} is a SQLite database, but not a Bardo log")
    newer = f"{path} has log format {version}, and this Bardo reads up to {FORMAT_VERSION}"
    if version <= 0:
        raise BadHeader(f"{path} claims log format {version}")
    if version >= _IMPLAUSIBLE_FORMAT:
        raise BadHeader(f"{newer}: upgrade Bardo if a newer one wrote it")
    if version > FORMAT_VERSION:
        raise BardoError(f"{newer}: it is newer, so upgrade Bardo")


@contextlib.contextmanager
def _explained(path: Path, database: sqlite3.Connection) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, BardoError) as error:
        database.close()
        if isinstance(error, BardoError):
            raise
        raise BardoError(f"cannot open {path}: {cause_of(error)}") from error
