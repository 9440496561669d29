"""A stream's lines, in pieces of bounded size, whatever its compression or encoding."""

import codecs
import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from typing import NamedTuple, cast

from bardo_proto.events.parse import MAX_EVENT_BYTES

Report = Callable[[int, str], None]

# An envelope holds its event as a JSON string, in which a byte can take up to six.
_MAX_PIECE_BYTES = 7 * MAX_EVENT_BYTES
_ENCODINGS = {
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    b"{\0": "utf-16-le",
    b"\0{": "utf-16-be",
}


class Piece(NamedTuple):
    line: int
    data: bytes
    ends_line: bool


def read_pieces(stream: io.BufferedReader, report: Report) -> Iterator[Piece]:
    line = 1
    try:
        read = _line_reader(stream)
        while data := read():
            ends_line = data.endswith(b"\n") or len(data) < _MAX_PIECE_BYTES
            yield Piece(line, data.removeprefix(codecs.BOM_UTF8), ends_line)
            line += ends_line
    except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError) as error:
        report(line, f"the file is damaged from here on: {error}")


def _line_reader(stream: io.BufferedReader) -> Callable[[], bytes]:
    if stream.peek(2)[:2] == b"\x1f\x8b":
        stream = cast(io.BufferedReader, gzip.GzipFile(fileobj=stream))
    encoding = _ENCODINGS.get(stream.peek(2)[:2])
    if encoding is None:
        return lambda: stream.readline(_MAX_PIECE_BYTES)
    # Only LF ends a line: U+2028 and its kin are legal inside a JSON string.
    text = io.TextIOWrapper(stream, encoding, newline="\n")
    return lambda: text.readline(_MAX_PIECE_BYTES).encode()
