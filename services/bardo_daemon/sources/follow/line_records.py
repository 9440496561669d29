"""The events in some whole lines of a growing file, and the offsets at which to go on."""

import io
import itertools
from typing import Any, NamedTuple

from bardo_daemon.files.event_splitting import read_records
from bardo_daemon.sources.sender import TOO_LONG_STAND_IN
from bardo_proto.events.parse import TOO_LONG


class Record(NamedTuple):
    """A record is followed by `offset`, past `skip` events there. All before `end` was seen."""

    raw: bytes
    offset: int
    skip: int
    end: int


class _Stream(io.RawIOBase):
    def __init__(self, data: bytes) -> None:
        self._data = io.BytesIO(data)
        self.is_exhausted = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._data.readinto(buffer)
        self.is_exhausted = not size
        return size


def cut(lines: bytes, prefix: bytes, is_all: bool) -> tuple[list[Record], int]:
    """Also give the bytes used. Unless this `is_all`, an event that needs more lines is left.

    `prefix` is the start of the first line, which was in another file.
    """
    # The blank line keeps the middle of a file from being sniffed as the start of one.
    stream = _Stream(b"\n" + prefix + lines)
    starts = [0, *itertools.accumulate(len(line) + 1 for line in lines.split(b"\n"))]
    found: list[tuple[int, bytes]] = []
    used = len(lines)

    def take(line: int, raw: bytes) -> None:
        nonlocal used
        index = max(line - 2, found[-1][0] if found else 0)
        # What comes out only at the end of the input was still open.
        if stream.is_exhausted and not is_all and not (found and found[-1][0] == index):
            used = min(used, starts[index])
        else:
            found.append((index, raw))

    def refuse(line: int, cause: str) -> None:
        take(line, TOO_LONG_STAND_IN if cause == TOO_LONG else b"")

    for line, raw in read_records(io.BufferedReader(stream), refuse):
        take(line, raw)
    records = []
    skip = 0
    for (index, raw), (following, _) in itertools.pairwise([*found, (-1, b"")]):
        if following == index:
            skip += 1
            records.append(Record(raw, starts[index], skip, starts[index + 1]))
        else:
            skip = 0
            offset = used if following < 0 else starts[following]
            records.append(Record(raw, offset, 0, offset))
    return records, used
