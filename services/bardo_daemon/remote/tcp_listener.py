"""The one TCP port, which speaks only CURVE, and the connections to it."""

import contextlib
import os
import socket
from collections.abc import Container, Iterator

import zmq
from zmq.utils.monitor import parse_monitor_message

from bardo_proto.errors import BardoError
from bardo_proto.transport import sockets
from bardo_proto.transport.handshake import keep_alive, watching
from bardo_proto.transport.hostport import HostPort

MAX_CONNECTIONS = 128
# Twice the largest batch that keeps to the limits.
MAX_MESSAGE_BYTES = 8 << 20
_HANDSHAKE_MS = 5000


@contextlib.contextmanager
def open_port(context: sockets.Context, listen: HostPort, secret: bytes) -> Iterator["Port"]:
    """Bind the ZAP handler first: without one, CURVE lets any key in."""
    with sockets.open_socket(context, zmq.ROUTER) as router:
        router.curve_server = True
        router.curve_secretkey = secret
        router.zap_domain = b"bardo"
        router.maxmsgsize = MAX_MESSAGE_BYTES
        router.handshake_ivl = _HANDSHAKE_MS
        router.rcvhwm = 4
        router.sndhwm = 256
        router.router_mandatory = True
        keep_alive(router)
        with watching(router, zmq.EVENT_ACCEPTED | zmq.EVENT_DISCONNECTED) as events:
            _bind(router, listen)
            yield Port(router, events, listen.port)


def _bind(router: sockets.Socket, listen: HostPort) -> None:
    try:
        hosts = ["*"] if listen.host == "*" else _numeric_hosts(listen)
    except socket.gaierror as error:
        raise BardoError(f"cannot listen on {listen}: {error.strerror}") from None
    failures = []
    for host in hosts:
        router.ipv6 = host == "*" or ":" in host
        try:
            router.bind(str(HostPort(host, listen.port)))
        except zmq.ZMQError as error:
            failures.append(error.errno or 0)
    # A name may also stand for an address that this machine lacks, as localhost does without IPv6.
    if zmq.EADDRINUSE in failures:
        raise BardoError(f"cannot listen on {listen}: another program uses that port")
    if len(failures) == len(hosts):
        raise BardoError(f"cannot listen on {listen}: {os.strerror(failures[0])}")


def _numeric_hosts(listen: HostPort) -> list[str]:
    found = socket.getaddrinfo(*listen, type=socket.SOCK_STREAM)
    return sorted({str(address[0]) for *_, address in found})


class Port:
    """The port counts and ends its connections by file descriptor, as a ROUTER can do neither."""

    def __init__(self, router: sockets.Socket, events: sockets.Socket, number: int) -> None:
        self.router = router
        self.events = events
        self._number = number
        # The far end of each, oldest first.
        self._connections: dict[int, object] = {}

    def read_events(self, served: Container[int]) -> list[int]:
        """Give the connections that have ended.

        Past the limit, the oldest that is not served goes.
        """
        ended = []
        for report in sockets.drain(self.events, 4 * MAX_CONNECTIONS):
            event = parse_monitor_message(report)
            descriptor = int(event["value"])
            self._connections.pop(descriptor, None)
            if event["event"] == zmq.EVENT_DISCONNECTED:
                ended.append(descriptor)
                continue
            with _borrowed(descriptor) as connection:
                if connection and (far_end := self._far_end(connection)):
                    self._connections[descriptor] = far_end
            if len(self._connections) > MAX_CONNECTIONS:
                self.hang_up(next(known for known in self._connections if known not in served))
        return ended

    def hang_up(self, descriptor: int) -> None:
        """ZeroMQ may have closed it and the number be in use again, hence the comparison."""
        far_end = self._connections.pop(descriptor, None)
        with _borrowed(descriptor) as connection, contextlib.suppress(OSError):
            if connection and far_end and self._far_end(connection) == far_end:
                connection.shutdown(socket.SHUT_RDWR)

    def _far_end(self, connection: socket.socket) -> object:
        with contextlib.suppress(OSError):
            if connection.family != socket.AF_UNIX and connection.getsockname()[1] == self._number:
                return connection.getpeername()
        return None


@contextlib.contextmanager
def _borrowed(descriptor: int) -> Iterator[socket.socket | None]:
    """Borrow the descriptor.

    Closing a duplicate of what is by now the log's would drop its locks.
    """
    try:
        connection = socket.socket(fileno=descriptor)
    except OSError:
        yield None
        return
    try:
        yield connection
    finally:
        connection.detach()
