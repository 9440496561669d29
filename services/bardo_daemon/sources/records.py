"""The events in a file or a pipe, each with its line number, however they were saved."""

import io
import re
from collections.abc import Iterator

from bardo_daemon.sources.documents import Document, opens_document
from bardo_daemon.sources.lines import Piece, Report, read_pieces
from bardo_daemon.store.envelope import is_envelope
from bardo_proto.errors import Refused
from bardo_proto.events.parse import MAX_EVENT_BYTES, TOO_LONG, parse

Records = Iterator[tuple[int, bytes]]

# Only these: any other line that quotes an event, such as an error message, is not that event.
_STAMP = rb"(?:\d{4}-\d\d-\d\d[T ][\d:.,]+(?:Z|[+-][\d:]+)?|\w{3} [ \d]?\d [\d:.]+|\[ *[\d.]+\])"
_COLOUR = rb"(?:\x1b\[[\d;]*m)*"
_PREFIXES = (
    _STAMP + rb" [\w.-]+ [\w.@/-]+(?:\[\d+\])?: ",  # journald and syslog
    rb"[\w.@/-]+\[\d+\]: ",
    _STAMP + rb" (?:std(?:out|err) F )?",  # docker logs -t, and CRI
    _COLOUR + rb"[\w.-]+ *\| ?" + _COLOUR + rb" ?(?:" + _STAMP + rb" )?",  # Compose
)
_PREFIXED = re.compile(rb"(?:" + b"|".join(_PREFIXES) + rb') *([{"].*)', re.DOTALL)


def read_records(stream: io.BufferedReader, report: Report) -> Records:
    """What is yielded may still be refused; what cannot even be cut out goes to `report`."""
    return _unwrapped(_cut_out(read_pieces(stream, report), report), report)


def _cut_out(pieces: Iterator[Piece], report: Report) -> Records:
    document: Document | None = None
    for piece in pieces:
        if document and (document.is_torn_by(piece) or _PREFIXED.match(piece.data)):
            document.abandon()
            document = None
        if document is None and opens_document(piece):
            document = Document(piece, report)
        content = piece.data.strip()
        if document:
            yield from document.feed(piece)
            document = None if document.finished else document
        elif not piece.ends_line or (len(content) > MAX_EVENT_BYTES and not is_envelope(content)):
            report(piece.line, TOO_LONG)
            while not piece.ends_line:
                piece = next(pieces, piece._replace(ends_line=True))
        elif content:
            prefixed = None if content[:1] == b"{" else _PREFIXED.fullmatch(content)
            yield piece.line, prefixed[1] if prefixed else content
    if document:
        document.abandon()


def _unwrapped(records: Records, report: Report) -> Records:
    """Out of journald's and Docker's JSON records. Docker cuts a long line into several."""
    first_line, parts = 0, b""
    for line, raw in records:
        wrapped = _wrapped_text(raw)
        if wrapped is None:
            yield line, raw
            continue
        text, is_whole = wrapped
        first_line, parts = first_line or line, (parts + text.encode())[: MAX_EVENT_BYTES + 3]
        if is_whole:
            if len(parts.strip()) > MAX_EVENT_BYTES:
                report(first_line, TOO_LONG)
            elif parts.strip():
                yield first_line, parts.strip()
            first_line, parts = 0, b""
    if parts.strip():
        yield first_line, parts.strip()[:MAX_EVENT_BYTES]


def _wrapped_text(raw: bytes) -> tuple[str, bool] | None:
    if b'"log"' not in raw and b'"MESSAGE"' not in raw:
        return None
    try:
        record = parse(raw)
    except Refused:
        return None
    if not isinstance(record, dict) or "type" in record or "payload" in record:
        return None
    if isinstance(text := record.get("log"), str):
        return text, text.endswith("\n")
    if isinstance(text := record.get("MESSAGE"), str):
        return text, record.get("CONTAINER_PARTIAL_MESSAGE") != "true"
    return None
