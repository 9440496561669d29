"""A viewer's way to its daemon. Nothing here waits."""

from collections.abc import Iterator

import zmq

from bardo_proto import sockets, wire
from bardo_proto.home import Address
from bardo_viewer.remote_line import RemoteLine


class Channel:
    def __init__(self, address: Address) -> None:
        self._line = RemoteLine(address) if address.tcp else _LocalLine(address)

    @property
    def refusal(self) -> str | None:
        """Why the daemon will not talk to us, where more is known than that it does not answer."""
        return self._line.refusal

    def subscribe(self, topic: bytes) -> None:
        self._line.subscribe(topic)

    def unsubscribe(self, topic: bytes) -> None:
        self._line.unsubscribe(topic)

    def send(self, query: wire.AnyQuery) -> None:
        self._line.send(wire.pack(query))

    def replies(self) -> Iterator[wire.AnyReply]:
        return self._line.replies()

    def feed(self) -> Iterator[wire.FeedMessage]:
        return map(wire.read_feed, self._line.feed())

    def close(self) -> None:
        self._line.close()


class _LocalLine:
    refusal = None

    def __init__(self, address: Address) -> None:
        context: sockets.Context = zmq.Context.instance()
        self._feed = sockets.connect(context, zmq.SUB, address, "feed")
        self._queries = sockets.connect(context, zmq.DEALER, address, "query")
        self.subscribe, self.unsubscribe = self._feed.subscribe, self._feed.unsubscribe

    def send(self, message: bytes) -> None:
        if self._queries.poll(0, zmq.POLLOUT):
            self._queries.send(message)

    def replies(self) -> Iterator[wire.AnyReply]:
        return (wire.read_reply(body) for *_, body in sockets.drain(self._queries, 16))

    def feed(self) -> Iterator[bytes]:
        return (body for _, body in sockets.drain(self._feed, 2000))

    def close(self) -> None:
        self._feed.close()
        self._queries.close()
