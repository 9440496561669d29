"""Events that are not one to a line: the items of a JSON array, or pretty-printed objects."""

import re
from collections.abc import Iterator

from bardo_daemon.sources.lines import Piece, Report
from bardo_proto.events.parse import MAX_EVENT_BYTES, TOO_LONG

_OPENING = re.compile(rb'\s*(\{\s*\Z|\[\s*([{"]|\Z))')
_TOKEN = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"|[][{}"]|[^][{}"]+', re.DOTALL)


def opens_document(piece: Piece) -> bool:
    return _OPENING.match(piece.data) is not None


class Document:
    """Fed a piece at a time, it holds no more than one event."""

    def __init__(self, first: Piece, report: Report) -> None:
        self._report, self._line = report, first.line
        self._items_at = int(first.data.lstrip().startswith(b"["))
        self._depth, self._started = 0, False
        self._item, self._cut_string = bytearray(), b""

    @property
    def finished(self) -> bool:
        return self._started and self._depth <= 0

    def is_torn_by(self, piece: Piece) -> bool:
        """An object at the very margin, in the middle of another, can only be the next event."""
        return self._depth > self._items_at and not self._cut_string and piece.data[:1] == b"{"

    def abandon(self) -> None:
        self._report(self._line, "broken JSON: what starts here is never closed")

    def feed(self, piece: Piece) -> Iterator[tuple[int, bytes]]:
        data, self._cut_string, self._started = self._cut_string + piece.data, b"", True
        for found in _TOKEN.finditer(data.strip() if piece.ends_line else data):
            token, between_items = found[0], self._depth <= self._items_at
            if (
                token == b'"'
                and not piece.ends_line
                and len(data) - found.start() < MAX_EVENT_BYTES
            ):
                self._cut_string = data[found.start() :]
                return
            self._depth += (token in (b"{", b"[")) - (token in (b"}", b"]"))
            is_punctuation = not token.strip(b", \t") or token in (b"[", b"]")
            if between_items and is_punctuation and self._depth <= self._items_at:
                continue
            if between_items:
                self._line = piece.line
            if len(self._item) <= MAX_EVENT_BYTES:
                self._item += token
            if self._depth <= self._items_at:
                item, self._item = bytes(self._item), bytearray()
                if len(item) > MAX_EVENT_BYTES:
                    self._report(self._line, TOO_LONG)
                else:
                    yield self._line, item
