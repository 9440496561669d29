"""The demo: the default life with a dream in it, among siblings and a coding agent."""

import heapq
from collections.abc import Iterator

from bardo_sim import demo_coding_agent
from bardo_sim.demo_clade import Clade
from bardo_sim.golem import Timed
from bardo_sim.life_stream import Simulation
from bardo_sim.scenarios import Scenario

DEMO = "demo"
# With the default seed, the first fright is over by this tick and the market is quiet.
_BEDTIME = 62


class Demo(Simulation):
    """The demo gives every screen something to show. It ends when the watched Golem does."""

    @property
    def circumstances(self) -> Scenario:
        usual = super().circumstances
        return usual._replace(story=usual.story._replace(bedtimes=range(_BEDTIME, _BEDTIME + 1)))

    def _life(self) -> Iterator[Timed]:
        life = list(super()._life())
        born = life[0].time
        work = (timed for timed in demo_coding_agent.work(born) if timed.time < life[-1].time)
        family = Clade(self.name, self.seed, born).around(life)
        return heapq.merge(family, work, key=lambda timed: timed.time)
