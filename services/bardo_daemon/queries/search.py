"""A search reads raw events, and the text that streamed tokens add up to."""

import contextlib
import json
import re
import sqlite3
from collections.abc import Callable, Iterator

import re2

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.golem.event_kinds import kind_of
from bardo_daemon.store.history_reader import Archive, meaning_of
from bardo_daemon.store.log_reader import Log
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.events.runs import RunAppraisal
from bardo_proto.model.log_browsing import Place

MAX_PATTERN_CHARS = 500
_POSITIONS_PER_SLICE = 8192
_BYTES_PER_SLICE = 8 << 20
# Then the asker gets a reply, can show how far the search is, and can give it up.
_POSITIONS_PER_REPLY = 1 << 19
# The + keeps SQLite off the index: reading the table in its own order is twice as quick.
_SPAN = "(:golem IS NULL OR +golem = :golem) AND {0} BETWEEN :low AND :high"
_SOURCES = (
    ("position", "raw", f"rows WHERE {_SPAN.format('position')}"),
    ("entry", "CAST(words AS BLOB)", f"cues WHERE {_SPAN.format('entry')} AND words NOT NULL"),
)

_Matches = Callable[[bytes], object]


def search(archive: Archive, query: wire.Search, is_growing: bool = False) -> Job[wire.Found]:
    """Search once round the log, from just past the query's position.

    A log that `is_growing` has no end yet at which to wrap around.
    """
    log = archive.log
    matches = _compiled(query.text)
    last = archive.position if query.everywhere else archive.head(query.golem).position
    opening = log.page(None if query.everywhere else query.golem, 0, 1)
    golem_id = None if query.everywhere else log.id_of(query.golem)
    golems = len(archive.heads) if query.everywhere else 1
    first = opening[0].position if opening else last + 1
    here = min(max(query.position, first - 1), last + 1)
    if query.backward:
        laps = range(here - 1, first - 1, -1), range(last, max(here, first) - 1, -1)
    else:
        laps = range(here + 1, last + 1), range(first, min(here, last) + 1)
    total = last - first + 1
    searched = 0
    for wrapped, lap in enumerate(laps):
        if wrapped and is_growing:
            return wire.Found(None, False, searched, searched + 1, None, golems, is_ahead=True)
        skipped = min(max(query.searched - searched, 0), len(lap))
        searched += skipped
        for start in range(skipped, len(lap), _POSITIONS_PER_SLICE):
            if searched - query.searched >= _POSITIONS_PER_REPLY:
                return wire.Found(None, False, searched, total, None, golems)
            span = lap[start : start + _POSITIONS_PER_SLICE]
            low, high = sorted((span[0], span[-1]))
            hits = set(_hits(log, golem_id, matches, low, high))
            for position in sorted(hits, reverse=query.backward):
                golem, place = _whole(log, query, position) or (None, None)
                if place and (wrapped or not query.backward or place.position < here):
                    return wire.Found(place, bool(wrapped), searched, total, golem, golems)
                yield None
            searched += len(span)
            yield None
    return wire.Found(None, False, total, total, None, golems)


def _compiled(text: str) -> _Matches:
    """RE2 takes linear time, so no pattern can hang the daemon."""
    is_regex = text.startswith("re:")
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    if not 0 < len(text.removeprefix("re:")) <= MAX_PATTERN_CHARS:
        raise BardoError(f"a search has 1 to {MAX_PATTERN_CHARS} characters")
    pattern = f"(?m){text[3:]}" if is_regex else _as_written(text)
    try:
        found: _Matches = re2.compile(pattern.encode(errors="replace"), options).search
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").replace("(?m)", "")
        raise BardoError(f"not a regular expression: {cause}") from None
    return found


def _as_written(text: str) -> str:
    words = ("".join(map(_any_spelling, word)) for word in re.split(" +", text))
    pattern = r"(?:\s|\\[nrt])+".join(words)
    if re.fullmatch(r"\w+", text, re.ASCII):
        # In a field's name it counts only at the start, or "hold" would find every "threshold".
        return rf'"{pattern}|{pattern}\w*(?:[^\w"]|"[^:]|"?\z)'
    return pattern


def _any_spelling(char: str) -> str:
    """Give the character itself, or the escape by which JSON may stand for it."""
    alike = next((quotes for quotes in ("'’‘", '"“”') if char in quotes), char)
    spellings = {*alike, *(json.dumps(one)[1:-1] for one in (*alike, char.lower(), char.upper()))}
    spellings |= {f"\\u{ord(char):04x}"} if char in "<>&'=+" else {"\\/"} if char == "/" else set()
    return (
        char if char.isascii() and char.isalnum() else f"(?:{'|'.join(map(re2.escape, spellings))})"
    )


def _hits(log: Log, golem_id: int | None, matches: _Matches, low: int, high: int) -> Iterator[int]:
    """The span is tried as one text first, since nearly every span has no hit."""
    span = {"golem": golem_id, "low": low, "high": high}
    for key, text, rows in _SOURCES:
        with contextlib.suppress(sqlite3.DataError), _bounded(log.database):
            [(joined,)] = log.database.execute(
                f"SELECT CAST(group_concat({text}, char(10)) AS BLOB) FROM {rows}", span
            )
            if joined is None or not matches(joined):
                continue
        found = log.database.execute(f"SELECT {key}, {text} FROM {rows}", span)
        yield from (position for position, words in found if matches(words))


@contextlib.contextmanager
def _bounded(database: sqlite3.Connection) -> Iterator[None]:
    before = database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _BYTES_PER_SLICE)
    try:
        yield None
    finally:
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, before)


def _whole(log: Log, query: wire.Search, position: int) -> tuple[str, Place] | None:
    """A hit in a streamed decision is shown where the decision is complete."""
    row = next(iter(log.page(None, position - 1, 1)), None)
    if row is None or row.position != position:  # it has just been pruned
        return None
    # An appraisal only repeats the words of the event that follows it.
    if (decoded := meaning_of(row)) is None or isinstance(decoded.event, RunAppraisal):
        return None
    kind = kind_of(decoded.event, next(iter(log.cues_between(row.golem, position, position)), None))
    if query.kind not in (None, kind):
        return None
    decision = log.decision_by(row.golem, position) if kind == "decision" else None
    if decision and decision.position > position:
        return row.golem, Place(decision.time, decision.position)
    return row.golem, Place(row.time, position)
