"""What every source's thread needs: a way into the log, and a way to tell of its troubles."""

import asyncio
import contextlib
import threading
import time
from collections import deque
from collections.abc import Callable, Coroutine, Iterator
from typing import Any, Literal

from structlog.typing import FilteringBoundLogger

from bardo_proto import wire
from bardo_proto.events import MAX_EVENT_BYTES
from bardo_proto.transport.home import Address
from bardo_proto.transport.outbox import Outbox
from bardo_proto.transport.send_queue import Policy, new_run

# Sent in place of what cannot be, so that it is counted as refused and the cursor moves past it.
TOO_LONG_STAND_IN = b" " * (MAX_EVENT_BYTES + 1)

# On a full disk, the live view goes on for as long as there is room here.
_BUFFERED_EVENTS = 64_000
_BUFFERED_BYTES = 128 << 20
# Otherwise two batches are enough to keep the daemon busy.
_USUAL_SHARE = 2 * wire.MAX_BATCH_EVENTS / _BUFFERED_EVENTS
_LINES_PER_MINUTE = 12
_STOP_WITHIN_S = 1.0


class SourceSender:
    """The sender drops nothing. What is unconfirmed lies past the cursor, and is read again."""

    def __init__(
        self,
        address: Address,
        kind: wire.SourceKind,
        name: str,
        on_refused: Callable[[int, str], None] | None = None,
    ) -> None:
        """`on_refused` is given the event's place among those taken, from 1, and the cause."""
        self._address = address
        self._origin = (kind, name)
        self._on_refused = on_refused
        self.taken = 0
        self._outbox: Outbox | None = None
        self._golem: str | None = None

    @property
    def confirmed(self) -> int:
        """This is how many of those taken are committed, as rows or as refusals."""
        return self.taken - (self._outbox.pending if self._outbox else 0)

    def offer(self, raw: bytes, tag: wire.Tag, golem: str | None, wait_s: float = 0.0) -> bool:
        """Give False if there is no room yet. An event that names no Golem belongs to `golem`."""
        if self._outbox and golem != self._golem:
            if not self._outbox.flush(wait_s):
                return False
            self.close()
        if self._outbox is None:
            policy = Policy(_BUFFERED_EVENTS, _BUFFERED_BYTES, self._on_refused)
            self._outbox = Outbox(self._address, new_run(golem, True, self._origin), policy)
            self._golem = golem
        raw = raw if len(raw) <= MAX_EVENT_BYTES else TOO_LONG_STAND_IN
        if has_room := self._outbox.wait_for_room(len(raw), wait_s, _USUAL_SHARE):
            self.taken += 1
            self._outbox.put(raw, self.taken, tag)
        return has_room

    def close(self) -> None:
        if self._outbox:
            self._outbox.close()
        self._outbox = None


class ThrottledLogger:
    """This logs a topic when it changes, and only a few lines a minute of one that flaps."""

    def __init__(
        self, logger: FilteringBoundLogger, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._logger = logger
        self._clock = clock
        self._last: dict[str, object] = {}
        self._said_at: dict[str, deque[float]] = {}

    def tell(
        self, topic: str, level: Literal["info", "warning"], event: str, **details: object
    ) -> None:
        now = self._clock()
        said_at = self._said_at.setdefault(topic, deque(maxlen=_LINES_PER_MINUTE))
        is_flood = len(said_at) == _LINES_PER_MINUTE and now - said_at[0] < 60
        if self._last.get(topic) != (event, details) and not is_flood:
            self._last[topic] = event, details
            said_at.append(now)
            getattr(self._logger, level)(event, **details)


@contextlib.contextmanager
def in_thread(work: Callable[[], None], stop: Callable[[], object]) -> Iterator[None]:
    """One that is stuck in the kernel, on a dead mount say, does not hold up the daemon's exit."""
    thread = threading.Thread(target=work, name="bardo-source", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop()
        thread.join(_STOP_WITHIN_S)


def in_own_loop(work: Coroutine[Any, Any, None]) -> contextlib.AbstractContextManager[None]:
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop), contextlib.suppress(asyncio.CancelledError):
            loop.run_until_complete(task)

    return in_thread(run, lambda: loop.call_soon_threadsafe(task.cancel))
