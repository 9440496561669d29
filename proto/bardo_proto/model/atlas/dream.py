"""The dream under way, or the last one."""

from typing import Literal

from msgspec import Struct, field

from bardo_proto.model.atlas.panel_base import Content


class SleepStage(Struct, frozen=True, gc=False):
    """This says when a stage of sleep began."""

    stage: str
    position: int
    time: float


class Musing(Struct, frozen=True, gc=False, omit_defaults=True):
    """A musing is one thing that was dreamt."""

    kind: Literal["replay", "hypothesis", "counterfactual", "insight"]
    text: str | None
    position: int
    time: float
    outcome: str | None = None
    lesson: str | None = None
    confidence: float | None = None


class Dream(Content, tag="dream"):
    """This is the dream under way, or the last one. Every list is oldest first."""

    # How many it has begun. With none, the rest is empty.
    count: int = 0
    trigger: str | None = None
    passages: list[SleepStage] = field(default_factory=list)
    musings: list[Musing] = field(default_factory=list)
