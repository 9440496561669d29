"""The query socket. Long answers are worked out in slices, taking turns, between frames."""

import math
import time
from collections import deque
from concurrent.futures import Future
from typing import Any

from bardo_daemon.common.bug_reports import report_fault
from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.queries.handler import QueryHandler
from bardo_proto import wire
from bardo_proto.transport import sockets

MAX_WAITING = 64
# One more is dropped, and its asker asks again.
MAX_PARKED = 256
_TURN_S = 0.004
_PARKED_POLL_S = 0.01


class QuerySocket:
    """This reads queries, and works out their answers in turns between frames."""

    def __init__(self, socket: sockets.Socket, queries: QueryHandler) -> None:
        self._socket = socket
        self._queries = queries
        self._waiting: deque[tuple[list[bytes], Job[wire.AnyReply]]] = deque()
        self._parked: list[tuple[Future[Any], list[bytes], Job[wire.AnyReply]]] = []

    def turn(self) -> float:
        """Work on questions, and say how soon to go on if no new one comes."""
        for *route, body in sockets.drain(self._socket, MAX_WAITING - len(self._waiting)):
            try:
                self._waiting.append((route, self._answering(wire.read_query(body))))
            except wire.BadMessage as error:
                self._reply(route, wire.Failure(str(error), id=error.id))
        parked = self._parked
        self._parked = []
        for awaited, route, job in parked:
            self._queue(awaited, route, job)
        until = time.monotonic() + _TURN_S
        while self._waiting and time.monotonic() < until:
            route, job = self._waiting.popleft()
            try:
                self._queue(next(job), route, job)
            except StopIteration as done:
                self._reply(route, done.value)
        return 0.0 if self._waiting else _PARKED_POLL_S if self._parked else math.inf

    def _answering(self, query: wire.AnyQuery) -> Job[wire.AnyReply]:
        try:
            return (yield from self._queries.work_on(query))
        except Exception as error:  # recording matters more than any one answer
            report_fault(f"answering {type(query).__name__}")
            return wire.Failure(f"a fault in the daemon: {error!r}", id=query.id)

    def _queue(
        self, awaited: Future[Any] | None, route: list[bytes], job: Job[wire.AnyReply]
    ) -> None:
        if awaited is None or awaited.done():
            self._waiting.append((route, job))
        elif len(self._parked) < MAX_PARKED:
            self._parked.append((awaited, route, job))

    def _reply(self, route: list[bytes], reply: wire.AnyReply) -> None:
        try:
            packed = wire.pack(reply)
        except Exception as error:
            report_fault(f"sending {type(reply).__name__}")
            packed = wire.pack(wire.Failure(f"a fault in the daemon: {error!r}", id=reply.id))
        self._socket.send_multipart([*route, packed])
