"""Keeping a stage in step with a daemon that may come late, restart or go away. Nothing waits."""

import math
from dataclasses import dataclass, replace
from functools import partial

from bardo_proto import wire
from bardo_proto.model.cues import LISTED, Cue
from bardo_proto.model.log_browsing import Place
from bardo_proto.model.snapshot import Snapshot
from bardo_proto.transport.client import expect
from bardo_proto.transport.home import Address
from bardo_proto.transport.sockets import Socket
from bardo_viewer.commands.playback import PlaybackCommands, pruned
from bardo_viewer.link.channel import Channel
from bardo_viewer.link.daemon_liveness import LOST_AFTER_S, TOPICS, Presence
from bardo_viewer.link.pending_queries import QueriesInFlight
from bardo_viewer.model.commands import Visit
from bardo_viewer.model.connection import Connection
from bardo_viewer.state import ViewerState

# A cue older than this when it gets here is history: listed, not performed.
FRESH_S = 10.0
PAGE = 200
_TOO_OLD = "The daemon, or its relay, is older than this viewer. Upgrade it and start it again."
_WANTS_EVERY_S = 0.06
_WANTS_AT_REST_S = 0.45
# A playback that sends no frame for this long has been closed by a daemon that thought us gone.
_CLOSED_AFTER_S = 5.0
# Two streams this close in time are the same moment, and the lead carries over.
_SAME_MOMENT_S = 0.5


@dataclass
class Replay:
    """A replay says how a playback starts. With no time, it performs the log's first row."""

    at: float | None = None
    speed: float = 1.0
    paused: bool = False
    skip_idle: bool = False
    loop: tuple[float, float] | None = None
    # Whether it was rewound from the present, and so goes live again on catching up.
    rewound: bool = False
    # Where it was paused, among rows of one time.
    position: int | None = None
    run: str | None = None

    def opening(self, golem: str) -> wire.Play:
        pace = (self.at, self.speed, self.paused)
        loop = self.loop and [*self.loop]
        return wire.Play(
            golem, None, *pace, self.position, skip_idle=self.skip_idle, loop=loop, run=self.run
        )


