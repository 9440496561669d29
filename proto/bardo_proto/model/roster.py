"""The roster lists runs, and Golems that speak for themselves, by their need of a person."""

from typing import Literal

from msgspec import Struct

from bardo_proto.model.runs import Run
from bardo_proto.model.snapshot import Emotion, Life

RosterSort = Literal["need", "recent", "cost", "context", "slowest"]
# Rows ascend by their group, the value that is sorted by, their age and their place in the log.
RosterKey = tuple[str, float, float, int]
# These need a person, the most pressing first.
NEEDY = ("waiting", "stuck", "failed")


class SlowCall(Struct, frozen=True):
    """This is the tool call of a run that took longest."""

    name: str
    seconds: float


class OwnFeelings(Struct, frozen=True):
    """This is how a Golem stands that reports its own feelings, or that has no runs."""

    life: Life
    phase: str | None
    vitality: float | None
    face: Emotion | None
    silent: bool


class RosterRow(Struct, frozen=True, omit_defaults=True):
    """A row has a run, or else a Golem's own feelings."""

    key: RosterKey
    golem: str
    # Both times are on the Golem's own timeline.
    heard_at: float
    now: float
    needs_person: bool = False
    run: Run | None = None
    slowest: SlowCall | None = None
    feelings: OwnFeelings | None = None


class Need(Struct, frozen=True):
    """A need is a run that waits, is stuck or has just failed."""

    golem: str
    run: str
    status: str
    why: str
    heard_at: float
