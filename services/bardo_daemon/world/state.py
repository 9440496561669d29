"""Everything that the world's fold remembers. Times are on the world's clock.

A pruned log stores this for good, by field order: only append fields, and give them defaults.
"""

from msgspec import Struct, field

from bardo_proto.model.snapshot import Life

Pad = tuple[float, float, float]
# A Golem that has said nothing for so long takes no part in a quorum, a flock or the reef.
SILENT_AFTER_S = 300.0
# How long the dead, and links that have given way, stay for the motions that still show them.
LINGER_S = 30.0


class KnowledgeEntry(Struct, array_like=True, gc=False):
    """An entry is something that a Golem wrote down."""

    text: str | None
    confidence: float | None
    tick: int | None
    position: int
    inherited: bool = False
    carried: int = 0
    # The position of the event that passed it on.
    passed: int = 0


class TrafficLink(Struct, array_like=True, gc=False):
    """A link sums up the exchanges between two Golems."""

    first: float
    last: float
    # As of `last`, and as of the start of the Physarum run in which that falls.
    value: float = 0.0
    value_at_run: float = 0.0
    kinds: int = 0
    position: int = 0
    ended: float | None = None


class GivenSignal(Struct, array_like=True, gc=False):
    """This is a word that a Golem is signalling, and since when."""

    word: str
    since: float
    position: int


class Member(Struct, array_like=True):
    """A member is one life. Its id is the position of its first event."""

    id: int
    name: str
    born: float
    heard: float
    # Its first and last moments on its own timeline.
    own_start: float
    own_end: float
    lineage: int
    last_event: int = 0
    life: Life = "alive"
    silent: bool = False
    online: bool | None = None
    clade: str | None = None
    archetype: str | None = None
    domain: str | None = None
    generation: int | None = None
    parent: int = 0
    ring: int = 0
    # Where its clade sits in the world, and it in its clade.
    plot: int = 0
    seat: int = 0
    tick: int | None = None
    pad: Pad | None = None
    emotion: str | None = None
    economic: float | None = None
    epistemic: float | None = None
    vitality: float | None = None
    phase: str | None = None
    signals: dict[str, GivenSignal] = field(default_factory=dict)
    # To whom it gave, by name.
    links: dict[str, TrafficLink] = field(default_factory=dict)
    sent: int = 0
    received: int = 0
    synced: float | None = None
    entries: dict[str, KnowledgeEntry] = field(default_factory=dict)
    # Entries that no longer fit, by fate.
    unlisted: dict[str, int] = field(default_factory=dict)
    # The position of the last event that passed entries on without saying which.
    vague: int = 0
    heir: str | None = None
    bequeathed: int | None = None
    died: float | None = None
    cause: str | None = None
    # The positions of the events that last set its mood, vitality, life and bequest.
    set_by: dict[str, int] = field(default_factory=dict)
    # The last tick that this name reported, living or dead, or 0. An older base lacks it.
    counted: int | None = None
    # Its last event ended a run, or left it waiting, so its silence is no alarm.
    is_at_rest: bool = False


class Exchange(Struct, array_like=True, gc=False):
    """An exchange is one thing that passed from one Golem to another."""

    source: str | None
    target: str | None
    kind: int
    value: float
    time: float
    position: int


class Pheromone(Struct, array_like=True):
    """A pheromone is the strength of one layer of a domain at one time."""

    strength: float
    time: float
    sources: list[int]


class FormedQuorum(Struct, array_like=True):
    """This says when a quorum formed, and on which events."""

    time: float
    sources: list[int]
    count: int | None = None
    threshold: int | None = None


class Bird(Struct, array_like=True, gc=False, frozen=True):
    """A bird is a Golem as it stood when a flight began."""

    id: int
    plot: int
    seat: int
    pad: Pad


class Flight(Struct, array_like=True):
    """A flight is one murmuration."""

    began: float
    birds: tuple[Bird, ...]
    count: int
    reported: bool
    sources: list[int]


class Bout(Struct, array_like=True):
    """A bout is a clade's spell of syncing, with when each Golem joined it, by id."""

    began: float
    joined: dict[int, float]
    sources: list[int]


class ReefSurvey(Struct, array_like=True):
    """A survey holds the reef's stress and bleaching when they were last measured."""

    time: float = 0.0
    bleach: float = 0.0
    stress: float = 0.0
    causes: dict[str, float] = field(default_factory=dict)
    sources: list[int] = field(default_factory=list)


class Totals(Struct, array_like=True, gc=False):
    """These count births, deaths and what became of knowledge, since the world began."""

    births: int = 0
    deaths: int = 0
    passed: int = 0
    lost: int = 0
    lethe: int = 0


class WorldState(Struct, array_like=True):
    """The state is everything that the world's fold remembers."""

    position: int = 0
    clock: float = 0.0
    rows: int = 0
    # What to add to a Golem's timeline to get the world's clock, where that is not 0.
    offsets: dict[str, float] = field(default_factory=dict)
    living: dict[str, Member] = field(default_factory=dict)
    # By id, in order of death; and the id of the last grave of each name.
    graves: dict[int, Member] = field(default_factory=dict)
    buried: dict[str, int] = field(default_factory=dict)
    # Successors that were named before they spoke, and their predecessors' names.
    expected: dict[str, str] = field(default_factory=dict)
    # For each clade its plot, and the seats that are taken there.
    plots: dict[str, tuple[int, set[int]]] = field(default_factory=dict)
    entries: int = 0
    pulses: list[Exchange] = field(default_factory=list)
    # By domain, then by layer or by signal.
    scents: dict[str, dict[str, Pheromone]] = field(default_factory=dict)
    tallies: dict[str, dict[str, int]] = field(default_factory=dict)
    quorums: dict[str, dict[str, FormedQuorum]] = field(default_factory=dict)
    reported_quorums: dict[str, FormedQuorum] = field(default_factory=dict)
    # For each regime, how many Golems are in each band of arousal.
    moods: dict[str, list[int]] = field(default_factory=dict)
    flight: Flight | None = None
    bouts: dict[str, Bout] = field(default_factory=dict)
    # For each clade, the coordinator's last words.
    orders: dict[str, GivenSignal] = field(default_factory=dict)
    reef: ReefSurvey = field(default_factory=ReefSurvey)
    totals: Totals = field(default_factory=Totals)
    census: list[tuple[float, int, int, int, int, int, int, float, float]] = field(
        default_factory=list
    )
    census_every_s: float = 10.0
    next_survey: float = 0.0
    next_silence: float = 0.0
    stirred: float | None = None

    def find(self, name: str) -> Member | None:
        """Give the latest life of that name."""
        return self.living.get(name) or self.graves.get(self.buried.get(name, 0))

    def lately_dead(self, since: float) -> list[Member]:
        found = []
        for member in reversed(self.graves.values()):
            if member.died is None or member.died < since:
                break
            found.append(member)
        return found[::-1]


def group_of(member: Member) -> str:
    """A Golem with no clade is a group of its own. No clade's name holds a line break."""
    return member.clade or f"\n{member.name}"


def is_present(member: Member, time: float) -> bool:
    return member.died is None and time - member.heard < SILENT_AFTER_S
