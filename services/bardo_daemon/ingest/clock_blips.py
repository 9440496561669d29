"""Noticing that our own clock leapt ahead and has come back."""

import math
from collections import deque
from typing import NamedTuple

from bardo_daemon.ingest.redating import SLACK_S


class Blip(NamedTuple):
    """A blip is a time during which our clock was ahead."""

    # The rows after this position arrived while the clock was so far ahead.
    after: int
    seconds: float


class _Leap(NamedTuple):
    start: float
    end: float
    position: int


class BlipDetector:
    """The detector pairs each step back of the clock with an earlier leap of its size."""

    def __init__(self) -> None:
        self._last: float | None = None
        # A stall looks like a leap too, but no step back of its size follows.
        self._leaps: deque[_Leap] = deque(maxlen=64)

    def read(self, now: float, position: int) -> Blip | None:
        """Take each reading of the clock, before any row is stored by it."""
        last, self._last = self._last, now
        if last is None or abs(now - last) <= SLACK_S:
            return None
        if now > last:
            self._leaps.append(_Leap(last, now, position))
            return None
        step_s = last - now
        for leap in reversed(self._leaps):
            if math.isclose(leap.end - leap.start, step_s, rel_tol=0.01, abs_tol=2 * SLACK_S):
                self._leaps.remove(leap)
                return Blip(leap.position, step_s)
        return None
