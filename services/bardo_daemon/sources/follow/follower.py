"""One followed name through all its files, in the order in which they were written."""

import contextlib
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from bardo_daemon.files.log_driver_prefixes import wrapper_time
from bardo_daemon.sources.follow.rotation import RotatedFiles
from bardo_daemon.sources.follow.tail import FilePlace, Rewritten, Tail
from bardo_daemon.sources.sender import ThrottledLogger
from bardo_proto.wire import Tag

# The new file waits this long, so that a writer's last lines in the old one come first.
_HANDOVER_S = 0.5
# After that, an old file is watched until it has been quiet for this long.
_LINGER_S = 300.0
_MAX_LINGERING = 4
_MAX_LEFT = 64

Events = Iterator[tuple[bytes, Tag]]


@dataclass
class _Old:
    tail: Tail
    until: float


class FileFollower:
    """This reads one name through its rotations. Its cursor lists each open file, newest last."""

    def __init__(
        self,
        path: Path,
        cursor: str | None,
        logger: ThrottledLogger,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._path = path
        self._logger = logger
        self._clock = clock
        self._lingering: list[_Old] = []
        self._rotated: deque[_Old] = deque()
        self._live: Tail | None = None
        # These are our places in files that we have closed, to which a link may yet return.
        self._left: deque[FilePlace] = deque(maxlen=_MAX_LEFT)
        # Places whose files must be found again before anything more is read.
        self._sought: list[FilePlace] = []
        self._missing = 0
        self._breaks = 0
        self._may_have_missed = True
        # Half a line, on its way from one file to the next.
        self._torn = b""
        self._seen_empty: tuple[int, int, int] | None = None
        self.is_behind = False
        try:
            self._sought = msgspec.json.decode(cursor or "[]", type=list[FilePlace])
        except msgspec.DecodeError:
            logger.tell("loss", "warning", "the saved place is unreadable: starting from the top")

    def poll(self) -> Events:
        """Give what is new.

        Nothing is skipped as long as each event is taken before the next poll.
        """
        self.is_behind = False
        if self._sought and not self._search():
            return
        self._notice_rotation()
        for old in list(self._lingering):
            yield from self._linger(old)
        if tail := self._reading():
            tail.torn = tail.torn or self._torn
            self._torn = b""
            try:
                yield from self._read(tail)
            except Rewritten:
                self._lose(tail)
                return
        if self._rotated and self._rotated[0].tail.at_end:
            yield from self._hand_over()
        state = "following" if self._live else "waiting for the file"
        self._logger.tell("state", "info", state)

    def close(self) -> None:
        for old in (*self._lingering, *self._rotated):
            old.tail.close()
        if self._live:
            self._live.close()

    def _reading(self) -> Tail | None:
        return self._rotated[0].tail if self._rotated else self._live

    def _read(self, tail: Tail) -> Events:
        events = tail.read()
        self.is_behind |= not tail.at_end
        for raw, place in events:
            yield bytes(raw), self._tag(tail, place, raw)

    def _tag(self, moved: Tail, place: FilePlace | None, raw: bytes) -> Tag:
        """With no `place`, the cursor stays where it was."""
        tails = [*(old.tail for old in self._lingering), self._reading()]
        places = [place if tail is moved else tail.place for tail in tails if tail]
        cursor = msgspec.json.encode([found for found in places if found and found.end]).decode()
        missing = self._missing
        self._missing = 0
        return Tag(cursor=cursor if place else None, missing=missing, time=wrapper_time(raw))

    def _linger(self, old: _Old) -> Events:
        before = old.tail.place
        try:
            yield from self._read(old.tail)
        except Rewritten:
            old.until = 0.0
        if old.tail.place != before:
            old.until = self._clock() + _LINGER_S
        if self._clock() >= old.until or old not in self._lingering[-_MAX_LINGERING:]:
            self._lingering.remove(old)
            self._left.append(old.tail.place)
            old.tail.close()

    def _hand_over(self) -> Events:
        old = self._rotated[0]
        if not (self._live or len(self._rotated) > 1) or self._clock() < old.until:
            return
        rest, self._torn = old.tail.finish()
        for count, raw in enumerate(rest, 1):
            yield (
                bytes(raw),
                self._tag(old.tail, old.tail.place if count == len(rest) else None, raw),
            )
        if old.tail.is_damaged:
            self._count_loss(f"{old.tail.path.name} is damaged, and its end cannot be read")
        old.until = self._clock() + _LINGER_S
        self._lingering.append(self._rotated.popleft())
        self.is_behind = True

    def _notice_rotation(self) -> None:
        """Until the new file has something in it, the writer is taken to be at the old one."""
        try:
            found = self._path.stat()
        except FileNotFoundError:
            return
        live = self._live
        if live is None and not self._rotated:
            self._live = Tail(self._path)
            return
        last = live or self._rotated[-1].tail
        last.note_first_lines()
        version = found.st_ino, found.st_ctime_ns, found.st_size
        if version == self._seen_empty or (live and found.st_ino == live.place.inode):
            return
        with contextlib.closing(RotatedFiles(self._path, [last.place])) as files:
            ours = files.find(last.place)
            between = files.open_all(files.after(ours, last.place, self._known()))
            if not (between or found.st_size):
                self._seen_empty = version
                return
            # An empty file has nothing to be known by, should it be copied and truncated unseen.
            newest = files.open(self._path) if found.st_size else None
            if not files.hand_over():
                return
        if ours == self._path and newest and live and not live.stat().st_nlink:
            newest.go_to(live.place)  # replaced by a longer copy of itself, as rsync does
            live.close()
        elif live:
            self._rotated.append(_Old(live, self._clock() + _HANDOVER_S))
        if files.unreadable:
            self._count_loss(f"{files.unreadable[0].name} may not be read")
        elif between and ours is None:
            self._count_loss("rotation has overtaken us, and whole files may be gone")
        self._rotated.extend(_Old(tail, 0.0) for tail in between)
        self._live = newest
        if newest:
            self._resume(newest)

    def _resume(self, tail: Tail) -> None:
        """Go on where we were, if a link has been pointed back at a file that we have read."""
        for olds in (self._lingering, self._rotated):
            for old in [old for old in olds if old.tail.place.inode == tail.place.inode]:
                olds.remove(old)
                self._left.append(old.tail.place)
                old.tail.close()
        for place in reversed(self._left):
            is_same = (place.inode, place.real) == (tail.place.inode, tail.place.real)
            if place.real and is_same and tail.holds(place):
                tail.go_to(place)
                return

    def _known(self) -> list[FilePlace]:
        return [old.tail.place for old in (*self._lingering, *self._rotated)]

    def _lose(self, tail: Tail) -> None:
        """It was truncated. What we had not read may be in a copy."""
        self._sought = [tail.place]
        self._may_have_missed = tail.has_unread
        self._torn = tail.torn
        for old in self._rotated:
            old.tail.close()
        if self._live:
            self._live.close()
        self._live = None
        self.is_behind = True
        self._rotated.clear()

    def _search(self) -> bool:
        *earlier, place = self._sought
        with contextlib.closing(RotatedFiles(self._path, self._sought)) as files:

            def reopen(path: Path, at: FilePlace) -> Tail:
                tail = files.open(path)
                tail.go_to(at)
                return tail

            ours = files.find(place)
            found = [(files.find(at), at) for at in earlier]
            lingering = [
                reopen(path, at) for path, at in found if path and path not in (ours, self._path)
            ]
            newer = files.after(ours, place, [*earlier, *self._known()])
            is_lost = ours is None
            if is_lost and newer and files.is_early_copy(newer[0], place):
                newer = newer[1:]
                is_lost = False
            tails = [*([reopen(ours, place)] if ours else []), *files.open_all(newer)]
            # An empty folder may be a disk that is not mounted yet.
            if not (tails or self._path.exists()) or not files.hand_over():
                self._logger.tell("state", "info", "waiting for the file")
                return False
        self._lingering += [_Old(tail, self._clock() + _LINGER_S) for tail in lingering]
        self._live = tails.pop() if ours == self._path else None
        self._rotated.extend(_Old(tail, 0.0) for tail in tails)
        if files.unreadable:
            self._count_loss(f"{files.unreadable[0].name} may not be read")
        elif is_lost and self._may_have_missed:
            self._count_loss("the file was truncated or removed, and no copy of it is beside it")
        elif is_lost:
            self._logger.tell("loss", "info", "the file was truncated", after_bytes=place.offset)
        self._sought = []
        return True

    def _count_loss(self, cause: str) -> None:
        """How many events went is unknown, so each break counts as one."""
        self._missing += 1
        self._breaks += 1
        self._logger.tell(
            "loss", "warning", "events may be missing", cause=cause, breaks=self._breaks
        )
