"""ZeroMQ sockets as every Bardo process wants them."""

import socket
from collections.abc import Iterator

import zmq

from bardo_proto.handshake import shake_hands
from bardo_proto.home import Address, SocketName
from bardo_proto.keys import Keyring

Context = zmq.Context[zmq.Socket[bytes]]
Socket = zmq.Socket[bytes]


def open_socket(context: Context, kind: int) -> Socket:
    """ZeroMQ's own heartbeat stays off: with a stalled peer it can abort the process."""
    opened = context.socket(kind)
    opened.linger = 0
    return opened


def dial(socket: Socket, address: Address, name: SocketName) -> None:
    """Over TCP one DEALER serves for any `name`, and this waits for the daemon's consent."""
    if address.tcp:
        shake_hands(socket, address.tcp, Keyring(address.directory))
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


def drain(source: Socket, limit: int) -> Iterator[list[bytes]]:
    """The messages that wait now, without blocking."""
    for _ in range(limit):
        try:
            yield source.recv_multipart(zmq.NOBLOCK)
        except zmq.Again:
            return


def is_listening(address: Address, name: SocketName) -> bool:
    """A socket's file outlives its daemon, so only a connection tells.

    This never waits, so a remote daemon has the benefit of the doubt: `dial` finds out.
    """
    if address.tcp:
        return True
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        return probe.connect_ex(str(address.path(name))) == 0
