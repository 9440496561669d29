"""Events that are not one to a line: the items of a JSON array, or pretty-printed objects.

An event is stored as its own bytes, and a broken one spoils no other. A streaming parser gives
neither.
"""

import re
from collections.abc import Iterator

from bardo_daemon.files.lines import Found, LinePiece, RecordBuffer, Skip
from bardo_proto.events.parse import MAX_EVENT_BYTES

_OPENING = re.compile(rb'\s*(\{\s*\Z|\[\s*([{"]|\Z))')
_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+'
# A string that the piece does not close takes all the rest of it, but for half an escape.
_ELSE = rb"|[][{}]|(?P<open>" + _STRING + rb")(?P<escape>\\?)"
_BETWEEN_ITEMS = re.compile(_STRING + rb'"|[^][{}"]++' + _ELSE, re.DOTALL)
_IN_ITEM = re.compile(rb"(?:" + _STRING + rb'"|[^][{}"]++)++' + _ELSE, re.DOTALL)
_STEPS = {b"{": 1, b"[": 1, b"}": -1, b"]": -1}
# Far past what an event may have, so that one which is merely too deep or long spoils no other.
_MAX_DEPTH = 10_000
_MAX_TOKENS = MAX_EVENT_BYTES


def opens_document(piece: LinePiece) -> bool:
    return _OPENING.match(piece.data) is not None


class MultilineReader:
    """The reader is fed a piece at a time, and holds no more than one event."""

    def __init__(self, first: LinePiece) -> None:
        self._line = first.line
        self._items_at = int(first.data.lstrip().startswith(b"["))
        self._depth = 0
        self._tokens = 0
        self._item = RecordBuffer()
        self._reopened = b""
        # Printed with no indent, so that the margin tells nothing.
        self._is_flat = False

    @property
    def finished(self) -> bool:
        return self._depth <= 0 and not self._reopened

    @property
    def is_hopeless(self) -> bool:
        is_endless = self._tokens > _MAX_TOKENS and (
            self._item.is_too_long or not self._item.may_be_long
        )
        return self._depth > _MAX_DEPTH or is_endless

    def is_torn_by(self, line: bytes) -> bool:
        """An object at the very margin, in the middle of another, can only be the next event."""
        may_be_inner = self._is_flat and self._depth > self._items_at + 1
        may_be_inner |= self._is_flat and self._item.endswith(b":")
        return self._depth > self._items_at and line[:1] == b"{" and not may_be_inner

    def abandon(self) -> Found:
        return self._line, Skip("broken JSON: what starts here is never closed")

    def feed(self, piece: LinePiece) -> Iterator[Found]:
        self._is_flat |= self._item == b"{" and piece.data[:1] == b'"'
        data = self._reopened + piece.data
        repeated = bool(self._reopened)
        self._reopened = b""
        data = data.strip() if piece.ends_line else data
        at = 0
        while at < len(data) and not self.is_hopeless:
            between_items = self._depth <= self._items_at
            found = (_BETWEEN_ITEMS if between_items else _IN_ITEM).match(data, at)
            assert found
            token = found[0]
            at = found.end()
            self._depth += _STEPS.get(token, 0)
            is_outside = between_items and self._depth <= self._items_at
            if is_outside and (token in (b"[", b"]") or not token.strip(b", \t\r")):
                continue
            if not self._item:
                self._line = piece.line
            if found["open"] and not piece.ends_line:
                token = found["open"]
                self._reopened = b'"' + found["escape"]
            elif found["open"] or (at == len(data) and piece.ends_line and token[-1:].isalnum()):
                # Without a break, two halves that were never one would pass for a whole.
                token += b"\n" if found["open"] else b" "
            if not self._item.is_too_long:
                self._item += token[repeated:]
            repeated = False
            self._tokens = self._tokens + 1
            if self._depth <= self._items_at and not self._reopened:
                item = self._item
                self._item = RecordBuffer()
                self._tokens = 0
                yield self._line, item.refusal if item.is_too_long else bytes(item).strip()
