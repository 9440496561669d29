"""Where bookmarks are kept. A daemon's go into its log; a recording is never changed."""

import os
from pathlib import Path

import msgspec

from bardo_daemon.store.log_reader import Log
from bardo_proto.errors import BardoError
from bardo_proto.transport import file_sync
from bardo_proto.wire import Bookmark

MAX_BOOKMARKS = 2000
MAX_NOTE_CHARS = 500


class BookmarkChange(msgspec.Struct, tag_field="bardo", tag="bookmark/1"):
    """A change sets a bookmark or, with no note, removes it."""

    golem: str
    position: int
    time: float
    note: str | None


class BookmarksBeside:
    """These are a recording's own bookmarks, with the changes kept in a file next to it."""

    def __init__(self, log: Log, recording: Path | None = None) -> None:
        self._log = log
        self.path = recording and recording.with_name(f"{recording.name}.bookmarks")

    def of(self, golem: str | None) -> list[Bookmark]:
        found = {(mark.position, mark.golem): mark for mark in self._log.bookmarks(golem)}
        for change in self.changes():
            found.pop((change.position, change.golem), None)
            if change.note is not None and golem in (None, change.golem):
                found[change.position, change.golem] = Bookmark(*msgspec.structs.astuple(change))
        return [found[key] for key in sorted(found)]

    def changes(self) -> list[BookmarkChange]:
        try:
            lines = self.path.read_bytes().split(b"\n") if self.path else []
        except FileNotFoundError:
            return []
        except OSError as error:
            raise BardoError(f"cannot read {self.path}: {error.strerror}") from None
        changes = []
        for line in lines:
            try:
                changes.append(msgspec.json.decode(line, type=BookmarkChange))
            except (msgspec.DecodeError, UnicodeDecodeError):  # blank, or torn by a crash
                continue
        return changes

    def change(self, change: BookmarkChange) -> None:
        if self.path is None:
            raise BardoError("bookmarks need a single file: make one with `bardo clip`")
        try:
            # Appended, so that two people replaying one file lose nothing of each other's.
            descriptor = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            with os.fdopen(descriptor, "ab") as file:
                file.write(b"\n" + msgspec.json.encode(change) + b"\n")
                file.flush()
                file_sync.sync(descriptor)
            file_sync.sync_folder(self.path.parent)
        except OSError as error:
            raise BardoError(f"cannot write {self.path}: {error.strerror}") from None
