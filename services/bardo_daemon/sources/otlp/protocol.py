"""OTLP/HTTP: which requests are taken, what they hold, and the answers that are specified."""

import hmac
import json
import re
import zlib
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, NamedTuple

from google.protobuf import json_format
from google.protobuf.message import DecodeError, Message
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)

from bardo_daemon.spans.json_forms import log_records_in, spans_in
from bardo_daemon.spans.span import LogRecord, Span, first
from bardo_proto.errors import Refused

# As the specification recommends. It holds before and after decompression.
MAX_BODY_BYTES = 64 << 20
MAX_SPANS = 20_000
# Of all its spans: attributes, events and links. Real ones reach the limit in bytes first.
_MAX_PARTS = 1_000_000
PROTOBUF = "application/x-protobuf"
JSON = "application/json"
_WINDOW_BITS = {"gzip": 31, "x-gzip": 31, "deflate": 15}
_NESTING = (
    ("resourceSpans", "resource_spans"),
    ("scopeSpans", "scope_spans", "instrumentationLibrarySpans"),
    ("spans",),
)
_EXTRA_HEADERS = {
    HTTPStatus.UNAUTHORIZED: ("WWW-Authenticate", "Bearer"),
    HTTPStatus.METHOD_NOT_ALLOWED: ("Allow", "POST"),
    HTTPStatus.SERVICE_UNAVAILABLE: ("Retry-After", "1"),
}
Headers = Mapping[str, str]


class HttpReply(NamedTuple):
    """This is the status, headers and body that answer a request."""

    status: HTTPStatus
    headers: list[tuple[str, str]]
    body: bytes


class Rejection(Exception):
    """A request is turned away, with this status and cause."""

    def __init__(self, status: HTTPStatus, cause: str) -> None:
        super().__init__(cause)
        self.status = status

    def reply(self, headers: Headers) -> HttpReply:
        return _reply(self.status, Status(message=str(self)), headers)


def too_large() -> Rejection:
    limits = f"{MAX_BODY_BYTES >> 20} MiB and {MAX_SPANS:,} spans"
    return Rejection(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"a request holds at most {limits}")


def refuse_web_pages(headers: Headers) -> None:
    """A browser names the page's origin in every POST, even after a DNS rebinding."""
    if "origin" in headers or "sec-fetch-site" in headers:
        raise Rejection(HTTPStatus.FORBIDDEN, "a web page may not send traces here")


def bears(token: str, headers: Headers) -> bool:
    scheme, _, offered = headers.get("authorization", "").replace("%20", " ").partition(" ")
    is_known = hmac.compare_digest(offered.strip().encode(errors="replace"), token.encode())
    return is_known and scheme.lower() == "bearer"


def admit(method: str, path: str, headers: Headers) -> None:
    """Raise a Rejection for whatever else can be told before the body is read."""
    if path.strip("/") not in ("v1/traces", "v1/logs"):
        raise Rejection(HTTPStatus.NOT_FOUND, "Bardo takes only /v1/traces and /v1/logs")
    if method != "POST":
        raise Rejection(HTTPStatus.METHOD_NOT_ALLOWED, "send traces with POST")
    if _media_type(headers) not in (PROTOBUF, JSON):
        raise Rejection(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"send {PROTOBUF} or {JSON}")
    if _encoding(headers) not in ("identity", *_WINDOW_BITS):
        raise Rejection(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "compress with gzip, or not at all")
    if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large()


def spans_of(body: bytes, headers: Headers) -> tuple[list[Span | LogRecord], list[str]]:
    """Give a request's usable spans, and a cause for each of the others."""
    found = [*map(_checked, spans_in(_request(_unpacked(body, headers), headers)))]
    spans: list[Span | LogRecord] = [span for span in found if isinstance(span, Span)]
    return spans, [str(cause) for cause in found if isinstance(cause, Refused)]


