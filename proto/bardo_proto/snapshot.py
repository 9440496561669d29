"""A Golem at one moment, ready to draw. None always means absent."""

from typing import Literal

from msgspec import Struct

from bardo_proto.cues import MarkerKind

Emotion = Literal["joy", "trust", "fear", "surprise", "sadness", "disgust", "anger", "anticipation"]
Life = Literal["alive", "dying", "dead"]


class Pad(Struct, frozen=True):
    pleasure: float | None = None
    arousal: float | None = None
    dominance: float | None = None


class Clocks(Struct, frozen=True):
    economic: float | None = None
    epistemic: float | None = None
    stochastic: float | None = None


class Heartbeat(Struct, frozen=True):
    period_s: float | None = None
    beats: float | None = None
    beating: bool = False
    irregular: bool = False


class Tension(Struct, frozen=True):
    """The strongest marker that still waits for its decision."""

    kind: MarkerKind
    strength: float
    since: float


class Playback(Struct, frozen=True):
    speed: float
    paused: bool
    start: float
    end: float
    seeks: int
    backlog_through: int


class Snapshot(Struct, frozen=True, kw_only=True):
    golem: str
    time: float
    position: int
    last_cue: int
    events: int
    clamped: int
    simulated: bool
    quiet_s: float
    silent: bool
    life: Life
    tick: int | None
    tier: str | None
    regime: str | None
    pad: Pad
    emotion: str | None
    face: Emotion | None
    clocks: Clocks
    vitality: float | None
    phase: str | None
    phi: float | None
    heartbeat: Heartbeat
    shimmer: float
    tension: Tension | None
    derived: tuple[str, ...]
    playback: Playback | None = None
