"""One file's entries into a scratch log."""

import bisect
import time
from pathlib import PurePath

import msgspec

from bardo_daemon.files.format_dispatch import SourceLosses, TranslatedEvent
from bardo_daemon.files.inputs import Input
from bardo_daemon.files.lines import Skip
from bardo_daemon.files.log_driver_prefixes import wrapper_time
from bardo_daemon.files.skip_reports import SkipReports
from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.store.history_reader import meaning_of
from bardo_proto.errors import Refused
from bardo_proto.events import decode
from bardo_proto.wire import Bookmark, Item, Row

# What comes down a pipe in one gulp shares a time, as it would in a file.
_GULP_S = 0.1


class FileImporter:
    """An importer stores one input's entries. Call `take` inside the recorder's transactions."""

    def __init__(
        self,
        recorder: Recorder,
        given: Input,
        reports: SkipReports,
        golem: str,
        latest: float | None,
    ) -> None:
        self._recorder = recorder
        self._given = given
        self._reports = reports
        self._golem = golem
        self._source_name = PurePath(given.name).name
        # The time that an event with none of its own takes: its neighbour's.
        self.time = latest if given.first_time is None else given.first_time
        self._is_stamped_on_arrival = given.is_pipe and given.first_time is None
        self._has_waited = True
        # From which of its own positions on this file's rows are moved, and by how much.
        self._moves = [(0, 0)]

    def note_waiting(self) -> None:
        self._has_waited = True

    def take(self, line: int, found: bytes | Item | SourceLosses | Skip) -> None:
        try:
            if isinstance(found, bytes):
                self._append(line, found)
            elif isinstance(found, Skip):
                self._skip(line, found)
            elif isinstance(found, SourceLosses):
                source = self._recorder.source(found.kind, found.name)
                for name, count in found.losses._asdict().items():
                    setattr(source, name, getattr(source, name) + count)
            else:
                self._restore(line, found)
        except Refused as refusal:
            self._skip(line, Skip(str(refusal)))

    def _skip(self, line: int, skip: Skip) -> None:
        self._recorder.source("file", self._source_name).refused += bool(line) or not skip.harmless
        self._reports.skip(self._given, line, skip.cause)

    def _append(self, line: int, raw: bytes) -> None:
        decoded = decode(raw)
        self._reports.note_event(decoded)
        golem = decoded.golem or self._golem
        if (stated := wrapper_time(raw) if decoded.time is None else decoded.time) is not None:
            self.time = stated
            self._is_stamped_on_arrival = False
            self._reports.note_time(self._given, line, golem, self.time)
        elif self._is_stamped_on_arrival and self._has_waited:
            now = round(time.time(), 3)
            self._has_waited = False
            if self.time is None or now - self.time >= _GULP_S:
                self.time = now
                self._reports.note_time(self._given, line, golem, now)
        if self.time is None:
            self.time = self._given.saved_at
        key = raw.key if isinstance(raw, TranslatedEvent) else None
        source = self._recorder.source("trace" if key else "file", self._source_name)
        if key is None or self._recorder.claim(source, key):
            is_new = self._recorder.take(source, golem, self.time, bytes(raw), decoded)
            self._reports.duplicates += not is_new

    def _restore(self, line: int, item: Item) -> None:
        self._reports.note_event(None)
        if isinstance(item, Bookmark):
            index = bisect.bisect(self._moves, item.position, key=lambda move: move[0])
            position = item.position + self._moves[index - 1][1]
            item = msgspec.structs.replace(item, position=position)
        # A log on its own opens whole, even if an older version stored an event in it twice.
        if isinstance(item, Row) and self._reports.has_several and self._is_duplicate(item):
            self._reports.duplicates += 1
            return
        self._recorder.restore(item)
        if isinstance(item, Row):
            self.time = item.time
            self._reports.note_time(self._given, line, item.golem, item.time)
            # After another file's rows, these may find their positions taken.
            moved_by, (since, before) = self._recorder.position - item.position, self._moves[-1]
            if moved_by != before and item.position > since:
                self._moves.append((item.position, moved_by))

    def _is_duplicate(self, row: Row) -> bool:
        decoded = meaning_of(row)
        return decoded is not None and not self._recorder.is_new(row.golem, decoded, row.raw, True)
