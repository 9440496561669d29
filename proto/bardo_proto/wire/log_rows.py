"""What a log holds, as it travels."""

from msgspec import Struct

from bardo_proto.wire.base import SourceKind


class Row(Struct, gc=False):
    """A row is one event as the log holds it."""

    position: int
    golem: str
    time: float
    arrival: float
    source_kind: SourceKind
    source: str
    raw: bytes


class BaseState(Struct):
    """A base state is the state with which a Golem's log opens, where earlier rows are gone."""

    golem: str
    position: int
    time: float
    version: int
    state: bytes
    # The last cues before `time`, as a JSON list: the picture shows them, so a clip needs them.
    history: bytes = b"[]"
    # Where a clip ends, which may be after its last row.
    until: float | None = None


class Bookmark(Struct):
    """A bookmark is a note on the event at `position`, made while the body showed `time`."""

    golem: str
    position: int
    time: float
    note: str


# All that a log holds, besides its caches and its counts.
Item = BaseState | Row | Bookmark
