"""A durable pull consumer that yields the stream in order, or says that it cannot.

The server redelivers out of order, and only after a wait. So nothing here relies on redelivery:
at any break in the numbering the consumer is made again, just after the last message that we hold.
"""

import asyncio
import contextlib
import json
import re
import time
from collections import deque
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from bardo_proto.errors import BardoError
from bardo_proto.transport.nats.connection import Declined, NatsConnection
from bardo_proto.transport.nats.frame_parser import NatsFrame

_PULL_MESSAGES = 2000
_PULL_BYTES = 8 << 20
_PULL_S = 2
_NS = 10**9
_EPOCH = datetime.fromisoformat("1970-01-01T00:00:00Z")
_SETTINGS = {
    "ack_policy": "all",
    "ack_wait": 3600 * _NS,
    # Above all that a full disk makes us hold, so that viewers go on seeing events.
    "max_ack_pending": 100_000,
    # A daemon that is gone for good leaves nothing behind; one that returns makes another.
    "inactive_threshold": 86_400 * _NS,
}
# By the server's error code: the setting that is past a limit.
_LIMITED: dict[int | None, str] = {10121: "max_ack_pending", 10153: "inactive_threshold"}
# How a pull ends when it has run out of time, of bytes, and of messages.
_EXPIRED = "408"
_FILLED = "exceeds maxbytes"
_COMPLETED = "batch completed"
_BROKEN = "deliveries were lost or repeated on the way"


class StreamMessage(NamedTuple):
    """This is one message of the stream, with its place there."""

    subject: str
    headers: dict[str, str]
    body: bytes
    sequence: int
    # When the server stored it, in microseconds.
    stamp: int
    # How many more were waiting when it was sent.
    behind: int
    # Our clock less the server's, if it came as soon as it was stored.
    skew: float | None
    ack_subject: str


def microseconds(iso: str) -> int:
    return (datetime.fromisoformat(iso) - _EPOCH) // timedelta(microseconds=1)


class Consumer:
    """The consumer pulls the stream's messages in order, and raises if it cannot."""

    def __init__(self, link: NatsConnection, stream: str, name: str) -> None:
        self._link = link
        self._stream = stream
        self._name = name
        self._inbox = link.new_inbox()
        self._arrived: deque[tuple[NatsFrame, float]] = deque()
        self._stirred = asyncio.Event()
        self._sent = self._delivered = self._owed = 0
        self._expires_at = 0.0
        self._is_live = False
        # These are the consumer's settings as the server made them.
        self._config: dict[str, Any] = {}

    async def open(self, subject: str, after: int) -> float | None:
        """Give our clock less the server's, if it had to be made."""
        await self._link.listen(self._inbox, self._hear)
        try:
            info = await self._call("INFO")
            is_in_step = info["delivered"]["stream_seq"] == after and not info["num_ack_pending"]
            if is_in_step and info["config"].get("filter_subject", "") == subject:
                self._delivered = info["delivered"]["consumer_seq"]
                self._config = info["config"]
                return None
            await self._call("DELETE")
        except Declined as error:
            if not error.is_not_found:
                raise
        start = {"deliver_policy": "by_start_sequence", "opt_start_seq": after + 1}
        config = {"durable_name": self._name, "filter_subject": subject, **start, **_SETTINGS}
        info = await self._create(config)
        self._config = info["config"]
        return time.time() - microseconds(info["created"]) / 1e6

    async def is_drained(self) -> bool:
        """Ask now and then. It raises if what had been sent by the last time has still not come."""
        info = await self._call("INFO")
        if self._sent > self._delivered and not self._arrived:
            raise BardoError(_BROKEN)
        self._sent = info["delivered"]["consumer_seq"]
        self._is_live = not info["num_pending"] and self._sent == self._delivered
        return self._is_live

    async def fetch(self, wait_s: float) -> list[StreamMessage]:
        """Give whatever has come.

        nats-py's own `fetch` holds the first message while more may come.
        """
        # By our own clock, since a server does not always say that a pull has expired.
        if not self._owed or time.monotonic() >= self._expires_at:
            await self._pull()
        if not self._arrived:
            self._stirred.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min(wait_s, self._expires_at - time.monotonic())):
                    await self._stirred.wait()
        if self._link.is_closed:
            raise BardoError("the connection was lost")
        arrived = self._arrived
        self._arrived = deque()
        return [found for each in arrived if (found := self._read(*each))]

    async def acknowledge_through(self, message: StreamMessage) -> None:
        await self._link.publish(message.ack_subject)

    async def _create(self, config: dict[str, Any]) -> dict[str, Any]:
        """The server, the account and the stream may each allow less than we ask for."""
        try:
            return await self._call("DURABLE.CREATE", stream_name=self._stream, config=config)
        except Declined as error:
            if (setting := _LIMITED.get(error.code, "")) not in config:
                raise
            lesser = {name: value for name, value in config.items() if name != setting}
            # A setting that is left out takes the stream's limit, or a default that may be lower.
            limit = re.search(r"limit of (\d+)$", str(error))
            if setting == "max_ack_pending" and limit and int(limit[1]) < config[setting]:
                lesser[setting] = int(limit[1])
            return await self._create(lesser)

    async def _call(self, verb: str, **fields: object) -> dict[str, Any]:
        return await self._link.api(f"CONSUMER.{verb}.{self._stream}.{self._name}", **fields)

    async def _pull(self) -> None:
        size = max(_PULL_BYTES, 2 * self._link.max_payload)
        batch = min(self._config.get("max_batch") or _PULL_MESSAGES, _PULL_MESSAGES)
        request = {"batch": batch, "max_bytes": size, "expires": int(_PULL_S * _NS)}
        subject = f"$JS.API.CONSUMER.MSG.NEXT.{self._stream}.{self._name}"
        await self._link.publish(subject, json.dumps(request).encode(), self._inbox)
        self._owed = batch
        self._expires_at = time.monotonic() + _PULL_S

    def _hear(self, message: NatsFrame) -> None:
        self._arrived.append((message, time.time()))
        self._stirred.set()

    def _read(self, message: NatsFrame, arrival: float) -> StreamMessage | None:
        if not message.reply:
            status, _, cause = message.status.partition(" ")
            if _FILLED in cause.lower():
                self._owed = 0
            elif status != _EXPIRED and _COMPLETED not in cause.lower():
                raise BardoError(f"the consumer says: {cause or 'no responders'}")
            return None
        # $JS.ACK.[domain.account.]stream.consumer.deliveries.sequence.number.time.pending
        tokens = message.reply.split(".")
        sequence, number, ns, behind = map(int, tokens[5:9] if len(tokens) == 9 else tokens[7:11])
        self._delivered, self._owed = self._delivered + 1, max(self._owed - 1, 0)
        if number != self._delivered:
            raise BardoError(_BROKEN)
        skew = arrival - ns / _NS if self._is_live else None
        self._is_live = not behind
        stored = message.subject, message.headers, message.body, sequence, ns // 1000
        return StreamMessage(*stored, behind, skew, message.reply)
