"""A bounded queue of the events that are not yet durable, whichever way they are sent."""

import itertools
import threading
import time
import uuid
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable

from msgspec import Struct

from bardo_proto import wire
from bardo_proto.events.parse import MAX_EVENT_BYTES


class Queued(Struct, frozen=True, gc=False):
    number: int
    label: int
    handed_at: float
    raw: bytes
    tag: wire.Tag | None


def one_batch(items: Iterable[Queued]) -> list[Queued]:
    """As many as fit, up to the first gap in their numbers."""
    taken: list[Queued] = []
    size = 0
    for item in itertools.islice(items, wire.MAX_BATCH_EVENTS):
        if size >= wire.MAX_BATCH_BYTES or (taken and item.number != taken[-1].number + 1):
            break
        taken.append(item)
        size += len(item.raw)
        if item.tag:
            size += len(item.tag.key or "") + len(item.tag.cursor or "")
    return taken


class Backlog(ABC):
    """A subclass has a thread that empties it."""

    def __init__(
        self,
        golem: str | None,
        max_events: int,
        max_bytes: int,
        on_refused: Callable[[int, str], None] | None,
    ) -> None:
        self.stored = self.refused = self.dropped = 0
        self.last_error: str | None = None
        # Why nothing gets through just now, where more is known than that nobody answers.
        self.trouble: str | None = None
        self._golem, self._on_refused = golem, on_refused
        self._max_events, self._max_bytes = max_events, max_bytes
        self._run = uuid.uuid4().hex
        self._numbered = self._bytes = 0
        self._waiting: deque[Queued] = deque()
        self._in_flight: list[Queued] = []
        self._lock = threading.RLock()
        self._changed = threading.Condition(self._lock)
        self._closed = self._retired = False

    @property
    @abstractmethod
    def holdup(self) -> str:
        """Why events are still pending."""

    @abstractmethod
    def flush_if_heard(self, timeout_s: float) -> None:
        """A receiver that is known to be away gets no time at all."""

    @property
    def pending(self) -> int:
        with self._changed:
            return len(self._waiting) + len(self._in_flight)

    @property
    def progress(self) -> int:
        """It grows for as long as the receiver is getting on with our events."""
        return self.stored + self.refused

    @property
    def oldest_label(self) -> int | None:
        with self._changed:
            return next((item.label for item in (*self._in_flight, *self._waiting)), None)

    def put(self, raw: bytes, label: int = 0, tag: wire.Tag | None = None) -> None:
        """Never waits: when full, the oldest events that are not in flight make room."""
        # Still long enough to be refused, and too short to cost us the connection.
        raw = raw[: MAX_EVENT_BYTES + 1]
        with self._lock:  # the condition's own, and quicker to take than through it
            self._numbered += 1
            self._waiting.append(Queued(self._numbered, label, time.time(), raw, tag))
            self._bytes += len(raw)
            while self._waiting and (self._closed or not self._fits(0, 0)):
                self._bytes -= len(self._waiting.popleft().raw)
                self.dropped += 1
            self._changed.notify_all()

    def count_dropped(self, cause: str) -> None:
        with self._changed:
            self.dropped += 1
            self.last_error = cause
            self._changed.notify_all()

    def wait_for_room(self, size: int, timeout_s: float, share: float = 1.0) -> bool:
        """Room beyond `share` of the bounds is kept for when the daemon cannot write."""
        with self._changed:
            return self._changed.wait_for(
                lambda: self._fits(1, size, 1.0 if self._needs_spare_room() else share), timeout_s
            )

    def flush(self, timeout_s: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self.pending, timeout_s)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self.dropped += self.pending
            self._waiting.clear()
            self._in_flight = []
            self._changed.notify_all()

    def retire(self) -> None:
        """Close once everything is sent."""
        with self._changed:
            self._retired = True
            self._changed.notify_all()

    def _needs_spare_room(self) -> bool:
        return False

    def _fits(self, events: int, size: int, share: float = 1.0) -> bool:
        has_count = len(self._waiting) + len(self._in_flight) + events <= self._max_events * share
        return has_count and self._bytes + size <= self._max_bytes * share
