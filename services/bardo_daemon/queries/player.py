"""A run through a Golem's log: the same fold and sample as live, on another clock."""

import math

from bardo_daemon.golem.snapshot_sampling import sample
from bardo_daemon.ingest.recorder import Announcement
from bardo_daemon.signals.deriver import Deriver
from bardo_daemon.signals.refresher import SignalFollower
from bardo_daemon.store.history_reader import Archive, fold_row, opening_state
from bardo_proto.model.log_browsing import Place
from bardo_proto.model.snapshot import Playback, Snapshot
from bardo_proto.wire import Row

# Past this many rows in a frame the playback falls behind, so that other viewers do not.
_LEAPS_WITHIN_S = 0.05
_ROWS_PER_FRAME = 400
# On the viewer's clock: how long the last thing said is left standing before a quiet stretch is
# skipped or a loop begins again, and how long before the next event a skip comes down.
_LINGER_S = 2.0
_RUN_UP_S = 0.5


class Player:
    """A player moves through one Golem's past on a clock of its own."""

    def __init__(self, archive: Archive, golem: str) -> None:
        self.archive = archive
        self.golem = golem
        self.speed = 1.0
        self.paused = False
        self.skip_idle = False
        self.loop: tuple[float, float] | None = None
        self.run: str | None = None
        # This counts the queries that have steered it.
        self.steerings = 0
        self._seeks = -1
        self._backlog_through = 0
        self._cues: list[Announcement] = []
        self._start_over()

    @property
    def time(self) -> float:
        return self._time

    @property
    def place(self) -> Place:
        return Place(self._time, self._state.position)

    @property
    def last_cue(self) -> int:
        return self._state.last_cue

    def seconds_to_next_row(self) -> float:
        """Say how long it can play on with nothing to fold, and no leap to make."""
        row = self._next_row()
        wait_s = (row.time - self._time) / self.speed if row else math.inf
        return min(wait_s, _LEAPS_WITHIN_S) if self.skip_idle or self.loop else wait_s

    def seek(self, time: float, through: int | None = None, perform_last: bool = False) -> None:
        """With `through`, later rows of the same time wait until the playback goes on."""
        self._time = max(time, self.archive.start(self.golem))
        self._state = self.archive.state_at(self.golem, self._time, through)
        self._arrive(held=through is not None)
        self._backlog_through -= perform_last

    def step_time(self, seconds: float) -> None:
        """Forward, what is passed is performed."""
        if seconds < 0:
            self.seek(round(self._time + seconds, 6))
        else:
            self._time = round(self._time + seconds, 6)
            self._held = False
            self._fold_due()

    def step_event(self, backward: bool) -> bool:
        """Give False if there is none to go to."""
        log = self.archive.log
        state = self._state
        # From between two events, the earlier one is the first stop.
        before = state.last_event - 1 if self._time == state.time else state.position
        rows = log.walk(self.golem, before if backward else state.position + 1, backward)
        if (row := next((row for row in rows if row.source_kind != "derived"), None)) is None:
            return False
        if backward:
            self.seek(row.time, row.position)
        else:
            self._time = max(row.time, state.time)
            self._held = True
            while state.position < row.position and self._next_row():
                self._fold_next()
        return True

    def advance(self, elapsed_s: float, edge: float = math.inf) -> list[Announcement]:
        """`edge` is the time beyond which the log may yet gain rows."""
        if self._time < self.archive.start(self.golem):  # pruned from under us
            self._start_over()
        if not self.paused:
            self._held = False
            self._time = max(min(self._time + elapsed_s * self.speed, edge), self._time)
            self._leap()
        if not self._held:
            self._fold_due()
        cues = self._cues
        self._cues = []
        return cues

    def playback(self) -> Playback:
        bounds = self.archive.start(self.golem), self.archive.end(self.golem)
        return Playback(
            self.speed,
            self.paused,
            *bounds,
            self._seeks,
            self._backlog_through,
            skip_idle=self.skip_idle,
            loop=self.loop,
        )

    def snapshot(self, silence_s: float, playback: Playback | None = None) -> Snapshot:
        playback = playback or self.playback()
        return sample(
            self._state, self._time, silence_s, playback, self._follower.derived, self.run
        )

    def keep_signals_up(self, deriver: Deriver, now: float) -> None:
        self._follower.keep_up(deriver, self._state, self._time, now)

    def _start_over(self) -> None:
        self._time = self.archive.start(self.golem)
        self._state = opening_state(self.archive.log, self.golem)
        self._arrive(held=False)

    def _arrive(self, held: bool) -> None:
        self._upcoming: list[Row] = []
        self._follower = SignalFollower()
        self._cues = []
        self._seeks = self._seeks + 1
        self._backlog_through = self._state.position
        self._held = held

    def _leap(self) -> None:
        row = self._next_row()
        linger_s = _LINGER_S * self.speed
        if self.skip_idle and row and self._time - self._state.time > linger_s:
            self._time = max(self._time, row.time - _RUN_UP_S * self.speed)
        if self.loop:
            start, end = self.loop[0], min(self.loop[1], self.archive.end(self.golem))
            if self._time > end + (linger_s if row is None or row.time > end + linger_s else 0):
                if start > self.archive.start(self.golem):
                    self.seek(math.nextafter(start, 0))
                else:
                    self._start_over()

    def _fold_due(self) -> None:
        for _ in range(_ROWS_PER_FRAME):
            if (row := self._next_row()) is None or row.time > self._time:
                return
            self._fold_next()
        self._time = max(self._state.time, self.archive.start(self.golem))

    def _fold_next(self) -> None:
        previous = self._state.last_cue
        if cue := fold_row(self._state, self._upcoming.pop()):
            self._cues.append(Announcement(self.golem, previous, cue))

    def _next_row(self) -> Row | None:
        if not self._upcoming and self._state.position < self.archive.head(self.golem).position:
            self._upcoming = self.archive.log.page(self.golem, self._state.position, 250)[::-1]
        return self._upcoming[-1] if self._upcoming else None
