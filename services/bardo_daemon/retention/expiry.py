"""Which rows are past an age limit. They age from their arrival, by a clock that may be wrong."""

import math
import sqlite3
from collections import deque

_LONGEST_DOUBT_S = 86_400.0
_SAME_CLOCK_S = 1.0
_PAGE = 5000


class Expiry:
    """This finds the rows that are past the age limit."""

    def __init__(self, database: sqlite3.Connection, keep_s: float, uptime: float) -> None:
        self._database = database
        self._keep_s = keep_s
        self._doubt_s = min(keep_s, _LONGEST_DOUBT_S)
        # The clock less our uptime, and when each such reading was last seen; the least is first.
        self._readings: deque[tuple[float, float]] = deque()
        # Until the clock has held for a while, believe only what a tenth of the log has seen.
        for (arrival,) in database.execute(
            """SELECT arrival FROM rows WHERE position >=
                   (SELECT min(position) FROM rows) * 0.1 + (SELECT max(position) FROM rows) * 0.9
               ORDER BY position LIMIT 1"""
        ).fetchall():
            self._readings.append((arrival - uptime, uptime))
        # Every row up to here has expired.
        self.through = 0
        self._scanned = 0
        self._earliest_skipped = math.inf

    def look(self, now: float, uptime: float) -> bool:
        """Move `through` on by a page at most. Give True if there is more to look at."""
        cutoff = self._believed(now, uptime) - self._keep_s
        if self._earliest_skipped <= now:
            self._scanned = self.through
            self._earliest_skipped = math.inf
        page = self._database.execute(
            "SELECT position, arrival FROM rows WHERE position > ? ORDER BY position LIMIT ?",
            (self._scanned, _PAGE),
        ).fetchall()
        for position, arrival in page:
            if arrival < cutoff:
                self.through = position
                self._earliest_skipped = math.inf
            elif arrival <= now:
                return False
            else:  # dated in the future: it goes with the first row after it that is not
                self._earliest_skipped = min(self._earliest_skipped, arrival)
            self._scanned = position
        return len(page) == _PAGE

    def _believed(self, now: float, uptime: float) -> float:
        """A jump back counts at once, and a jump forward only when it has held."""
        readings = self._readings
        offset = now - uptime
        while readings and readings[-1][0] > offset - _SAME_CLOCK_S:
            readings.pop()
        readings.append((offset, uptime))
        while uptime - readings[0][1] > self._doubt_s:
            readings.popleft()
        return readings[0][0] + uptime
