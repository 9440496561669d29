"""Keeping the signals of what is being watched up to date. Live, they are recorded as rows."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import msgspec

from bardo_daemon.golem.signal_values import STANDS_S, Derived, DerivedRow
from bardo_daemon.golem.state import GolemState
from bardo_daemon.ingest.ingest import Ingest
from bardo_daemon.signals.deriver import Derivation, Deriver, behind, missing

if TYPE_CHECKING:  # a replay of a file keeps no journal, and starts sooner without this
    from structlog.typing import FilteringBoundLogger

ROUNDS_EVERY_S = 1.0
# While workers die, the pause doubles: up to this, so that the other families' records stand.
_LONGEST_PAUSE_S = 0.8 * STANDS_S
_LOOK_EVERY_S = 0.05
_LOOK_AT_REST_S = 0.5
_FAULTS_LOGGED = 100


@dataclass
class SignalFollower:
    """This derives one round at a time from the newest state, so it skips what it misses."""

    derived: dict[str, Derived] = field(default_factory=dict)
    round: Derivation | None = None
    began_at: float = -ROUNDS_EVERY_S
    pause_s: float = ROUNDS_EVERY_S

    def begin(self, deriver: Deriver, state: GolemState, families: list[str], now: float) -> None:
        is_due = self.round is None and now - self.began_at >= self.pause_s
        if families and is_due and not deriver.has_a_queue:
            self.round = Derivation(deriver, state, families)
            self.began_at = now

    def finish(self) -> Derivation | None:
        if self.round is None or self.round.under_way:
            return None
        finished = self.round
        self.round = None
        longer_s = min(2 * self.pause_s, _LONGEST_PAUSE_S)
        self.pause_s = longer_s if finished.lost_a_worker else ROUNDS_EVERY_S
        self.derived |= finished.derived()
        return finished

    def keep_up(self, deriver: Deriver, state: GolemState, time: float, now: float) -> None:
        """Keep up with a playback, whose signals are shown and not recorded."""
        self.finish()
        self.begin(deriver, state, missing(state, time, self.derived), now)
        self.finish()


class SignalRefresher:
    """The refresher is a chore that records the signals of the Golems being watched."""

    def __init__(
        self,
        ingest: Ingest,
        deriver: Deriver,
        watched: Callable[[], list[str]],
        logger: "FilteringBoundLogger",
    ) -> None:
        self._ingest = ingest
        self._deriver = deriver
        self._watched = watched
        self._logger = logger
        self._followers: dict[str, SignalFollower] = {}
        self._logged: set[str] = set()

    def turn(self, now: float) -> float:
        heads = self._ingest.recorder.archive.heads
        watched = [golem for golem in self._watched() if golem in heads]
        self._followers = {
            golem: self._followers.get(golem) or SignalFollower() for golem in watched
        }
        if self._ingest.archive is not self._ingest.recorder.archive:  # the disk is full
            self._followers.clear()
        is_behind = False
        # Whose turn was longest ago goes first, or a busy worker would never reach the last.
        for golem, follower in sorted(self._followers.items(), key=lambda one: one[1].began_at):
            if finished := follower.finish():
                self._record(heads[golem], finished)
            families = behind(heads[golem], heads[golem].recorded | follower.derived)
            follower.begin(self._deriver, heads[golem], families, now)
            is_behind |= bool(families or follower.round)
        return _LOOK_EVERY_S if is_behind else _LOOK_AT_REST_S

    def _record(self, state: GolemState, finished: Derivation) -> None:
        """Record at the time of the last event, so that no event which is on its way is made
        late.
        """
        for fault in set(finished.faults) - self._logged:
            if len(self._logged) < _FAULTS_LOGGED:
                self._logged.add(fault)
                self._logger.error("cannot derive a signal", cause=fault)
        had = {family for family, one in state.recorded.items() if one.values}
        news = {name: one for name, one in finished.derived().items() if one.values or name in had}
        if not news:
            return
        recorder = self._ingest.recorder
        raw = msgspec.json.encode(DerivedRow(news))
        try:
            with recorder.transaction():
                source = recorder.source("derived", "signals")
                recorder.append(source, state.golem, state.time, state.time, raw, None)
        except sqlite3.Error:  # the next event finds out, and says so
            self._followers[state.golem].derived.clear()
