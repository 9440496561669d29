"""A watched stream knows when its next frame is due, at each rate that is asked of it."""

import math
from collections.abc import Iterator

from bardo_daemon.golem.snapshot_sampling import sample
from bardo_daemon.ingest.recorder import Announcement
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.queries.player import Player
from bardo_proto import wire
from bardo_proto.model.snapshot import Snapshot

# After a pause of the whole process, a playback goes on from where it was.
_LONGEST_STEP_S = 0.5
# However slow its frames, a stream shows a new event within this long.
_NEWS_S = 0.1
# Viewers move in steps that begin at round times, so a frame is aimed just after one.
_PAST_THE_STEP_S = 0.001


class WatchedStream:
    """This is one stream with subscribers. Its times are on the monotonic clock."""

    def __init__(self, name: str, queries: QueryHandler) -> None:
        self.name = name
        self._queries = queries
        self._rates: dict[bytes, int] = {}
        self._topics_due: dict[bytes, float] = {}
        self._row_due = math.inf
        self._advanced_at: float | None = None
        self._framed_at = -math.inf
        self._sent: tuple[int, int, int] | None = None

    @property
    def due(self) -> float:
        return min(self._row_due, *self._topics_due.values())

    def ask_for(self, rates: dict[bytes, int]) -> None:
        self._rates = rates
        self._topics_due = {topic: self._topics_due.get(topic, 0.0) for topic in rates}

    def hurry(self, topic: bytes) -> None:
        """A subscriber has joined others, and should not wait for their next frame."""
        if self._rates.get(topic, wire.FULL_RATE) < wire.FULL_RATE:
            self._topics_due[topic] = 0.0

    def put_off(self, now: float) -> None:
        """A fault that recurs must not spin."""
        self._topics_due = dict.fromkeys(self._rates, now + _NEWS_S)
        self._sent = self._outline()

    def notice_changes(self) -> None:
        """Bring the next frames forward if a row has come, or the playback has been steered."""
        if (outline := self._outline()) != self._sent and outline:
            is_urgent = self._sent is None or outline[1:] != self._sent[1:]
            soon = self._framed_at + (wire.FRAME_S if is_urgent else _NEWS_S)
            for topic, due in self._topics_due.items():
                if is_urgent or due > soon + _NEWS_S / 2:
                    self._topics_due[topic] = min(due, soon)

    def advance(self, now: float) -> Iterator[tuple[float, Announcement]]:
        """Run a playback on, and give the cues that it passes, each with the stream's time."""
        self._row_due = math.inf
        if (player := self._queries.player(self.name)) is None:
            return
        elapsed_s = 0.0 if self._advanced_at is None else now - self._advanced_at
        self._advanced_at = None if player.paused else now
        edge = self._queries.edge(player.golem)
        for cue in player.advance(min(elapsed_s, _LONGEST_STEP_S), edge):
            yield player.time, cue
        player.keep_signals_up(self._queries.deriver, now)
        if not player.paused:
            wait_s = min(max(player.seconds_to_next_row(), wire.FRAME_S), 0.8 * _LONGEST_STEP_S)
            self._row_due = now + wait_s

    def frame(self, now: float) -> tuple[list[bytes], Snapshot] | None:
        """Give a snapshot with the topics that are due for it, if any is."""
        self.notice_changes()
        topics = [topic for topic, due in self._topics_due.items() if due <= now]
        if not topics:
            return None
        for topic in topics:
            # Late frames are dropped, never caught up with.
            period_s = 1 / self._rates[topic]
            is_on_time = now - (due := self._topics_due[topic]) < period_s
            self._topics_due[topic] = (due if is_on_time else now) + period_s
        self._framed_at = now
        self._sent = self._outline()
        if (snapshot := self._sample()) is None:
            return None
        if snapshot.playback is None or not snapshot.playback.paused:
            self._keep_in_step(topics, snapshot, now)
        return topics, snapshot

    def _keep_in_step(self, topics: list[bytes], snapshot: Snapshot, now: float) -> None:
        time = snapshot.time / (snapshot.playback.speed if snapshot.playback else 1.0)
        for topic in topics:
            if (rate := self._rates[topic]) < wire.FULL_RATE:
                wait_s = -time % (1 / rate) + _PAST_THE_STEP_S
                self._topics_due[topic] = now + wait_s + (wait_s < wire.FRAME_S / 2) / rate

    def _player(self) -> Player | None:
        return self._queries.playbacks.players.get(self.name)

    def _outline(self) -> tuple[int, int, int] | None:
        """Give the stream's position, its last cue's, and how often it has been steered."""
        if player := self._player():
            return player.place.position, player.last_cue, player.steerings
        state = self._queries.archive.heads.awake.get(self.name.removeprefix("live/"))
        return (state.position, state.last_cue, 0) if state else None

    def _sample(self) -> Snapshot | None:
        queries = self._queries
        if player := self._player():
            return queries.snapshot_of(self.name, player)
        state = queries.archive.heads.get(self.name.removeprefix("live/"))
        return sample(state, queries.now(state.golem), queries.silence_s) if state else None
