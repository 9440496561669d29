"""The demo: the default life with a dream in it, among siblings and a coding agent."""

from collections import deque
from collections.abc import Iterator
from itertools import chain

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
        life = super()._life()
        birth = next(life)
        work = deque(demo_coding_agent.work(birth.time, beside=self.name))
        for timed in Clade(self.name, self.seed, birth.time).around(chain([birth], life)):
            while work and work[0].time < timed.time:
                yield work.popleft()
            yield timed
