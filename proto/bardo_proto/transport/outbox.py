"""The thread that resends events to a daemon until they are durable."""

import threading
import time

import zmq

from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.events.parse import MAX_EVENT_BYTES
from bardo_proto.transport import sockets
from bardo_proto.transport.home import Address
from bardo_proto.transport.send_queue import Policy, SendQueue
from bardo_proto.transport.spool import Run
from bardo_proto.wire.outage_previews import Preview, Unstored, read_answer

_RESEND_AFTER_S = 1.0
_ASK_AFTER_LOG_S = 0.5
_POLL_MS = 50
# A commit costs the daemon as much as dozens of events, so in a steady stream they gather a little.
_GATHER_S = 0.005
_GATHERED_EVENTS = 100


class Outbox(SendQueue):
    """An outbox keeps one batch in flight, so the daemon's watermark cannot pass a lost one.

    While the daemon cannot write, events stay here, and go to it as previews for its viewers.
    """

    def __init__(self, address: Address, run: Run, policy: Policy) -> None:
        super().__init__(run, policy)
        self.address = address
        self._hurry = threading.Event()
        # False until a first, empty batch is answered. That one gives the daemon a reading of our
        # clock, so that a batch which waits in its queue is not taken for a clock that is off.
        self._greeted = False
        self._drops_reported = self._acknowledged = 0
        # The last event that a daemon which cannot write has shown; None while it can.
        self._shown: int | None = None
        threading.Thread(target=self._work, name="bardo-outbox", daemon=True).start()

    def flush_if_heard(self, timeout_s: float) -> None:
        if self.pending and sockets.is_listening(self.address, "ingest"):
            self.flush(timeout_s)

    @property
    def holdup(self) -> str:
        return self.trouble or f"no daemon answers at {self.address}"

    @property
    def progress(self) -> int:
        """A part of a batch counts too."""
        return super().progress + self._acknowledged

    def flush(self, timeout_s: float) -> bool:
        self._hurry.set()
        return super().flush(timeout_s)

    def _needs_spare_room(self) -> bool:
        return self._shown is not None

    def _has_news(self) -> bool:
        return bool(self.pending) or self.dropped > self._drops_reported

    def _has_unshown(self) -> bool:
        last = self._waiting[-1].number if self._waiting else (self.numbered if self.spooled else 0)
        return last > (self._shown or 0)

    def _work(self) -> None:
        while not self._closed:
            try:
                with zmq.Context() as context:
                    self._serve(context)
            except (BardoError, OSError, zmq.ZMQError) as error:
                self.last_error = self.trouble = str(error)
                with self._changed:
                    self._changed.wait_for(lambda: self._closed, _RESEND_AFTER_S)
        self.close()  # one that was retired may still hold its lock in the spool

    def _serve(self, context: sockets.Context) -> None:
        with sockets.open_socket(context, zmq.DEALER) as link:
            # Without a peer nothing is queued, so a batch's clock is fresh when it leaves.
            link.immediate = True
            link.sndhwm = 2
            sockets.dial(link, self.address, "ingest")
            while True:
                with self._changed:
                    self._changed.wait_for(
                        lambda: self._has_news() or self._closed or self._retired
                    )
                    if self._shown is not None:
                        self._changed.wait_for(self._has_unshown, _ASK_AFTER_LOG_S)
                    self._closed |= self._retired and not self.pending
                if self._closed:
                    return
                if link.poll(_POLL_MS, zmq.POLLOUT):
                    self._exchange(link)
                    self._gather()

    def _gather(self) -> None:
        """Wait for more events, but not after one that comes alone, nor at the cost of one's
        room.
        """
        if 0 < len(self._waiting) < _GATHERED_EVENTS and self._fits(1000, MAX_EVENT_BYTES):
            self._hurry.wait(_GATHER_S)
        self._hurry.clear()

    def _exchange(self, link: sockets.Socket) -> None:
        for _ in sockets.drain(link, 100):
            pass  # late answers, which would be taken for this message's
        batch = self._next_message()
        link.send(wire.pack(batch), zmq.NOBLOCK)
        deadline = time.monotonic() + _RESEND_AFTER_S
        while time.monotonic() < deadline and not self._closed:
            if not link.poll(_POLL_MS):
                continue
            answer = read_answer(link.recv())
            if isinstance(answer, Unstored):
                if self._take_failure(answer):
                    return
            elif self._shown is None and answer.through == batch.first + len(batch.events) - 1:
                self._greeted = True
                self._drops_reported = batch.dropped
                self.trouble = None
                self._settle(answer.through, answer.refused, answer.duplicates)
                return
            else:
                self._acknowledged = max(self._acknowledged, answer.through)

    def _next_message(self) -> wire.Batch:
        if (shown := self._shown) is None and self._greeted and not self._in_flight:
            self._load_batch()
        items = self._in_flight if shown is None else self._batch_after(shown)
        dropped = self.dropped
        events = [(item.handed_at, item.raw) for item in items]
        first = items[0].number if items else 1
        run = self._run
        fields = run.name, first, time.time(), events, run.golem, dropped, run.relayed
        batch = wire.Batch(*fields) if shown is None else Preview(*fields, after=shown)
        if run.origin or (run.relayed and any(item.tag for item in items)):
            kind, name = run.origin or ("emitter", run.name)
            batch.origin = wire.Origin(kind, name, [item.tag or wire.Tag() for item in items])
        return batch

    def _take_failure(self, failure: Unstored) -> bool:
        """Give True if there is something else to send now, and False to wait and send the same."""
        was_previewing = self._shown is not None
        self._shown = failure.shown
        if was_previewing and failure.shown is None:
            return True
        self.last_error = self.trouble = failure.message
        if failure.shown is None:
            return False
        self._greeted = True
        self._settle(failure.through, failure.refused)
        self._take_back()  # they are known not to be stored
        return True

    def _settle(self, through: int, refused: list[tuple[int, str]], duplicates: int = 0) -> None:
        items = [item for item in self._in_flight if item.number <= through]
        causes = dict(refused)
        rejects = [item for item in items if item.number in causes]
        for item in rejects:
            self.last_error = causes[item.number]
            if self._policy.on_refused:
                self._policy.on_refused(item.label, causes[item.number])
        with self._changed:
            if self._closed:
                return
            self._in_flight = self._in_flight[len(items) :]
            self._note_settled(items, len(rejects), duplicates)
