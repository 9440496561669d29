"""What TCP adds to the wire messages. docs/protocol.md is the contract."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from bardo_proto import wire

# A viewer repeats its subscription this often, which shows that it lives and keeps up.
SUBSCRIBE_EVERY_S = 0.1
FRAME_PREFIX = b"frame/"
MAX_TOPICS = 256
MAX_TOPIC_BYTES = 1024

_Topic = Annotated[bytes, Meta(max_length=MAX_TOPIC_BYTES)]


class Subscribe(wire.Message, tag="subscribe"):
    """This lists all the topics that a viewer wants, and how many frames it has read since."""

    topics: Annotated[list[_Topic], Meta(max_length=MAX_TOPICS)]
    frames: Annotated[int, Meta(ge=0)] = 0


class GetRights(wire.Query, tag="get_rights"):
    """This asks what our key may do."""


class Rights(wire.Reply, tag="rights"):
    """These are what a key may do."""

    name: str
    key: str
    may_emit: bool
    # From a relay: the address of its daemon.
    relay_of: str | None = None


class _Heading(Struct):
    id: int = 0


_read_heading = wire.Reader[Any](_Heading)
read_subscribe = wire.Reader[Subscribe](Subscribe)
read_rights = wire.Reader[Rights | wire.Failure](Rights | wire.Failure)


def only_views(deed: str, name: str, key: str) -> str:
    return (
        f"this key may view but not {deed}: on the daemon's machine, "
        f"run `bardo keys allow --emit {name} {key}`"
    )


def takes_no_events(relay_of: str) -> str:
    return f"a relay takes no events: send them to its daemon, at {relay_of}"


def dismissal_in(reply: bytes) -> str | None:
    return None if _read_heading(reply).id else dismissal(wire.read_reply(reply))


def dismissal(reply: wire.Reply) -> str | None:
    """A failure that answers no question says why the connection is not served."""
    return reply.message if isinstance(reply, wire.Failure) and reply.id == 0 else None
