"""The query socket. Long answers are worked out in slices, taking turns, between frames."""

import time
from collections import deque

from bardo_daemon.browse.jobs import Job
from bardo_daemon.serve.desk import Desk
from bardo_proto import sockets, wire

MAX_WAITING = 64
_TURN_S = 0.004


class Inquiries:
    def __init__(self, socket: sockets.Socket, desk: Desk) -> None:
        self._socket, self._desk = socket, desk
        self._waiting: deque[tuple[list[bytes], Job[wire.AnyReply]]] = deque()

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    def take_turn(self) -> None:
        for *route, body in sockets.drain(self._socket, MAX_WAITING - len(self._waiting)):
            try:
                self._waiting.append((route, self._desk.work_on(wire.read_query(body))))
            except wire.BadMessage as error:
                self._reply(route, wire.Failure(str(error), id=error.id))
        until = time.monotonic() + _TURN_S
        while self._waiting and time.monotonic() < until:
            route, job = self._waiting.popleft()
            try:
                next(job)
                self._waiting.append((route, job))
            except StopIteration as done:
                self._reply(route, done.value)

    def _reply(self, route: list[bytes], reply: wire.AnyReply) -> None:
        self._socket.send_multipart([*route, wire.pack(reply)])
