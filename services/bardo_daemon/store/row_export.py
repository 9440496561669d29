"""Whole rows as JSON Lines: what `export --envelope` writes, and what opens again exactly."""

import re
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from bardo_proto.errors import BardoError, Refused
from bardo_proto.text import golem_name
from bardo_proto.wire import BaseState, Bookmark, Item, Row, SourceKind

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
    history: str = "[]"
    until: _Time | None = None


class _BookmarkLine(_Line, tag="bookmark/1"):
    note: str


_read = msgspec.json.Decoder(_RowLine | _BaseLine | _BookmarkLine).decode
_VERSION = 1
# The tag comes first, unless a tool has sorted the keys.
_TAG = re.compile(
    rb'\{\s*(?:"arrival"\s*:[^,]*,\s*)?"bardo"\s*:\s*"((?:row|base|bookmark)/(\d{1,9}))"'
)


class TooNew(BardoError):
    """An envelope is of a later version, so nothing that follows it can be trusted either."""


def write(item: Item) -> bytes:
    where = (item.golem, item.position, item.time)
    if isinstance(item, BaseState):
        texts = item.state.decode(), item.history.decode()
        return msgspec.json.encode(_BaseLine(*where, item.version, *texts, item.until))
    if isinstance(item, Bookmark):
        return msgspec.json.encode(_BookmarkLine(*where, item.note))
    origin = (item.arrival, item.source_kind, item.source)
    return msgspec.json.encode(_RowLine(*where, *origin, item.raw.decode()))


def is_envelope(raw: bytes) -> bool:
    return _TAG.match(raw) is not None


def read(raw: bytes) -> Item:
    if (tag := _TAG.match(raw)) and int(tag[2]) > _VERSION:
        raise TooNew(
            f"envelope format {tag[1].decode()}, and this Bardo reads up to {_VERSION}: "
            "upgrade Bardo"
        )
    try:
        line = _read(raw)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refused(f"not a row that this version can read: {error}") from None
    golem = golem_name(line.golem)
    if isinstance(line, _BaseLine):
        texts = line.state.encode(), line.history.encode()
        return BaseState(golem, line.position, line.time, line.version, *texts, line.until)
    if isinstance(line, _BookmarkLine):
        return Bookmark(golem, line.position, line.time, line.note)
    origin = (line.arrival, line.source_kind, line.source)
    return Row(line.position, golem, line.time, *origin, line.raw.encode())
