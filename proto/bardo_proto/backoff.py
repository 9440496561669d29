"""Whatever is tried again waits a little longer each time."""

import random


class Backoff:
    """A back-off doubles its wait after each failure, up to a limit."""

    def __init__(self, first_s: float, longest_s: float, spread: float = 0.0) -> None:
        """Each wait is cut by a random share, up to `spread`, so that peers return apart."""
        self._first_s = first_s
        self._longest_s = longest_s
        self._spread = spread
        self._wait_s = first_s

    def next_s(self) -> float:
        wait_s = self._wait_s
        self._wait_s = min(2 * wait_s, self._longest_s)
        return wait_s * random.uniform(1 - self._spread, 1)

    def reset(self) -> None:
        self._wait_s = self._first_s
