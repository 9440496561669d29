"""What a sound record of each lasting table looks like."""

from collections.abc import Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from bardo_daemon.store import world_checkpoints
from bardo_daemon.store.base_state import STATE_VERSION, history_of, thaw
from bardo_proto.errors import BardoError
from bardo_proto.events.parse import parse
from bardo_proto.wire import BaseState, SourceKind

_Id = Annotated[int, Meta(ge=1, le=2**63 - 1)]
_Position = Annotated[int, Meta(ge=0, le=2**63 - 1)]
_Time = Annotated[float, Meta(ge=0, le=1e11)]


class _Record(Struct, array_like=True, forbid_unknown_fields=True):
    pass


class _Golem(_Record):
    id: _Id
    name: str
    delay: float | None


class _Source(_Record):
    id: _Id
    kind: SourceKind
    name: str
    watermark: int
    refused: int
    dropped: int
    late: int = 0
    missing: int = 0
    cursor: str | None = None
    recovered: int = 0


class _Row(_Record):
    position: _Id
    golem: _Id
    time: _Time
    arrival: _Time
    source: _Id
    raw: bytes

    def __post_init__(self) -> None:
        parse(self.raw)


class _Key(_Record):
    kind: SourceKind
    key: str
    position: _Position


class _Base(_Record):
    golem: _Id
    position: _Position
    time: _Time
    version: int
    state: bytes
    history: bytes = b"[]"
    until: _Time | None = None

    def __post_init__(self) -> None:
        base = BaseState("a Golem", *msgspec.structs.astuple(self)[1:])
        if self.version <= STATE_VERSION:  # a newer one is not damaged, and says so when opened
            history_of(base)
            if thaw(base).position != self.position:
                raise ValueError("its state is that of another position")


class _Bookmark(_Record):
    golem: _Id
    position: _Position
    time: _Time
    note: str


class _World(_Record):
    id: _Id
    position: _Position
    version: int
    state: bytes

    def __post_init__(self) -> None:
        if self.version <= world_checkpoints.VERSION:
            world_checkpoints.read_base(self.version, self.state)


TABLES: dict[str, type[_Record]] = {
    "golems": _Golem,
    "sources": _Source,
    "base_states": _Base,
    "bookmarks": _Bookmark,
    "world_base": _World,
    "seen_keys": _Key,
    "rows": _Row,
}


def checked_record(table: str, values: Sequence[Any]) -> tuple[Any, ...] | None:
    """Give the record in the newest format, or None if it cannot be one of this table's."""
    try:
        record = msgspec.convert(values, TABLES[table], builtin_types=[bytes])
    except (msgspec.ValidationError, BardoError):
        return None
    return msgspec.structs.astuple(record)
