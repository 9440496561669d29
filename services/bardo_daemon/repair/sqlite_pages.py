"""A SQLite file read page by page, for when SQLite itself gives up on it.

No byte of it is trusted.
"""

import contextlib
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from bardo_daemon.store.database import sidecar

INDEX_INTERIOR = 2
TABLE_INTERIOR = 5
INDEX_LEAF = 10
TABLE_LEAF = 13
_PAGE_SIZES = {1 << power: 1 << power for power in range(9, 16)} | {1: 1 << 16}
_USUAL_PAGE_SIZE = 4096
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_ROOT_IN_MAP = b"\1\0\0\0\0"
_FREE_IN_MAP = b"\2\0\0\0\0"
_BAD_BYTES = (ValueError, IndexError, KeyError, struct.error)


class DatabasePage(NamedTuple):
    """This is one page of a SQLite file, as far as it could be read."""

    number: int
    kind: int
    # In a table's record, the row id stands in place of a first column that is NULL.
    records: list[tuple[Any, ...]]
    children: list[int]
    is_whole: bool


class PageReader:
    """The reader takes a SQLite file's pages straight from its bytes."""

    def __init__(self, path: Path, files: contextlib.ExitStack) -> None:
        self._file = files.enter_context(path.open("rb"))
        self.size = _PAGE_SIZES.get(int.from_bytes(self._file.read(18)[16:]), _USUAL_PAGE_SIZE)
        self.count = -(-path.stat().st_size // self.size)
        self._newer: dict[int, tuple[BinaryIO, int]] = {}
        with contextlib.suppress(FileNotFoundError):
            self._read_wal(files.enter_context(sidecar(path, "wal").open("rb")))
        # A log that can shrink has a map of what each page is for, which begins at the second.
        self.is_mapped = self._bytes_of(2).startswith(_ROOT_IN_MAP)

    def read(self, number: int) -> DatabasePage:
        data = self._bytes_of(number)
        start = 100 if number == 1 else 0
        kind, _, cells, _, _, last_child = struct.unpack_from(">BHHHBI", data, start)
        is_interior = kind in (INDEX_INTERIOR, TABLE_INTERIOR)
        if not (is_interior or kind in (INDEX_LEAF, TABLE_LEAF)) or cells > self.size // 4:
            return DatabasePage(number, 0, [], [], False)
        records = []
        children = []
        is_whole = True
        for at in struct.unpack_from(f">{cells}H", data, start + 8 + (4 if is_interior else 0)):
            try:
                if at < start + 8 + 2 * cells:
                    raise ValueError("the cell overlaps the page's header")
                if is_interior:
                    children.append(struct.unpack_from(">I", data, at)[0])
                if kind != TABLE_INTERIOR:
                    records.append(
                        self._record(data, at + (4 if is_interior else 0), kind == TABLE_LEAF)
                    )
            except _BAD_BYTES:
                is_whole = False
        children += [last_child] if is_interior else []
        return DatabasePage(number, kind, records, children, is_whole)

    def walk(self, root: int, seen: set[int]) -> Iterator[DatabasePage]:
        """Walk from left to right. A page that was seen already is reached by a damaged pointer."""
        waiting = [root]
        while waiting:
            number = waiting.pop()
            page = DatabasePage(number, 0, [], [], False) if number in seen else self.read(number)
            seen.add(number)
            waiting += reversed(page.children)
            yield page

    def free(self) -> set[int]:
        """They may still hold what was deleted. The free list and the map each name them all."""
        free: set[int] = set()
        trunk = int.from_bytes(self._bytes_of(1)[32:36])
        while 1 < trunk <= self.count and trunk not in free:
            free.add(trunk)
            trunk, count, *leaves = struct.unpack(f">{self.size // 4}I", self._bytes_of(trunk))
            free.update(leaves[:count] if count <= len(leaves) else [])
        entries = self.size // 5
        for number in range(2, self.count if self.is_mapped else 0, entries + 1):
            data = self._bytes_of(number)
            free.add(number)
            free.update(
                number + 1 + at for at in range(entries) if data.startswith(_FREE_IN_MAP, 5 * at)
            )
        return free

    def _bytes_of(self, number: int) -> bytes:
        if not 0 < number <= self.count:
            return bytes(self.size)
        file, offset = self._newer.get(number, (self._file, (number - 1) * self.size))
        try:
            file.seek(offset)
            return file.read(self.size).ljust(self.size, b"\0")
        except OSError:  # a bad sector
            return bytes(self.size)

    def _record(self, data: bytes, at: int, has_id: bool) -> tuple[Any, ...]:
        size, at = _varint(data, at)
        id, at = _varint(data, at) if has_id else (None, at)
        most = self.size - 35 if has_id else (self.size - 12) * 64 // 255 - 23
        least = (self.size - 12) * 32 // 255 - 23
        here = size
        if size > most:
            here = least + (size - least) % (self.size - 4)
            here = here if here <= most else least
        payload = bytearray(data[at : at + here])
        link = data[at + here :]
        chain = set()
        while len(payload) < size:
            [number] = struct.unpack_from(">I", link)
            if not number or number in chain:
                raise ValueError("the record's other pages are gone")
            chain.add(number)
            link = self._bytes_of(number)
            payload += link[4:]
        first, *rest = _columns(bytes(payload[:size]))
        return (id if first is None else first, *rest)

    def _read_wal(self, wal: BinaryIO) -> None:
        """Read the committed frames, up to the first whose checksum fails."""
        header = wal.read(32)
        if len(header) < 32 or header[:3] != b"\x37\x7f\x06":
            return
        order = ">II" if header[3] & 1 else "<II"
        pending = {}
        sums = _checksum(order, header[:24], (0, 0))
        while len(frame := wal.read(24 + self.size)) == 24 + self.size:
            number, pages_after, _, *expected = struct.unpack_from(">IIQII", frame)
            sums = _checksum(order, frame[:8] + frame[24:], sums)
            if frame[8:16] != header[16:24] or list(sums) != expected:
                return
            pending[number] = wal, wal.tell() - self.size
            if pages_after:
                self._newer |= pending
                self.count = pages_after
                pending = {}


def _checksum(order: str, data: bytes, sums: tuple[int, int]) -> tuple[int, int]:
    first, second = sums
    for one, other in struct.iter_unpack(order, data):
        first = (first + one + second) & 0xFFFFFFFF
        second = (second + other + first) & 0xFFFFFFFF
    return first, second


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for index in range(at, at + 8):
        value = value << 7 | data[index] & 0x7F
        if data[index] < 0x80:
            return value, index + 1
    return value << 8 | data[at + 8], at + 9


def _columns(payload: bytes) -> list[Any]:
    header_end, at = _varint(payload, 0)
    values: list[Any] = []
    end = header_end
    while at < header_end:
        kind, at = _varint(payload, at)
        if kind in _CONSTANTS:
            values.append(_CONSTANTS[kind])
            continue
        start = end
        end += (kind - 12) // 2 if kind >= 12 else 8 if kind == 7 else _INTEGER_BYTES[kind]
        stored = payload[start:end]
        if kind >= 12:
            values.append(stored.decode() if kind % 2 else stored)
        elif kind == 7:
            values += struct.unpack(">d", stored)
        else:
            values.append(int.from_bytes(stored, signed=True))
    if end != len(payload):
        raise ValueError("the columns do not fill the record")
    return values
