"""One tick's thinking, and the context that the last few have left."""

from msgspec import Struct, field

from bardo_proto.atlas.content import Content

STEPS = (
    "observe",
    "retrieve",
    "analyze",
    "gate",
    "simulate",
    "validate",
    "execute",
    "verify",
    "reflect",
)
SPECIALISTS = ("observe", "retrieve", "analyze", "daimon", "hermes", "risk", "memory")


class Step(Struct, frozen=True, gc=False):
    step: str
    text: str | None
    position: int
    time: float
    derived: bool = False


class Percept(Struct, frozen=True, gc=False):
    specialist: str
    text: str
    promoted: bool
    salience: float | None
    position: int
    time: float
    derived: bool = False


class Voice(Struct, frozen=True, gc=False):
    extension: str
    text: str
    stance: str | None
    confidence: float | None
    draws_on: tuple[str, ...]
    position: int
    time: float


class Ruling(Struct, frozen=True, gc=False):
    """The decision that ended a debate. Its text is in the history, under this position."""

    verdict: str | None
    position: int
    time: float


class Thought(Content, tag="thought"):
    """Every list is oldest first."""

    # The present round's, which began at this position.
    began: int = 0
    steps: list[Step] = field(default_factory=list)
    percepts: list[Percept] = field(default_factory=list)
    # The latest of any round: those that were promoted, and those that were not.
    context: list[Percept] = field(default_factory=list)
    missed: list[Percept] = field(default_factory=list)
    # The latest debate, which may be some rounds old.
    voices: list[Voice] = field(default_factory=list)
    ruling: Ruling | None = None
