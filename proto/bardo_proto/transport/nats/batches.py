"""One message, with as many of a Golem's waiting events as fit, so that a round trip takes all."""

import hashlib
import time
from collections.abc import Iterable

from bardo_proto.transport.nats.subjects import (
    AGE_HEADER,
    DROPPED_HEADER,
    ID_HEADER,
    LINES_HEADER,
    NUMBERS_HEADER,
)
from bardo_proto.transport.spool import Queued

# An event's newline, and its words in the headers.
_LINE_BYTES = 17


class EventMessage:
    """This message must not change until it is answered: the server knows a resend by its id."""

    def __init__(
        self, run: str, subject: str, lane: Iterable[Queued], most_bytes: int, dropped: int
    ) -> None:
        self.items, self.size = _that_fit(lane, most_bytes)
        self.dropped = dropped
        first = self.items[0]
        self.body = first.raw
        self._headers = {ID_HEADER: f"{run[-20:]}-{first.number}"}
        if key := _key_of(first):  # what came of a span is the same event in any run
            digest = hashlib.sha256(ascii((subject, key)).encode())
            self._headers[ID_HEADER] = digest.hexdigest()[:32]
        if dropped:
            self._headers[DROPPED_HEADER] = str(dropped)
        if len(self.items) > 1:
            # They are known to be JSON, in which a newline can only be space.
            self.body = b"\n".join(item.raw.replace(b"\n", b" ") for item in self.items)
            later_ms = (round(1000 * (item.handed_at - first.handed_at)) for item in self.items)
            self._headers[LINES_HEADER] = " ".join(map(str, later_ms))
            # Events that are sent again from a spool may be packed another way.
            self._headers[ID_HEADER] += f"+{len(self.items)}"
            later = (item.number - first.number for item in self.items)
            self._headers[NUMBERS_HEADER] = " ".join(map(str, later))

    @property
    def headers(self) -> dict[str, str]:
        # Of one length, or a resend could be too large for a stream that has the first copy.
        age = f"{max(time.time() - self.items[0].handed_at, 0):.6f}"[:8]
        return self._headers | {AGE_HEADER: age}


def _key_of(item: Queued) -> str | None:
    return item.tag.key if item.tag else None


def _that_fit(lane: Iterable[Queued], most_bytes: int) -> tuple[list[Queued], int]:
    """Take the events that fit, and at least one.

    An event with a key goes alone, since that is its message's id.
    """
    first = next(rest := iter(lane))
    items = [first]
    size = len(first.raw)
    for item in () if _key_of(first) else rest:
        if _key_of(item) or size + len(item.raw) + _LINE_BYTES > most_bytes:
            break
        items.append(item)
        size += len(item.raw) + _LINE_BYTES
    return items, size
