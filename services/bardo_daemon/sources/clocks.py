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
            began, least, earlier = now, reading, least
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
        self.delays = delays
        self._set_by: dict[str, str | None] = {}
        # For a Golem on a shared stream: our clock, less the stream's, which its delay is from.
        self.skews: dict[str, float] = {}
        self._moved: dict[str, float] = {}

    def take_moved(self) -> dict[str, float]:
        """The delays that have changed since this was last asked."""
        moved, self._moved = self._moved, {}
        return moved

    def copy(self) -> "LiveClocks":
        twin = LiveClocks(dict(self.delays))
        twin._set_by, twin.skews = dict(self._set_by), dict(self.skews)
        return twin

    def now(self, golem: str, our_clock: float) -> float:
        return our_clock - self.skews.get(golem, 0.0) - self.delays.get(golem, 0.0)

    def place_posted(self, golem: str, own: float | None, posted_at: float, latest: float) -> float:
        """As `place`, from the stream and the log alone, so that a rebuild comes out alike."""
        delay = self.delays.get(golem)
        if own is None and (delay is None or posted_at - delay > latest + _REANCHOR_S):
            own = posted_at
        return self.place(golem, None, own, posted_at, latest)

    def place(
        self, golem: str, run: str | None, own: float | None, handed_at: float, latest: float
    ) -> float:
        """The timeline time of an event, given that of the Golem's previous one."""
        self.skews.pop(golem, None)
        if own is None and run and self._set_by.get(golem) != run:
            own = handed_at
        if own is None or own < latest - _REANCHOR_S:
            # Pinned to the previous event, a living agent would read as silent.
            return round(max(self.now(golem, handed_at), latest), 6)
        if own >= latest:
            delay, usual = handed_at - own, self.delays.get(golem)
            if usual is None or not usual <= delay <= usual + _REANCHOR_S:
                self.delays[golem] = self._moved[golem] = delay
            self._set_by[golem] = run
        return round(own * 1e6) / 1e6  # several times quicker than round(own, 6)