def records_of(body: bytes, headers: Headers) -> tuple[list[Span | LogRecord], list[str]]:
    """Give the GenAI content among a request's log records. The rest are passed over."""
    body = _unpacked(body, headers)
    try:
        if _media_type(headers) == JSON:
            return [*log_records_in(json.loads(body))], []
        request = ExportLogsServiceRequest.FromString(body)
        if b"gen_ai." not in body:
            return [], []
        scopes = [scope for one in request.resource_logs for scope in one.scope_logs]
        if len(scopes) + sum(len(scope.log_records) for scope in scopes) > _MAX_PARTS // 10:
            raise too_large()
        return [*log_records_in(json_format.MessageToDict(request))], []
    except (ValueError, RecursionError, DecodeError, json_format.Error) as error:
        raise Rejection(HTTPStatus.BAD_REQUEST, f"cannot decode the body: {error}") from None


def success(causes: list[str], headers: Headers) -> HttpReply:
    response = ExportTraceServiceResponse()
    if causes:
        response.partial_success.rejected_spans = len(causes)
        response.partial_success.error_message = causes[0]
    return _reply(HTTPStatus.OK, response, headers)


def _media_type(headers: Headers) -> str:
    return headers.get("content-type", "").partition(";")[0].strip().lower()


def _encoding(headers: Headers) -> str:
    return headers.get("content-encoding", "").strip().lower() or "identity"


def _unpacked(body: bytes, headers: Headers) -> bytes:
    if (bits := _WINDOW_BITS.get(_encoding(headers))) is None:
        return body
    whole = bytearray()
    try:
        for _ in range(1000):  # gzip may come as several members
            if not body:
                return bytes(whole)
            member = zlib.decompressobj(bits)
            whole += member.decompress(body, MAX_BODY_BYTES + 1 - len(whole))
            if len(whole) > MAX_BODY_BYTES:
                raise too_large()
            if not member.eof:
                break
            body = member.unused_data
    except zlib.error:
        pass
    raise Rejection(HTTPStatus.BAD_REQUEST, "the compressed body is damaged")


def _request(body: bytes, headers: Headers) -> Any:
    """Give the request as JSON, however it came.

    OTLP's differs from protobuf's own: its ids are hex.
    """
    try:
        if _media_type(headers) == JSON:
            request = json.loads(body)
        else:
            request = json_format.MessageToDict(_parsed(body))
    except (ValueError, RecursionError, DecodeError, json_format.Error) as error:
        raise Rejection(HTTPStatus.BAD_REQUEST, f"cannot decode the body: {error}") from None
    level = [request]
    for names in _NESTING:
        held = [first(item, *names) or [] if isinstance(item, dict) else None for item in level]
        if not all(isinstance(items, list) for items in held):
            raise Rejection(HTTPStatus.BAD_REQUEST, f"expected an object with a list, {names[0]}")
        level = [item for items in held for item in items or ()]
    if len(level) > MAX_SPANS:
        raise too_large()
    return first(request, *_NESTING[0])


def _parsed(body: bytes) -> ExportTraceServiceRequest:
    """Count before it becomes objects: an empty span is two bytes here, and hundreds there."""
    request = ExportTraceServiceRequest.FromString(body)
    level: list[Any] = [request]
    for name in ("resource_spans", "scope_spans", "spans"):
        if sum(len(getattr(item, name)) for item in level) > MAX_SPANS:
            raise too_large()
        level = [inner for item in level for inner in getattr(item, name)]
    if sum(len(s.attributes) + len(s.events) + len(s.links) for s in level) > _MAX_PARTS:
        raise too_large()
    return request


def _checked(span: Span | Refused) -> Span | Refused:
    if isinstance(span, Span) and not re.fullmatch(r"[0-9a-f]{32}/[0-9a-f]{16}", span.key):
        return Refused("a trace id has 16 bytes, and a span id 8")
    return span


def _reply(status: HTTPStatus, message: Message, headers: Headers) -> HttpReply:
    is_json = _media_type(headers) == JSON
    body = json_format.MessageToJson(message, indent=None).encode() if is_json else None
    body = body or message.SerializeToString()
    sent = [("Content-Type", JSON if is_json else PROTOBUF)]
    return HttpReply(status, [*sent, *filter(None, [_EXTRA_HEADERS.get(status)])], body)
