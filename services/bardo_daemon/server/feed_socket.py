"""Publishing frames, cues and the pulse, each only while someone subscribes."""

from bardo_daemon.common.bug_reports import report_fault
from bardo_daemon.golem.snapshot_sampling import sample
from bardo_daemon.ingest.recorder import Announcement
from bardo_daemon.queries.handler import QueryHandler
from bardo_proto import wire
from bardo_proto.transport import sockets
from bardo_proto.wire import FRAME_S

# After a pause of the whole process, a playback goes on from where it was.
_LONGEST_STEP_S = 0.5


class FeedSocket:
    """This publishes frames, cues and the pulse.

    A subscriber that does not read loses only its own.
    """

    def __init__(self, socket: sockets.Socket, queries: QueryHandler) -> None:
        self._socket = socket
        self._queries = queries
        self._topics: set[bytes] = set()
        self._watched: list[str] = []
        self._frame_due = self._pulse_due = self._framed_at = 0.0

    @property
    def due(self) -> float:
        return min(self._frame_due, self._pulse_due) if self._watched else self._pulse_due

    def watched_live(self) -> list[str]:
        return [s.removeprefix("live/") for s in self._watched if s.startswith("live/")]

    def read_subscriptions(self) -> None:
        for message, *_ in sockets.drain(self._socket, 1000):
            if message[:1] == b"\x01":
                self._topics.add(message[1:])
                if message[1:] == wire.PULSE_TOPIC:
                    self.pulse()
            else:
                self._topics.discard(message[1:])
        self._watched = [
            topic.decode(errors="replace").removeprefix("frame/").removesuffix("\n")
            for topic in self._topics
            if topic.startswith(b"frame/")
        ]

    def pulse(self) -> None:
        if self._topics:
            self._send(wire.PULSE_TOPIC, self._queries.pulse())

    def alert(self, golem: str, rule: str, when: str, text: str) -> None:
        self._send(wire.ALERT_TOPIC, wire.Alert(self._queries.run, golem, rule, when, text))

    def announce_live(self, cues: list[Announcement]) -> None:
        for cue in cues if self._topics else ():
            self._announce(wire.live_stream(cue.golem), self._queries.now(cue.golem), cue)

    def publish_due(self, now: float) -> None:
        if now >= self._frame_due:
            # Late frames are dropped, never caught up with.
            on_time = now - self._frame_due < FRAME_S
            self._frame_due = (self._frame_due if on_time else now) + FRAME_S
            elapsed_s = min(now - self._framed_at, _LONGEST_STEP_S)
            self._framed_at = now
            for stream in self._watched:
                try:
                    self._frame(stream, elapsed_s)
                except Exception:  # other streams go on
                    report_fault("making a frame")
        if now >= self._pulse_due:
            self._pulse_due = now + wire.PULSE_EVERY_S
            self.pulse()
            self._queries.playbacks.close_abandoned(self._watched, now)

    def _frame(self, stream: str, elapsed_s: float) -> None:
        queries = self._queries
        if player := queries.player(stream):
            for cue in player.advance(elapsed_s, queries.edge(player.golem)):
                self._announce(stream, player.time, cue)
            player.keep_signals_up(queries.deriver, self._framed_at)
            snapshot = queries.snapshot_of(stream, player)
        elif state := queries.archive.heads.get(stream.removeprefix("live/")):
            snapshot = sample(state, queries.now(state.golem), queries.silence_s)
        else:
            return
        self._send(wire.topic("frame", stream), wire.Frame(queries.run, stream, snapshot))

    def _announce(self, stream: str, now: float, cue: Announcement) -> None:
        self._send(
            wire.topic("cue", stream),
            wire.Cued(self._queries.run, stream, cue.previous, now, cue.cue),
        )

    def _send(self, topic: bytes, message: wire.Message) -> None:
        self._socket.send_multipart([topic, wire.pack(message)])
