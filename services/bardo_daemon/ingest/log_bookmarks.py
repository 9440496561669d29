"""A daemon writes its bookmarks into its log."""

from pathlib import Path

import msgspec

from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.store.bookmarks import BookmarkChange, BookmarksBeside
from bardo_proto.wire import Bookmark


class BookmarksInLog:
    """These are the bookmarks of a log that we write."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._log = recorder.archive.log

    def of(self, golem: str | None) -> list[Bookmark]:
        return self._log.bookmarks(golem)

    def change(self, change: BookmarkChange) -> None:
        with self._recorder.transaction():
            self._log.database.execute(
                "DELETE FROM bookmarks WHERE golem = ? AND position = ?",
                (self._log.id_of(change.golem), change.position),
            )
            if change.note is not None:
                self._recorder.restore(Bookmark(*msgspec.structs.astuple(change)))

    def take_in(self, log_path: Path) -> None:
        """Take in what was noted in a replay of this log, while no daemon had it."""
        beside = BookmarksBeside(self._log, log_path)
        if changes := beside.changes():
            ours = [change for change in changes if change.golem in self._recorder.archive.heads]
            for change in ours:
                self.change(change)
            if beside.path and ours == changes:
                beside.path.unlink()
