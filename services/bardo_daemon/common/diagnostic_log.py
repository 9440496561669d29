"""The daemon's own messages. A stalled reader of them must not stall the daemon."""

import contextlib
import os
import queue
import threading
from collections.abc import Iterator
from typing import cast

import structlog
from structlog.typing import EventDict, FilteringBoundLogger, Processor

from bardo_proto.text import safe_text

_MAX_WAITING_LINES = 1000


class _Lines:
    def __init__(self) -> None:
        self.waiting: queue.Queue[str | None] = queue.Queue(_MAX_WAITING_LINES)

    def add(self, line: str | None) -> None:
        with contextlib.suppress(queue.Full):
            self.waiting.put_nowait(line)

    debug = info = warning = error = add

    def write_to(self, descriptor: int) -> None:
        while (line := self.waiting.get()) is not None:
            with contextlib.suppress(OSError):
                os.write(descriptor, f"{safe_text(line)}\n".encode())


def _error_in_words(_: object, level: str, entry: EventDict) -> str:
    if level != "error":
        raise structlog.DropEvent
    event = entry.pop("event")
    return "; ".join([f"bardo: {event}", *(f"{key}: {value}" for key, value in entry.items())])


def _full_entries(is_terminal: bool) -> list[Processor]:
    return [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.dev.ConsoleRenderer(colors=False)
        if is_terminal
        else structlog.processors.JSONRenderer(),
    ]


@contextlib.contextmanager
def open_journal(descriptor: int, as_guest: bool = False) -> Iterator[FilteringBoundLogger]:
    """Write plain lines for a terminal, and JSON for anything else.

    A guest shares the stream with another program, and so tells only of errors.
    """
    lines = _Lines()
    writer = threading.Thread(target=lines.write_to, args=[descriptor], daemon=True)
    writer.start()
    processors = [_error_in_words] if as_guest else _full_entries(os.isatty(descriptor))
    logger = structlog.wrap_logger(lines, processors=processors)
    try:
        yield cast(FilteringBoundLogger, logger)
    finally:
        lines.add(None)
        writer.join(timeout=1)
