"""What the daemon gives a viewer that looks through a log: its timeline, and its lines."""

from enum import IntFlag, auto
from typing import Literal

from msgspec import Struct

EventKind = Literal[
    "decision",
    "marker",
    "vote",
    "outcome",
    "mood",
    "clock",
    "turn",
    "run",
    "call",
    "thought",
    "memory",
    "dream",
    "market",
    "social",
    "other",
]


class Notable(IntFlag):
    """These are the moments that the timeline marks, from the least to the most important."""

    POSITIVE = auto()
    NEGATIVE = auto()
    STARTLE = auto()
    CONSCIOUSNESS = auto()
    GAP = auto()
    PHASE = auto()
    BIRTH = auto()
    DEATH = auto()
    BOOKMARK = auto()


MARKERS = Notable.POSITIVE | Notable.NEGATIVE | Notable.STARTLE
TURNS = ~MARKERS


class Place(Struct, frozen=True):
    """A place has a position as well as a time, since several rows can share one time."""

    time: float
    position: int


class Feeling(Struct, frozen=True, array_like=True, gc=False):
    """A feeling is a mood as the timeline shows it."""

    pleasure: float
    face: str
    since: float


class Column(Struct, array_like=True):
    """A column holds a stretch's extremes, because an average would hide a minute of terror."""

    best: Feeling | None = None
    worst: Feeling | None = None
    vitality: float | None = None
    phase: str | None = None
    notable: int = 0
    # Where it has events: the time from which it covers them, which can be a little before its own.
    since: float | None = None


class Line(Struct):
    """A line is one event as the log screen lists it."""

    position: int
    time: float
    kind: EventKind
    text: str
    # A decision's bare text, where it was put together from several rows and this is the last.
    joined: str | None = None
