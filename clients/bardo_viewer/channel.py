"""A viewer's two sockets to its daemon. Nothing here waits."""

from collections.abc import Iterator

import zmq

from bardo_proto import sockets, wire
from bardo_proto.home import Address


class Channel:
    def __init__(self, address: Address) -> None:
        context: sockets.Context = zmq.Context.instance()
        self._feed = sockets.connect(context, zmq.SUB, address, "feed")
        self._queries = sockets.connect(context, zmq.DEALER, address, "query")
        # Why the daemon will not talk to us, where more is known than that it does not answer.
        self.refusal: str | None = None

    def subscribe(self, topic: bytes) -> None:
        self._feed.subscribe(topic)

    def unsubscribe(self, topic: bytes) -> None:
        self._feed.unsubscribe(topic)

    def send(self, query: wire.AnyQuery) -> None:
        if self._queries.poll(0, zmq.POLLOUT):
            self._queries.send(wire.pack(query))

    def replies(self) -> Iterator[wire.AnyReply]:
        return (wire.read_reply(body) for *_, body in sockets.drain(self._queries, 16))

    def feed(self) -> Iterator[wire.FeedMessage]:
        return (wire.read_feed(body) for _, body in sockets.drain(self._feed, 2000))

    def close(self) -> None:
        self._feed.close()
        self._queries.close()
