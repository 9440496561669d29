"""What TCP adds to the wire messages. docs/remote.md is the contract."""

from typing import Annotated

from msgspec import Meta

from bardo_proto import wire

# A viewer repeats its subscription this often, which shows that it lives and keeps up.
SUBSCRIBE_EVERY_S = 0.1
FRAME_PREFIX = b"frame/"

_Topic = Annotated[bytes, Meta(max_length=1024)]


class Subscribe(wire.Message, tag="subscribe"):
    """All the topics that a viewer wants, and how many frames it has read since it last said."""

    topics: Annotated[list[_Topic], Meta(max_length=64)]
    frames: Annotated[int, Meta(ge=0)] = 0


read_subscribe = wire.Reader[Subscribe](Subscribe)


def dismissal(reply: wire.AnyReply) -> str | None:
    """A failure that answers no question says why the connection is not served."""
    return reply.message if isinstance(reply, wire.Failure) and reply.id == 0 else None
