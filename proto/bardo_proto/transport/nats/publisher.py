"""The thread that publishes events until the stream has them."""

import asyncio
import socket
import threading
from collections import defaultdict
from typing import Any

from bardo_proto import wire
from bardo_proto.backoff import Backoff
from bardo_proto.errors import BardoError, Refused
from bardo_proto.events.decode import decode
from bardo_proto.text import golem_name, safe_text
from bardo_proto.transport.nats.address import NatsAddress
from bardo_proto.transport.nats.batches import EventMessage
from bardo_proto.transport.nats.connection import Declined, Dialler, NatsConnection, Unheard
from bardo_proto.transport.nats.credentials import NatsFiles
from bardo_proto.transport.nats.frame_parser import NatsFrame
from bardo_proto.transport.nats.subjects import subject_of
from bardo_proto.transport.send_queue import Policy, SendQueue
from bardo_proto.transport.spool import Queued, Run

_FIRST_WAIT_S = 0.05
_LONGEST_WAIT_S = 2.0
_ANSWER_PINGS_EVERY_S = 1.0
# Headers count towards a server's max_payload, and to exceed it costs the connection.
_HEADER_BYTES = 190
_TOO_LARGE_FOR_STREAM = 10054
_MESSAGE_BYTES = 64 << 10
# Nothing is heard while a large event is on its way, which may be over a slow link.
_SLOWEST_BYTES_PER_S = 30_000


class _Loop(asyncio.SelectorEventLoop):
    """A pool of threads for names would hold up the agent's exit, and refuse work during it."""

    async def getaddrinfo(self, host: Any, port: Any, **hints: int) -> Any:
        return socket.getaddrinfo(host, port, **hints)

    def default_exception_handler(self, context: dict[str, Any]) -> None:
        """Standard error is the agent's. Whatever fails also fails a request, which is reported."""


class Publisher(SendQueue):
    """The publisher keeps one message in flight for each Golem, so none overtakes a lost one."""

    def __init__(self, address: NatsAddress, run: Run, policy: Policy) -> None:
        super().__init__(run, policy)
        self._address = address
        self._golem = golem_name(run.golem or wire.DEFAULT_GOLEM)
        self._dialler = Dialler(address, NatsFiles().or_from_environment(), "bardo producer")
        # The events in flight, by subject.
        self._lanes: defaultdict[str, list[Queued]] = defaultdict(list)
        # For each lane, its first events, once they have been sent.
        self._messages: dict[str, EventMessage] = {}
        self._message_bytes = _MESSAGE_BYTES
        self._drops_reported = 0
        self._backoff: Backoff | None = None
        threading.Thread(target=self._work, name="bardo-outbox", daemon=True).start()

    @property
    def holdup(self) -> str:
        return self.trouble or f"no answer from {self._address}"

    def flush_if_heard(self, timeout_s: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self.pending or self.trouble, timeout_s)

    def _work(self) -> None:
        with asyncio.Runner(loop_factory=_Loop) as runner:
            while self._wait_for_events(None):
                try:
                    runner.run(self._serve())
                except Exception as error:
                    self._rest(f"cannot publish to {self._address}: {self._dialler.explain(error)}")
        self.close()  # one that was retired may still hold its lock in the spool

    def _rest(self, trouble: str) -> None:
        with self._changed:
            # The first failure may be only a connection that went stale while nothing was sent.
            if self._backoff is None:
                self._backoff = Backoff(_FIRST_WAIT_S, _LONGEST_WAIT_S, spread=0.5)
                return
            self.last_error = self.trouble = trouble
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._closed, self._backoff.next_s())

    def _wait_for_events(self, timeout_s: float | None) -> bool:
        """Give False once there will be no more."""
        with self._changed:
            self._changed.wait_for(lambda: self.pending or self._closed or self._retired, timeout_s)
            self._closed |= self._retired and not self.pending
        return not self._closed

    async def _serve(self) -> None:
        async with self._dialler.dial() as link:
            # This blocks the loop, which has nothing else to do but to answer pings.
            while self._wait_for_events(_ANSWER_PINGS_EVERY_S):
                if not self._lanes:
                    self._fill_lanes()
                if self._lanes:
                    await self._send_round(link)
                else:
                    await asyncio.sleep(0.001)

    def _fill_lanes(self) -> None:
        self._load_batch()
        for item in [*self._in_flight]:
            try:
                golem = decode(item.raw).golem or self._golem
            except Refused as refusal:  # no daemon will answer us, so its rules are applied here
                self._settle([item], safe_text(str(refusal), 300))
            else:
                self._lanes[subject_of(golem, self._address.group)].append(item)

    async def _send_round(self, link: NatsConnection) -> None:
        room = link.max_payload - _HEADER_BYTES
        awaited = {}
        for subject in list(self._lanes):
            message = self._message_for(subject, room)
            if message.size > room:
                limit = f"the {room:,} bytes that the NATS server's max_payload allows"
                self._split_or_refuse(subject, f"longer than {limit}")
            else:
                awaited[subject] = await link.post(subject, message.body, message.headers)
        largest = max((message.size for message in self._messages.values()), default=0)
        await link.wait_for_answers(largest / _SLOWEST_BYTES_PER_S)
        stored = []
        failures = {}
        for subject, answer in awaited.items():
            try:
                stored += self._stored_by(link, subject, answer)
            except Exception as error:
                failures[subject] = error
        self._settle(stored, None)
        for subject, failure in failures.items():
            if isinstance(failure, Unheard):
                raise BardoError(f"the stream {await link.stream_for(subject)} has no leader yet")
            raise failure
        self.trouble = None
        self._backoff = None

    def _message_for(self, subject: str, room: int) -> EventMessage:
        if subject not in self._messages:
            dropped = self.dropped - self._drops_reported
            most_bytes = min(self._message_bytes, room)
            lane = self._lanes[subject]
            self._messages[subject] = EventMessage(
                self._run.name, subject, lane, most_bytes, dropped
            )
            self._drops_reported += dropped
        return self._messages[subject]

    def _stored_by(
        self, link: NatsConnection, subject: str, answer: asyncio.Future[NatsFrame]
    ) -> list[Queued]:
        try:
            sequence = link.answer_in(answer).get("seq")
        except Declined as error:
            if error.code != _TOO_LARGE_FOR_STREAM:
                raise
            self._split_or_refuse(subject, "longer than the stream's max_msg_size")
            return []
        if not sequence:  # a copy is on its way into the stream, and may yet be lost
            raise BardoError("the stream has not confirmed an event")
        return self._leave_lane(subject)

    def _split_or_refuse(self, subject: str, cause: str) -> None:
        """A parcel that is too large is packed again, smaller. A single event is refused."""
        message = self._messages[subject]
        self._drops_reported -= message.dropped
        if len(message.items) == 1:
            self._settle(self._leave_lane(subject), cause)
        else:
            self._message_bytes = min(self._message_bytes, self._messages.pop(subject).size // 2)

    def _leave_lane(self, subject: str) -> list[Queued]:
        items = self._messages.pop(subject).items
        lane = self._lanes[subject]
        del lane[: len(items)]
        if not lane:
            del self._lanes[subject]
        return items

    def _settle(self, items: list[Queued], refusal: str | None) -> None:
        """Events are refused one at a time."""
        if refusal:
            self.last_error = refusal
            if self._policy.on_refused:
                self._policy.on_refused(items[0].label, refusal)
        numbers = {item.number for item in items}
        with self._changed:
            if self._closed:
                return
            self._in_flight = [item for item in self._in_flight if item.number not in numbers]
            self._note_settled(items, len(items) if refusal else 0)
