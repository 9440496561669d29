"""A simulated life as a stream of events: all at once, or paced by a clock."""

import itertools
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from bardo_proto.events import Event, catalogue
from bardo_sim.golem import WAKING_S, Golem, Timed
from bardo_sim.market import TICK_S, Quote, random_quotes
from bardo_sim.pacing import Sleep, paced, stamped
from bardo_sim.scenarios import SCENARIOS, Scenario

DEFAULT_NAME = "sim"
# A life that goes from joy to a fright within its first minute.
DEFAULT_SEED = 6
# It is given enough credit to outlast the prices, or the duration, that it is asked to live.
_MARGIN = 1.6


@dataclass(frozen=True)
class Simulation:
    """A simulation gives one life as a stream of events."""

    scenario: str = "life"
    seed: int = DEFAULT_SEED
    prices: list[Quote] | None = None
    duration_s: float | None = None
    name: str = DEFAULT_NAME

    @property
    def circumstances(self) -> Scenario:
        return SCENARIOS[self.scenario]

    @property
    def tick_s(self) -> float:
        if self.prices is None:
            return TICK_S
        gaps = (later.time - earlier.time for earlier, later in itertools.pairwise(self.prices))
        return statistics.median([gap for gap in gaps if gap] or [TICK_S])

    def events(self) -> Iterator[Event]:
        """Yield events with the market's own times."""
        return (stamped(event, when) for when, event in self._life())

    def paced(
        self, speed: float, sleep: Sleep = time.sleep, clock: Callable[[], float] = time.time
    ) -> Iterator[Event]:
        return paced(self._from_now(speed), sleep, clock)

    def _from_now(self, speed: float) -> Iterator[tuple[float, Event]]:
        prelude_s = self.circumstances.story.prelude_ticks * self.tick_s
        now = None
        for when, event in self._life():
            now = when + prelude_s if now is None else now
            if isinstance(event, catalogue.VitalityUpdate) and event.projected_life_hours:
                event.projected_life_hours /= speed
            yield (when - now) / speed, event

    def _life(self) -> Iterator[Timed]:
        market, temperament, lot, story, _ = self.circumstances
        quotes: Iterable[Quote] = self.prices or random_quotes(market, self.seed, story.opening)
        asked_ticks = len(self.prices) if self.prices else (self.duration_s or 0) / TICK_S
        if asked_ticks > lot.lifespan_ticks:
            lot = lot._replace(lifespan_ticks=round(asked_ticks * _MARGIN))
        start = None
        for timed in Golem(temperament, lot, self.seed, story).live(quotes):
            # The duration is market time, so it counts from the first price.
            start = timed.time + WAKING_S if start is None else start
            if self.duration_s is not None and timed.time - start > self.duration_s:
                return
            timed.event.golem_id = self.name
            yield timed
