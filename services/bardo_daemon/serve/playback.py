"""One viewer's own run through a Golem's log: the same fold and sample, on another clock."""

from bardo_daemon.core.sample import sample
from bardo_daemon.store.archive import Archive, fold_row, opening_state
from bardo_daemon.store.recorder import Announcement
from bardo_proto.snapshot import Playback, Snapshot
from bardo_proto.wire import Row

# Past this many rows in a frame the playback falls behind, so that other viewers do not.
_ROWS_PER_FRAME = 1000


class Player:
    def __init__(self, archive: Archive, golem: str) -> None:
        self.speed, self.paused = 1.0, False
        self._archive, self._golem = archive, golem
        self._time = self._start = archive.start(golem)
        self._state = opening_state(archive.log, golem)
        self._upcoming: list[Row] = []
        self._seeks, self._backlog_through = 0, self._state.position

    @property
    def time(self) -> float:
        return self._time

    def seek(self, time: float) -> None:
        self._time = max(time, self._start)
        self._state = self._archive.state_at(self._golem, self._time)
        self._upcoming = []
        self._seeks, self._backlog_through = self._seeks + 1, self._state.position

    def advance(self, elapsed_s: float) -> list[Announcement]:
        self._time += 0.0 if self.paused else elapsed_s * self.speed
        cues: list[Announcement] = []
        for _ in range(_ROWS_PER_FRAME):
            row = self._next_row()
            if row is None or row.time > self._time:
                return cues
            previous = self._state.last_cue
            if cue := fold_row(self._state, self._upcoming.pop()):
                cues.append(Announcement(self._golem, previous, cue))
        self._time = self._state.time
        return cues

    def snapshot(self, silence_s: float) -> Snapshot:
        end = self._archive.end(self._golem)
        playback = Playback(
            self.speed, self.paused, self._start, end, self._seeks, self._backlog_through
        )
        return sample(self._state, self._time, silence_s, playback)

    def _next_row(self) -> Row | None:
        if not self._upcoming and self._state.position < self._archive.head(self._golem).position:
            self._upcoming = self._archive.log.page(self._golem, self._state.position, 250)[::-1]
        return self._upcoming[-1] if self._upcoming else None
