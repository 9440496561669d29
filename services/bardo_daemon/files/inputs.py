"""The files and pipes that a command was given: each of them once, and the oldest first."""

import contextlib
import os
import re
import stat
import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

from bardo_daemon.files.format_dispatch import Entries, Entry, Idle, log_entries, read_entries
from bardo_daemon.files.log_driver_prefixes import wrapper_time
from bardo_daemon.files.pipes import size_of, without_blocking
from bardo_daemon.files.span_and_transcript_translation import Translation
from bardo_daemon.files.torn_lines import event_in
from bardo_daemon.files.transcript_files import with_transcripts
from bardo_daemon.store import database
from bardo_daemon.store.database import ADVICE
from bardo_daemon.store.log_reader import Log
from bardo_proto.text import safe_text
from bardo_proto.wire import BaseState, Row

# How far to look for the first timestamp, which the untimed events before it share.
_LOOK_AHEAD_EVENTS = 1000
_LOOK_AHEAD_BYTES = 16 << 20
_BYTES_PER_ENTRY = 200
# How long a pipe may keep its own events waiting for that timestamp, and other files' events.
_OWN_PATIENCE_S = 0.3
_OTHERS_PATIENCE_S = 3.0
_OPENING_TIMES = 4
_ROTATION_NUMBER = re.compile(r"\.(\d{1,3})(\.[a-z]\w*)*\Z")


class Input:
    """An input is one file or pipe that a command was given."""

    def __init__(self, path: Path, translation: Translation) -> None:
        self._translation = translation
        self._path = path
        self._is_stdin = str(path) in ("-", "/dev/stdin")
        self.name = "standard input" if self._is_stdin else safe_text(str(path))
        status = os.fstat(0) if self._is_stdin else path.stat()
        self.identity = (status.st_dev, status.st_ino)
        self.saved_at = round(status.st_mtime, 3)
        self.is_pipe = not stat.S_ISREG(status.st_mode)
        self.size = status.st_size
        self.share = 0.0
        # Only a file with a name can be read twice.
        self.path = None if self.is_pipe or self._is_stdin else path
        self.has_events = False
        self.first_time: float | None = None
        # This is the least of its first few times, any of which may be wrong.
        self.earliest: float | None = None
        self._held: deque[Entry] = deque()
        self._rest: Entries | None = None

    def check(self) -> None:
        """Raise whatever the first bytes of a file give reason to."""
        if self.path:
            with contextlib.closing(self._read()) as entries:
                next(entries, None)

    def survey(self, is_alone: bool) -> Entries:
        """Look for the first time. What this yields is only a breath, or an Idle."""
        # A file that will be read again must not find its spans already seen.
        translation = (
            self._translation.afresh() if self.path and not is_alone else self._translation
        )
        self._rest = self._open(translation)
        events = 0
        size = 0
        times = list[float]()
        enough_times = _OPENING_TIMES if self.path and not is_alone else 1
        give_up_at = None if is_alone else time.monotonic() + _OTHERS_PATIENCE_S
        for entry in self._rest:
            if isinstance(found := entry[1], Idle):
                if give_up_at is not None and time.monotonic() > give_up_at:
                    break
                yield entry
                continue
            if found is not None:
                self._held.append(entry)
                size += size_of(entry) + _BYTES_PER_ENTRY
                give_up_at = give_up_at or time.monotonic() + _OWN_PATIENCE_S
            event = event_in(found) if isinstance(found, bytes) else found
            if event is not None and (isinstance(found, bytes | Row | BaseState)):
                events += 1
                times += [] if (stated := time_of(found)) is None else [stated]
            if len(times) >= enough_times or events >= _LOOK_AHEAD_EVENTS:
                break
            if size > _LOOK_AHEAD_BYTES:
                break
            yield 0, None
        self.has_events = events > 0
        self.first_time = next(iter(times), None)
        self.earliest = min(times, default=None)
        if self.path and not is_alone:  # a year of rotated files must not all stay open
            self.close()
            self.share = 0.0

    def entries(self) -> Entries:
        self._rest = self._rest or self._open(self._translation)
        while self._held:
            yield self._held.popleft()
        yield from self._rest
        self.share = 1.0

    def close(self) -> None:
        if self._rest:
            self._rest.close()
        self._rest = None
        self._held.clear()

    def _open(self, translation: Translation) -> Entries:
        entries = without_blocking(self._read()) if self.is_pipe else self._read()
        return translation.translated(entries, self._path.absolute())

    def _read(self) -> Entries:
        if self.path and database.is_database(self.path):
            log = Log(database.open_for_reading(self.path), self.name)
            yield from log_entries(log, lambda share: setattr(self, "share", min(share, 1.0)))
            return
        # Opening a named pipe waits for its writer, so that too is left until here.
        with os.fdopen(os.dup(0), "rb") if self._is_stdin else self._path.open("rb") as file:
            for count, entry in enumerate(read_entries(file, self.name)):
                if count % 64 == 0 and not self.is_pipe:
                    self.share = min(file.tell() / max(self.size, 1), 1.0)
                yield entry


def time_of(found: object) -> float | None:
    """Give an entry's own time, or else its wrapper's."""
    if isinstance(found, Row | BaseState):
        return found.time
    event = event_in(found) if isinstance(found, bytes) else None
    return None if event is None else wrapper_time(found) if event.time is None else event.time


def open_inputs(paths: Sequence[Path], translation: Translation | None = None) -> list[Input]:
    translation = translation or Translation()
    inputs: dict[tuple[int, int], Input] = {}
    for given in (Input(path, translation) for named in paths for path in with_transcripts(named)):
        inputs.setdefault(given.identity, given).check()
    return list(inputs.values())


def put_in_order(inputs: list[Input], warn: Callable[[str], None]) -> Entries:
    """Sort in place, by the first event's time; failing that, as logrotate numbers its files."""
    for given in inputs:
        yield from given.survey(is_alone=len(inputs) == 1)
    inputs.sort(key=lambda given: (given.is_pipe, -_rotation_number(given)))
    timed = iter(sorted((i for i in inputs if i.first_time is not None), key=_first_time))
    inputs[:] = [given if given.first_time is None else next(timed) for given in inputs]
    filled = [given for given in inputs if given.has_events or given.is_pipe]
    if len(filled) > 1 and (untimed := [given for given in filled if given.first_time is None]):
        warn(
            f"cannot order by time, since no timestamp opens {names_of(untimed)}; "
            f"reading {names_of(filled)} in that order"
        )


def names_of(inputs: Sequence[Input]) -> str:
    more = f" and {len(inputs) - 10} more" if len(inputs) > 10 else ""
    return ", ".join(given.name for given in inputs[:10]) + more


def nothing_usable_in(inputs: Sequence[Input]) -> str:
    return (
        f"{names_of(inputs)} {'holds' if len(inputs) == 1 else 'hold'} no events: expected a Bardo "
        'log, or one JSON object a line, such as {"type":"decision.made","text":"Hold."}, '
        "OpenTelemetry spans as JSON, or a coding agent's transcript with a conversation in it"
        + (
            f" (if it was a log: {ADVICE})"
            if any(given.name.endswith(".bardo") for given in inputs)
            else ""
        )
    )


def _first_time(given: Input) -> float:
    return given.earliest or 0.0


def _rotation_number(given: Input) -> int:
    found = _ROTATION_NUMBER.search(given.name)
    return int(found[1]) if found else 0
