"""The events in a file or a pipe, each with its line number, however they were saved."""

import codecs
import io
from collections.abc import Hashable, Iterator

from bardo_daemon.files import log_driver_prefixes
from bardo_daemon.files.decompression import DecodedStream, Unreadable
from bardo_daemon.files.lines import (
    MAX_RECORD_BYTES,
    Found,
    LinePiece,
    RecordBuffer,
    Report,
    Skip,
    may_be_long,
    read_pieces,
)
from bardo_daemon.files.log_driver_prefixes import Cut, WrappedPart
from bardo_daemon.files.multiline_json import MultilineReader, opens_document
from bardo_daemon.files.torn_lines import is_json, split_records
from bardo_daemon.store.row_export import is_envelope
from bardo_proto.events.parse import MAX_EVENT_BYTES, TOO_LONG

Records = Iterator[tuple[int, bytes]]

_MAX_WRITERS = 32
# What a crash leaves, and a writer that goes on at its old offset in a file that was truncated.
ZEROS = Skip("zero bytes stand here in place of text")


def read_records(stream: io.BufferedReader, report: Report) -> Records:
    """What is yielded may still be refused; what cannot even be cut out goes to `report`."""
    line = 1
    try:
        for line, found in find_records(DecodedStream(stream)):
            if isinstance(found, Skip):
                report(line, found.cause)
            elif found:
                yield line, found
    except Unreadable as error:
        report(line, f"the file {error}")


def find_records(source: DecodedStream) -> Iterator[Found]:
    """Each step is a bounded amount of work, and none waits for more than its own line."""
    is_export = source.head.startswith(log_driver_prefixes.JOURNAL_EXPORT)
    cut = (
        log_driver_prefixes.read_journal_export(source.stream)
        if is_export
        else _cut_out(source.stream)
    )
    line = 0
    for line, found in _rejoined(cut):
        if isinstance(found, bytes) and len(found) > MAX_EVENT_BYTES and not is_envelope(found):
            found = found if may_be_long(found) else Skip(TOO_LONG)
        yield line, found
    if source.damage:
        yield line + 1, Skip(f"the file is damaged from here on: {source.damage}")


def _cut_out(stream: io.BufferedReader) -> Cut:
    document: MultilineReader | None = None
    pieces = read_pieces(stream)
    at_margin = True
    for piece in pieces:
        if document and at_margin and _interrupts(document, piece.data):
            yield document.abandon()
            document = None
        if document is None and piece.data[:1] == b"\0":
            yield piece.line, ZEROS
            while not piece.data.lstrip(b"\0") and not piece.ends_line:
                piece = next(pieces)
                yield piece.line, None
            piece = piece._replace(data=piece.data.lstrip(b"\0"))
        if document is None and opens_document(piece):
            document = MultilineReader(piece)
        if document is None:
            yield from _line_from(piece, pieces)
            at_margin = True
            continue
        yield from document.feed(piece)
        yield piece.line, None
        at_margin = piece.ends_line or document.is_hopeless
        if document.is_hopeless:
            yield document.abandon()
            yield from _past_line(piece, pieces)
        if document.is_hopeless or (document.finished and at_margin):
            document = None
    if document:
        yield document.abandon()


def _interrupts(document: MultilineReader, line: bytes) -> bool:
    return document.is_torn_by(line) or (
        line[:1] not in b" \t{" and log_driver_prefixes.is_prefixed(line)
    )


def _line_from(piece: LinePiece, pieces: Iterator[LinePiece]) -> Cut:
    line = piece.line
    data = piece.data
    if not piece.ends_line:
        joined = RecordBuffer(data)
        while not piece.ends_line and not joined.is_too_long:
            yield line, None
            piece = next(pieces)
            joined += piece.data
        if joined.is_too_long:
            yield line, joined.refusal
            yield from _past_line(piece, pieces)
            return
        data = bytes(joined)
    content = data.strip() if data[:1] == b"{" else log_driver_prefixes.without_prefix(data)
    if isinstance(content, WrappedPart) or not content:
        yield line, content or None
    else:
        yield from _split_lines(line, content, log_driver_prefixes.wrapper_time(content))


def _split_lines(line: int, content: bytes, time: float | None) -> Iterator[Found]:
    for found in split_records(content):
        yield (
            line,
            found
            if time is None or isinstance(found, Skip)
            else log_driver_prefixes.dated(found, time),
        )


def _past_line(piece: LinePiece, pieces: Iterator[LinePiece]) -> Cut:
    while not piece.ends_line:
        piece = next(pieces)
        yield piece.line, None


def _rejoined(cut: Cut) -> Iterator[Found]:
    """Take lines out of their wrappers, and put the parts of a long one together again."""
    begun: dict[Hashable, tuple[int, bytearray, float | None]] = {}
    for line, found in cut:
        if isinstance(found, bytes):
            found = log_driver_prefixes.unwrap(found) or found
        if not isinstance(found, WrappedPart):
            yield line, found
            continue
        _, text, _ = begun.setdefault(found.writer, (line, bytearray(), found.time))
        if len(text) <= MAX_RECORD_BYTES:
            text += found.text
        # Some shippers strip the LF by which Docker marks a last part.
        if found.is_last or (found.text.endswith(b"}") and is_json(memoryview(text))):
            yield from _lines_in(*begun.pop(found.writer))
        elif len(begun) > _MAX_WRITERS:
            yield from _lines_in(*begun.pop(next(iter(begun))))
        yield line, None
    for unfinished in begun.values():
        yield from _lines_in(*unfinished)


def _lines_in(line: int, text: bytearray, time: float | None) -> Iterator[Found]:
    if len(text) > MAX_RECORD_BYTES:
        yield line, Skip(TOO_LONG)
    elif content := bytes(text).removeprefix(codecs.BOM_UTF8).strip():
        yield from _split_lines(line, content, time)
