"""One open file, read a stretch of whole lines at a time, and known by its content."""

import errno
import os
import stat
import zlib
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from bardo_daemon.sources.follow.compressed_file import CompressedFile
from bardo_daemon.sources.follow.line_records import cut
from bardo_daemon.sources.sender import TOO_LONG_STAND_IN
from bardo_proto.errors import Refused
from bardo_proto.events import MAX_EVENT_BYTES
from bardo_proto.events.parse import parse

_WINDOW_BYTES = 1024
_LONGEST_PATH = 600
_STRETCH_BYTES = 256 << 10
# A wrapper holds its event as a JSON string, in which a byte can take up to six.
_MAX_STRETCH_BYTES = 8 * MAX_EVENT_BYTES


class FilePlace(Struct, array_like=True, frozen=True):
    """This says how far a file is read.

    Checksums say which file, since names and inodes are reused.
    """

    inode: int
    modified: float
    # Reading goes on at `offset`, past the first `skip` events there.
    offset: int = 0
    skip: int = 0
    # The checksum of the first line, and of the bytes before `end`, which is `offset` or later.
    head_bytes: int = 0
    head: int = 0
    end: int = 0
    window: int = 0
    # If its name goes through a link: where that led.
    real: str = ""


class Rewritten(Exception):
    """What was read of the file is no longer in it."""


class Tail:
    """A tail reads one open file, a stretch of whole lines at a time."""

    def __init__(self, path: Path) -> None:
        # Opening a pipe would wait for its writer.
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        found = os.fstat(descriptor)
        if not stat.S_ISREG(found.st_mode):
            os.close(descriptor)
            raise OSError(errno.EINVAL, "not a regular file (a pipe goes to `bardo emit`)")
        self._file = os.fdopen(descriptor, "rb")
        self._unpacked = CompressedFile.of(self._file)
        real = str(path.resolve())
        # A cursor has little room, and holds only UTF-8.
        is_kept = real != str(path) and real.isprintable() and len(real) <= _LONGEST_PATH
        self.path = path
        self.place = FilePlace(found.st_ino, found.st_mtime, real=real if is_kept else "")
        # The last line of the file before this one, if rotation cut it short.
        self.torn = b""
        self.at_end = False
        self.has_unread = False
        self._size_seen = -1
        self._passed_over = 0
        self.note_first_lines()

    @property
    def is_damaged(self) -> bool:
        return bool(self._unpacked and self._unpacked.is_damaged)

    def stat(self) -> os.stat_result:
        return os.fstat(self._file.fileno())

    def close(self) -> None:
        self._file.close()

    def starts_like(self, place: FilePlace) -> bool:
        return zlib.crc32(self._read(0, place.head_bytes)) == place.head

    def reaches(self, place: FilePlace) -> bool:
        return len(self._before(place.end)) == min(place.end, _WINDOW_BYTES)

    def holds(self, place: FilePlace) -> bool:
        return self.starts_like(place) and zlib.crc32(self._before(place.end)) == place.window

    def go_to(self, place: FilePlace) -> None:
        self.place = replace(place, inode=self.place.inode, real=self.place.real or place.real)

    def read(self) -> list[tuple[bytes, FilePlace]]:
        """Give the next whole events, each with the place after it."""
        found = self.stat()
        start = self.place.offset
        if self.at_end and found.st_size == self._size_seen:
            self._check()
            return []
        if self._passed_over:
            return self._pass_long_line()
        self.note_first_lines()
        for size in (_STRETCH_BYTES, _MAX_STRETCH_BYTES):
            before = self._before(start)
            data = self._read(start, size)
            # Afterwards: a check that came first could be overtaken by the truncation.
            self._check()
            # A writer that does not append leaves a hole where the truncated lines were.
            hole = len(data) - len(data.lstrip(b"\0"))
            lines = data[hole : data.rfind(b"\n") + 1]
            mended = self._mend(lines)
            records, used = cut(lines, mended, len(data) == _MAX_STRETCH_BYTES)
            if hole + used or len(data) < size:
                break
        else:
            self._passed_over = len(data)
            self.at_end = False
            return []
        self.at_end = len(data) < size
        self._size_seen = found.st_size
        self.has_unread = not self.at_end or hole + used < len(data)
        seen = before + data
        base = len(before) + hole
        first = self.place

        def place_at(offset: int, skip: int, end: int) -> FilePlace:
            window = zlib.crc32(seen[max(base + end - _WINDOW_BYTES, 0) : base + end])
            where = start + hole + offset, skip, first.head_bytes, first.head, start + hole + end
            return FilePlace(first.inode, found.st_mtime, *where, window, first.real)

        events = [(raw, place_at(*after)) for raw, *after in records[first.skip :]]
        if used and self.torn:
            events[:0] = [] if mended else [(self.torn, first)]
            self.torn = b""
        if hole + used:
            self.place = place_at(used, 0, used)
        return events

    def finish(self) -> tuple[list[bytes], bytes]:
        """Give what a rotated file holds past its last whole event: records, or half a line."""
        start = self.place.offset
        if self._passed_over:
            self._move_to(start + self._passed_over)
            return [TOO_LONG_STAND_IN], b""
        rest = self._read(start, _MAX_STRETCH_BYTES)
        if rest:
            self._move_to(start + len(rest))
        rest = self.torn + rest
        self.torn = b""
        if rest[:1] == b"{" and b"\n" not in rest and not _is_json(rest):
            return [], rest
        return [record.raw for record in cut(rest + b"\n", b"", True)[0]], b""

    def _mend(self, lines: bytes) -> bytes:
        is_its_start = self.torn and _is_json(self.torn + lines.partition(b"\n")[0])
        return self.torn if is_its_start else b""

    def _pass_long_line(self) -> list[tuple[bytes, FilePlace]]:
        found = self.stat()
        data = self._read(self.place.offset + self._passed_over, _STRETCH_BYTES)
        self._check()
        line, newline, _ = data.partition(b"\n")
        self._passed_over += len(line + newline)
        self.at_end = not data
        self._size_seen = found.st_size
        self.has_unread = True
        if not newline:
            return []
        self._move_to(self.place.offset + self._passed_over)
        return [(TOO_LONG_STAND_IN, self.place)]

    def _move_to(self, offset: int) -> None:
        window = zlib.crc32(self._before(offset))
        self._passed_over = 0
        self.place = replace(self.place, offset=offset, skip=0, end=offset, window=window)

    def note_first_lines(self) -> None:
        """Note how a file begins, so that it can be found again before any of it is read."""
        if self.place.end:
            return
        start = self._read(0, _WINDOW_BYTES)
        # Not half a line, which a writer that crashed may take back.
        lines = start[: start.rfind(b"\n") + 1] or start * (len(start) == _WINDOW_BYTES)
        head = lines[: lines.find(b"\n") + 1] or lines
        self.place = replace(self.place, head_bytes=len(head), head=zlib.crc32(head))
        self.place = replace(self.place, end=len(lines), window=zlib.crc32(lines))

    def _check(self) -> None:
        if self._unpacked:
            return
        is_shorter = self.stat().st_size < self.place.offset + self._passed_over
        if is_shorter or not self.holds(self.place):
            raise Rewritten

    def _before(self, offset: int) -> bytes:
        size = min(offset, _WINDOW_BYTES)
        return self._read(offset - size, size)

    def _read(self, offset: int, size: int) -> bytes:
        if self._unpacked:
            return self._unpacked.read(offset, size)
        return os.pread(self._file.fileno(), size, offset)


def _is_json(raw: bytes) -> bool:
    try:
        parse(raw)
    except Refused:
        return False
    return True
