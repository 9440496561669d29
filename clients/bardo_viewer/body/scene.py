"""All that a frame is drawn from, and the timing of a marker's way through the body."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar, cast

from bardo_proto.model.atlas.episode import Episode
from bardo_proto.model.atlas.panel_base import Content
from bardo_proto.model.cues import Decision, Marker, MarkerKind
from bardo_proto.model.log_browsing import Line
from bardo_proto.model.runs import Run
from bardo_proto.model.snapshot import Council, Snapshot
from bardo_viewer.body.cache_keys import ByIdentity, Turn, faces_before
from bardo_viewer.body.clock_costs import ClockCosts, clock_costs_of
from bardo_viewer.body.emotion_styles import EmotionStyle, blended
from bardo_viewer.body.forgetting import CITING_PANELS, as_recalled, council_as_recalled
from bardo_viewer.body.layout import Zones, for_text, with_evidence, zones_for
from bardo_viewer.body.metaphors import breath, strengths_of
from bardo_viewer.body.overrides import BodyOverrides
from bardo_viewer.body.palette import Tones, tones_for
from bardo_viewer.body.phases import PhaseLook, look_of
from bardo_viewer.model.connection import Connection
from bardo_viewer.model.fetched_panels import Panels
from bardo_viewer.model.history import HistoryEntry
from bardo_viewer.model.lead import LEAD_S
from bardo_viewer.model.view_state import Row, View
from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.canvas import Rect

# Gut, chest, limbs, head: each a third of the lead after the last.
GUT_AT_S = 0.0
CHEST_AT_S = LEAD_S / 3
LIMBS_AT_S = 2 * LEAD_S / 3
SETTLED_S = 1.5
_COLOUR_DRAINS_S = 5.0
_LARGE_FROM = 46
_WIDE_FROM = 60
_CALM_BELOW = 0.25
_C = TypeVar("_C", bound=Content)


class Onset(NamedTuple):
    """An onset is the start of a marker: how long ago it came, and how strongly."""

    age_s: float
    strength: float


class Spoken(NamedTuple):
    """This is the entry that the lead released last, and how long ago in seconds and heartbeats."""

    entry: int
    age_s: float
    beats: int | None


class Mood(NamedTuple):
    """This mood is for drawing only: an absent axis bends nothing."""

    pleasure: float = 0.0
    arousal: float = 0.0
    dominance: float = 0.0


class MotionStep(NamedTuple):
    """A step holds the scene's clocks as a step of slow motion began."""

    shimmer: float
    beats: float | None

    @property
    def swell(self) -> float:
        return swell_at(self.beats)

    @property
    def throb(self) -> float:
        return throb_at(self.beats)


def swell_at(beats: float | None) -> float:
    """Give the sine on the heartbeat, in -1..1, highest on the beat."""
    return 0.0 if beats is None else math.cos(math.tau * beats)


def throb_at(beats: float | None) -> float:
    """Give the beat itself, in 0..1: a quick rise, and a slow fall."""
    since = (beats or 0.0) % 1 / 0.07
    return since * math.exp(1 - since)


@cached(4)
def _before(content: ByIdentity[Content], watermark: float) -> Content | None:
    return content.value.before(watermark)


