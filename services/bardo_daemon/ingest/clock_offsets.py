"""Reconciling other clocks with ours, so that one which is minutes off changes nothing seen."""

import math
from collections import OrderedDict
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

# A smaller offset is only the time that a batch took to get here.
_SAME_CLOCK_S = 1.0
_WINDOW_S = 30.0
_MAX_PRODUCERS = 4096
# An event this much later than its Golem's usual delay means that the agent's clock has changed.
_REANCHOR_S = 2.0
# The lines of a file are handed over closer together than this.
_ONE_GULP_S = 0.5


class _Window(Struct):
    began: float
    # The least reading in this window, and in the one before.
    least: float
    earlier: float
    their_clock: float


class ProducerOffsets:
    """These offsets turn each producer's times into ours.

    A batch that waited in a queue overstates it, so the smallest recent reading counts.
    """

    def __init__(self) -> None:
        self._windows: OrderedDict[str, _Window] = OrderedDict()

    def observe(self, run: str, their_clock: float, now: float) -> float:
        reading = now - their_clock
        window = self._windows.pop(run, None)
        # A clock that has gone back was set, and no longer says what it did.
        if not window or their_clock < window.their_clock - _SAME_CLOCK_S or now < window.began:
            window = _Window(now, reading, reading, their_clock)
        elif now - window.began >= _WINDOW_S:
            window = _Window(now, reading, window.least, their_clock)
        window.least = min(window.least, reading)
        window.their_clock = their_clock
        self._windows[run] = window
        if len(self._windows) > _MAX_PRODUCERS:
            self._windows.popitem(last=False)
        offset = min(window.least, window.earlier)
        return 0.0 if abs(offset) < _SAME_CLOCK_S else offset


class _GolemClock(Struct):
    delay: float | None
    # For a Golem on a shared stream: our clock, less the stream's, which its delay is from.
    skew: float = 0.0
    # The run whose dated events set the delay, and when it handed its only one over, if only one.
    set_by: str | None = None
    lone_at: float | None = None
    # Where its last row lies in our future: that row's time, and when we first found it so.
    ahead: tuple[float, float] | None = None
    # Its dates in the future are not believed, or each undated event would move a row back.
    runs_ahead: bool = False


class LiveClocks:
    """These say where "now" is on each Golem's timeline: our clock, less the least delay seen.

    The log keeps an event's own time. This is what shows it on time all the same.
    """

    def __init__(self, stored_delay: Callable[[str], float | None]) -> None:
        self._stored_delay = stored_delay
        self._clocks: dict[str, _GolemClock] = {}
        self._moved: dict[str, float] = {}
        # How the clocks that have been used since the last commit stood before that.
        self._before: dict[str, _GolemClock] = {}

    def take_moved(self) -> dict[str, float]:
        """Give the delays that have changed since this was last asked."""
        moved = self._moved
        self._moved = {}
        return moved

    def commit(self) -> None:
        self._before.clear()

    def roll_back(self) -> None:
        self._clocks |= self._before
        self._before = {}
        self._moved = {}

    def copy(self) -> "LiveClocks":
        twin = LiveClocks(self._stored_delay)
        twin._clocks = {golem: replace(clock) for golem, clock in self._clocks.items()}
        return twin

    def forget(self, golem: str) -> None:
        self._clocks.pop(golem, None)
        self._before.pop(golem, None)

    def reset(self, golem: str, delay: float = 0.0, runs_ahead: bool = False) -> None:
        """Set the delay of a Golem whose last rows have been re-dated."""
        clock = self._to_change(golem)
        clock.delay = self._moved[golem] = delay
        clock.runs_ahead |= runs_ahead

    def runs_ahead(self, golem: str) -> bool:
        """Say whether an undated event has shown this Golem's dates to lie in the future."""
        return golem in self._clocks and self._clocks[golem].runs_ahead

    def now(
        self,
        golem: str,
        our_clock: float,
        end: float = -math.inf,
        stored_delay: float | None = None,
    ) -> float:
        """Give the Golem's present, which is never before `end`, the time of its last row."""
        clock = self._clocks.get(golem) or _GolemClock(
            self._stored_delay(golem) if stored_delay is None else stored_delay
        )
        present = our_clock - clock.skew - (clock.delay or 0.0)
        if present >= end - _REANCHOR_S:
            return max(present, end)
        # Our clock has been set back. Were time to wait for it, no silence would be noticed.
        if not clock.ahead or clock.ahead[0] != end or our_clock < clock.ahead[1]:
            clock.ahead = (end, our_clock)
            self._clocks[golem] = clock
        return end + our_clock - clock.ahead[1]

    def place_posted(
        self, golem: str, own: float | None, posted_at: float, latest: float, skew: float
    ) -> float:
        """Do as `place`, from the stream and the log alone, so that a rebuild comes out alike."""
        clock = self._to_change(golem)
        if own is None and (clock.delay is None or posted_at - clock.delay > latest + _REANCHOR_S):
            own = posted_at
        time = self.place(golem, None, own, posted_at, latest, posted_at)
        clock.skew = skew
        return time

    def place(
        self,
        golem: str,
        run: str | None,
        own: float | None,
        handed_at: float,
        latest: float,
        now: float,
    ) -> float:
        """Give the timeline time of an event, given that of the Golem's previous one."""
        clock = self._clocks[golem] if golem in self._before else self._to_change(golem)
        clock.skew = 0.0
        usual = clock.delay
        is_dated = own is not None
        # One old date does not say that an agent's clock is wrong, as a run of them does.
        if own is None and run:
            is_after_a_lone_date = clock.lone_at and handed_at - clock.lone_at > _ONE_GULP_S
            if clock.set_by != run or is_after_a_lone_date:
                own = handed_at
        if own is None or own < latest - _REANCHOR_S:
            if now - (usual or 0.0) < latest - _REANCHOR_S:  # our clock has been set back
                clock.delay = self._moved[golem] = now - latest
            # Pinned to the previous event, a living agent would read as silent.
            return round(max(handed_at - (clock.delay or 0.0), latest), 6)
        if own >= latest:
            delay = handed_at - own
            if usual is None or not usual <= delay <= usual + _REANCHOR_S:
                clock.delay = self._moved[golem] = delay
            clock.lone_at = handed_at if is_dated and clock.set_by != run else None
            clock.set_by = run
        return round(own * 1e6) / 1e6  # several times quicker than round(own, 6)

    def _to_change(self, golem: str) -> _GolemClock:
        if golem not in self._clocks:
            self._clocks[golem] = _GolemClock(self._stored_delay(golem))
        self._before.setdefault(golem, replace(self._clocks[golem]))
        return self._clocks[golem]
