"""When frames are drawn: sixty times a second, each just after the daemon's snapshot."""

import asyncio
import time
from collections.abc import Callable

from bardo_proto.wire import FRAME_S

_SNAPSHOT_WAITS = 4
_SNAPSHOT_WAIT_S = 0.002


class FrameTimer:
    """The timer runs on plain callbacks, since a coroutine's sleep takes two turns of the loop."""

    def __init__(self, poll: Callable[[float], bool], draw: Callable[[], None]) -> None:
        """`poll` tells whether a snapshot has come."""
        self._poll = poll
        self._draw = draw

    async def run(self, until: Callable[[], bool]) -> None:
        loop = asyncio.get_running_loop()
        ended = loop.create_future()

        def beat(due: float, waits: int) -> None:
            if ended.cancelled():
                return
            try:
                if until():
                    ended.set_result(None)
                    return
                flowing = self._poll(time.monotonic())
                # Two clocks at 60 Hz beat against each other, so ours falls in behind the daemon's.
                if waits and not flowing:
                    loop.call_later(_SNAPSHOT_WAIT_S, retry, waits - 1)
                    return
                self._draw()
                due = max(due + FRAME_S, loop.time())  # a late frame is dropped, never queued
                loop.call_at(due, beat, due, _SNAPSHOT_WAITS if flowing else 0)
            except Exception as error:
                ended.set_exception(error)

        def retry(waits: int) -> None:
            beat(loop.time(), waits)

        retry(0)
        await ended
