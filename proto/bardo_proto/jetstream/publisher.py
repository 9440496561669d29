"""The thread that publishes events until the stream has them."""

import asyncio
import hashlib
import random
import socket
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any

from bardo_proto import wire
from bardo_proto.backlog import Backlog, Queued, one_batch
from bardo_proto.errors import BardoError, Refused
from bardo_proto.events.decode import decode, golem_name
from bardo_proto.jetstream.access import Access
from bardo_proto.jetstream.address import NatsAddress
from bardo_proto.jetstream.link import Declined, Dialler, Link, Unheard
from bardo_proto.jetstream.subjects import AGE_HEADER, DROPPED_HEADER, ID_HEADER, subject_of
from bardo_proto.text import safe_text

_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.05, 2.0
_ANSWER_PINGS_EVERY_S = 1.0
# Headers count towards a server's max_payload, and to exceed it costs the connection.
_HEADER_BYTES = 160
_TOO_LARGE_FOR_STREAM = 10054


class _Loop(asyncio.SelectorEventLoop):
    """A pool of threads for names would hold up the agent's exit, and refuse work during it."""

    async def getaddrinfo(self, host: Any, port: Any, **hints: int) -> Any:
        return socket.getaddrinfo(host, port, **hints)

    def default_exception_handler(self, context: dict[str, Any]) -> None:
        """Standard error is the agent's. Whatever fails also fails a request, which is reported."""


class Publisher(Backlog):
    """Each Golem has one event in flight, so one that a dying leader loses is never overtaken."""

    def __init__(
        self,
        address: NatsAddress,
        golem: str | None,
        max_events: int,
        max_bytes: int,
        on_refused: Callable[[int, str], None] | None = None,
    ) -> None:
        super().__init__(golem_name(golem or wire.DEFAULT_GOLEM), max_events, max_bytes, on_refused)
        self._address = address
        self._dialler = Dialler(address, Access().or_from_environment(), "bardo producer")
        # The events in flight, by subject.
        self._lanes: defaultdict[str, deque[Queued]] = defaultdict(deque)
        # The drops that an event in flight reports, by its number. A resend must report the same.
        self._reports: dict[int, int] = {}
        self._drops_reported, self._retry_after_s = 0, 0.0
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

    def _rest(self, trouble: str) -> None:
        with self._changed:
            # The first failure may be only a connection that went stale while nothing was sent.
            if self._retry_after_s:
                self.last_error = self.trouble = trouble
                self._changed.notify_all()
            wait_s = self._retry_after_s * random.uniform(0.5, 1)
            self._changed.wait_for(lambda: self._closed, wait_s)
        self._retry_after_s = min(max(2 * self._retry_after_s, _FIRST_WAIT_S), _LONGEST_WAIT_S)

    def _wait_for_events(self, timeout_s: float | None) -> bool:
        """False once there will be no more."""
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
        with self._changed:
            self._in_flight = [self._waiting.popleft() for _ in one_batch(self._waiting)]
            items, dropped = list(self._in_flight), self.dropped
        for item in items:
            try:
                golem = decode(item.raw).golem or self._golem
            except Refused as refusal:  # no daemon will answer us, so its rules are applied here
                self._settle(item, safe_text(str(refusal), 300))
                continue
            self._lanes[subject_of(golem, self._address.group)].append(item)
            if dropped > self._drops_reported:
                self._reports[item.number] = dropped - self._drops_reported
                self._drops_reported = dropped

    async def _send_round(self, link: Link) -> None:
        subjects = list(self._lanes)
        sending = (self._send_next(link, subject) for subject in subjects)
        outcomes = await asyncio.gather(*sending, return_exceptions=True)
        for subject, outcome in zip(subjects, outcomes, strict=True):
            if isinstance(outcome, Unheard):
                name = await link.stream_for(subject)
                raise BardoError(f"the stream {name} has no leader yet")
            if outcome:
                raise outcome
        self.trouble, self._retry_after_s = None, 0.0

    async def _send_next(self, link: Link, subject: str) -> None:
        lane = self._lanes[subject]
        refusal = await self._publish(link, subject, lane[0])
        self._settle(lane.popleft(), refusal)
        if not lane:
            del self._lanes[subject]

    async def _publish(self, link: Link, subject: str, item: Queued) -> str | None:
        """The cause, if the event can never be stored."""
        if len(item.raw) > (room := link.max_payload - _HEADER_BYTES):
            return f"longer than the {room:,} bytes that the NATS server's max_payload allows"
        id = f"{self._run[-20:]}-{item.number}"
        if item.tag and item.tag.key:  # what came of a span is the same event in any run
            id = hashlib.sha256(ascii((subject, item.tag.key)).encode()).hexdigest()[:32]
        headers = {
            ID_HEADER: id,
            AGE_HEADER: f"{max(time.time() - item.handed_at, 0):.4f}",
        }
        if dropped := self._reports.get(item.number):
            headers[DROPPED_HEADER] = str(dropped)
        try:
            answer = await link.ask(subject, item.raw, headers)
        except Declined as error:
            if error.code == _TOO_LARGE_FOR_STREAM:
                return "longer than the stream's max_msg_size"
            raise
        if not answer.get("seq"):  # a copy is on its way into the stream, and may yet be lost
            raise BardoError("the stream has not confirmed an event")
        return None

    def _settle(self, item: Queued, refusal: str | None) -> None:
        reported = self._reports.pop(item.number, 0)
        if refusal:
            self._drops_reported -= reported
            self.last_error = refusal
            if self._on_refused:
                self._on_refused(item.label, refusal)
        with self._changed:
            if self._closed:
                return
            self.refused += bool(refusal)
            self.stored += not refusal
            self._bytes -= len(item.raw)
            self._in_flight.remove(item)
            self._changed.notify_all()
