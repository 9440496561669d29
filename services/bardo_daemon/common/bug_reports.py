"""Reporting a bug of our own that was caught, so that the program could go on."""

import contextlib
import logging
import math
import time
import traceback
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from structlog.typing import FilteringBoundLogger

LOGGER = logging.getLogger("bardo.faults")
_REPEAT_AFTER_S = 60.0


def report_fault(where: str) -> None:
    """Report the exception that is being handled. `where` holds none of the user's text."""
    LOGGER.exception("a fault in %s", where)


class FaultCounter(logging.Handler):
    """The counter counts every fault, and writes each kind to the journal once a minute."""

    def __init__(self, journal: "FilteringBoundLogger") -> None:
        super().__init__()
        self.count = 0
        self._journal = journal
        self._logged_at: dict[str, float] = {}

    def emit(self, record: logging.LogRecord) -> None:
        self.count += 1
        message = record.getMessage()
        now = time.monotonic()
        if now - self._logged_at.get(message, -math.inf) >= _REPEAT_AFTER_S:
            self._logged_at[message] = now
            self._journal.error(message, faults=self.count, cause=traceback.format_exc(-4))


@contextlib.contextmanager
def counting_faults(journal: "FilteringBoundLogger") -> Iterator[FaultCounter]:
    LOGGER.addHandler(counter := FaultCounter(journal))
    try:
        yield counter
    finally:
        LOGGER.removeHandler(counter)
