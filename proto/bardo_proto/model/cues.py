"""One-off moments. Unlike snapshots they may not be dropped, so each has its place in the log."""

from typing import Literal

from msgspec import Struct

MarkerKind = Literal["negative", "positive", "startle"]
CueKind = Literal["marker", "decision", "outcome", "notice"]
# What the history shows. A marker is there only as part of the decision that followed it.
LISTED: list[CueKind] = ["decision", "outcome", "notice"]


class CueBase(Struct, kw_only=True, frozen=True, omit_defaults=True, tag_field="cue"):
    """Every cue has a position in the log, and a time."""

    position: int
    time: float

    @property
    def entry(self) -> int:
        """This is its place in the history: the position at which it began."""
        return self.position

    @property
    def began(self) -> float:
        return self.time


class Marker(CueBase, kw_only=True, frozen=True, tag="marker"):
    """A marker is a gut reaction."""

    kind: MarkerKind
    strength: float
    valence: float | None = None
    situation: str | None = None
    id: str | None = None
    derived_by: str | None = None


class Decision(CueBase, kw_only=True, frozen=True, tag="decision"):
    """A decision holds all its text so far. A later cue with the same `first` replaces it."""

    first: int
    first_time: float
    text: str
    done: bool
    tier: str | None = None
    id: str | None = None
    follows: tuple[Marker, ...] = ()
    awaits: str | None = None
    # The text is one line. These are the offsets of the spaces that were line feeds.
    breaks: tuple[int, ...] = ()

    @property
    def as_written(self) -> str:
        if not self.breaks:
            return self.text
        breaks = {*self.breaks}
        return "".join("\n" if c == " " and at in breaks else c for at, c in enumerate(self.text))

    @property
    def entry(self) -> int:
        return self.first

    @property
    def began(self) -> float:
        return self.first_time


class Outcome(CueBase, kw_only=True, frozen=True, tag="outcome"):
    """An outcome says how a decision turned out."""

    decision_id: str
    value: float


class Notice(CueBase, kw_only=True, frozen=True, tag="notice"):
    """A notice tells of a birth, a death, a change of phase or a consciousness event."""

    topic: str
    text: str


Cue = Marker | Decision | Outcome | Notice
