"""A stream's lines, one at a time and bounded in size, however the file was saved."""

import codecs
import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from typing import cast

from bardo_daemon.store.envelope import is_envelope
from bardo_proto.events.parse import MAX_EVENT_BYTES, TOO_LONG

Report = Callable[[int, str], None]

# An envelope holds its event as a JSON string, in which a byte can take up to six.
_MAX_LINE_BYTES = 7 * MAX_EVENT_BYTES


def read_lines(stream: io.BufferedReader, report: Report) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, with its number. Those that cannot be had go to `report`."""
    number = 0
    try:
        read = _line_reader(stream)
        while line := read():
            number += 1
            content = line.removeprefix(codecs.BOM_UTF8).strip()
            cut_short = len(line) >= _MAX_LINE_BYTES and not line.endswith(b"\n")
            if cut_short or (len(content) > MAX_EVENT_BYTES and not is_envelope(content)):
                report(number, TOO_LONG)
                while line and not line.endswith(b"\n"):
                    line = read()
            elif content:
                yield number, content
    except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError) as error:
        report(number + 1, f"the file is damaged from here on: {error}")


def _line_reader(stream: io.BufferedReader) -> Callable[[], bytes]:
    if stream.peek(2)[:2] == b"\x1f\x8b":
        stream = cast(io.BufferedReader, gzip.GzipFile(fileobj=stream))
    head = stream.peek(2)[:2]
    encoding = {
        codecs.BOM_UTF16_LE: "utf-16",
        codecs.BOM_UTF16_BE: "utf-16",
        b"{\0": "utf-16-le",
        b"\0{": "utf-16-be",
    }.get(head)
    if encoding is None:
        return lambda: stream.readline(_MAX_LINE_BYTES)
    # Only LF ends a line: U+2028 and its kin are legal inside a JSON string.
    text = io.TextIOWrapper(stream, encoding, newline="\n")
    return lambda: text.readline(_MAX_LINE_BYTES).encode()
