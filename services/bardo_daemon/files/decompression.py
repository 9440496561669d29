"""A stream's bytes as plain UTF-8, whatever their compression or encoding.

The bomb limits depend on the format and count packed bytes, which a library that opens any format
would hide.
"""

import bz2
import codecs
import gzip
import io
import json
import lzma
import re
import sys
import zlib
from collections.abc import Callable
from typing import Any

from bardo_daemon.files.log_driver_prefixes import JOURNAL_EXPORT
from bardo_proto.errors import BardoError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Identical lines pack as well as a bomb does, so a ratio counts only once this much has come out.
_HARMLESS_BYTES = 128 << 20
# However short, a line is as much work as this.
_LEAST_LINE_BYTES = 100
# Packed bytes are counted as they are read, so they are read a few at a time.
_CHUNK_BYTES = 1 << 16
_PACKED_CHUNK_BYTES = 1 << 11

DATABASE = b"SQLite format 3\0"
# Each with a ratio that it does not reach on events which differ in their times alone. gzip packs
# identical lines of 17 bytes or more at most 413 to 1, and a run of one byte 1,030 to 1.
_PACKINGS: dict[bytes, tuple[Callable[[Any], io.BufferedIOBase], int]] = {
    b"\x1f\x8b": (lambda packed: gzip.GzipFile(fileobj=packed), 450),
    **{b"BZh%d" % level: (bz2.BZ2File, 2000) for level in range(1, 10)},
    b"\xfd7zXZ\0": (lzma.LZMAFile, 2000),
    b"\x28\xb5\x2f\xfd": (zstd.ZstdFile, 2000),
}
_UNREADABLE = {
    rb"PK\x03\x04": "a zip archive: unpack it first",
    rb".{257}ustar[ \0]": "a tar archive: unpack it first",
    # The length of a request, and the openings of its first resource.
    rb"(?!\0{4})[\0-\3]...\n[\x80-\xff]{0,3}[\1-\x7f][\n\x12]": (
        "OpenTelemetry data as protobuf: set the Collector's file exporter to `format: json`"
    ),
    rb"LPKSHHRH": "a binary journal: pipe it through `journalctl --file FILE -o json --all`",
    rb"\x1f\x8b|BZh[1-9]1AY&SY|\xfd7zXZ\0|\x28\xb5\x2f\xfd": (
        "packed more than once: unpack it first"
    ),
}


class Unreadable(BardoError):
    """Nothing more can be had from this stream. The message goes on from its name."""


class DecodedStream:
    """This gives a stream as plain UTF-8, reading no more of it than has been asked for."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self.damage: str | None = None
        self._packed_bytes = self._unpacked_bytes = self._max_ratio = 0
        self.stream = stream
        self.head = self._peek()
        for magic, (unpacker, max_ratio) in _PACKINGS.items():
            if self.head.startswith(magic):
                self._max_ratio = max_ratio
                self._unpack(unpacker)
                break
        for pattern, advice in _UNREADABLE.items():
            if re.match(pattern, self.head, re.DOTALL):
                raise Unreadable(f"is {advice}")
        # Truncating a file under its writer leaves a hole of zeros, which is not text at all.
        opening = b"" if self.head.startswith(bytes(4)) else self.head
        if not (encoding := json.detect_encoding(opening)).startswith("utf-8"):
            self._transcode(encoding)

    def refuse_a_bomb(self, lines: int = 0) -> None:
        """Call once so much has come out that the ratio matters."""
        cost = max(self._unpacked_bytes, lines * _LEAST_LINE_BYTES)
        if self._max_ratio and cost > self._max_ratio * self._packed_bytes:
            raise Unreadable(
                "unpacks to far more than a log of its size would, and is refused as a "
                "decompression bomb: if it is a real log, unpack it first"
            )

    def _peek(self) -> bytes:
        """A pipe may hand over its first bytes one by one."""
        stream = self.stream
        taken = b""
        while (more := stream.peek(1)) and _is_too_short(taken + more):
            taken += stream.read(len(more))
        if taken:
            waiting = [taken]
            self.stream = _reader(lambda size: waiting.pop() if waiting else stream.read1(size))
        return taken + more

    def _unpack(self, unpacker: Callable[[Any], io.BufferedIOBase]) -> None:
        packed = self.stream

        def read_packed(size: int) -> bytes:
            data = packed.read1(min(size, _PACKED_CHUNK_BYTES))
            self._packed_bytes += len(data)
            return data

        def read(size: int) -> bytes:
            try:
                data = b"" if self.damage else unpacking.read1(size)
            except (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
                self.damage = str(error)
                data = b""
            self._unpacked_bytes += len(data)
            if self._unpacked_bytes > _HARMLESS_BYTES:
                self.refuse_a_bomb()
            return data

        unpacking = unpacker(_Raw(read_packed))
        self.stream = _reader(read)
        self.head = self._peek()

    def _transcode(self, encoding: str) -> None:
        # Half a character then spoils its own line, and no other.
        encoded = self.stream
        decoder = codecs.getincrementaldecoder(encoding)("surrogatepass")

        def read(size: int) -> bytes:
            text = ""
            try:
                while not (text or self.damage) and (data := encoded.read1(size // 4)):
                    text = decoder.decode(data)
                text = text or decoder.decode(b"", final=True)
            except UnicodeError as error:
                self.damage = self.damage or str(error)
            return text.encode(errors="surrogatepass")

        self.stream = _reader(read)
        self.head = self._peek()


def _is_too_short(head: bytes) -> bool:
    longer = (m for m in (*_PACKINGS, DATABASE, JOURNAL_EXPORT) if len(m) > len(head))
    return (len(head) < 4 and b"\n" not in head) or any(m.startswith(head) for m in longer)


class _Raw(io.RawIOBase):
    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read
        self._rest = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._rest or self._read(_CHUNK_BYTES)
        size = min(len(data), len(buffer))
        buffer[:size], self._rest = data[:size], data[size:]
        return size


def _reader(read: Callable[[int], bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Raw(read), _CHUNK_BYTES)
