"""The viewer sleeps until a message, a key or the picture's own next change wakes it."""

import asyncio
import math
import time
from collections.abc import Callable

from bardo_proto.transport.sockets import Socket, has_input
from bardo_proto.wire import FRAME_S
from bardo_viewer.link.daemon_link import Link
from bardo_viewer.link.several_daemons import Links

# A lost daemon sends nothing, and must be noticed all the same.
_LONGEST_SLEEP_S = 0.6
_DIALLING_S = 0.1
# The loop wakes up to a millisecond late, which must not add up to fewer frames.
_EARLY_S = 0.002


class FrameTimer:
    """The timer runs on plain callbacks, since a coroutine's sleep takes two turns of the loop."""

    def __init__(self, link: Link | Links, draw: Callable[[], float]) -> None:
        """`draw` says when the picture next changes by itself."""
        self._link = link
        self._draw = draw
        self._has_changed = True
        self._draw_at = self._may_draw_at = -math.inf
        self._watched: dict[Socket, int] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._ended: asyncio.Future[None] | None = None
        self._until: Callable[[], bool] = lambda: True

    async def run(self, until: Callable[[], bool]) -> None:
        self._until = until
        self._ended = asyncio.get_running_loop().create_future()
        self.wake()
        try:
            await self._ended
        finally:
            self._ended = None
            self._watch([])

    def wake(self) -> None:
        """Say that a key, a signal or a new size has changed something."""
        self._has_changed = True
        self._link.stir()
        self._turn_at(-math.inf)

    def _turn_at(self, when: float) -> None:
        if self._timer:
            self._timer.cancel()
        if self._ended and not self._ended.done():
            loop = self._ended.get_loop()
            self._timer = loop.call_at(max(when, loop.time()), self._turn)

    def _turn(self) -> None:
        if self._ended is None or self._ended.done():
            return
        try:
            if self._until():
                self._ended.set_result(None)
            else:
                self._turn_at(self._work())
        except Exception as error:
            self._ended.set_exception(error)

    def _work(self) -> float:
        """Give the time of the next turn."""
        now = time.monotonic()
        self._has_changed |= self._link.poll(now)
        if (self._has_changed or now >= self._draw_at - _EARLY_S) and now >= self._may_draw_at:
            # Late frames are dropped, never queued.
            began = self._draw_at if abs(now - self._draw_at) < FRAME_S else now
            self._draw_at = self._draw() - max(now - began, 0.0)
            self._may_draw_at = min(began, now) + FRAME_S - _EARLY_S
            self._has_changed = False
        sockets = self._link.sockets
        self._watch(sockets)
        if any(map(has_input, sockets)):
            return now
        draw_at = -math.inf if self._has_changed else self._draw_at
        sleep_s = _LONGEST_SLEEP_S if sockets else _DIALLING_S
        return min(max(draw_at, self._may_draw_at), self._link.wants_again_at, now + sleep_s)

    def _watch(self, sockets: list[Socket]) -> None:
        if sockets == [*self._watched]:
            return
        loop = asyncio.get_running_loop()
        for descriptor in self._watched.values():  # first, since a new socket may reuse one
            loop.remove_reader(descriptor)
        self._watched = {socket: socket.fileno() for socket in sockets}
        for descriptor in self._watched.values():
            loop.add_reader(descriptor, self._turn)
