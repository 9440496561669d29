"""One exporter's HTTP connection."""

import contextlib
import socket
import threading
import time
from collections.abc import Callable
from http import HTTPStatus

import h11

from bardo_daemon.traces import protocol
from bardo_daemon.traces.intake import Intake
from bardo_daemon.traces.protocol import Rejection, Reply

_IDLE_S, _HEAD_S, _BODY_S, _QUEUE_S, _LINGER_S = 60.0, 10.0, 30.0, 5.0, 2.0
# Decoded, a body takes many times its size.
_DECODING = threading.BoundedSemaphore(2)


class Connection:
    def __init__(
        self, peer: socket.socket, intake: Intake, token: str | None, warn: Callable[[str], None]
    ) -> None:
        self._peer, self._intake, self._token, self._warn = peer, intake, token, warn
        self._http = h11.Connection(h11.SERVER)

    def serve(self) -> None:
        patience_s = _HEAD_S
        try:
            while isinstance(request := self._next(time.monotonic() + patience_s), h11.Request):
                self._send(self._answer(request), has_body=request.method != b"HEAD")
                if self._http.states != {h11.CLIENT: h11.DONE, h11.SERVER: h11.DONE}:
                    break
                self._http.start_next_cycle()
                patience_s = _IDLE_S
        except h11.RemoteProtocolError:
            cause = "expected OTLP over HTTP/1.1, not gRPC: set the protocol to http/protobuf"
            self._warn(cause)
            with contextlib.suppress(h11.LocalProtocolError):
                self._send(Rejection(HTTPStatus.BAD_REQUEST, cause).reply({}))
        self._linger()

    def _answer(self, request: h11.Request) -> Reply:
        headers = {name.decode(): value.decode("latin-1") for name, value in request.headers}
        try:
            protocol.admit(request.method.decode(), request.target.decode(), headers, self._token)
            body = self._body()
            if not _DECODING.acquire(timeout=_QUEUE_S):
                raise Rejection(HTTPStatus.SERVICE_UNAVAILABLE, "the daemon is busy")
            try:
                return protocol.export(body, headers, self._intake)
            finally:
                _DECODING.release()
        except Rejection as rejection:
            self._warn(str(rejection))
            return rejection.reply(headers)
        except (OSError, h11.ProtocolError):
            raise
        except Exception as error:  # not worth retrying, as a dropped connection would be
            self._warn(cause := f"a fault in the daemon: {type(error).__name__}")
            return Rejection(HTTPStatus.INTERNAL_SERVER_ERROR, cause).reply(headers)

    def _body(self) -> bytes:
        if self._http.they_are_waiting_for_100_continue:
            self._write(h11.InformationalResponse(status_code=100, headers=[]))
        body, deadline = bytearray(), time.monotonic() + _BODY_S
        while isinstance(part := self._next(deadline), h11.Data):
            body += part.data
            if len(body) > protocol.MAX_BODY_BYTES:
                raise protocol.too_large()
        return bytes(body)

    def _next(self, deadline: float) -> object:
        while (event := self._http.next_event()) is h11.NEED_DATA:
            self._http.receive_data(self._receive(deadline))
        return event

    def _receive(self, deadline: float) -> bytes:
        if (left_s := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._peer.settimeout(left_s)
        return self._peer.recv(1 << 18)

    def _send(self, reply: Reply, has_body: bool = True) -> None:
        headers = reply.headers + [("Connection", "close")] * (self._http.their_state != h11.DONE)
        head = h11.Response(status_code=reply.status, headers=headers, reason=reply.status.phrase)
        self._write(head, *[h11.Data(reply.body)] * has_body, h11.EndOfMessage())

    def _write(self, *events: h11.Event) -> None:
        self._peer.settimeout(_HEAD_S)
        self._peer.sendall(b"".join(self._http.send(event) or b"" for event in events))

    def _linger(self) -> None:
        """Closing on a body that is still coming would reset the connection, and lose the reply."""
        self._peer.shutdown(socket.SHUT_WR)
        deadline = time.monotonic() + _LINGER_S
        while self._receive(deadline):
            pass
