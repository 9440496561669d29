"""All that one file holds, whether it is a Bardo log, an envelope export or an agent's lines."""

import contextlib
import io
import re
import sqlite3
import tempfile
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import NamedTuple

from bardo_daemon.files.decompression import DATABASE, DecodedStream, Unreadable
from bardo_daemon.files.event_splitting import ZEROS, find_records
from bardo_daemon.files.lines import PIECE_BYTES, Skip
from bardo_daemon.files.torn_lines import is_json
from bardo_daemon.spans.json_forms import may_hold_spans
from bardo_daemon.store import database, row_export
from bardo_daemon.store.log_reader import Log, Losses
from bardo_proto.errors import BardoError, Refused
from bardo_proto.text import safe_text
from bardo_proto.wire import Item, SourceKind

# A line costs far more than its bytes, so a bomb of short ones is told by their number.
_HARMLESS_STEPS = 2_000_000
_HARMLESS_STRAYS = 50_000
_SHORTEST_EVENT = len(b'{"type":"x"}')
_ROWS_PER_PAGE = 100
_BANNER = re.compile(rb"(--|==|\*\*|#|```|.*: logfile (turned over|first created))")
_SIGN_OF_AN_EVENT = re.compile(rb'[{}]|" ?:|[\0-\x08]')
_OTHER_SIGNAL = re.compile(rb'\{\s*"resource_?(logs|metrics|profiles)"\s*:', re.IGNORECASE)
_LOGS = re.compile(rb'\{\s*"resource_?logs"\s*:', re.IGNORECASE)
_ONLY_TRACES = Skip("OpenTelemetry logs and metrics are skipped, but for GenAI content", True)


class SourceLosses(NamedTuple):
    """These are the counts of what one of a log's sources lost."""

    kind: SourceKind
    name: str
    losses: Losses


class SpanRecord(NamedTuple):
    """This record seems to hold spans. An `Input` gives their events in its place."""

    raw: bytes


class TranslatedEvent(bytes):
    """This event came of a span or a transcript, and has the key by which it is stored once."""

    key: str

    @classmethod
    def of(cls, key: str, raw: bytes) -> "TranslatedEvent":
        event = cls(raw)
        event.key = key
        return event


class Idle(NamedTuple):
    """A pipe has nothing more just now. `wait` returns when it has, or after so many seconds."""

    wait: Callable[[float], None]


# With its line, or with 0 in a Bardo log. Bytes may still be refused, and None is only a breath.
Entry = tuple[int, bytes | Item | SourceLosses | Skip | Idle | SpanRecord | None]
Entries = Generator[Entry, None, None]


def read_entries(stream: io.BufferedReader, name: str) -> Entries:
    try:
        source = DecodedStream(stream)
        yield from _spooled(source, name) if source.head.startswith(DATABASE) else _lines(source)
    except Unreadable as error:
        raise BardoError(f"{name} {error}") from None


def log_entries(log: Log, note_share: Callable[[float], None] = lambda _: None) -> Entries:
    """Yield the entries of a log in any format, and then close it."""
    after = 0
    with contextlib.closing(log.database):
        try:
            [(last,)] = log.database.execute("SELECT coalesce(max(position), 1) FROM rows")
            [(first,)] = log.database.execute("SELECT coalesce(min(position), 1) FROM rows")
            yield from ((0, base) for base in log.bases(None))
            while after < last and (page := log.page(None, after, _ROWS_PER_PAGE)):
                yield from ((0, row) for row in page)
                after = page[-1].position
                note_share((after - first + 1) / (last - first + 1))
            yield from ((0, bookmark) for bookmark in log.bookmarks(None))
            yield from ((0, counts) for counts in _counts_in(log))
        except sqlite3.Error as error:
            yield 0, Skip(f"the log is damaged after position {after}: {error}")


def _counts_in(log: Log) -> Iterator[SourceLosses]:
    later = "OR late OR missing" if database.format_of(log.database) > 1 else ""
    cursor = log.database.execute(f"SELECT * FROM sources WHERE refused OR dropped {later}")
    columns = [column[0] for column in cursor.description]
    for values in cursor.fetchall():
        source = dict(zip(columns, values, strict=True))
        losses = Losses(*(source.get(count, 0) for count in Losses._fields))
        yield SourceLosses(source["kind"], source["name"], losses)


def _spooled(source: DecodedStream, name: str) -> Entries:
    """SQLite needs a file. This one loses its name as soon as it is open."""
    with tempfile.TemporaryDirectory(prefix="bardo-") as folder:
        path = Path(folder) / "log"
        with path.open("wb") as copy:
            while copy.write(source.stream.read1(PIECE_BYTES)):
                yield 0, None
        if source.damage:
            raise Unreadable(f"is damaged: {source.damage}")
        try:
            log = Log(database.open_for_reading(path), name)
        except BardoError as error:
            raise BardoError(str(error).replace(str(path.resolve()), name)) from None
    if source.head[18:19] == b"\2":  # in WAL mode, which a daemon leaves when it stops
        yield 0, Skip("copied without its -wal file: the newest events may be missing", True)
    yield from log_entries(log)


def _lines(source: DecodedStream) -> Entries:
    has_begun = False
    strays = 0
    has_other_signals = False
    for steps, (line, found) in enumerate(find_records(source)):
        if steps > _HARMLESS_STEPS or strays > _HARMLESS_STRAYS:
            source.refuse_a_bomb(strays)
        if not isinstance(found, bytes):
            strays += found is not None
            yield line, ZEROS._replace(harmless=not has_begun) if found is ZEROS else found
        elif _LOGS.match(found) and b"gen_ai." in found:
            has_begun = True
            yield line, SpanRecord(found)
        elif _OTHER_SIGNAL.match(found):
            yield line, None if has_other_signals else _ONLY_TRACES
            has_begun = has_other_signals = True
        elif found[:1] == b"{" and may_hold_spans(found):
            has_begun = True
            yield line, SpanRecord(found)
        elif found[:1] == b"{" and len(found) >= _SHORTEST_EVENT:
            has_begun = True
            strays = strays + (b"type" not in found and b"payload" not in found)
            yield line, _row_in(found, line) if row_export.is_envelope(found) else found
        else:
            strays += 1
            is_text = not (_SIGN_OF_AN_EVENT.search(found) or is_json(found))
            has_begun |= not is_text
            if is_text and (not has_begun or _BANNER.match(found)):
                text = safe_text(found[:240].decode(errors="replace"), 60)
                yield line, Skip(f"skipped, as a title or a banner: {text}", harmless=True)
            else:
                yield line, found


def _row_in(raw: bytes, line: int) -> Item | Skip:
    try:
        return row_export.read(raw)
    except row_export.TooNew as error:
        raise Unreadable(f"has, at line {line}, {error}") from None
    except Refused as refusal:
        return Skip(str(refusal))
