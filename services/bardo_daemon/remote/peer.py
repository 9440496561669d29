"""One remote connection, and the local sockets that stand in for it."""

from collections import deque

import zmq

from bardo_proto.transport import sockets
from bardo_proto.transport.home import Address, SocketName
from bardo_proto.wire.tcp_messages import FRAME_PREFIX, Subscribe

# For each stream: enough for 60 a second over a round trip of 600 ms.
MAX_UNREAD_FRAMES = 45
MAX_UNANSWERED = 8
_MAX_BULKY_WAITING = 4
_BULKY_BYTES = 64 << 10


class Peer:
    """A peer is one remote connection. To the daemon it is a local client that always reads."""

    def __init__(
        self, router: sockets.Socket, daemon: Address, route: bytes, key: str, descriptor: int
    ) -> None:
        self.route = route
        self.key = key
        self.descriptor = descriptor
        self.heard_at = 0.0
        self.topics: list[bytes] = []
        self.relays: dict[SocketName, sockets.Socket] = {}
        self._router = router
        self._daemon = daemon
        self._unread_frames = self._unanswered = 0
        self._bulky: deque[zmq.MessageTracker] = deque()

    @property
    def is_behind(self) -> bool:
        """This says whether large messages wait for it.

        ZeroMQ bounds only their number, not their bytes.
        """
        while self._bulky and self._bulky[0].done:
            self._bulky.popleft()
        return bool(self._bulky)

    def subscribe(self, wanted: Subscribe) -> None:
        self._unread_frames = max(0, self._unread_frames - wanted.frames)
        before = self.topics
        self.topics = list(dict.fromkeys(wanted.topics))
        for topic in before:
            if topic not in self.topics:
                self._relay("feed").unsubscribe(topic)
        for topic in self.topics:
            if topic not in before:
                self._relay("feed").subscribe(topic)

    def pass_in(self, name: SocketName, message: bytes) -> bool:
        """Give False if too much is on its way already."""
        if self._unanswered >= MAX_UNANSWERED or self._is_clogged():
            return False
        self._relay(name).send(message, zmq.NOBLOCK)
        self._unanswered += 1
        return True

    def pass_out(self, name: SocketName) -> None:
        messages = list(sockets.drain(self.relays[name], 256))
        if name != "feed":
            self._unanswered -= len(messages)
            for parts in messages:
                self._send(parts)
            return
        # Frames are dropped here, while they are new: a queue would keep the old ones.
        newest = {parts[0]: parts for parts in messages if parts[0].startswith(FRAME_PREFIX)}
        streams = max(1, sum(topic.startswith(FRAME_PREFIX) for topic in self.topics))
        for parts in messages:
            if parts[0] not in newest:
                if not self._is_clogged():
                    self._send(parts)
            elif parts is newest[parts[0]] and self._unread_frames < MAX_UNREAD_FRAMES * streams:
                self._unread_frames += not self._is_clogged() and self._send(parts)

    def close(self) -> None:
        for relay in self.relays.values():
            relay.close()
        self.relays.clear()

    def _is_clogged(self) -> bool:
        return self.is_behind and len(self._bulky) >= _MAX_BULKY_WAITING

    def _relay(self, name: SocketName) -> sockets.Socket:
        if name not in self.relays:
            kind = zmq.SUB if name == "feed" else zmq.DEALER
            self.relays[name] = sockets.connect(self._router.context, kind, self._daemon, name)
        return self.relays[name]

    def _send(self, parts: list[bytes]) -> bool:
        if len(parts[-1]) < _BULKY_BYTES:
            return send_to(self._router, self.route, *parts)
        body = zmq.Frame(parts[-1], track=True, copy=False)
        if sent := send_to(self._router, self.route, *parts[:-1], body):
            assert body.tracker
            self._bulky.append(body.tracker)
        return sent


def send_to(router: sockets.Socket, route: bytes, *parts: bytes | zmq.Frame) -> bool:
    """Give False if the peer has gone, or its queue is full."""
    try:
        router.send_multipart([route, *parts], zmq.NOBLOCK)
    except zmq.ZMQError as error:
        if error.errno not in (zmq.EAGAIN, zmq.EHOSTUNREACH):
            raise
        return False
    return True
