"""The part of a Golem's state that the Atlas's mechanisms are drawn from."""

from msgspec import Struct, field

from bardo_daemon.golem.feed_and_death_state import DeathHistory, StreamStats
from bardo_daemon.golem.fragment_history import FragmentHistory
from bardo_daemon.golem.mind_level_state import AtlasState
from bardo_proto.model.atlas.episode import Episode
from bardo_proto.model.atlas.knowledge import Knowledge
from bardo_proto.model.atlas.thought import Thought


class InnerState(Struct):
    """This is the part of a Golem's state that the Atlas's mechanisms are drawn from."""

    thought: Thought = field(default_factory=Thought)
    knowledge: Knowledge = field(default_factory=Knowledge)
    recital: FragmentHistory = field(default_factory=FragmentHistory)
    running: AtlasState = field(default_factory=AtlasState)
    # Each mechanism's latest.
    episodes: dict[str, Episode] = field(default_factory=dict)
    # The share of its means that is at stake, and in how many positions.
    exposure: float | None = None
    positions: int | None = None
    # How often it has come back from near death.
    survivals: int = 0
    fate: DeathHistory = field(default_factory=DeathHistory)
    supply: StreamStats = field(default_factory=StreamStats)

    def begin_again(self) -> None:
        """A new life inherits the Grimoire and the skills, but nothing that was in mind."""
        self.thought = Thought()
        self.running = AtlasState()
        self.supply = StreamStats()
        self.exposure = self.positions = None
        self.episodes.pop("deliberation", None)
        self.recital.spent = []
