"""Publishing frames, cues and the pulse, each only while someone subscribes."""

from bardo_daemon.common.bug_reports import report_fault
from bardo_daemon.ingest.recorder import Announcement
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.server.watched_stream import WatchedStream
from bardo_proto import wire
from bardo_proto.transport import sockets


class FeedSocket:
    """This publishes frames, cues and the pulse.

    A subscriber that does not read loses only its own.
    """

    def __init__(self, socket: sockets.Socket, queries: QueryHandler) -> None:
        self._socket = socket
        self._queries = queries
        self._topics: set[bytes] = set()
        self._watched: dict[str, WatchedStream] = {}
        self._pulse_due = 0.0

    def next_due(self) -> float:
        """Call after anything that may have stored a row or steered a playback."""
        for stream in self._watched.values():
            stream.notice_changes()
        return min([self._pulse_due, *(stream.due for stream in self._watched.values())])

    @property
    def is_watched(self) -> bool:
        return bool(self._watched)

    def watched_live(self) -> list[str]:
        return [s.removeprefix("live/") for s in self._watched if s.startswith("live/")]

    def read_subscriptions(self) -> None:
        joined = []
        for message, *_ in sockets.drain(self._socket, 1000):
            if message[:1] == b"\x01":
                self._topics.add(message[1:])
                joined.append(message[1:])
                if message[1:] == wire.PULSE_TOPIC:
                    self.pulse()
            else:
                self._topics.discard(message[1:])
        asked: dict[str, dict[bytes, int]] = {}
        for topic in self._topics:
            if topic.startswith(b"frame/"):
                name, per_s = wire.pace_of(topic)
                asked.setdefault(name, {})[topic.removesuffix(b"\n") + b"\n"] = per_s
        self._watched = {n: self._watched.get(n) or WatchedStream(n, self._queries) for n in asked}
        for name, stream in self._watched.items():
            stream.ask_for(asked[name])
            for topic in joined:
                stream.hurry(topic)

    def pulse(self) -> None:
        if self._topics:
            self._send(wire.PULSE_TOPIC, self._queries.pulse())

    def alert(self, golem: str, rule: str, when: str, text: str) -> None:
        self._send(wire.ALERT_TOPIC, wire.Alert(self._queries.run, golem, rule, when, text))

    def announce_live(self, cues: list[Announcement]) -> None:
        for cue in cues if self._topics else ():
            self._announce(wire.live_stream(cue.golem), self._queries.now(cue.golem), cue)

    def publish_due(self, now: float) -> None:
        for stream in self._watched.values():
            try:
                if now >= stream.due:
                    self._publish(stream, now)
            except Exception:  # other streams go on
                report_fault("making a frame")
                stream.put_off(now)
        if now >= self._pulse_due:
            self._pulse_due = now + wire.PULSE_EVERY_S
            self.pulse()
            self._queries.playbacks.close_abandoned([*self._watched], now)

    def _publish(self, stream: WatchedStream, now: float) -> None:
        for time, cue in stream.advance(now):
            self._announce(stream.name, time, cue)
        if due := stream.frame(now):
            topics, snapshot = due
            packed = wire.pack(wire.Frame(self._queries.run, stream.name, snapshot))
            for topic in topics:
                self._socket.send_multipart([topic, packed])

    def _announce(self, stream: str, now: float, cue: Announcement) -> None:
        self._send(
            wire.topic("cue", stream),
            wire.Cued(self._queries.run, stream, cue.previous, now, cue.cue),
        )

    def _send(self, topic: bytes, message: wire.Message) -> None:
        self._socket.send_multipart([topic, wire.pack(message)])
