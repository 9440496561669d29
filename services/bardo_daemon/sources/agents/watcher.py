"""The watcher says which transcripts are new or have changed."""

import contextlib
import os
import stat
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from threading import Event
from typing import NamedTuple

from watchdog import events
from watchdog.observers import Observer

from bardo_daemon.files.transcript_files import candidates_in
from bardo_daemon.sources.sender import ThrottledLogger
from bardo_daemon.transcripts.agent_folders import is_transcript_place

# Notices can be lost, and some file systems give none. Once that is seen, the folders are searched.
_RESCAN_S = 300.0
_RESCAN_UNWATCHED_S = 5.0
_WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
]


class Stamp(NamedTuple):
    """A file with the same stamp has not changed."""

    size: int
    modified: float


def stamp_of(path: str) -> Stamp | None:
    with contextlib.suppress(OSError):
        if stat.S_ISREG((found := os.stat(path)).st_mode):  # noqa: PTH116 - a Path is slower
            return Stamp(found.st_size, found.st_mtime)
    return None


class FolderWatcher(events.FileSystemEventHandler):
    """It watches folders that may not exist yet, and sets `news` at each change in them."""

    def __init__(
        self, folders: Iterable[Path], hooks: Path, news: Event, logger: ThrottledLogger
    ) -> None:
        self._folders = {*folders}
        self._hooks = hooks
        self._news = news
        self._logger = logger
        self._stamps: dict[str, Stamp] = {}
        self._unread: set[str] = set()
        self._noticed: deque[events.FileSystemEvent] = deque()
        # A folder that is made anew has another inode, and needs another watch.
        self._watched: dict[Path, int] = {}
        self._rescan_s = _RESCAN_S
        self._scanned_at = 0.0
        self._observer = Observer()
        self._observer.start()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self._noticed.append(event)
        self._news.set()

    def changes(self, now: float, active: Iterable[str]) -> dict[str, Stamp]:
        """The `active` are looked at each time: macOS tells of a write only as its file closes."""
        to_scan = self._watch_new_folders()
        is_only_a_check = not to_scan and abs(now - self._scanned_at) >= self._rescan_s
        if to_scan or is_only_a_check:
            self._scanned_at = now
            to_scan = {*self._folders}
        paths = {*active}
        while self._noticed:
            event = self._noticed.popleft()
            path = os.fsdecode(event.dest_path or event.src_path)
            if event.is_directory:
                to_scan.add(Path(path))
            else:
                paths.add(path)
        noticed = paths | self._unread
        paths.update(path for folder in to_scan for path in candidates_in(folder))
        stamps = ((path, stamp_of(path)) for path in paths if is_transcript_place(path))
        changed = {path: s for path, s in stamps if s and s != self._stamps.get(path)}
        self._stamps |= changed
        if is_only_a_check and any(
            now - changed[path].modified > 1 for path in changed.keys() - noticed
        ):
            self._rescan_s = _RESCAN_UNWATCHED_S
        return changed

    def forget(self, path: str) -> None:
        """The next scan gives this file again."""
        self._stamps.pop(path, None)
        self._unread.add(path)

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()

    def _watch_new_folders(self) -> set[Path]:
        present = {}
        for folder in (*self._folders, self._hooks):
            with contextlib.suppress(OSError):
                present[folder] = folder.stat().st_ino
        if present == self._watched:
            return set()
        self._watched = present
        self._observer.unschedule_all()
        for folder in present:
            try:
                self._observer.schedule(self, str(folder), recursive=True, event_filter=_WRITES)
            except OSError as error:
                self._rescan_s = _RESCAN_UNWATCHED_S
                words = "cannot watch a folder, so it is searched every few seconds"
                self._logger.tell(
                    str(folder), "warning", words, folder=str(folder), cause=str(error)
                )
        return {*self._folders}
