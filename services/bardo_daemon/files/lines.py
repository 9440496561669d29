"""A stream's lines, in pieces of bounded size."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from bardo_daemon.spans.json_forms import MAX_DOCUMENT_BYTES, may_hold_spans
from bardo_proto.events.parse import MAX_EVENT_BYTES, TOO_LONG

Report = Callable[[int, str], None]

# An envelope or a wrapper holds its event as a JSON string, in which a byte can take up to six.
MAX_RECORD_BYTES = 7 * MAX_EVENT_BYTES
PIECE_BYTES = 1 << 16
_BLANK_LINES = re.compile(rb"\s*\n")
_TRANSCRIPT_SIGN = re.compile(
    rb'"(?:parentUuid|sessionId|functionResponse|inlineData|toolCalls|\$set|\$patch)" ?:'
    rb'|"type" ?: ?"(?:response_item|event_msg|compacted|function_call_output'
    rb'|gemini|user|assistant)"'
)
_TO_CR = re.compile(rb"[^\r]*\r[\r\n]*|[^\r]+")


class LinePiece(NamedTuple):
    """A piece is a line, or a bounded part of a long one."""

    line: int
    data: bytes
    ends_line: bool


class Skip(NamedTuple):
    """A skip says why a line was passed over. A harmless one cannot have been an event."""

    cause: str
    harmless: bool = False


# None says only that work was done, so that the caller can keep to its time.
Found = tuple[int, bytes | Skip | None]


class RecordBuffer(bytearray):
    """The buffer gathers a record that comes in pieces."""

    _may_be_long: bool | None = None

    @property
    def may_be_long(self) -> bool:
        """Ask only once it is long: the answer is kept."""
        if self._may_be_long is None:
            self._may_be_long = may_be_long(self)
        return self._may_be_long

    @property
    def is_too_long(self) -> bool:
        size = len(self)
        return size > MAX_RECORD_BYTES and (size > MAX_DOCUMENT_BYTES or not self.may_be_long)

    @property
    def refusal(self) -> Skip:
        longer = f"one JSON value of over {MAX_DOCUMENT_BYTES >> 20} MiB: split it"
        return Skip(longer if self.may_be_long else TOO_LONG)


def may_be_long(raw: bytes | bytearray) -> bool:
    """Spans and a transcript's records are translated first, so they may be longer than events."""
    return may_hold_spans(raw) or _TRANSCRIPT_SIGN.search(raw) is not None


def read_pieces(stream: io.BufferedReader) -> Iterator[LinePiece]:
    """LF ends a line, and U+2028 and its kin never do: they are legal inside a JSON string."""
    line = 1
    at_margin = True
    cr_only = None
    while data := stream.readline(PIECE_BYTES):
        ends_line = data.endswith(b"\n") or len(data) < PIECE_BYTES
        if at_margin:
            data = data.removeprefix(codecs.BOM_UTF8)
        if cr_only is None and (b"\r" in data or ends_line):
            cr_only = _has_cr_line_ends(data)
        if cr_only:
            for part in _TO_CR.findall(data):
                breaks = part.count(b"\r") + part.count(b"\n") - part.count(b"\r\n")
                at_margin = breaks > 0 or ends_line
                yield LinePiece(line, part, at_margin)
                line += breaks
            continue
        yield LinePiece(line, data, ends_line)
        line += ends_line
        if at_margin and ends_line and data.isspace():
            blank = _BLANK_LINES.match(stream.peek(1))
            line += stream.read(blank.end()).count(b"\n") if blank else 0
        at_margin = ends_line
    if not at_margin:
        yield LinePiece(line, b"", True)


def _has_cr_line_ends(first: bytes) -> bool:
    """Where LF ends the first line, a CR in it may be spacing, or part of a progress bar."""
    if first.endswith(b"\n"):
        return re.search(rb"\}\r+\{", first) is not None
    return b"\r" in first[:-1]
