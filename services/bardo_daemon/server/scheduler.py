"""Sharing the loop's thread between chores, each of which says when it wants its next turn."""

import math
import time
from collections.abc import Callable

import zmq

from bardo_daemon.common.bug_reports import report_fault
from bardo_proto.transport import sockets

# A fault that recurs must not spin.
AFTER_A_FAULT_S = 0.1

# A few milliseconds of work between frames. It gives the seconds until it wants its next turn.
Chore = Callable[[], float]


class Scheduler:
    """The scheduler runs each chore when it is due or its socket is ready, in the order added."""

    def __init__(self) -> None:
        self._due: dict[Chore, float] = {}
        self._woken: dict[sockets.Socket | int, Chore] = {}
        self._poller = zmq.Poller()

    def add(self, chore: Chore, woken_by: sockets.Socket | int | None = None) -> None:
        self._due[chore] = 0.0
        if woken_by is not None:
            self._woken[woken_by] = chore
            self._poller.register(woken_by, zmq.POLLIN)

    def wait(self, until: float) -> None:
        """Sleep until a chore is due or woken, and no later than `until` on the monotonic clock."""
        wait_s = max(min(until, *self._due.values()) - time.monotonic(), 0.0)
        for socket, _ in self._poller.poll(math.ceil(wait_s * 1000)):
            self._due[self._woken[socket]] = 0.0

    def run_due(self) -> None:
        for chore, due in self._due.items():
            if due <= time.monotonic():
                try:
                    wait_s = chore()
                except Exception:
                    report_fault(f"the chore {chore.__qualname__}")
                    wait_s = AFTER_A_FAULT_S
                self._due[chore] = wait_s + time.monotonic()
