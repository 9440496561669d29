"""Everything that the fold remembers about one Golem.

Base states store this for good: add fields with defaults, and see store/base_state.py before
renaming one or changing its meaning.
"""

from msgspec import Struct, field

from bardo_daemon.golem.clock_history import LifeChart
from bardo_daemon.golem.crossfade import Blend
from bardo_daemon.golem.ease import Ease
from bardo_daemon.golem.heartbeat import Heart
from bardo_daemon.golem.magi_votes import Magi
from bardo_daemon.golem.mechanism_state import InnerState
from bardo_daemon.golem.run_state import RunState
from bardo_daemon.golem.senses import Senses
from bardo_daemon.golem.signal_values import Derived, SignalValue
from bardo_proto.model.cues import Decision, Marker
from bardo_proto.model.snapshot import Life, PastFace


class Speech(Struct):
    """Speech holds the recent markers, and the decision that follows them."""

    recent: list[Marker] = field(default_factory=list)
    held: list[Marker] = field(default_factory=list)
    awaited: dict[str, float] = field(default_factory=dict)
    latest: Decision | None = None
    # A stream that has ended may still get its closing text; a closed decision gets nothing more.
    closed: bool = True
    named_marker: str | None = None
    reply: str | None = None
    tier: str | None = None


class GolemState(Struct):
    """The state is everything that the fold remembers about one Golem."""

    golem: str
    start: float
    time: float
    heard_at: float
    heart: Heart
    position: int = 0
    last_cue: int = 0
    events: int = 0
    clamped: int = 0
    unknown_events: int = 0
    simulated: bool = False
    life: Life = "alive"
    died_at: float | None = None
    tick: int | None = None
    tier: str | None = None
    regime: str | None = None
    emotion: str | None = None
    phase: str | None = None
    phase_is_derived: bool = False
    vitality_is_derived: bool = False
    eased: dict[str, Ease] = field(default_factory=dict)
    speech: Speech = field(default_factory=Speech)
    magi: Magi = field(default_factory=Magi)
    chart: LifeChart = field(default_factory=LifeChart)
    face: Blend | None = None
    past_faces: list[PastFace] = field(default_factory=list)
    # For emotion, phase and regime: the word before the present one, and when it gave way.
    earlier: dict[str, tuple[str, float]] = field(default_factory=dict)
    # The latest warnings that reached it from the dead.
    relics: list[str] = field(default_factory=list)
    born_at: float | None = None
    cause_of_death: str | None = None
    has_heir: bool = False
    credit: float | None = None
    reported_end: float | None = None
    # The position of the last event, and of the one that last set each reading.
    last_event: int = 0
    set_by: dict[str, int] = field(default_factory=dict)
    # The readings that were last set from telemetry, each with the rules that did it.
    appraised: dict[str, str] = field(default_factory=dict)
    senses: Senses = field(default_factory=Senses)
    # Signals: by name as reported, with their last values; and by family as derived rows have them.
    reported: dict[str, SignalValue] = field(default_factory=dict)
    reported_trails: dict[str, list[float]] = field(default_factory=dict)
    recorded: dict[str, Derived] = field(default_factory=dict)
    inner: InnerState = field(default_factory=InnerState)
    work: RunState = field(default_factory=RunState)

    @property
    def is_appraised(self) -> bool:
        return "pleasure" in self.appraised

    @property
    def reports_feelings(self) -> bool:
        """This says whether its mood is its own, which no appraisal may then overwrite."""
        return "pleasure" in self.eased and not self.is_appraised

    @property
    def has_exited(self) -> bool:
        """This says whether the last that was heard of it is that its command ended."""
        runs = self.work.runs
        return bool(runs) and runs[-1].is_closed and runs[-1].position >= self.last_event

    @property
    def has_own_row(self) -> bool:
        """This says whether the roster lists the Golem itself, and not only its runs."""
        return self.reports_feelings or not self.work.runs

    def revive(self) -> None:
        if self.life == "dead":
            self.inner.begin_again()
        if self.life != "alive":
            self.chart = LifeChart()
            self.reported_end = None
            self.has_heir = False
            self.set_by["life"] = self.position
        self.life = "alive"
        self.died_at = None
        self.cause_of_death = None


def newborn(golem: str, time: float) -> GolemState:
    return GolemState(golem, time, time, time, Heart(time))
