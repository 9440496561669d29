"""A Golem at one moment, ready to draw. None always means absent."""

from typing import Literal

from msgspec import Struct

from bardo_proto.model.atlas.episode import Episode
from bardo_proto.model.atlas.mechanism_levels import Tenor
from bardo_proto.model.cues import MarkerKind
from bardo_proto.model.runs import Run
from bardo_proto.model.signals import Level

Emotion = Literal["joy", "trust", "fear", "surprise", "sadness", "disgust", "anger", "anticipation"]
Life = Literal["alive", "dying", "dead"]
AXES = ("pleasure", "arousal", "dominance")
CLOCKS = ("economic", "epistemic", "stochastic")
VOICES = ("melchior", "balthasar", "casper")


class Pad(Struct, frozen=True):
    """These are pleasure, arousal and dominance."""

    pleasure: float | None = None
    arousal: float | None = None
    dominance: float | None = None


class Clocks(Struct, frozen=True):
    """These are the three mortality clocks."""

    economic: float | None = None
    epistemic: float | None = None
    stochastic: float | None = None


class Heartbeat(Struct, frozen=True):
    """The heartbeat gives the pulse's period and phase."""

    period_s: float | None = None
    beats: float | None = None
    beating: bool = False
    irregular: bool = False


class Tension(Struct, frozen=True):
    """The tension is the strongest marker that still waits for its decision."""

    kind: MarkerKind
    strength: float
    since: float
    derived: bool = False


class Vote(Struct, frozen=True):
    """A vote is one MAGI voice's verdict."""

    voice: str
    verdict: str | None
    confidence: float | None
    text: str | None
    position: int
    time: float


class Ghost(Struct, frozen=True):
    """A ghost is a vote that the decision at `position` overruled.

    It glows if that turns out badly.
    """

    vote: Vote
    position: int
    glow: float


class Council(Struct, frozen=True):
    """The council holds the MAGI's present round."""

    votes: tuple[Vote, ...]
    overruled: tuple[str, ...]
    # The position of the decision that ended the round.
    decided_at: int | None
    layout: dict[str, float]
    remarks: tuple[Vote, ...]
    ghosts: tuple[Ghost, ...]


class PastFace(Struct, frozen=True):
    """This is a face that the Golem wore until a while ago."""

    face: Emotion
    until: float


class ChartPoint(Struct, frozen=True, array_like=True, gc=False):
    """A point holds the clocks and vitality at one time."""

    time: float
    economic: float | None
    epistemic: float | None
    stochastic: float | None
    vitality: float | None


class Playback(Struct, frozen=True):
    """This says how a playback stands."""

    speed: float
    paused: bool
    start: float
    end: float
    seeks: int
    backlog_through: int
    skip_idle: bool = False
    loop: tuple[float, float] | None = None
    # The name by which to steer it.
    stream: str | None = None
    # The Golem's present, if it is live.
    now: float | None = None
    # While the recording is still being read: how much of it has been, or 0 if that is unknown.
    reading: float | None = None


class Snapshot(Struct, frozen=True, kw_only=True):
    """A snapshot is a Golem at one moment, ready to draw."""

    golem: str
    time: float
    position: int
    last_cue: int
    events: int
    clamped: int
    # Every event so far is of a type that Bardo does not know.
    nothing_understood: bool = False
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
    faces: dict[str, float]
    face_s: float | None
    past_faces: tuple[PastFace, ...]
    earlier: dict[str, str]
    decline: float | None
    age_s: float | None
    dead_s: float | None
    cause_of_death: str | None
    credit: float | None
    ends_in_s: float | None
    ends_by: str | None
    magi: Council | None
    # Those that are not absent.
    signals: dict[str, Level] = {}
    # The Atlas's that are under way, or have just ended.
    episodes: dict[str, Episode] = {}
    # How often it has come back from near death.
    survivals: int = 0
    tenor: Tenor = Tenor()
    # This is the open run that most needs a person, or else the latest.
    run: Run | None = None
    playback: Playback | None = None

    @property
    def derived_run(self) -> Run | None:
        """This is the run that the body stands for, unless the Golem reports its own feelings."""
        return self.run if "pad.pleasure" in self.derived else None
