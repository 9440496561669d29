"""What a stretch of one Golem's log comes to. All that is kept in memory has a bound."""

import heapq
from collections import deque
from collections.abc import Iterable

from msgspec import Struct, field

from bardo_daemon.golem.fold import fold
from bardo_daemon.golem.run_state import run_at
from bardo_daemon.golem.snapshot_sampling import DEFAULT_SILENCE_S
from bardo_daemon.golem.state import GolemState
from bardo_daemon.share.decision_list import DecisionList
from bardo_daemon.store.history_reader import meaning_of
from bardo_proto.events import Event, Unknown
from bardo_proto.events.registry import tag_of
from bardo_proto.model.cues import Marker, Notice
from bardo_proto.model.runs import Run
from bardo_proto.text import safe_text
from bardo_proto.wire import Row

LIVES_LISTED = 100
SPELLS_LISTED = 20
GAPS_LISTED = 10
_MAX_NAMES = 200
_OTHERS = "(others)"


class PhaseSpell(Struct):
    """A spell is a stretch of a life in one phase."""

    phase: str
    start: float
    duration_s: float = 0.0


class LifeFigures(Struct):
    """These cover a life as far as it lies in the range, with its birth and death in any case."""

    start: float
    end: float
    born: float | None
    state: str = "alive"
    died: float | None = None
    cause_of_death: str | None = None
    # The latest spells; the totals count them all.
    phases: list[PhaseSpell] = field(default_factory=list)
    phases_omitted: int = 0
    phase_s: dict[str, float] = field(default_factory=dict)
    # These four add up to the time from start to end.
    mood_s: dict[str, float] = field(default_factory=dict)
    no_mood_s: float = 0.0
    silent_s: float = 0.0
    dead_s: float = 0.0


class RangeSummary:
    """The summary folds a range of one Golem's rows into a report's figures."""

    def __init__(self, state: GolemState, start: float, ledger: DecisionList) -> None:
        self.events = self.gap_count = 0
        self.event_types: dict[str, float] = {}
        self.markers = {"negative": 0, "positive": 0, "startle": 0}
        self.gaps_s = 0.0
        # The length and the start of each.
        self.longest_gaps: list[tuple[float, float]] = []
        self.lives = deque([LifeFigures(start, start, state.born_at)], LIVES_LISTED)
        self.life_count = 1
        self.start = start
        self._state = state
        self._ledger = ledger
        self._note_condition()

    @property
    def simulated(self) -> bool:
        return self._state.simulated

    @property
    def runs(self) -> list[Run]:
        """These are the latest runs that were heard in the range, as they stood at its end."""
        heard = (run for run in self._state.work.runs if run.heard_at >= self.start)
        return [run_at(run, self.lives[-1].end, DEFAULT_SILENCE_S) for run in heard]

    def read(self, rows: Iterable[Row], end: float) -> None:
        state = self._state
        for row in rows:
            if (decoded := meaning_of(row)) is None:
                continue
            self._pass_time(row.time)
            was = state.life
            cue = fold(state, row.position, row.time, decoded)
            self.events += 1
            _add(self.event_types, _type_name(decoded.event), 1)
            if isinstance(cue, Marker):
                self.markers[cue.kind] += 1
            elif cue is not None:
                self._ledger.note(cue, state)
            is_born = isinstance(cue, Notice) and cue.topic == "birth"
            if is_born or (was != "alive" and state.life == "alive"):
                self._begin_life(row.time, is_born, was)
            self._note_condition()
        self._pass_time(end)

    def _begin_life(self, time: float, is_born: bool, was: str) -> None:
        life = self.lives[-1]
        if was != "alive" or life.born is not None or time > life.start:
            self.lives.append(LifeFigures(time, time, None))
            self.life_count += 1
        self.lives[-1].born = time if is_born else None

    def _note_condition(self) -> None:
        life = self.lives[-1]
        state = self._state
        life.state = state.life
        life.died = state.died_at
        life.cause_of_death = state.cause_of_death
        last = life.phases[-1] if life.phases else None
        if state.phase and state.life != "dead" and (last is None or last.phase != state.phase):
            # A new life starts with the phase of the one before, until it reports its own.
            if last and len(life.phases) == 1 and not last.duration_s and self.life_count > 1:
                life.phases.clear()
            life.phases.append(PhaseSpell(state.phase, life.end))
            if len(life.phases) > SPELLS_LISTED:
                del life.phases[0]
                life.phases_omitted += 1

    def _pass_time(self, until: float) -> None:
        life = self.lives[-1]
        state = self._state
        since = life.end
        life.end = until
        if (passed_s := until - since) <= 0:
            return
        if state.life == "dead":
            life.dead_s += passed_s
            return
        if state.phase:
            life.phases[-1].duration_s += passed_s
            _add(life.phase_s, state.phase, passed_s)
        # As in the picture, a mood stands until the agent counts as silent.
        felt_s = min(max(state.heard_at + DEFAULT_SILENCE_S - since, 0), passed_s)
        mood = state.emotion or (state.face and state.face.current)
        if mood and felt_s:
            _add(life.mood_s, mood, felt_s)
        else:
            life.no_mood_s += felt_s
        if felt_s < passed_s:
            life.silent_s += passed_s - felt_s
            self.gap_count = self.gap_count + 1
            self.gaps_s = self.gaps_s + passed_s
            self.longest_gaps = heapq.nlargest(GAPS_LISTED, [*self.longest_gaps, (passed_s, since)])


def _add(totals: dict[str, float], name: str, amount: float) -> None:
    name = name if name in totals or len(totals) < _MAX_NAMES else _OTHERS
    totals[name] = totals.get(name, 0) + amount


def _type_name(event: object) -> str:
    if isinstance(event, Unknown):
        return safe_text(event.type, 60)
    name = type(event).__name__
    return tag_of(type(event)) if isinstance(event, Event) else name[0].lower() + name[1:]
