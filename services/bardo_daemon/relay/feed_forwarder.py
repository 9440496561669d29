"""The relay's one subscription to its daemon, and whether that daemon is there."""

from collections.abc import Iterator

from bardo_proto import wire
from bardo_proto.transport.connections import Line, open_line
from bardo_proto.transport.home import Address
from bardo_proto.transport.remote_connection import SILENT_AFTER_S
from bardo_proto.wire.tcp_messages import MAX_TOPIC_BYTES, MAX_TOPICS

MAX_LINES = 8
_OWN_TOPICS = (wire.PULSE_TOPIC, wire.ADRIFT_TOPIC)
# A stream has its cues, and its frames at each rate.
_TOPICS_OF_A_STREAM = 2 + len(wire.FRAME_RATES)
STREAMS_PER_LINE = (MAX_TOPICS - len(_OWN_TOPICS)) // _TOPICS_OF_A_STREAM


class FeedForwarder:
    """The forwarder subscribes for its viewers, on as many connections as their topics need."""

    def __init__(self, daemon: Address, now: float) -> None:
        self.run: str | None = None
        self._daemon = daemon
        self._heard_at = now
        self._passed_on: tuple[str, float] | None = None
        self._streams: dict[Line, dict[bytes, set[bytes]]] = {}
        self._waiting: list[bytes] = []
        self._first = self._open()

    @property
    def lines(self) -> list[Line]:
        return list(self._streams)

    def trouble(self, now: float) -> str | None:
        """Say why the daemon is not heard."""
        if why := self._first.refusal:
            return f"the relay is refused by its daemon: {why}"
        if now - self._heard_at <= SILENT_AFTER_S:
            return None
        if self._passed_on and now - self._passed_on[1] <= SILENT_AFTER_S:
            return self._passed_on[0]
        why = self._first.absence or f"no answer from {self._daemon}"
        return f"the relay cannot reach its daemon: {why}"

    def greet(self) -> None:
        """A daemon answers a new subscription with a pulse. A kept one might be a dead daemon's."""
        self._first.unsubscribe(wire.PULSE_TOPIC)
        self._first.subscribe(wire.PULSE_TOPIC)

    def subscribe(self, topic: bytes) -> None:
        if topic in _OWN_TOPICS or len(topic) > MAX_TOPIC_BYTES or topic in self._waiting:
            return
        if (line := self._line_for(stream := _stream_of(topic))) is None:
            self._waiting.append(topic)
        elif topic not in (topics := self._streams[line].setdefault(stream, set())):
            topics.add(topic)
            line.subscribe(topic)

    def unsubscribe(self, topic: bytes) -> None:
        stream = _stream_of(topic)
        for line, streams in list(self._streams.items()):
            if topic in streams.get(stream, ()):
                line.unsubscribe(topic)
                streams[stream].remove(topic)
                if not streams[stream]:
                    del streams[stream]
                if not streams and line is not self._first:
                    del self._streams[line]
                    line.close()
        waiting = self._waiting
        self._waiting = []
        for other in waiting:
            if other != topic:
                self.subscribe(other)

    def read(self, now: float) -> Iterator[list[bytes]]:
        for line in self._streams:
            for topic, body in line.feed():
                if topic not in _OWN_TOPICS:
                    yield [topic, body]
                elif line is not self._first:  # its pulses only keep it open
                    continue
                elif isinstance(message := wire.read_feed(body), wire.Pulse):
                    self.run = message.run
                    self._heard_at = now
                    self._passed_on = None
                    yield [topic, body]
                elif isinstance(message, wire.Adrift):  # of a relay further up
                    self._passed_on = message.why, now

    def close(self) -> None:
        for line in self._streams:
            line.close()

    def _line_for(self, stream: bytes) -> Line | None:
        """A stream's cues and frames share a line, and so keep their order."""
        lines = [line for line, streams in self._streams.items() if stream in streams]
        lines += [line for line, held in self._streams.items() if len(held) < STREAMS_PER_LINE]
        return lines[0] if lines else self._open() if len(self._streams) < MAX_LINES else None

    def _open(self) -> Line:
        line = open_line(self._daemon)
        self._streams[line] = {}
        for topic in _OWN_TOPICS:
            line.subscribe(topic)
        return line


def _stream_of(topic: bytes) -> bytes:
    """Any other topic counts as a stream of its own."""
    if topic.startswith(b"frame/"):
        return wire.topic("cue", wire.pace_of(topic)[0])
    return topic
