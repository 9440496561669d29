"""Each OTLP request is admitted, decoded and stored here."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from weakref import WeakKeyDictionary

from aiohttp import web
from aiohttp.http import HttpProcessingError

from bardo_daemon.sources.otlp import protocol
from bardo_daemon.sources.otlp.listener import ReceiverSettings
from bardo_daemon.sources.otlp.peer_user import is_own_user_or_root
from bardo_daemon.sources.otlp.protocol import HttpReply, Rejection
from bardo_daemon.sources.otlp.span_writer import Receipt, SpanWriter, Unavailable

_BODY_S = 30.0
# Of all the bodies that are being read, or wait to be decoded.
_MOST_HELD_BYTES = 4 * protocol.MAX_BODY_BYTES
# An exporter sends the same spans again after the first of these, and the others carry none.
_LOSE_NO_SPANS = (
    HTTPStatus.SERVICE_UNAVAILABLE,
    HTTPStatus.NOT_FOUND,
    HTTPStatus.METHOD_NOT_ALLOWED,
)


class RequestHandler:
    """The handler admits, decodes and stores each exporter's request."""

    def __init__(
        self, orders: ReceiverSettings, intake: SpanWriter, warn: Callable[[str], None]
    ) -> None:
        self._orders = orders
        self._intake = intake
        self._warn = warn
        # Decoded, a body takes many times its size, and spans are translated in turn anyway.
        self._decoder = ThreadPoolExecutor(1)
        self._held_bytes = 0
        self._is_own = WeakKeyDictionary[asyncio.BaseTransport, bool]()

    async def handle(self, request: web.BaseRequest) -> web.Response:
        headers = {name.lower(): value for name, value in request.headers.items()}
        try:
            reply = await self._export(request, headers)
        except Unavailable as error:
            reply = self.rejected(Rejection(HTTPStatus.SERVICE_UNAVAILABLE, str(error)), headers)
        except Rejection as rejection:
            reply = self.rejected(rejection, headers)
        except (ConnectionError, HttpProcessingError, web.RequestPayloadError, TimeoutError):
            cut = Rejection(HTTPStatus.SERVICE_UNAVAILABLE, "the body did not arrive whole in time")
            reply = self.rejected(cut, headers)
        except Exception as error:  # not worth retrying, as a dropped connection would be
            cause = f"a fault in the daemon: {type(error).__name__}"
            reply = self.rejected(Rejection(HTTPStatus.INTERNAL_SERVER_ERROR, cause), headers)
        return web.Response(status=reply.status, headers=reply.headers, body=reply.body)

    async def _export(self, request: web.BaseRequest, headers: protocol.Headers) -> HttpReply:
        protocol.refuse_web_pages(headers)
        await self.authorise(request.transport, headers)
        protocol.admit(request.method, request.path, headers)
        if headers.get("expect", "").lower() == "100-continue":
            await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            request.writer.output_size = 0  # or aiohttp takes the response to have begun
        with self._room() as body:
            async with asyncio.timeout(_BODY_S):
                async for part in request.content.iter_any():
                    self._add(body, part)
            return await self.store(bytes(body), headers, is_logs="logs" in request.path)

    async def store(self, body: bytes, headers: protocol.Headers, is_logs: bool) -> HttpReply:
        """Decode a request, and answer once its spans are durable."""
        work = self._decoder.submit(self._take, body, headers, is_logs)
        receipt, causes = await asyncio.wrap_future(work)
        return protocol.success([*causes, *await self._intake.confirm(receipt)], headers)

    async def authorise(
        self, transport: asyncio.BaseTransport | None, headers: protocol.Headers
    ) -> None:
        token = self._orders.token
        if token and protocol.bears(token, headers):
            return
        if not self._orders.admits_own_user or transport is None:
            raise Rejection(HTTPStatus.UNAUTHORIZED, "send the header Authorization: Bearer TOKEN")
        if not self._is_own.get(transport):
            ends = (transport.get_extra_info(end)[:2] for end in ("peername", "sockname"))
            self._is_own[transport] = await asyncio.to_thread(is_own_user_or_root, *ends)
        if not self._is_own[transport]:
            cause = "without a token, only the daemon's own user and root may send traces"
            raise Rejection(HTTPStatus.FORBIDDEN, cause)

    @contextlib.contextmanager
    def _room(self) -> Iterator[bytearray]:
        body = bytearray()
        try:
            yield body
        finally:
            self._held_bytes -= len(body)

    def _add(self, body: bytearray, part: bytes) -> None:
        body += part
        self._held_bytes += len(part)
        if len(body) > protocol.MAX_BODY_BYTES:
            raise protocol.too_large()
        if self._held_bytes > _MOST_HELD_BYTES:
            raise Unavailable("the daemon is busy with other spans")

    def _take(
        self, body: bytes, headers: protocol.Headers, is_logs: bool
    ) -> tuple[Receipt, list[str]]:
        spans, causes = (protocol.records_of if is_logs else protocol.spans_of)(body, headers)
        return self._intake.take(spans, len(causes)), causes

    def rejected(self, rejection: Rejection, headers: protocol.Headers) -> HttpReply:
        self._warn(str(rejection))
        if rejection.status not in _LOSE_NO_SPANS:
            self._intake.count_refused(1)
        return rejection.reply(headers)
