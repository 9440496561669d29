"""An ecosystem as a stream of events: its past at once, and then its present."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bardo_proto.events import Event
from bardo_sim.ecosystem import Ecosystem
from bardo_sim.ecosystem_scenarios import ECOSYSTEM_SCENARIOS, EcosystemScenario
from bardo_sim.life_stream import DEFAULT_NAME, DEFAULT_SEED
from bardo_sim.market import EPOCH, TICK_S
from bardo_sim.pacing import Sleep, paced, stamped
from bardo_sim.scenarios import SCENARIOS

MOST_GOLEMS = 4000
# It never dies out, so what is printed at once needs an end.
_DEFAULT_DURATION_S = 60.0
_LEAST_SLEEP_S = 0.02


@dataclass(frozen=True)
class EcosystemRun:
    """A run gives an ecosystem as a stream of events."""

    scenario: str = "world"
    seed: int = DEFAULT_SEED
    golems: int | None = None
    duration_s: float | None = None
    name: str = DEFAULT_NAME
    tick_s = TICK_S

    @property
    def climate(self) -> EcosystemScenario:
        """A scenario of one Golem lends its market."""
        climate = ECOSYSTEM_SCENARIOS.get(self.scenario, ECOSYSTEM_SCENARIOS["world"])
        if self.scenario not in (*ECOSYSTEM_SCENARIOS, "life"):
            climate = climate._replace(market=SCENARIOS[self.scenario].market)
        return climate._replace(golems=self.golems or climate.golems)

    def events(self) -> Iterator[Event]:
        duration_s = _DEFAULT_DURATION_S if self.duration_s is None else self.duration_s
        return (stamped(event, EPOCH + when) for when, event in self._lives(duration_s))

    def paced(
        self, speed: float, sleep: Sleep = time.sleep, clock: Callable[[], float] = time.time
    ) -> Iterator[Event]:
        """Its past keeps its own pace."""
        lives = self._lives(self.duration_s)
        timed = ((when / speed if when > 0 else when, event) for when, event in lives)
        return paced(timed, sleep, clock, _LEAST_SLEEP_S)

    def _lives(self, duration_s: float | None) -> Iterator[tuple[float, Event]]:
        # A rehearsal of the past finds who will be there to watch.
        rehearsal = Ecosystem(self.climate, self.seed)
        next(when for when, _ in rehearsal.run() if when >= 0)
        first = rehearsal.lives[0]
        ecosystem = Ecosystem(self.climate, self.seed, self.name, first.generation)
        for when, event in ecosystem.run():
            if duration_s is not None and when > duration_s:
                return
            yield when, event
