"""One filter's messages into the log. Each is acknowledged only once its commit is confirmed."""

import asyncio
import time
from collections import deque

from bardo_daemon.ingest.clock_offsets import ProducerOffsets
from bardo_daemon.sources.nats.consumer import Consumer, StreamMessage
from bardo_daemon.sources.nats.events import events_in
from bardo_daemon.sources.nats.refused_messages import MAX_BODY_BYTES, RefusedMessages
from bardo_daemon.sources.nats.stream_position import StreamPosition
from bardo_daemon.sources.sender import SourceSender, ThrottledLogger
from bardo_proto.backoff import Backoff
from bardo_proto.transport.home import Address
from bardo_proto.transport.nats.connection import Dialler, NatsConnection

_FIRST_WAIT_S = 0.1
_LONGEST_WAIT_S = 3.0
_BUSY_S = 0.05
_IDLE_S = 0.5
_NO_ROOM_S = 0.005
_SURVEY_EVERY_S = 1.5


class StreamReader:
    """The reader takes one filter's messages into the log."""

    def __init__(
        self,
        daemon: Address,
        place: StreamPosition,
        aside: RefusedMessages,
        logger: ThrottledLogger,
        catching_up: dict[str, float],
    ) -> None:
        self._place = place
        self._aside = aside
        self._logger = logger
        self._catching_up = catching_up
        self._sender = SourceSender(daemon, "nats", place.subject, self._set_aside)
        # By their place in the relay: each event's message, its start, and its whole size.
        self._unconfirmed: dict[int, tuple[StreamMessage, bytes, int]] = {}
        self._confirmed = 0
        # The last message of each fetch, and how many the relay had taken by then.
        self._to_acknowledge: deque[tuple[int, StreamMessage]] = deque()
        self._offsets = ProducerOffsets()
        self._skew = 0.0
        self._backoff = Backoff(_FIRST_WAIT_S, _LONGEST_WAIT_S, spread=0.5)
        self._surveyed_at = 0.0

    def close(self) -> None:
        self._sender.close()

    async def keep_reading(self, dialler: Dialler, consumer_name: str) -> None:
        while True:
            try:
                async with dialler.dial() as link:
                    await self._read(link, consumer_name)
            except Exception as error:
                cause = dialler.explain(error)
                self._logger.tell("link", "warning", "cannot read the stream", cause=cause)
            self._catching_up.pop(self._place.subject, None)
            await asyncio.sleep(self._backoff.next_s())

    async def _read(self, link: NatsConnection, name: str) -> None:
        place = self._place
        stream = await link.stream_for(place.subject)
        await place.find(link, stream)
        consumer = Consumer(link, stream, name)
        self._note_skew(await consumer.open(place.filter, place.mark.sequence))
        self._to_acknowledge.clear()
        self._logger.tell("link", "info", "reading the stream", stream=stream, consumer=name)
        heard_at = time.monotonic()
        while True:
            is_quiet = time.monotonic() - heard_at >= _IDLE_S
            if is_quiet and self._is_survey_due():
                # Only when quiet: asked amid a backlog, 2.9 slows a filtered consumer to a crawl.
                await self._survey(link, stream)
                if await consumer.is_drained():
                    place.note_drained()
                    self._backoff.reset()
            messages = await consumer.fetch(_BUSY_S if self._to_acknowledge else _IDLE_S)
            for message in messages:
                if place.may_have_gap_before(message) and self._is_survey_due():
                    await self._survey(link, stream)
                await self._take(message)
            if messages:
                self._to_acknowledge.append((self._sender.taken, messages[-1]._replace(body=b"")))
                self._backoff.reset()
                heard_at = time.monotonic()
            elif is_quiet and not self._to_acknowledge:
                self._catching_up.pop(place.subject, None)
            await self._acknowledge(consumer)

    def _is_survey_due(self) -> bool:
        return time.monotonic() - self._surveyed_at > _SURVEY_EVERY_S

    async def _survey(self, link: NatsConnection, stream: str) -> None:
        await self._place.survey(link, stream)
        self._surveyed_at = time.monotonic()

    async def _take(self, message: StreamMessage) -> None:
        self._note_skew(message.skew)
        if (tag := self._place.pass_over(message)) is None:
            return
        if message.behind:
            self._catching_up.setdefault(self._place.subject, message.stamp / 1e6 + self._skew)
        envelope = message._replace(body=b"") if len(message.body) > MAX_BODY_BYTES else message
        for raw, its_tag in events_in(message, tag, self._skew):
            self._unconfirmed[self._sender.taken + 1] = envelope, raw[:MAX_BODY_BYTES], len(raw)
            while not self._sender.offer(raw, its_tag, None):
                await asyncio.sleep(_NO_ROOM_S)

    def _note_skew(self, skew: float | None) -> None:
        if skew is not None:
            now = time.time()
            self._skew = self._offsets.observe("", now - skew, now)

    async def _acknowledge(self, consumer: Consumer) -> None:
        confirmed = self._sender.confirmed
        last = None
        while self._confirmed < confirmed:
            self._confirmed += 1
            del self._unconfirmed[self._confirmed]
        while self._to_acknowledge and self._to_acknowledge[0][0] <= confirmed:
            _, last = self._to_acknowledge.popleft()
        if last is None:
            return
        if last.behind:
            self._catching_up[self._place.subject] = last.stamp / 1e6 + self._skew
        else:
            self._catching_up.pop(self._place.subject, None)
        await consumer.acknowledge_through(last)

    def _set_aside(self, number: int, cause: str) -> None:
        """Run on the sender's thread, before the refusal counts as confirmed."""
        self._aside.keep(*self._unconfirmed[number], cause)