class Link:
    """A link keeps a viewer's state in step with one daemon."""

    def __init__(
        self,
        state: ViewerState,
        address: Address,
        golem: str | None,
        replay: Replay | None = None,
        label: str = "",
    ) -> None:
        """The `label` tells its daemon from a viewer's others."""
        self._label = label
        self._state = state
        self._address = address
        self._golem = golem
        self._replay = replay
        self.playback_commands = PlaybackCommands(
            state, self._on_playing, self._go_live, address, self._pause_at
        )
        self._presence = Presence()
        self._run: str | None = None
        self._polled_at: float | None = None
        self._framed_at = 0.0
        self._wanted_at = -math.inf
        self._is_stirred = self._is_waiting = False
        self._known = 0, 0, 0
        self._spoken = state.lead.spoken
        self._left: list[tuple[str | None, Replay | None]] = []
        self._open()

    def poll(self, now: float) -> bool:
        """Give True if anything has come that may change the picture."""
        state = self._state
        before = state.snapshot, state.received_through, state.connection, state.view.screen
        # If we slept, what is queued is stale.
        if self._polled_at is not None and now - self._polled_at > FRESH_S:
            self.close()
            self._open()
        self._polled_at = self._questions.now = now
        self._is_stirred = False
        for message in self._channel.feed():
            self._on_feed(message, now)
        is_answered = self._questions.hear()
        if self._presence.unheard_s(now) > LOST_AFTER_S:
            self._run = None
            self._state.hear_pulse(self._label, None, now)
        if self._run is None:
            self.playback_commands.abandon()
        elif self._golem is not None:
            self._catch_up(self._golem, now)
        state.connection = self._connection(now)._replace(daemon=self._label)
        after = state.snapshot, state.received_through, state.connection, state.view.screen
        return is_answered or after != before or state.redraw_at == -math.inf

    @property
    def sockets(self) -> list[Socket]:
        return self._channel.sockets

    @property
    def wants_again_at(self) -> float:
        """This is when to poll, with nothing come, for a question that had to wait."""
        return self._wanted_at + _WANTS_EVERY_S if self._is_stirred else math.inf

    def stir(self) -> None:
        """Say that a command has run, so what is wanted may be different."""
        self._wanted_at = -math.inf

    def next_golem(self) -> None:
        self._questions.ask("golems", wire.GetStatus(wire.LISTED_GOLEMS), self._switch_to_next)

    def watch(self, golem: str) -> None:
        if golem != self._golem:
            self._turn_to(golem, self._replay and replace(self._replay, position=None, run=None))

    def visit(self, visit: Visit) -> None:
        """Show a Golem at this moment or, given a time, its replay from then, until `leave`."""
        self._left.append((self._golem, self._replay))
        if visit.at is None:
            self.watch(visit.golem)
        else:
            self._replay_of(
                visit.golem,
                Replay(visit.at, paused=visit.paused, position=visit.position, run=visit.run),
            )

    def _pause_at(self, golem: str, place: Place) -> None:
        self._replay_of(golem, Replay(place.time, paused=True, position=place.position))

    def _replay_of(self, golem: str, replay: Replay) -> None:
        self._turn_to(golem, replace(replay, rewound=not self._replay or self._replay.rewound))

    def leave(self) -> None:
        if self._left:
            self._turn_to(*self._left.pop())

    def _turn_to(self, golem: str | None, replay: Replay | None) -> None:
        if self._pulse:
            known = (summary.position for summary in self._state.panels.golems)
            self._golem = golem
            self._replay = replay
            self._start_again(max([self._pulse.position, *known]))
            self._state.start_over()

    def close(self) -> None:
        self._channel.close()

    @property
    def golem(self) -> str | None:
        return self._golem

    @property
    def _pulse(self) -> wire.Pulse | None:
        return self._presence.pulse

    def _open(self) -> None:
        self._channel = Channel(self._address)
        self._questions = QueriesInFlight(self._channel)
        for topic in TOPICS:
            self._channel.subscribe(topic)
        self._run = None
        self._stream: str | None = None
        self._frame_topic: bytes | None = None
        self._start_again(0)

    def _start_again(self, horizon: int) -> None:
        self._questions.forget()
        self.playback_commands.abandon()
        self._follow(None)
        self._begin_at(horizon)

    def _begin_at(self, horizon: int) -> None:
        """Everything that began by `horizon` is backlog."""
        self._horizon = self._through = horizon
        self._listed = False
        self._seeks: int | None = None
        self._latest: Snapshot | None = None
        self._questions.forget("history")

    def _follow(self, stream: str | None) -> None:
        if self._stream is not None:
            self._channel.unsubscribe(wire.topic("cue", self._stream))
        self._stream = stream
        self._framed_at = self._polled_at or 0.0
        if stream is not None:
            # In this order, a first frame proves that cues are coming too.
            self._channel.subscribe(wire.topic("cue", stream))
        self._pace_frames()

    def _pace_frames(self) -> None:
        """The new subscription is made before the old one ends, so that no frame is missed."""
        per_s = self._state.snapshots_per_s
        stream = self._stream
        topic = None if stream is None else wire.paced_topic(stream, per_s)
        if topic != self._frame_topic:
            if topic:
                self._channel.subscribe(topic)
            if self._frame_topic:
                self._channel.unsubscribe(self._frame_topic)
            self._frame_topic = topic

    def _on_feed(self, message: wire.FeedMessage, now: float) -> None:
        self._presence.hear(message, now)
        if isinstance(message, wire.Pulse):
            self._state.hear_pulse(self._label, message, now)
            self._golem = self._golem or message.latest
            if message.run != self._run:
                self._run = message.run
                if message.position < self._state.lead.newest_entry:  # it has another log now
                    self._state.start_over()
                    self._state.snapshot = None
                self._start_again(message.position)
        elif isinstance(message, wire.Alert):
            self._state.alert(message)
        elif isinstance(message, wire.Adrift) or (message.run, message.stream) != (
            self._run,
            self._stream,
        ):
            return
        elif isinstance(message, wire.Frame):
            self._framed_at = now
            self._on_snapshot(message.snapshot)
        elif self._listed and message.previous <= self._through < message.cue.position:
            self._receive(message.cue, message.now, now)

    def _on_snapshot(self, snapshot: Snapshot) -> None:
        playback = snapshot.playback
        shown = self._state.snapshot
        if playback and playback.seeks != self._seeks:
            if playback.seeks < (self._seeks or 0):  # a reply overtook it
                return
            # Joining a shared playback, what it has played so far is backlog too.
            joins = self._seeks is None and not self._replay and snapshot.time > playback.start + 1
            horizon = snapshot.position if joins else playback.backlog_through
            in_place = shown and 0 <= snapshot.time - shown.time < _SAME_MOMENT_S
            if not (in_place and self._seeks is None):
                self._state.move_to(horizon)
            self._begin_at(horizon)
            self._seeks = playback.seeks
            if shown and shown.golem == snapshot.golem and shown.time < playback.start:
                self._state.say(pruned(playback))
        self._latest = self._state.snapshot = snapshot
        if playback and self._replay:
            pace = playback.speed, playback.paused, playback.skip_idle, playback.loop
            held = snapshot.position if playback.paused else None
            self._replay = Replay(
                snapshot.time, *pace, self._replay.rewound, held, self._replay.run
            )
            goes_on = not (playback.paused or playback.loop) and playback.speed >= 1
            if self._replay.rewound and goes_on and self._is_caught_up():
                self._go_live()

    def _on_playing(self, reply: wire.Playing) -> None:
        if reply.stream != self._stream:
            self._replay = self._replay or Replay(rewound=True)
            self._follow(reply.stream)
            self._seeks = None
        self._on_snapshot(reply.snapshot)

    def _is_caught_up(self) -> bool:
        seen = self._latest
        now = seen.playback.now if seen and seen.playback else None
        return bool(seen and now and now - seen.time < _SAME_MOMENT_S)

    def _go_live(self) -> None:
        if self._replay and self._pulse and self._golem:
            horizon = self._through if self._is_caught_up() else self._pulse.position
            if not self._is_caught_up():
                self._state.move_to(horizon)
            self._replay = None
            self._state.view.window = None
            self._follow(wire.live_stream(self._golem))
            self._begin_at(horizon)

    def _receive(self, cue: Cue, stream_time: float, now: float) -> None:
        playback = self._latest.playback if self._latest else None
        fresh = stream_time - cue.time <= FRESH_S * max(playback.speed if playback else 1, 1)
        self._state.receive(cue, now, perform=fresh and cue.entry > self._horizon)
        self._through = max(self._through, cue.position)

    def _catch_up(self, golem: str, now: float) -> None:
        if self._replay and self._stream and now - self._framed_at > _CLOSED_AFTER_S:
            self._start_again(0)
        if self._stream is None and not self._replay:
            self._follow(wire.live_stream(golem))
        elif self._stream is None and self._replay and self._questions.is_free("history"):
            self._questions.ask(
                "history", self._replay.opening(golem), self._on_opened, takes_failure=True
            )
        self._pace_frames()
        if (seen := self._latest) is None:
            return
        if self._listed and seen.last_cue <= self._through:
            self._state.heard_through = seen.position
        if self._questions.is_free("history"):
            self._fetch_history(seen)
        if self._questions.is_overdue("playback-command"):
            self.playback_commands.abandon()
        if self._questions.is_free("playback-command"):
            self._steer(None, now)
        # Working out what is wanted costs a tenth of a frame. Only text must keep the lead.
        state = self._state
        known = seen.position, state.through, state.panels.taken
        self._is_stirred = self._is_waiting or known != self._known
        every_s = _WANTS_EVERY_S if self._is_stirred else _WANTS_AT_REST_S
        if now - self._wanted_at >= every_s or self._spoken != state.lead.spoken:
            self._known = known
            self._wanted_at = now
            self._spoken = self._state.lead.spoken
            self._is_waiting = self._questions.fetch(state.wants(), state.panels)
            self._is_stirred = self._is_waiting

    def _fetch_history(self, seen: Snapshot) -> None:
        state = self._state
        ask = partial(self._questions.ask, "history")
        through = seen.position if seen.playback else None
        page = wire.GetHistory(seen.golem, limit=PAGE, through=through)
        if not self._listed:
            page.before = self._horizon + 1
            page.kinds = LISTED
            ask(page, self._on_backlog)
        elif seen.last_cue > self._through:
            page.after = self._through
            ask(page, self._on_missed)
        elif state.history.holed_until and (
            state.lead.watermark == math.inf or state.view.scrolled_to
        ):
            page.before = self._through + 1
            page.kinds = LISTED
            ask(page, partial(self._on_filling, min(self._through, seen.position)))
        elif state.wants_older:
            page.before = state.history.oldest
            page.kinds = LISTED
            ask(page, partial(self._on_older, page.before))

    def _steer(self, reply: wire.AnyReply | None, now: float) -> None:
        self._questions.forget("playback-command")
        if query := self.playback_commands.go_on(reply):
            self._questions.ask("playback-command", query, self._steer, takes_failure=True)

    def _on_opened(self, reply: wire.AnyReply, now: float) -> None:
        if isinstance(reply, wire.Failure) and self._replay and self._replay.rewound:
            self._state.say(reply.message)
            self._go_live()
        else:
            self._on_playing(expect(wire.Playing, reply))

    def _on_backlog(self, reply: wire.History, now: float) -> None:
        self._state.list_backlog(reply.cues, reply.more)
        self._listed = True

    def _on_filling(self, through: int, reply: wire.History, now: float) -> None:
        self._state.history.fill(reply.cues, reply.more, through)

    def _on_older(self, before: int | None, reply: wire.History, now: float) -> None:
        if before == self._state.history.oldest:  # or it would leave a hole
            self._state.list_older(reply.cues, reply.more)

    def _on_missed(self, reply: wire.History, now: float) -> None:
        """Of too many, the newest are performed, and the rest reach the history after them."""
        if reply.more and reply.cues:
            self._state.history.holed_until = reply.cues[0].entry
        for cue in [cue for cue in reply.cues if cue.position > self._through]:
            if self._latest is not None:
                self._receive(cue, self._latest.time, now)
        self._through = max(self._through, reply.last_cue)

    def _switch_to_next(self, status: wire.Status, now: float) -> None:
        self._state.panels.status = status
        names = sorted(golem.name for golem in status.golems)
        for name in ([name for name in names if name > (self._golem or "")] or names)[:1]:
            self.watch(name)

    def _connection(self, now: float) -> Connection:
        if self._run is None or self._pulse is None:
            return self._presence.absence(self._channel.refusal, now)
        if not self._pulse.paces:
            return Connection("lost", why=_TOO_OLD)
        seen = self._state.snapshot
        has_no_present = seen.playback and seen.playback.now is None if seen else self._replay
        recording = self._pulse.recording or bool(has_no_present)
        return Connection("up", recording=recording, waiting_for=self._golem)
