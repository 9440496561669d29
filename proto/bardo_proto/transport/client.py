"""Asking a daemon questions, and waiting for the answers."""

import contextlib
import itertools
import time
from collections.abc import Callable, Iterator
from typing import Self, TypeVar

import zmq
from msgspec.structs import replace

from bardo_proto import wire
from bardo_proto.errors import BardoError, DaemonAbsent, KeyRefused
from bardo_proto.model.runs import ListedRun
from bardo_proto.text import safe_text
from bardo_proto.transport import sockets
from bardo_proto.transport.home import Address
from bardo_proto.wire.tcp_messages import (
    GetRights,
    Rights,
    dismissal,
    only_views,
    read_rights,
    takes_no_events,
)

Ask = Callable[[wire.AnyQuery], wire.AnyReply]
_R = TypeVar("_R", bound=wire.Reply)
# A page of rows is megabytes, and a network may be slow.
_REMOTE_PAGE_S = 60.0


def expect(kind: type[_R], reply: wire.Reply) -> _R:
    if isinstance(reply, wire.Failure):
        raise BardoError(reply.message)
    if not isinstance(reply, kind):
        raise wire.BadMessage(f"expected {kind.__name__}, got {type(reply).__name__}")
    return reply


class Client:
    """A client asks a daemon questions, and waits for the answers."""

    def __init__(self, address: Address, timeout_s: float = 5.0) -> None:
        if not sockets.is_listening(address, "query"):
            raise DaemonAbsent(f"no daemon at {address}: start one with `bardo daemon`")
        self._address = address
        self._timeout_s = timeout_s
        self._ids = itertools.count(1)
        self._socket = sockets.connect(zmq.Context.instance(), zmq.DEALER, address, "query")

    def ask(self, query: wire.AnyQuery) -> wire.AnyReply:
        return self._exchange(query, wire.read_reply)

    def rights(self) -> Rights:
        """Say what our key may do. Only over TCP."""
        return expect(Rights, self._exchange(GetRights(), read_rights))

    def _exchange(self, query: wire.Query, read: Callable[[bytes], _R]) -> _R:
        query.id = next(self._ids)
        is_bulky = self._address.tcp and isinstance(query, wire.GetRows)
        timeout_s = max(self._timeout_s, _REMOTE_PAGE_S) if is_bulky else self._timeout_s
        deadline = time.monotonic() + timeout_s
        # A socket whose key was refused on reconnecting never takes another message.
        if self._socket.poll(int(self._timeout_s * 1000), zmq.POLLOUT):
            self._socket.send(wire.pack(query))
        while self._socket.poll(max(0, int((deadline - time.monotonic()) * 1000))):
            reply = read(self._socket.recv())
            if reply.id == query.id:
                if isinstance(reply, wire.Failure) and reply.absent:
                    raise DaemonAbsent(safe_text(reply.message))
                return reply
            if self._address.tcp and (why := dismissal(reply)):
                raise KeyRefused(why)
        raise sockets.unanswered(self._address, timeout_s)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()


def require_right_to_emit(address: Address) -> None:
    """Raise at once where waiting would not help. A daemon that is away may yet come."""
    if address.tcp:
        with contextlib.suppress(DaemonAbsent), Client(address) as client:
            if (rights := client.rights()).relay_of:
                raise BardoError(takes_no_events(rights.relay_of))
            if not rights.may_emit:
                raise KeyRefused(only_views("emit", rights.name, rights.key))


def all_runs(ask: Ask, query: wire.GetRuns) -> Iterator[ListedRun]:
    """Yield the runs of every page of the answer."""
    while True:
        page = expect(wire.Runs, ask(query))
        yield from page.runs
        if page.next is None:
            return
        query = replace(query, after=page.next)
