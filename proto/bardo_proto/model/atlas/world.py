"""The World's panels. Times are on the asking Golem's timeline, and an absent number is NaN.

Bulky parts are packed records: read them with `numpy.frombuffer(world.nodes, NODE)`.
"""

from typing import ClassVar, Literal

from msgspec import Struct

from bardo_proto.model.atlas.panel_base import Content

LIVES = ("alive", "dying", "dead", "silent")
TRAFFIC = ("sync", "skill", "trade", "pheromone", "testament", "signal")
# `clade`, `archetype`, `domain`, `emotion` and `phase` index `World.words`, whose first is "".
NODE = [
    ("id", "<i8"),
    ("clade", "<u2"),
    ("archetype", "<u2"),
    ("domain", "<u2"),
    ("emotion", "<u2"),
    ("phase", "<u2"),
    ("life", "u1"),  # of LIVES
    ("online", "i1"),  # 1, 0, or -1 if it has not said
    ("generation", "<i4"),  # or -1
    ("vitality", "<f4"),
    ("pad", "<f4", (3,)),
    ("born", "<f8"),
    ("died", "<f8"),
    ("entries", "<u4"),
    # Entries given and taken in its life.
    ("sent", "<u4"),
    ("received", "<u4"),
    # Its place in -1..1 at `World.keyframes[0]` and at `[1]`.
    ("place", "<f4", (2, 2)),
    # While it syncs: its oscillator's phase in turns at `World.time`, and turns a second.
    ("flash", "<f4"),
    ("flash_rate", "<f4"),
]
# `source` and `target` index the nodes. `kinds` has a bit for each of TRAFFIC.
LINK = [("source", "<i2"), ("target", "<i2"), ("kinds", "u1"), ("value", "<f4"), ("last", "<f8")]
# A `source` or `target` of -1 is no Golem: the coordinator, the field, or a peer never named.
PULSE = [
    ("source", "<i2"),
    ("target", "<i2"),
    ("kind", "u1"),
    ("value", "<f4"),
    ("time", "<f8"),
    ("position", "<i8"),
]
TUBE = [("source", "<i2"), ("target", "<i2"), ("value", "<f4")]
# `lineage` is the id of its founder, `parent` that of its predecessor or 0, `place` its home.
SPAN = [
    ("id", "<i8"),
    ("lineage", "<i8"),
    ("parent", "<i8"),
    ("generation", "<i4"),
    ("born", "<f8"),
    ("died", "<f8"),
    ("place", "<f4", (2,)),
    ("passed", "<u4"),
    ("lost", "<u4"),
]
# All but `living`, `bleach` and `pheromone` are totals since the world began.
CENSUS = [
    ("time", "<f8"),
    *((name, "<u4") for name in ("living", "births", "deaths", "passed", "lost", "lethe")),
    ("bleach", "<f4"),
    ("pheromone", "<f4"),
]

Fate = Literal["passed", "inherited", "lost", "unknown", "held"]


class Scent(Struct, gc=False):
    """A scent is one layer of the pheromone field in one domain."""

    domain: str
    layer: str
    # At `World.time`. It halves every `half_life_s`.
    strength: float
    half_life_s: float
    deposited: float


class Quorum(Struct):
    """A quorum is the signal that most Golems of a domain share, whether or not they are enough."""

    domain: str
    signal: str | None
    count: int
    of: int
    threshold: int
    formed: float | None
    reported: bool
    # Nodes that give the signal, earliest first, and since when; and the domain's other nodes.
    aligned: list[int]
    since: list[float]
    unaligned: list[int]


class Reef(Struct):
    """The reef says how stressed and bleached the world is, and why."""

    # 0 is in bloom and 1 white, at `World.time`. It is on its way to `stress`.
    bleach: float
    stress: float
    causes: dict[str, float]


class Murmuration(Struct):
    """A murmuration holds the next frames of a flock in flight."""

    began: float
    duration_s: float
    count: int
    reported: bool
    birds: list[int]
    # Places in -1..1 as "<f2", shaped (frames, birds, 2). Frame n is at `start + n * step_s`.
    start: float
    step_s: float
    frames: bytes
    alignment: float


class World(Content, tag="world"):
    """This panel holds every living Golem, and what passes between them."""

    every_s: ClassVar[float] = 0.25
    is_timed: ClassVar[bool] = True

    time: float
    # The last row of the log that it holds.
    position: int
    # The asker's node, or -1.
    own: int
    names: list[str]
    words: list[str]
    nodes: bytes
    links: bytes
    pulses: bytes
    keyframes: tuple[float, float]
    # Nodes, from the one in most trouble.
    fleet: list[int]
    field: list[Scent]
    quorums: list[Quorum]
    reef: Reef
    murmuration: Murmuration | None
    deaths: int
    # When the last pulse set out, or a Golem was born or died.
    stirred: float | None
    # Pruning has taken this moment's world, and the panel is empty.
    expired: bool = False


class Succession(Struct):
    """A succession is the latest birth in a clade that had a predecessor."""

    time: float
    successor: str
    predecessor: str
    node: int
    # The archetype is the same, and the testament was left to it.
    capgras: bool
    entries: int | None
    last_emotion: str | None


class Clade(World, tag="clade"):
    """This is the world, narrowed to the asker's clade. A Golem that names none is alone in it."""

    clade: str | None = None
    clades: tuple[str, ...] = ()
    # For each node: its place in the ring, which passes to a successor.
    seats: tuple[int, ...] = ()
    # The coordinator's last words, and when they came.
    signal: tuple[float, str] | None = None
    succession: Succession | None = None


class Physarum(Content, tag="physarum"):
    """This panel holds a whole run, from an even mesh to what the traffic sustains."""

    every_s: ClassVar[float] = 1.0
    is_timed: ClassVar[bool] = True

    began: float
    duration_s: float
    speed: float
    # The `id` of each node that `tubes` index.
    ids: list[int]
    tubes: bytes
    # Conductivities as "u1", shaped (frames, tubes), evenly spread over the duration.
    frames: bytes


class Ages(Content, tag="ages"):
    """This panel holds the world's whole history of lives."""

    every_s: ClassVar[float] = 2.0
    is_timed: ClassVar[bool] = True

    time: float
    spans: bytes
    census: bytes


class Legacy(Struct, gc=False):
    """A legacy is an entry of a Grimoire, and what became of it."""

    id: str
    text: str | None
    confidence: float | None
    tick: int | None
    fate: Fate
    # How many successions it has come through to be here.
    carried: int
    position: int


class Tomb(Struct):
    """A tomb is one dead Golem."""

    id: int
    name: str
    clade: str | None
    archetype: str | None
    generation: int | None
    lineage: int
    parent: int
    # Its place in its lineage, from 0, whether or not it names a generation.
    ring: int
    born: float
    died: float | None
    # Where to open its replay: its first and last moments on its own timeline.
    replay: tuple[float, float]
    last_tick: int | None
    cause: str | None
    emotion: str | None
    fates: dict[Fate, int]
    # In the order written. None where the panel had no room: `world/life/ID` explains them.
    entries: list[Legacy] | None


class Crypt(Content, tag="crypt"):
    """This panel holds the dead and their lineages."""

    every_s: ClassVar[float] = 1.0
    # Others die while the asker is silent.
    is_timed: ClassVar[bool] = True

    # The latest death first.
    graves: list[Tomb]
    # The living whose predecessors lie here.
    heirs: list[Tomb]
    # The asker's lineage, or 0.
    lineage: int
    deaths: int
    lethe: int
