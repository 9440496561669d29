"""What every message shares, and the limits."""

from typing import Literal

from msgspec import Struct

VERSION = 1
DEFAULT_GOLEM = "golem"
MAX_BATCH_EVENTS = 2000
MAX_BATCH_BYTES = 2 << 20
MAX_PAGE = 2000
PULSE_EVERY_S = 0.5
FRAME_S = 1 / 60
LATEST_TIME = 1e11

SourceKind = Literal["emitter", "file", "runtime", "trace", "nats", "derived"]


class Message(Struct, kw_only=True, tag_field="m"):
    """Every message names its kind and the protocol's version."""

    v: int = VERSION


class Query(Message, kw_only=True):
    """Every query has an id, which its reply repeats."""

    id: int = 0


class Reply(Message, kw_only=True):
    """Every reply has the id of its query."""

    id: int = 0
