"""Reading what may be slow or silent, without ever waiting for it."""

import contextlib
import queue
import threading
from collections import deque

from bardo_daemon.files.format_dispatch import Entries, Entry, Idle, SpanRecord
from bardo_proto.wire import Row

# A large entry takes several places, which bounds the bytes as well.
_PLACES = 1000
_BYTES_PER_PLACE = 16 << 10


def size_of(entry: Entry) -> int:
    found = entry[1]
    if isinstance(found, Row | SpanRecord):
        return len(found.raw)
    return len(found) if isinstance(found, bytes) else 0


def without_blocking(entries: Entries) -> Entries:
    """Give the same entries, with an Idle wherever the next one has not come yet."""
    waiting: queue.Queue[Entry | Exception | None] = queue.Queue(_PLACES)
    taken: deque[Entry | Exception | None] = deque()
    is_closed = threading.Event()

    def read() -> None:
        try:
            with contextlib.closing(entries):
                for entry in entries:
                    for place in [entry, *[(0, None)] * (size_of(entry) // _BYTES_PER_PLACE)]:
                        if is_closed.is_set():
                            return
                        waiting.put(place)
            waiting.put(None)
        except Exception as error:
            waiting.put(error)

    def wait(for_s: float) -> None:
        with contextlib.suppress(queue.Empty):
            taken.append(waiting.get(timeout=max(for_s, 0)))

    threading.Thread(target=read, name="bardo-pipe", daemon=True).start()
    try:
        while True:
            if not taken and waiting.empty():
                yield 0, Idle(wait)
            elif (entry := taken.popleft() if taken else waiting.get()) is None:
                return
            elif isinstance(entry, Exception):
                raise entry
            else:
                yield entry
    finally:
        is_closed.set()
        while not waiting.empty():
            waiting.get()
