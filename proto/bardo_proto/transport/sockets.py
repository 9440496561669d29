"""ZeroMQ sockets as every Bardo process wants them."""

import socket
from collections.abc import Iterator
from typing import Any, cast

import zmq

from bardo_proto.errors import DaemonAbsent
from bardo_proto.transport.handshake import shake_hands
from bardo_proto.transport.home import Address, SocketName
from bardo_proto.transport.keys import Keyring

Context = zmq.Context[zmq.Socket[bytes]]
Socket = zmq.Socket[bytes]

_READABLE = int(zmq.POLLIN)
_SILENT_AFTER_MS = 4000
_SLOWEST_BYTES_PER_MS = 50


class _Dealer(Socket):
    """Dialled to a remote daemon's ingest, it raises from `poll` once it has long waited in vain.

    ZeroMQ waits for ever on a half-open link, and after a refused key never connects again. The
    error makes a producer dial afresh.
    """

    remote: Address | None = None
    waited_ms = largest_sent = 0

    def send(self, data: Any, *args: Any, **options: Any) -> Any:
        if self.remote:
            self.largest_sent = max(self.largest_sent, len(data))
        return super().send(data, *args, **options)

    def poll(self, timeout: int | None = None, flags: int = zmq.POLLIN) -> int:
        ready = super().poll(timeout, flags)
        if self.remote:
            self.waited_ms = 0 if ready & zmq.POLLIN else self.waited_ms
            self.waited_ms += 0 if ready else timeout or 0
            if self.waited_ms > _SILENT_AFTER_MS + self.largest_sent / _SLOWEST_BYTES_PER_MS:
                raise unanswered(self.remote, self.waited_ms / 1000)
        return ready


def open_socket(context: Context, kind: int) -> Socket:
    """ZeroMQ's own heartbeat stays off: with a stalled peer it can abort the process."""
    opened = context.socket(kind, _Dealer if kind == zmq.DEALER else None)
    opened.linger = 0
    return opened


def dial(socket: Socket, address: Address, name: SocketName) -> None:
    """Over TCP one DEALER serves for any `name`, and this waits for the daemon's consent."""
    if address.tcp:
        shake_hands(socket, address.tcp, Keyring(address.directory))
        if name == "ingest" and isinstance(socket, _Dealer):
            socket.remote = address
        return
    address.make_private()
    socket.reconnect_ivl = 50
    socket.connect(address.endpoint(name))


def connect(context: Context, kind: int, address: Address, name: SocketName) -> Socket:
    opened = open_socket(context, kind)
    try:
        dial(opened, address, name)
    except BaseException:
        opened.close()
        raise
    return opened


def unanswered(address: Address, waited_s: float) -> DaemonAbsent:
    """Give the error for silence. Over TCP it dials once more, which raises any better reason."""
    if address.tcp:
        connect(zmq.Context.instance(), zmq.DEALER, address, "query").close()
    return DaemonAbsent(f"the daemon at {address} gave no answer in {round(waited_s, 1):g} s")


def has_input(source: Socket) -> bool:
    """Asking also arms the socket's descriptor again, which signals only a change."""
    return bool(cast(int, source.get(zmq.EVENTS)) & _READABLE)


def drain(source: Socket, limit: int) -> Iterator[list[bytes]]:
    """Give the messages that wait now, without blocking."""
    for _ in range(limit):
        if not has_input(source):  # cheaper than a zmq.Again
            return
        yield source.recv_multipart(zmq.NOBLOCK)


def is_listening(address: Address, name: SocketName) -> bool:
    """A socket's file outlives its daemon, so only a connection tells.

    This never waits, so a remote daemon has the benefit of the doubt: `dial` finds out.
    """
    if address.tcp:
        return True
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        return probe.connect_ex(str(address.path(name))) == 0
