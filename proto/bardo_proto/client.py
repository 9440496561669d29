"""Asking a daemon questions, and waiting for the answers."""

import itertools
import time
from collections.abc import Callable
from typing import Self, TypeVar

import zmq

from bardo_proto import sockets, wire
from bardo_proto.errors import BardoError, DaemonAbsent, KeyRefused
from bardo_proto.home import Address
from bardo_proto.remote_wire import dismissal

Ask = Callable[[wire.AnyQuery], wire.AnyReply]
_R = TypeVar("_R", bound=wire.Reply)
# A page of rows is megabytes, and a network may be slow.
_REMOTE_PAGE_S = 60.0


def expect(kind: type[_R], reply: wire.AnyReply) -> _R:
    if isinstance(reply, wire.Failure):
        raise BardoError(reply.message)
    if not isinstance(reply, kind):
        raise wire.BadMessage(f"expected {kind.__name__}, got {type(reply).__name__}")
    return reply


class Client:
    def __init__(self, address: Address, timeout_s: float = 5.0) -> None:
        if not sockets.is_listening(address, "query"):
            raise DaemonAbsent(f"no daemon at {address}: start one with `bardo daemon`")
        self._address, self._timeout_s = address, timeout_s
        self._ids = itertools.count(1)
        self._socket = sockets.connect(zmq.Context.instance(), zmq.DEALER, address, "query")

    def ask(self, query: wire.AnyQuery) -> wire.AnyReply:
        query.id = next(self._ids)
        is_bulky = self._address.tcp and isinstance(query, wire.GetRows)
        timeout_s = max(self._timeout_s, _REMOTE_PAGE_S) if is_bulky else self._timeout_s
        deadline = time.monotonic() + timeout_s
        # A socket whose key was refused on reconnecting never takes another message.
        if self._socket.poll(int(self._timeout_s * 1000), zmq.POLLOUT):
            self._socket.send(wire.pack(query))
        while self._socket.poll(max(0, int((deadline - time.monotonic()) * 1000))):
            reply = wire.read_reply(self._socket.recv())
            if reply.id == query.id:
                return reply
            if self._address.tcp and (why := dismissal(reply)):
                raise KeyRefused(why)
        if self._address.tcp:  # dialling again raises the reason, if there is one
            sockets.connect(self._socket.context, zmq.DEALER, self._address, "query").close()
        raise DaemonAbsent(f"the daemon at {self._address} gave no answer in {timeout_s:g} s")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()
