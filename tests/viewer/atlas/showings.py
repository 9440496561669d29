"""The gallery's moments of a single Golem, as something to play."""

from typing import NamedTuple

from bardo_sim.life_stream import Simulation
from bardo_sim.scenarios import SCENARIOS
from docs.make_gallery import GALLERY
from tests.support.logs import Life


class Showing(NamedTuple):
    scenario: str
    second: float
    place: str

    def life(self, *more, after_s=5):
        """With any further events, at their seconds."""
        events = list(Simulation(self.scenario, duration_s=self.second + after_s).events())
        timed = [((event.timestamp - events[0].timestamp) / 1000, event) for event in events]
        return Life(*sorted([*timed, *more], key=lambda pair: pair[0]))


def _place(scenario, options):
    words = options.split()
    return words[words.index("--screen") + 1] if "--screen" in words else SCENARIOS[scenario].opens


SHOWINGS = {
    name: Showing(scenario, second, _place(scenario, options))
    for name, (scenario, second, options) in GALLERY.items()
    if scenario in SCENARIOS
}
