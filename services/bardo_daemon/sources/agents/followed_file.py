"""A transcript is read as it grows. To go on after a restart, it is read again from its start."""

import os
import zlib
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from bardo_daemon.files.event_splitting import read_records
from bardo_daemon.files.torn_lines import is_json, split_records
from bardo_daemon.sources.agents.watcher import Stamp
from bardo_daemon.spans.json_forms import MAX_DOCUMENT_BYTES
from bardo_daemon.transcripts.event_builder import Step
from bardo_daemon.transcripts.reader import TranscriptReader
from bardo_proto.events import runs

_GULP_BYTES = 256 << 10
_CHECKED_BYTES = 256


class Cursor(Struct, array_like=True):
    """A cursor says how far a file is in the log. It has a stamp once all of the file is."""

    session: str
    golem: str
    time: float
    stamp: Stamp | None = None


def source_name(path: str) -> str:
    """Codex moves and packs its files, whose names alone are unique."""
    name = path.rpartition("/")[2]
    return name.removesuffix(".zst") if name.startswith("rollout-") else path


class FollowedFile:
    """This gives a file's steps in order, and holds only a few of them at a time."""

    def __init__(self, path: str, stamp: Stamp, stored: Cursor | None) -> None:
        self.path = path
        self.stamp = stamp
        self._changed_at = stamp.modified
        # Steps from before this are in the log already.
        self.stored = stored
        self.is_settled = False
        self.steps: deque[Step] = deque()
        self._last: Step | None = None
        self._begin()

    def note_change(self, path: str, stamp: Stamp) -> None:
        self.path = path
        self.stamp = stamp
        self._changed_at = stamp.modified
        self.is_settled = False
        self._has_more = True

    def read_on(self, now: float) -> None:
        """Read one gulp. Afterwards there are steps, or `is_behind`, or nothing more for now."""
        if self._has_more:
            for raw in self._lines() if self.path.endswith(".jsonl") else self._whole():
                self.steps += self._reader.read(raw)
            self._has_more &= not self._reader.is_no_transcript
        if not (self._has_more or self.steps or self.is_settled) and self.settles_in_s(now) <= 0:
            self.is_settled = True
            self.steps += self._reader.if_it_ended_here()
            # A copy of the last step's key stores nothing, but carries the stamp.
            if last := self.steps[-1] if self.steps else self._last:
                self.steps.append(last._replace(event=runs.RunUpdated(), given=None))
        self._last = self.steps[-1] if self.steps else self._last

    @property
    def is_behind(self) -> bool:
        return self._has_more

    def settles_in_s(self, now: float) -> float:
        translator = self._reader.translator
        # A file server's clock may be ahead of ours.
        self._changed_at = min(self._changed_at, now)
        return self._changed_at + (translator.SETTLE_S if translator else 0.0) - now

    def _begin(self) -> None:
        self._reader = TranscriptReader(Path(self.path))
        self._offset = 0
        self._checksum = 0
        self._has_more = True

    def _whole(self) -> Iterator[bytes]:
        """A packed file, or one JSON value, is written anew each time. Keys drop what is known."""
        self._begin()
        self._has_more = False
        with Path(self.path).open("rb") as file:
            yield from (raw for _, raw in read_records(file, lambda *_: None))

    def _lines(self) -> Iterator[bytes]:
        with Path(self.path).open("rb") as file:
            if self._checksum != self._checksum_before(file.fileno()):  # it has been rewritten
                self._begin()
            file.seek(self._offset)
            until = self._offset + _GULP_BYTES
            while self._offset < until:
                line = file.readline(MAX_DOCUMENT_BYTES)
                if not (line.endswith(b"\n") or len(line) == MAX_DOCUMENT_BYTES or is_json(line)):
                    self._has_more = False
                    break
                self._offset += len(line)
                if line := line.strip(b"\0 \t\r\n").removeprefix(b"\xef\xbb\xbf"):
                    yield from (one for one in split_records(line) if isinstance(one, bytes))
            self._checksum = self._checksum_before(file.fileno())

    def _checksum_before(self, descriptor: int) -> int:
        size = min(self._offset, _CHECKED_BYTES)
        return zlib.crc32(os.pread(descriptor, size, self._offset - size))
