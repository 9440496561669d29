"""One socket to a daemon on another machine, rebuilt whenever it falls silent."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future

import zmq

from bardo_proto import wire
from bardo_proto.errors import BardoError, DaemonAbsent
from bardo_proto.transport import sockets
from bardo_proto.transport.home import Address
from bardo_proto.wire.tcp_messages import FRAME_PREFIX, SUBSCRIBE_EVERY_S, Subscribe, dismissal_in

# A broken network says nothing, and ZeroMQ would wait on it for ever.
SILENT_AFTER_S = 6 * wire.PULSE_EVERY_S
DIAL_AGAIN_S = 1.0
_MAX_WAITING = 2000


class RemoteConnection:
    """This dials a daemon over TCP on a thread, since that waits. Nothing else does."""

    def __init__(
        self,
        address: Address,
        clock: Callable[[], float] = time.monotonic,
        silent_after_s: float = SILENT_AFTER_S,
    ) -> None:
        # Why the daemon will not talk to us, and why the last dialling found none.
        self.refusal: str | None = None
        self.absence: str | None = None
        self._address = address
        self._clock = clock
        self._silent_after_s = silent_after_s
        self._topics: list[bytes] = []
        self._replies: deque[bytes] = deque(maxlen=_MAX_WAITING)
        self._feed: deque[list[bytes]] = deque(maxlen=_MAX_WAITING)
        self._socket: sockets.Socket | None = None
        self._dialling: Future[sockets.Socket] | None = None
        self._dial_at = self._subscribe_at = self._heard_at = -math.inf
        self._frames_read = 0

    @property
    def watched(self) -> list[sockets.Socket]:
        """This is the socket to wait on."""
        return [] if self._socket is None else [self._socket]

    def subscribe(self, topic: bytes) -> None:
        self._topics.append(topic)
        self._send_subscription()

    def unsubscribe(self, topic: bytes) -> None:
        if topic in self._topics:
            self._topics.remove(topic)
            self._send_subscription()

    def send(self, message: bytes) -> bool:
        if self._socket is None:
            return False
        try:
            self._socket.send(message, zmq.NOBLOCK)
        except zmq.Again:
            return False
        return True

    def replies(self) -> Iterator[bytes]:
        self._step()
        while self._replies:
            yield self._replies.popleft()

    def feed(self) -> Iterator[list[bytes]]:
        self._step()
        while self._feed:
            yield self._feed.popleft()

    def close(self) -> None:
        self._hang_up(dial_at=math.inf)
        if self._dialling:
            self._dialling.add_done_callback(_close_unwanted)
            self._dialling = None

    def _step(self) -> None:
        now = self._clock()
        if self._socket is None:
            self._dial(now)
        if self._socket is None:
            return
        for *topic, body in sockets.drain(self._socket, _MAX_WAITING):
            self._heard_at = now
            if topic:
                self.refusal = None
                self._frames_read += topic[0].startswith(FRAME_PREFIX)
                self._feed.append([topic[0], body])
            elif why := dismissal_in(body):
                self.refusal = why
                self._hang_up(now + DIAL_AGAIN_S)
                return
            else:
                self._replies.append(body)
        if now - self._heard_at > self._silent_after_s:
            self._hang_up(now)
        elif now >= self._subscribe_at:
            self._send_subscription()

    def _send_subscription(self) -> None:
        if self.send(wire.pack(Subscribe(self._topics, self._frames_read))):
            self._frames_read, self._subscribe_at = 0, self._clock() + SUBSCRIBE_EVERY_S

    def _dial(self, now: float) -> None:
        if self._dialling is None:
            if now >= self._dial_at:
                self._dialling = _dial_in_background(self._address)
        elif self._dialling.done():
            dialled = self._dialling
            self._dialling = None
            self._heard_at = now
            self._dial_at = now + DIAL_AGAIN_S
            try:
                self._socket = dialled.result()
                self.absence = None
            except (DaemonAbsent, OSError, zmq.ZMQError) as error:
                self.refusal = None
                self.absence = str(error)
            except BardoError as error:
                self.refusal = str(error)

    def _hang_up(self, dial_at: float) -> None:
        if self._socket is not None:
            self._socket.close()
        self._socket = None
        self._dial_at = dial_at
        self._frames_read = 0


def _dial_in_background(address: Address) -> Future[sockets.Socket]:
    dialled: Future[sockets.Socket] = Future()

    def dial() -> None:
        try:
            dialled.set_result(sockets.connect(zmq.Context.instance(), zmq.DEALER, address, "feed"))
        except Exception as error:
            dialled.set_exception(error)

    # Not an executor's thread: those are joined at exit, and `q` must not wait for a resolver.
    threading.Thread(target=dial, name="bardo-dial", daemon=True).start()
    return dialled


def _close_unwanted(dialled: Future[sockets.Socket]) -> None:
    if dialled.exception() is None:
        dialled.result().close()