@dataclass(eq=False)
class Scene:
    """A scene is all that one frame is drawn from."""

    width: int
    height: int
    view: View
    snapshot: Snapshot | None
    connection: Connection
    onsets: dict[MarkerKind, Onset]
    holding: Marker | None
    watermark: float
    # Only what has passed the watermark, oldest first.
    entries: list[HistoryEntry]
    spoken: Spoken | None
    panels: Panels
    heard_through: int
    shows_timeline: bool
    # What the last command has to say.
    note: str
    key_bar: list[Row]
    # Those of the body, and those of the player.
    all_keys: tuple[list[Row], list[Row]]
    bearing: BodyOverrides = field(default_factory=BodyOverrides)
    # The snapshots before this one showed these runs, the latest last.
    earlier_runs: Sequence[Run] = ()

    @cached_property
    def time(self) -> float:
        return self.snapshot.time if self.snapshot else 0.0

    def episode(self, name: str) -> Episode | None:
        """Give one that is under way or has just ended, unless its words must still wait."""
        found = self.snapshot.episodes.get(name) if self.snapshot else None
        return found if found and self.may_show(found.position) else None

    def panel(self, kind: type[_C]) -> _C | None:
        """Give the same object for as long as it is unchanged. Give None until it has come."""
        found = self.panels.joined.get(kind.name()) or self.panels.contents.get(kind.name())
        if found is None or found.through > self.heard_through:
            return None
        content: _C | None = found.content if isinstance(found.content, kind) else None
        if content and found.through >= self.watermark:
            content = cast("_C | None", _before(ByIdentity(content), self.watermark))
        cites = content and kind in CITING_PANELS and not self.view.traits.lists_entries
        if cites and (lost := self.forgotten_share):
            return cast("_C", as_recalled(ByIdentity(content), lost))
        return content

    def may_show(self, position: int) -> bool:
        return position < self.watermark and position <= self.heard_through

    @cached_property
    def golem(self) -> str:
        return self.snapshot.golem if self.snapshot else ""

    @cached_property
    def moves(self) -> bool:
        return not self.view.reduced_motion

    @cached_property
    def distorts(self) -> bool:
        """Help, signals and log never are: they are needed most when the Golem is at its worst."""
        is_spared = self.view.undistorted or self.view.traits.is_never_distorted
        return not (is_spared or self.view.lists_signals or self.snapshot is None)

    @cached_property
    def run(self) -> Run | None:
        """This is the run that the body stands for, unless the Golem reports its own feelings."""
        seen = self.snapshot
        return seen.run if seen and seen.run and "pad.pleasure" in seen.derived else None

    @cached_property
    def evidence(self) -> Run | None:
        """This is the run as it last stood with all its words past the watermark."""
        known = (self.run, *reversed(self.earlier_runs)) if self.run else ()
        return next((run for run in known if self.may_show(run.position)), None)

    @cached_property
    def distorts_words(self) -> bool:
        """A run's words are evidence, which only its creature's decay must not reach."""
        return self.distorts and self.run is None

    def posed(self) -> "Scene":
        """Give the scene that the Spectre and its aura are drawn from."""
        if not self.bearing.posture:
            return self
        twin = copy.copy(self)
        twin.metaphors = self.metaphors
        twin.steps = {}
        for name, value in self.bearing.posture.items():
            setattr(twin, name, value)
        return twin

    @cached_property
    def shimmer(self) -> float:
        """This is the clock of all ambient motion."""
        return self.snapshot.shimmer if self.snapshot and self.moves else 0.0

    @cached_property
    def clock(self) -> Callable[[float], float] | None:
        """A posture may set this: it gives the shimmer at each time, in place of the daemon's."""
        return None

    @cached_property
    def steps(self) -> dict[Turn, MotionStep]:
        """These are the steps that `step_of` has worked out."""
        return {}

    @cached_property
    def is_stale(self) -> bool:
        """This says whether the body shows how things last were, and not how they are."""
        seen = self.snapshot
        return seen is None or self.connection.state != "up" or seen.silent or seen.life == "dead"

    @cached_property
    def mood(self) -> Mood:
        if self.snapshot is None:
            return Mood()
        pad = self.snapshot.pad
        return Mood(pad.pleasure or 0.0, pad.arousal or 0.0, pad.dominance or 0.0)

    def feels(self, emotion: str) -> float:
        """Say how much of the present face is this emotion, in 0..1."""
        return (
            0.0 if self.snapshot is None or self.is_stale else self.snapshot.faces.get(emotion, 0.0)
        )

    def into_step(self, turn: Turn) -> float:
        """Say how long ago a part of the body last moved. It is drawn as things were then."""
        if not self.moves or self.is_stale:
            return 0.0
        return turn.began_before(self.time, self.steps_per_s)

    @cached_property
    def steps_per_s(self) -> int:
        """A small body at rest moves half as far, so half as many steps are as fine."""
        faces = self.snapshot.faces if self.snapshot else {}
        if self.height >= _LARGE_FROM or self.mood.arousal >= _CALM_BELOW or len(faces) > 1:
            return 20
        is_stirred = self.reaction("negative", GUT_AT_S) or self.reaction("positive", GUT_AT_S)
        return 20 if is_stirred else 10

    def faces_on(self, turn: Turn) -> dict[str, float]:
        seen = self.snapshot
        if seen is None or len(seen.faces) < 2 or seen.face not in seen.faces:
            return seen.faces if seen else {}
        return faces_before(seen.faces, seen.face, seen.face_s or 0.0, self.into_step(turn))

    @cached_property
    def manner(self) -> EmotionStyle:
        return blended(self.faces_on(Turn.BODY))

    @cached_property
    def season(self) -> PhaseLook:
        return look_of(self.snapshot.decline if self.snapshot else None)

    @cached_property
    def frailty(self) -> ClockCosts:
        if not (self.snapshot and self.distorts):
            return ClockCosts()
        costs = clock_costs_of(self.snapshot)
        return costs.of_a_run() if self.run else costs

    @cached_property
    def forgotten_share(self) -> float:
        """The Golem cannot recall this share of what it cites from its Grimoire."""
        return self.frailty.forgotten_share

    @cached_property
    def tones(self) -> Tones:
        seen = self.snapshot
        ash = float(self.is_stale or seen is None or seen.face is None)
        if seen and seen.dead_s is not None and seen.face:
            ash = min(seen.dead_s / _COLOUR_DRAINS_S, 1)
        return tones_for(self.mood, self.faces_on(Turn.WATER), self.season.pallor, ash)

    @cached_property
    def zones(self) -> Zones:
        if self.view.traits.is_all_text:
            return for_text(
                zones_for(
                    self.width,
                    self.height,
                    int(self.width >= _WIDE_FROM),
                    has_timeline=self.shows_timeline,
                )
            )
        if self.run:
            zones = zones_for(self.width, self.height, has_timeline=self.shows_timeline)
            return with_evidence(zones) if self.view.shows_whole_body else zones
        economic = self.frailty.economic
        drift = 0
        # Anger pushes outward.
        margin = self.frailty.margin(self.width) - (self.distorts and self.feels("anger") > 0.5)
        if self.distorts and self.mood.dominance < 0:
            wander = math.copysign(2.5, math.sin(self.shimmer * 0.05)) + 0.5 * math.sin(
                self.shimmer * 0.3
            )
            drift = round(-self.mood.dominance * wander)
        squeeze = (economic < 0.505) + (economic < 0.305) + (economic < 0.105)
        return zones_for(self.width, self.height, margin, squeeze, drift, self.shows_timeline)

    @cached_property
    def beats(self) -> float | None:
        """This is the heart's phase, counted in beats; None while it does not beat, or must not
        move.
        """
        if self.snapshot is None or self.is_stale or not self.moves:
            return None
        return self.snapshot.heartbeat.beats

    @cached_property
    def throb(self) -> float:
        return throb_at(self.beats)

    @cached_property
    def metaphors(self) -> dict[str, float]:
        """This holds the strength of each metaphor that is not absent."""
        return strengths_of(self.snapshot, self.is_stale) if self.snapshot else {}

    def shows(self, metaphor: str) -> float:
        return self.metaphors.get(metaphor, 0.0)

    @property
    def breath(self) -> float:
        return breath(self.beats, self.metaphors.get("breathing"))

    @cached_property
    def picture(self) -> Rect:
        """This is where the body is: its own zone on the Hearth, and elsewhere all between head and
        gut.
        """
        zones = self.zones
        if self.view.shows_whole_body:
            return zones.spectre
        top = zones.head.bottom
        return Rect(zones.gut.x + 1, top, zones.gut.width - 2, zones.gut.y + 1 - top)

    @property
    def middle(self) -> int:
        under = self.zones.gut if self.zones.content.empty else self.picture
        return under.x + under.width // 2

    @cached_property
    def frame(self) -> Rect:
        """This is the limbs, as danger draws them in. They stop short of the content."""
        limbs = self.zones.limbs
        content = self.zones.content
        room = min(content.x - limbs.x, limbs.right - content.right) - 2
        inward = int(self.shows("contraction") > 0.5 and room > 0 and not self.view.undistorted)
        return Rect(limbs.x + inward, limbs.y, limbs.width - 2 * inward, limbs.height)

    @cached_property
    def decision(self) -> HistoryEntry | None:
        return next((e for e in reversed(self.entries) if isinstance(e.cue, Decision)), None)

    @cached_property
    def lines(self) -> list[Line]:
        """These are the log screen's lines, less whatever has not passed the watermark."""
        page = self.panels.lines
        hidden_from = min(self.watermark, self.heard_through + 1)
        on_screen = page.lines if page and self.view.traits.lists_events else []
        return [line for line in on_screen if line.position < hidden_from]

    @cached_property
    def line_in_focus(self) -> Line | None:
        selected = self.view.selected or math.inf
        older = (line for line in self.lines if line.position <= selected)
        return next(older, self.lines[-1] if self.lines else None)

    @cached_property
    def council(self) -> Council | None:
        """These are the MAGI, less whatever has not passed the watermark."""
        magi = self.snapshot.magi if self.snapshot else None
        if magi and (lost := self.forgotten_share):
            magi = council_as_recalled(magi, lost)
        if magi is None or self.watermark == math.inf:
            return magi
        return Council(
            votes=tuple(vote for vote in magi.votes if vote.position < self.watermark),
            overruled=magi.overruled if (magi.decided_at or 0) < self.watermark else (),
            decided_at=magi.decided_at,
            layout=magi.layout,
            remarks=tuple(vote for vote in magi.remarks if vote.position < self.watermark),
            ghosts=tuple(ghost for ghost in magi.ghosts if ghost.position < self.watermark),
        )

    def reaction(self, kind: MarkerKind, stage_s: float, ago_s: float = 0.0) -> float:
        """Say how strongly one stage of the body feels a kind of marker, in 0..1."""
        onset = self.onsets.get(kind)
        if onset is None or not stage_s <= (age_s := onset.age_s - ago_s) < SETTLED_S:
            return 0.0
        settling = max(age_s - 2 * LEAD_S, 0.0) / (SETTLED_S - 2 * LEAD_S)
        return (0.5 + 0.5 * onset.strength) * (1 - settling) ** 2
