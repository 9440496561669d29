"""The runtime's WebSocket. It also takes commands that kill the agent, so see `_ask`."""

import asyncio
import contextlib
import time
from typing import Literal

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from bardo_daemon.sources.runtime import frames
from bardo_daemon.sources.runtime.endpoint import Endpoint
from bardo_daemon.sources.runtime.session import Session


class _Connection(ClientConnection):
    """Notes when anything came, for the library answers the runtime's pings without a word."""

    heard_at = 0.0

    def data_received(self, data: bytes) -> None:
        self.heard_at = time.monotonic()
        super().data_received(data)


class _Dial(connect):
    def __init__(self, endpoint: Endpoint, token: str | None) -> None:
        self._endpoint = endpoint
        # A URL's user and password take the same header.
        is_free = token and not endpoint.url.username
        super().__init__(
            endpoint.url.geturl(),
            additional_headers={"Authorization": f"Bearer {token}"} if is_free else None,
            proxy=None if endpoint.is_loopback else True,
            ping_interval=None,
            close_timeout=0.2,
            max_size=frames.MAX_FRAME_BYTES,
            max_queue=4,
            # One read of compressed frames could unpack to gigabytes.
            compression=None,
            create_connection=_Connection,
        )

    def process_redirect(self, exc: Exception) -> Exception | str:
        outcome = super().process_redirect(exc)
        if isinstance(outcome, str):
            self._endpoint.refuse_other_origin(outcome)
        return outcome


async def listen(session: Session) -> None:
    async with _Dial(session.endpoint, session.access.token) as link:
        assert isinstance(link, _Connection)
        # Resync comes first, so that the replay precedes the snapshot which subscribing brings.
        await _resync(link, session)
        await _ask(link, session, "subscribe", categories=session.endpoint.streams[0])
        while True:
            await session.hear(await _receive(link, session))
            if session.wants_replay.is_set():
                await _resync(link, session)


async def _receive(link: _Connection, session: Session) -> bytes:
    began = time.monotonic()
    while (left_s := max(began, link.heard_at) + frames.SILENCE_LIMIT_S - time.monotonic()) > 0:
        try:
            async with asyncio.timeout(left_s):
                return await link.recv(decode=False)
        except TimeoutError:
            continue
        except ConnectionClosed as closed:
            if closed.sent and closed.sent.code == CloseCode.MESSAGE_TOO_BIG:
                session.pass_over()
                raise frames.FrameTooLarge from None
            raise
    raise TimeoutError(f"not even a ping for {frames.SILENCE_LIMIT_S:g} s")


async def _resync(link: _Connection, session: Session) -> None:
    if (last := session.resume_from()) is not None:
        await _ask(link, session, "resync", lastSequence=last)


async def _ask(
    link: _Connection, session: Session, type: Literal["subscribe", "resync"], **fields: object
) -> None:
    """Send a request. Nothing else writes to the socket."""
    if token := session.access.token:
        fields["auth"] = f"Bearer {token}"
    # What a server said before it closed is still to be read.
    with contextlib.suppress(ConnectionClosed):
        await link.send(msgspec.json.encode({"type": type, **fields}).decode())
