"""The receiver's port. Until an exporter connects, it loads none of what reads traces."""

import contextlib
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from bardo_proto.hostport import HostPort

if TYPE_CHECKING:
    from bardo_daemon.traces.intake import Intake

_MAX_CONNECTIONS = 64


class Listener(socketserver.ThreadingTCPServer):
    allow_reuse_address, daemon_threads, block_on_close = True, True, False
    request_queue_size = 128

    def __init__(
        self,
        address: HostPort,
        open_intake: Callable[[], "Intake"],
        token: str | None,
        warn: Callable[[str], None],
    ) -> None:
        self.address_family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        super().__init__(address, socketserver.BaseRequestHandler)
        self.intake: Intake | None = None
        self._open_intake, self._token, self._warn = open_intake, token, warn
        self._opening, self._peers = threading.Lock(), set[socket.socket]()

    @contextlib.contextmanager
    def serving(self) -> Iterator[None]:
        threading.Thread(target=self.serve_forever, args=[0.05], name="otlp", daemon=True).start()
        try:
            yield
        finally:
            self.shutdown()
            for peer in [*self._peers]:
                with contextlib.suppress(OSError):
                    peer.shutdown(socket.SHUT_RDWR)
            if self.intake:
                self.intake.outbox.close()

    def verify_request(self, request: Any, client_address: Any) -> bool:
        """One too many is hung up on, which tells an exporter to try again."""
        if has_room := len(self._peers) < _MAX_CONNECTIONS:
            self._peers.add(request)
        return has_room

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            with self._opening:
                from bardo_daemon.traces.connection import Connection

                self.intake = self.intake or self._open_intake()
            Connection(request, self.intake, self._token, self._warn).serve()
        except OSError:
            pass  # it hung up, or fell silent
        except Exception as error:
            self._warn(f"a fault in the daemon: {error!r}")
        finally:
            self._peers.discard(request)
