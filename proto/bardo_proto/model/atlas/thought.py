"""One tick's thinking, and the context that the last few have left."""

from typing import ClassVar, Self

from msgspec import Struct, field
from msgspec.structs import replace

from bardo_proto.model.atlas.panel_base import Content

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
DELIBERATING = ("T2", "T3")
# The runtime has this many extensions.
SEATS = 28


class Step(Struct, frozen=True, gc=False):
    """A step is one of the nine of a tick's thinking."""

    step: str
    text: str | None
    position: int
    time: float
    derived: bool = False


class Percept(Struct, frozen=True, gc=False):
    """A percept is a specialist's output, which may be promoted into the context."""

    specialist: str
    text: str
    promoted: bool
    salience: float | None
    position: int
    time: float
    derived: bool = False


class Voice(Struct, frozen=True, gc=False):
    """A voice is what one extension said in a debate."""

    extension: str
    text: str
    stance: str | None
    confidence: float | None
    draws_on: tuple[str, ...]
    position: int
    time: float


class Ruling(Struct, frozen=True, gc=False):
    """A ruling is the decision that ended a debate. The history has its text, at this position."""

    verdict: str | None
    position: int
    time: float
    # The verdict is the majority's stance, since the decision gave none.
    derived: bool = False


def fate_of(voice: Voice, ruling: Ruling | None) -> str | None:
    if ruling is None or ruling.verdict is None or voice.stance is None:
        return None
    return "followed" if voice.stance == ruling.verdict else "overruled"


class Thought(Content, tag="thought"):
    """This panel holds one tick's thinking. Every list is oldest first."""

    # A clip has no state from before its cut, and must draw a waiting decision as the log does.
    can_withhold: ClassVar[bool] = True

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
    convened: int = 0
    convened_tick: int | None = None
    # A bit for each step taken: in this round, and in each of the last few.
    taken: int = 0
    past: list[int] = field(default_factory=list)
    # What tells one round from the next.
    tick: int | None = None
    stirred_at: float = 0.0
    has_beaten: bool = False
    has_called: bool = False
    # Until these times the agent's own reports are relied on, and nothing is derived.
    steps_told_until: float = 0.0
    percepts_told_until: float = 0.0

    def before(self, position: float) -> Self:
        lists = {
            name: [one for one in getattr(self, name) if one.position < position]
            for name in ("steps", "percepts", "context", "missed", "voices")
        }
        ruling = self.ruling if self.ruling and self.ruling.position < position else None
        return replace(self, ruling=ruling, **lists)

    def outputs_of(self, specialist: str) -> list[Percept]:
        """Give a specialist's latest, of any round."""
        found = (one for one in (*self.missed, *self.context) if one.specialist == specialist)
        return sorted(found, key=lambda one: one.position)
