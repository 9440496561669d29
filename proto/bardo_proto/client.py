"""Asking a daemon questions, and waiting for the answers."""

import itertools
import time
from collections.abc import Callable
from typing import Self, TypeVar

import zmq

from bardo_proto import sockets, wire
from bardo_proto.errors import BardoError, DaemonAbsent
from bardo_proto.home import Address

Ask = Callable[[wire.AnyQuery], wire.AnyReply]
_R = TypeVar("_R", bound=wire.Reply)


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
        self._socket.send(wire.pack(query))
        deadline = time.monotonic() + self._timeout_s
        while self._socket.poll(max(0, int((deadline - time.monotonic()) * 1000))):
            reply = wire.read_reply(self._socket.recv())
            if reply.id == query.id:
                return reply
        raise DaemonAbsent(f"the daemon at {self._address} gave no answer in {self._timeout_s:g} s")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()
