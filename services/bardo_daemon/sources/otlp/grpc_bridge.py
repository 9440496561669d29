"""OTLP over gRPC is served by grpcio, which cannot take over a connection that we accepted.

So it listens on sockets in a private folder, and each connection's bytes are passed on. A sender
that may send without a token goes to one of them, and any other to the one that asks for it.
"""

import asyncio
import contextlib
import shutil
import tempfile
from functools import partial
from http import HTTPStatus
from typing import Any

import grpc

from bardo_daemon.sources.otlp import protocol
from bardo_daemon.sources.otlp.protocol import Rejection
from bardo_daemon.sources.otlp.requests import RequestHandler
from bardo_daemon.sources.otlp.span_writer import Unavailable

_SERVICES = {
    "opentelemetry.proto.collector.trace.v1.TraceService": False,
    "opentelemetry.proto.collector.logs.v1.LogsService": True,
}
# An exporter tries again only after UNAVAILABLE.
_CODES = {
    HTTPStatus.SERVICE_UNAVAILABLE: grpc.StatusCode.UNAVAILABLE,
    HTTPStatus.UNAUTHORIZED: grpc.StatusCode.UNAUTHENTICATED,
    HTTPStatus.FORBIDDEN: grpc.StatusCode.PERMISSION_DENIED,
}
_CHUNK_BYTES = 1 << 16


class GrpcBridge:
    """The bridge passes gRPC connections to grpcio, and their requests to the one handler."""

    def __init__(self, handler: RequestHandler) -> None:
        self._handler = handler
        self._folder = tempfile.mkdtemp(prefix="bardo-grpc-")
        self._servers: dict[bool, Any] = {}
        self._starting = asyncio.Lock()

    def protocol(self) -> asyncio.Protocol:
        return asyncio.StreamReaderProtocol(asyncio.StreamReader(), self._pass_on)

    async def close(self, grace_s: float) -> None:
        for server in self._servers.values():
            await server.stop(grace_s)
        shutil.rmtree(self._folder, ignore_errors=True)

    async def _pass_on(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            await self._handler.authorise(writer.transport, {})
            is_admitted = True
        except Rejection:
            is_admitted = False
        with contextlib.closing(writer), contextlib.suppress(OSError, asyncio.CancelledError):
            path = await self._socket_for(is_admitted)
            inner_reader, inner_writer = await asyncio.open_unix_connection(path)
            await asyncio.gather(_copy(reader, inner_writer), _copy(inner_reader, writer))

    async def _socket_for(self, is_admitted: bool) -> str:
        path = f"{self._folder}/{is_admitted:d}"
        async with self._starting:
            if is_admitted not in self._servers:
                server = grpc.aio.server(
                    handlers=[self._service(*item, is_admitted) for item in _SERVICES.items()],
                    options=[("grpc.max_receive_message_length", protocol.MAX_BODY_BYTES)],
                )
                server.add_insecure_port(f"unix:{path}")
                await server.start()
                self._servers[is_admitted] = server
        return path

    def _service(self, name: str, is_logs: bool, is_admitted: bool) -> Any:
        export = grpc.unary_unary_rpc_method_handler(partial(self._export, is_logs, is_admitted))
        return grpc.method_handlers_generic_handler(name, {"Export": export})

    async def _export(self, is_logs: bool, is_admitted: bool, body: bytes, context: Any) -> bytes:
        headers = {key: str(value) for key, value in context.invocation_metadata() or ()}
        headers |= {"content-type": protocol.PROTOBUF, "content-encoding": ""}
        try:
            if not is_admitted:
                await self._handler.authorise(None, headers)
            return (await self._handler.store(body, headers, is_logs)).body
        except Unavailable as error:
            rejection = Rejection(HTTPStatus.SERVICE_UNAVAILABLE, str(error))
        except Rejection as error:
            rejection = error
        self._handler.rejected(rejection, headers)
        code = _CODES.get(rejection.status, grpc.StatusCode.INVALID_ARGUMENT)
        await context.abort(code, str(rejection))
        return b""


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.closing(writer), contextlib.suppress(OSError):
        while data := await reader.read(_CHUNK_BYTES):
            writer.write(data)
            await writer.drain()
