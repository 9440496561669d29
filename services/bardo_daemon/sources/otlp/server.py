"""One port serves OTLP over HTTP and over gRPC, which are told apart by their first bytes."""

import asyncio
import contextlib
import importlib.util
import logging
import signal
import socket
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from aiohttp import web
from aiohttp.http import HttpProcessingError

from bardo_daemon.sources.otlp.listener import ReceiverSettings
from bardo_daemon.sources.otlp.requests import RequestHandler
from bardo_daemon.sources.otlp.span_writer import SpanWriter
from bardo_proto.errors import missing_extra

if TYPE_CHECKING:
    from bardo_daemon.sources.otlp.grpc_bridge import GrpcBridge

_IDLE_S = 600.0
_LAST_CALL_S = 3.0
# Every HTTP/2 connection opens with this (RFC 9113, section 3.4).
_HTTP_2 = b"PRI "
_NOT_HTTP = "expected OTLP over HTTP/1.1 or gRPC, without TLS"


class _Switch(asyncio.Protocol):
    """The switch holds a new connection until it is known which server is to have it."""

    def __init__(self, choose: Callable[[bool], asyncio.Protocol | None]) -> None:
        self._choose = choose
        self._opening = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport
        self._timer = asyncio.get_running_loop().call_later(_IDLE_S, transport.close)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()

    def data_received(self, data: bytes) -> None:
        self._opening += data
        if len(self._opening) < len(_HTTP_2):
            return
        self._timer.cancel()
        if (served := self._choose(self._opening.startswith(_HTTP_2))) is None:
            self._transport.close()
            return
        self._transport.set_protocol(served)
        served.connection_made(self._transport)
        served.data_received(self._opening)


class _ParserComplaints(logging.Handler):
    """aiohttp answers what is not HTTP by itself, and only logs it."""

    def __init__(self, refuse: Callable[[str], None]) -> None:
        super().__init__()
        self._refuse = refuse

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and isinstance(record.exc_info[1], HttpProcessingError):
            self._refuse(_NOT_HTTP)


def serve(listening: socket.socket, orders: ReceiverSettings, warn: Callable[[str], None]) -> None:
    """Serve until SIGTERM. What is not durable by then is left in the spool."""
    where = orders.destination, orders.log
    writer = SpanWriter(*where, orders.settings, orders.golem, orders.process, orders.speakers)

    def refuse(cause: str) -> None:
        warn(cause)
        writer.count_refused(1)

    with contextlib.closing(writer):
        asyncio.run(_serve(listening, RequestHandler(orders, writer, warn), refuse))


async def _serve(
    listening: socket.socket, handler: RequestHandler, refuse: Callable[[str], None]
) -> None:
    loop = asyncio.get_running_loop()
    stopped = asyncio.Event()
    loop.add_signal_handler(signal.SIGTERM, stopped.set)
    logger = logging.Logger("otlp", logging.DEBUG)
    logger.addHandler(_ParserComplaints(refuse))
    http = web.Server(
        handler.handle,
        logger=logger,
        access_log=None,
        keepalive_timeout=_IDLE_S,
        auto_decompress=False,  # it would inflate a bomb on this thread, and without our limit
    )
    bridge: GrpcBridge | None = None

    def choose(is_grpc: bool) -> asyncio.Protocol | None:
        nonlocal bridge
        if not is_grpc:
            return cast(asyncio.Protocol, http())
        if importlib.util.find_spec("grpc") is None:
            refuse(f"set the protocol to http/protobuf, since gRPC {missing_extra('grpc')}")
            return None
        from bardo_daemon.sources.otlp import grpc_bridge

        bridge = bridge or grpc_bridge.GrpcBridge(handler)
        return bridge.protocol()

    server = await loop.create_server(lambda: _Switch(choose), sock=listening, backlog=2048)
    await stopped.wait()
    server.close()
    http.pre_shutdown()
    await http.shutdown(_LAST_CALL_S)
    if bridge:
        await bridge.close(_LAST_CALL_S)
