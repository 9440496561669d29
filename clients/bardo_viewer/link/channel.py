"""A viewer's way to its daemon. Nothing here waits."""

from collections.abc import Iterator

from bardo_proto import wire
from bardo_proto.transport.connections import open_line
from bardo_proto.transport.home import Address
from bardo_proto.transport.sockets import Socket


class Channel:
    """A channel carries a viewer's subscriptions and queries to its daemon, and never waits."""

    def __init__(self, address: Address) -> None:
        self._line = open_line(address)

    @property
    def refusal(self) -> str | None:
        """This says why the daemon will not talk to us, where more is known than that it does not
        answer.
        """
        return self._line.refusal

    @property
    def sockets(self) -> list[Socket]:
        return self._line.watched

    def subscribe(self, topic: bytes) -> None:
        self._line.subscribe(topic)

    def unsubscribe(self, topic: bytes) -> None:
        self._line.unsubscribe(topic)

    def send(self, query: wire.AnyQuery) -> None:
        self._line.send(wire.pack(query))

    def replies(self) -> Iterator[wire.AnyReply]:
        """A relay's word that its daemon is away is no reply: the pulse tells of that."""
        replies = map(wire.read_reply, self._line.replies())
        return (one for one in replies if not (isinstance(one, wire.Failure) and one.absent))

    def feed(self) -> Iterator[wire.FeedMessage]:
        return (wire.read_feed(body) for _, body in self._line.feed())

    def close(self) -> None:
        self._line.close()
