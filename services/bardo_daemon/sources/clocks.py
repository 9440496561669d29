"""Reconciling other clocks with ours, so that one which is minutes off changes nothing seen."""

from collections import OrderedDict

# A smaller offset is only the time that a batch took to get here.
_SAME_CLOCK_S = 1.0
_WINDOW_S = 30.0
_MAX_PRODUCERS = 4096
# An event this much later than its Golem's usual delay means that the agent's clock has changed.
_REANCHOR_S = 2.0


class ProducerOffsets:
    """What to add to a producer's times to get ours.

    A batch that waited in a queue overstates it, so the smallest recent reading counts.
    """

    def __init__(self) -> None:
        # For each run: when its window began, the least in that window, and in the one before.
        self._readings: OrderedDict[str, tuple[float, float, float]] = OrderedDict()

    def observe(self, run: str, their_clock: float, now: float) -> float:
        reading = now - their_clock
        began, least, earlier = self._readings.pop(run, (now, reading, reading))
        if not 0 <= now - began < _WINDOW_S:
            began, least, earlier = now, reading, least if now - began < 2 * _WINDOW_S else reading
        least = min(least, reading)
        self._readings[run] = began, least, earlier
        if len(self._readings) > _MAX_PRODUCERS:
            self._readings.popitem(last=False)
        offset = min(least, earlier)
        return 0.0 if abs(offset) < _SAME_CLOCK_S else offset


class LiveClocks:
    """Where "now" is on each Golem's timeline: our clock, less the smallest delay seen.

    The log keeps an event's own time. This is what shows it on time all the same.
    """

    def __init__(self, delays: dict[str, float]) -> None:
        self._delays = delays

    def now(self, golem: str, our_clock: float) -> float:
        return our_clock - self._delays.get(golem, 0.0)

    def place(self, golem: str, own: float | None, handed_at: float, latest: float) -> float:
        """The timeline time of an event, given that of the Golem's previous one."""
        if own is None:
            own = handed_at if handed_at >= latest else self.now(golem, handed_at)
        if own >= latest:
            delay, usual = handed_at - own, self._delays.get(golem)
            if usual is None or not usual <= delay <= usual + _REANCHOR_S:
                self._delays[golem] = delay
        return round(own, 6)
