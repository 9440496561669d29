"""What a Golem knows: its Grimoire and its skills."""

from typing import ClassVar

from msgspec import Struct, field

from bardo_proto.model.atlas.panel_base import Content

# The last is for one that was written before the log began.
LORE_KINDS = ("insight", "heuristic", "warning", "cause", "entry")


class Lore(Struct, frozen=True, gc=False, omit_defaults=True):
    """This is an entry of the Grimoire."""

    id: str
    kind: str
    text: str | None
    confidence: float | None
    # Where it was last written.
    position: int
    time: float
    tick: int | None = None
    domain: str | None = None
    regime: str | None = None
    retrievals: int = 0
    # The positions of the last events to retrieve it, and to change its confidence.
    retrieved: int = 0
    revised: int = 0
    contradictions: int = 0


class Skill(Struct, frozen=True, gc=False):
    """A skill is a recipe that the Golem has, with what triggers it."""

    name: str
    text: str | None
    triggers: tuple[str, ...]
    uses: int
    # Where it was last considered, and whether it was used then.
    position: int
    time: float
    activated: bool


class Knowledge(Content, tag="knowledge"):
    """This panel holds a Golem's entries and skills."""

    every_s: ClassVar[float] = 0.5

    entries: dict[str, Lore] = field(default_factory=dict)
    skills: dict[str, Skill] = field(default_factory=dict)
    # The latest entries that it let go, oldest first.
    forgotten: list[Lore] = field(default_factory=list)
    # How often an entry has had to make room. It may since have come back, or been let go.
    unlisted: int = 0

    def by_confidence(self) -> list[Lore]:
        return sorted(self.entries.values(), key=lambda one: (-(one.confidence or 0), one.id))
