"""Whole rows as JSON Lines: what `export --envelope` writes, and what opens again exactly."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from bardo_proto.errors import Refused
from bardo_proto.events.decode import golem_name
from bardo_proto.wire import BaseState, Row, SourceKind

_Position = Annotated[int, Meta(ge=0, le=2**62)]
_Time = Annotated[float, Meta(ge=0, le=1e11)]


class _Line(Struct, tag_field="bardo"):
    golem: str
    position: _Position
    time: _Time


class _RowLine(_Line, tag="row/1"):
    arrival: _Time
    source_kind: SourceKind
    source: str
    raw: str


class _BaseLine(_Line, tag="base/1"):
    version: int
    state: str


_read = msgspec.json.Decoder(_RowLine | _BaseLine).decode


def write(item: Row | BaseState) -> bytes:
    where = (item.golem, item.position, item.time)
    if isinstance(item, BaseState):
        return msgspec.json.encode(_BaseLine(*where, item.version, item.state.decode()))
    origin = (item.arrival, item.source_kind, item.source)
    return msgspec.json.encode(_RowLine(*where, *origin, item.raw.decode()))


def is_envelope(raw: bytes) -> bool:
    return raw.startswith((b'{"bardo":"row/', b'{"bardo":"base/', b'{"bardo": "row/'))


def read(raw: bytes) -> Row | BaseState:
    try:
        line = _read(raw)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refused(f"not a row that this version can read: {error}") from None
    golem = golem_name(line.golem)
    if isinstance(line, _BaseLine):
        return BaseState(golem, line.position, line.time, line.version, line.state.encode())
    origin = (line.arrival, line.source_kind, line.source)
    return Row(line.position, golem, line.time, *origin, line.raw.encode())
