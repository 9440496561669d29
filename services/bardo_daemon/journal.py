"""The daemon's own messages. A stalled reader of them must not stall the daemon."""

import contextlib
import os
import queue
import threading
from collections.abc import Iterator
from typing import cast

import structlog
from structlog.typing import FilteringBoundLogger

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


@contextlib.contextmanager
def open_journal(descriptor: int) -> Iterator[FilteringBoundLogger]:
    """Plain lines for a terminal, and JSON for anything else."""
    lines = _Lines()
    writer = threading.Thread(target=lines.write_to, args=[descriptor], daemon=True)
    writer.start()
    logger = structlog.wrap_logger(
        lines,
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.dev.ConsoleRenderer(colors=False)
            if os.isatty(descriptor)
            else structlog.processors.JSONRenderer(),
        ],
    )
    try:
        yield cast(FilteringBoundLogger, logger)
    finally:
        lines.add(None)
        writer.join(timeout=1)
