"""A bounded queue of events, and the thread that resends them until they are durable."""

import threading
import time
import uuid
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import zmq

from bardo_proto import sockets, wire
from bardo_proto.errors import BardoError
from bardo_proto.home import Address

_RESEND_AFTER_S = 1.0
_POLL_MS = 50


class _Item(NamedTuple):
    number: int
    label: int
    handed_at: float
    raw: bytes
    tag: wire.Tag | None


class Outbox:
    """Only one batch is ever in flight, so the daemon's watermark cannot pass a lost one."""

    def __init__(
        self,
        address: Address,
        golem: str | None,
        max_events: int,
        max_bytes: int,
        on_refused: Callable[[int, str], None] | None = None,
        relayed: bool = False,
        origin: tuple[wire.SourceKind, str] | None = None,
    ) -> None:
        self.address, self._origin = address, origin
        self.stored = self.refused = self.dropped = 0
        self.last_error: str | None = None
        # Why nothing gets through just now, where more is known than that nobody answers.
        self.trouble: str | None = None
        self._golem, self._on_refused, self._relayed = golem, on_refused, relayed
        self._max_events, self._max_bytes = max_events, max_bytes
        self._run = uuid.uuid4().hex
        self._numbered = self._bytes = 0
        self._waiting: deque[_Item] = deque()
        self._in_flight: list[_Item] = []
        self._changed = threading.Condition()
        self._closed = self._retired = False
        # None until a first, empty batch is answered. That one gives the daemon a reading of our
        # clock, so that a batch which waits in its queue is not taken for a clock that is off.
        self._drops_reported: int | None = None
        threading.Thread(target=self._work, name="bardo-outbox", daemon=True).start()

    @property
    def pending(self) -> int:
        with self._changed:
            return len(self._waiting) + len(self._in_flight)

    @property
    def oldest_label(self) -> int | None:
        with self._changed:
            return next((item.label for item in (*self._in_flight, *self._waiting)), None)

    def put(self, raw: bytes, label: int = 0, tag: wire.Tag | None = None) -> None:
        """Never waits: when full, the oldest events that are not in flight make room."""
        with self._changed:
            self._numbered += 1
            self._waiting.append(_Item(self._numbered, label, time.time(), raw, tag))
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

    def wait_for_room(self, size: int, timeout_s: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self._fits(1, size), timeout_s)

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

    def _has_news(self) -> bool:
        return bool(self.pending) or self.dropped > (self._drops_reported or 0)

    def _fits(self, events: int, size: int) -> bool:
        return self.pending + events <= self._max_events and self._bytes + size <= self._max_bytes

    def _work(self) -> None:
        while not self._closed:
            try:
                with zmq.Context() as context:
                    self._serve(context)
            except (BardoError, OSError, zmq.ZMQError) as error:
                self.last_error = self.trouble = str(error)
                with self._changed:
                    self._changed.wait_for(lambda: self._closed, _RESEND_AFTER_S)

    def _serve(self, context: sockets.Context) -> None:
        with sockets.open_socket(context, zmq.DEALER) as link:
            # Without a peer nothing is queued, so a batch's clock is fresh when it leaves.
            link.immediate, link.sndhwm = True, 2
            sockets.dial(link, self.address, "ingest")
            while True:
                with self._changed:
                    self._changed.wait_for(
                        lambda: self._has_news() or self._closed or self._retired
                    )
                    self._closed |= self._retired and not self.pending
                if self._closed:
                    return
                if link.poll(_POLL_MS, zmq.POLLOUT):
                    self._exchange(link)

    def _exchange(self, link: sockets.Socket) -> None:
        with self._changed:
            if self._drops_reported is not None:
                self._in_flight = self._in_flight or self._next_batch()
            items, dropped = self._in_flight, self.dropped
        events = [(item.handed_at, item.raw) for item in items]
        first = items[0].number if items else 1
        batch = wire.Batch(
            self._run, first, time.time(), events, self._golem, dropped, self._relayed
        )
        if self._origin:
            batch.origin = wire.Origin(*self._origin, [item.tag or wire.Tag() for item in items])
        link.send(wire.pack(batch), zmq.NOBLOCK)
        deadline = time.monotonic() + _RESEND_AFTER_S
        while time.monotonic() < deadline and not self._closed:
            if not link.poll(_POLL_MS):
                continue
            reply = wire.read_ack(link.recv())
            if isinstance(reply, wire.Failure):
                self.last_error = self.trouble = reply.message
            elif reply.through == first + len(items) - 1:
                self._drops_reported = dropped
                self._settle(items, reply.refused)
                return

    def _next_batch(self) -> list[_Item]:
        items: list[_Item] = []
        size = 0
        while self._waiting and len(items) < wire.MAX_BATCH_EVENTS and size < wire.MAX_BATCH_BYTES:
            items.append(self._waiting.popleft())
            size += len(items[-1].raw)
        return items

    def _settle(self, items: list[_Item], refused: list[tuple[int, str]]) -> None:
        for number, cause in refused:
            self.last_error = cause
            if self._on_refused:
                self._on_refused(items[number - items[0].number].label, cause)
        with self._changed:
            if self._closed:
                return
            self.trouble = None
            self.refused += len(refused)
            self.stored += len(items) - len(refused)
            self._bytes -= sum(len(item.raw) for item in items)
            self._in_flight = []
            self._changed.notify_all()
