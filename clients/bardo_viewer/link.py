"""Keeping a stage in step with a daemon that may come late, restart or go away. Nothing waits."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bardo_proto import wire
from bardo_proto.cues import LISTED, Cue
from bardo_proto.errors import BardoError
from bardo_proto.home import Address
from bardo_proto.snapshot import Snapshot
from bardo_viewer.body.scene import Connection
from bardo_viewer.channel import Channel
from bardo_viewer.stage import Stage

LOST_AFTER_S = 3 * wire.PULSE_EVERY_S
# A cue older than this when it gets here is history: listed, not performed.
FRESH_S = 10.0
PAGE = 200
_CONNECTING_S = 0.5
_ASK_AGAIN_S = 3.0
_PANEL_EVERY_S = 1.0


@dataclass
class Replay:
    """Where a playback starts. With no time, it performs the log from its first row."""

    at: float | None = None
    speed: float = 1.0
    paused: bool = False


@dataclass
class _Question:
    query: wire.AnyQuery
    asked_at: float
    on_reply: Callable[[Any, float], None]


class Link:
    def __init__(
        self, stage: Stage, address: Address, golem: str | None, replay: Replay | None = None
    ) -> None:
        self._stage, self._address, self._golem, self._replay = stage, address, golem, replay
        self._ids = itertools.count(1)
        self._pulse: wire.Pulse | None = None
        self._polled_at: float | None = None
        self._heard_at = 0.0
        self._run: str | None = None
        self._open()

    def poll(self, now: float) -> bool:
        """True if a new snapshot has come."""
        before = self._stage.snapshot
        if self._polled_at is None:
            self._heard_at = now
        elif now - self._polled_at > FRESH_S:  # we slept, and what is queued is stale
            self.close()
            self._open()
        self._polled_at = now
        for reply in self._channel.replies():
            self._on_reply(reply, now)
        for message in self._channel.feed():
            self._on_feed(message, now)
        if now - self._heard_at > LOST_AFTER_S:
            self._run = None
        if self._run is not None:
            self._catch_up(now)
        self._stage.connection = self._connection(now)
        return self._stage.snapshot is not before

    def next_golem(self) -> None:
        self._ask(wire.GetStatus(), self._switch_to_next)

    def watch(self, golem: str) -> None:
        if golem != self._golem and self._pulse:
            self._golem = golem
            self._follow(None)
            self._begin_at(max([self._pulse.position, *(g.position for g in self._stage.golems)]))
            self._stage.start_over()

    def toggle_pause(self) -> None:
        if self._replay:
            self._replay.paused = not self._replay.paused
            self._steer(None)

    def skip(self, seconds: float) -> None:
        if self._replay and (seen := self._stage.snapshot) and seen.playback:
            here = min(seen.time, seen.playback.end)
            self._steer(min(max(here + seconds * self._replay.speed, 0.0), seen.playback.end))

    def close(self) -> None:
        self._channel.close()

    def _open(self) -> None:
        self._channel = Channel(self._address)
        self._channel.subscribe(wire.PULSE_TOPIC)
        self._run = None
        self._stream: str | None = None
        self._begin_at(0)

    def _begin_at(self, horizon: int) -> None:
        """Everything that began by `horizon` is backlog."""
        self._horizon = self._through = horizon
        self._listed = False
        self._panel_asked_at: dict[str, float] = {}
        self._seeks: int | None = None
        self._latest: Snapshot | None = None
        self._question: _Question | None = None

    def _follow(self, stream: str | None) -> None:
        if self._stream is not None:
            self._channel.unsubscribe(wire.topic("cue", self._stream))
            self._channel.unsubscribe(wire.topic("frame", self._stream))
        self._stream = stream
        if stream is not None:
            # In this order, a first frame proves that cues are coming too.
            self._channel.subscribe(wire.topic("cue", stream))
            self._channel.subscribe(wire.topic("frame", stream))

    def _on_feed(self, message: wire.FeedMessage, now: float) -> None:
        self._heard_at = now
        if isinstance(message, wire.Pulse):
            self._pulse, self._golem = message, self._golem or message.latest
            if message.run != self._run:
                self._run = message.run
                if message.position < self._stage.lead.newest_entry:  # it has another log now
                    self._stage.start_over()
                    self._stage.snapshot = None
                self._follow(None)
                self._begin_at(message.position)
        elif message.run != self._run or message.stream != self._stream:
            return
        elif isinstance(message, wire.Frame):
            self._on_snapshot(message.snapshot)
        elif self._listed and message.previous <= self._through < message.cue.position:
            self._receive(message.cue, message.now, now)
            self._through = message.cue.position

    def _on_snapshot(self, snapshot: Snapshot) -> None:
        if self._replay and snapshot.playback:
            self._replay.at = snapshot.time
            if snapshot.playback.seeks != self._seeks:
                self._stage.start_over()
                self._begin_at(snapshot.playback.backlog_through)
                self._seeks = snapshot.playback.seeks
        self._latest = self._stage.snapshot = snapshot

    def _receive(self, cue: Cue, stream_time: float, now: float) -> None:
        fresh = stream_time - cue.time <= FRESH_S * max(
            self._replay.speed if self._replay else 1, 1
        )
        self._stage.receive(cue, now, perform=fresh and cue.entry > self._horizon)

    def _catch_up(self, now: float) -> None:
        if self._golem is None or (self._question and now - self._question.asked_at < _ASK_AGAIN_S):
            return
        if self._stream is None and self._replay:
            self._ask(self._play(self._replay.at), lambda reply, _: self._follow(reply.stream))
        elif self._stream is None:
            self._follow(wire.live_stream(self._golem))
        if self._latest is None:
            return
        page = wire.GetHistory(self._golem, self._latest.time if self._replay else None, limit=PAGE)
        if not self._listed:
            page.before, page.kinds = self._horizon + 1, LISTED
            self._ask(page, self._on_backlog)
        elif self._latest.last_cue > self._through:
            page.after = self._through
            self._ask(page, self._on_missed)
        elif self._stage.wants_older:
            page.before, page.kinds = self._stage.history.oldest, LISTED
            self._ask(page, lambda reply, _: self._stage.list_older(reply.cues, reply.more))
        elif self._stage.wants_golems and self._is_due("golems", now):
            self._ask(wire.GetStatus(), self._on_status)
        elif self._stage.wants_chart and self._is_due("chart", now):
            self._ask(wire.GetChart(self._golem, page.at), self._on_chart)

    def _on_backlog(self, reply: wire.History, now: float) -> None:
        self._stage.list_backlog(reply.cues, reply.more)
        self._listed = True

    def _on_missed(self, reply: wire.History, now: float) -> None:
        if reply.more:  # too much to perform: start again from here, with all of it as backlog
            self._horizon, self._listed = reply.last_cue, False
        elif self._latest is not None:
            for cue in reply.cues:
                self._receive(cue, self._latest.time, now)
        self._through = max(self._through, reply.last_cue)

    def _on_status(self, status: wire.Status, now: float) -> None:
        self._stage.golems = status.golems

    def _on_chart(self, chart: wire.Chart, now: float) -> None:
        self._stage.chart = chart

    def _switch_to_next(self, status: wire.Status, now: float) -> None:
        self._on_status(status, now)
        names = sorted(golem.name for golem in status.golems)
        for name in ([name for name in names if name > (self._golem or "")] or names)[:1]:
            self.watch(name)

    def _is_due(self, panel: str, now: float) -> bool:
        due = now - self._panel_asked_at.get(panel, -math.inf) >= _PANEL_EVERY_S
        if due:
            self._panel_asked_at[panel] = now
        return due

    def _play(self, at: float | None) -> wire.Play:
        assert self._golem and self._replay
        return wire.Play(self._golem, self._stream, at, self._replay.speed, self._replay.paused)

    def _steer(self, at: float | None) -> None:
        if self._stream is not None:
            self._ask(self._play(at), lambda *_: None)

    def _ask(self, query: wire.AnyQuery, on_reply: Callable[[Any, float], None]) -> None:
        """One question at a time. A new one replaces the last, which `_catch_up` will ask again."""
        query.id = next(self._ids)
        self._question = _Question(query, self._polled_at or 0.0, on_reply)
        self._channel.send(query)

    def _on_reply(self, reply: wire.AnyReply, now: float) -> None:
        question = self._question
        if question is None or reply.id != question.query.id:
            return
        if not isinstance(reply, wire.Failure):
            self._question = None
            question.on_reply(reply, now)
        elif self._stream is None:
            raise BardoError(reply.message)

    def _connection(self, now: float) -> Connection:
        unheard_s = now - self._heard_at
        if self._run is None and self._channel.refusal:
            return Connection("refused", why=self._channel.refusal)
        if self._pulse is None:
            return Connection("connecting" if unheard_s < _CONNECTING_S else "lost")
        if self._run is None:
            return Connection("lost", lost_s=unheard_s)
        recording = self._pulse.recording or self._replay is not None
        return Connection("up", recording=recording, waiting_for=self._golem)
