"""Where a producer sends its events: to a daemon, or to a fleet's stream."""

import importlib
import os
from collections.abc import Callable

from bardo_proto.backlog import Backlog
from bardo_proto.home import NATS_SCHEMES, Address
from bardo_proto.jetstream.address import NatsAddress
from bardo_proto.outbox import Outbox
from bardo_proto.wire import SourceKind

Destination = Address | NatsAddress


def destination(text: str | os.PathLike[str] | None) -> Destination:
    if not (isinstance(text, str) and text.lower().startswith(NATS_SCHEMES)):
        return Address.parse(text)
    # Without the extra this raises, which is better now than once the agent runs.
    importlib.import_module("bardo_proto.jetstream.publisher")
    return NatsAddress.parse(text)


def open_outbox(
    address: Destination,
    golem: str | None,
    max_events: int,
    max_bytes: int,
    on_refused: Callable[[int, str], None] | None = None,
    relayed: bool = False,
    origin: tuple[SourceKind, str] | None = None,
) -> Backlog:
    if isinstance(address, Address):
        return Outbox(address, golem, max_events, max_bytes, on_refused, relayed, origin)
    from bardo_proto.jetstream.publisher import Publisher

    return Publisher(address, golem, max_events, max_bytes, on_refused)
