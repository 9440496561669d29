"""A log's items with every match of some patterns replaced, wherever they hold it."""

import dataclasses
import json
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, cast

import msgspec
from msgspec.structs import replace

from bardo_daemon.common.credential_masking import is_named_secret
from bardo_daemon.golem.signal_values import FAMILIES, DerivedRow
from bardo_daemon.share.base_state_redaction import BaseStateRedactor
from bardo_daemon.share.log_range import LogRange
from bardo_daemon.share.patterns import Patterns, SecretMatch
from bardo_daemon.share.streamed_secrets import Found, find_in_streams
from bardo_daemon.store.history_reader import meaning_of
from bardo_proto import wire
from bardo_proto.errors import BardoError, Refused
from bardo_proto.events import Decoded, decode
from bardo_proto.events.registry import squash
from bardo_proto.events.timestamps import to_iso
from bardo_proto.model.signals import SIGNALS
from bardo_proto.text import golem_name

_Item = TypeVar("_Item", bound=wire.Item)
_MARGIN_S = 120.0
_TOKEN_KEYS = {"text", "content", "token"}
# A marker without these would not look unknown, but pleasant or as strong as its valence.
_TELLING_NUMBERS = {"valence", "strength"}


class _Number(str):
    """As it was written, so that it is matched and kept digit for digit."""


class _Object(list[tuple[str, Any]]):
    """With its repeated keys, whose earlier values a dict would hide."""


_parse = json.JSONDecoder(
    object_pairs_hook=_Object, parse_int=_Number, parse_float=_Number, parse_constant=_Number
).decode


class Redactor:
    """The redactor replaces secrets in a log's rows, bookmarks and base states."""

    def __init__(self, patterns: Patterns) -> None:
        self.patterns = patterns
        self.undated = 0
        self._streamed: Found = {}
        self._names: dict[str, str] = {}
        self.openings = BaseStateRedactor(self.patterns, self._streamed, self._name)

    def survey(self, cut: LogRange, read: Callable[[LogRange], Iterable[wire.Item]]) -> None:
        """Call first. A streamed secret may begin before the range, or end after it."""
        onward = dataclasses.replace(cut, end=cut.end + _MARGIN_S)
        find_in_streams(read(onward), self.patterns, self._streamed, with_stubs=True)
        if math.isfinite(cut.start):
            edge = dataclasses.replace(cut, start=cut.start - _MARGIN_S, end=cut.start + _MARGIN_S)
            find_in_streams(read(edge), self.patterns, self._streamed, with_stubs=False)

    def redact(self, given: _Item) -> _Item:
        item: wire.Item = given
        if isinstance(item, wire.Row):
            item = replace(item, raw=self._raw(item), source=self._name(item.source))
        elif isinstance(item, wire.Bookmark):
            item = replace(item, note=self._text(item.note))
        else:
            item = self.openings.redact(item)
        return cast(_Item, replace(item, golem=self._name(item.golem)))

    def _text(self, text: str, streamed: Sequence[SecretMatch] = ()) -> str:
        found = [*streamed, *self.patterns.find(text)]
        return self.patterns.blot(text, found) if found else text

    def _name(self, name: str) -> str:
        if name not in self._names:
            found = self.patterns.find_folded(name) if "…" in name else self.patterns.find(name)
            new = golem_name(self.patterns.blot(name, found)) if found else name
            if new in self._names.values():  # as when a redacted clip is redacted again
                new = f"{new[:100]} ({len(self._names)})"
            self._names[name] = new
        return self._names[name]

    def _raw(self, row: wire.Row) -> bytes:
        if row.source_kind == "derived" and (own := _as_derived(row.raw)):
            return own
        if self._is_plainly_clean(row):
            return row.raw
        try:
            written = _parse(row.raw.decode().strip())
        except (ValueError, RecursionError):  # an envelope may hold any text as a row
            return self._text(row.raw.decode(errors="replace")).encode()
        blotted = self._value(written, self._streamed.get(row.position, ()))
        if blotted == written:
            return row.raw
        meant = meaning_of(row)
        raw = _bytes(blotted)
        if meant is None or meaning_of(replace(row, raw=raw)) == meant:
            return raw
        try:
            try:
                now = decode(raw)
                spared = _fields(meant)
            except Refused:
                raw = _bytes(_without_numbers(written, blotted))
                now = decode(raw)
                spared = _fields(meant) & _TELLING_NUMBERS
            if type(now.event) is not type(meant.event):
                raise Refused("its type would change")
            if lost := spared - _fields(now):
                raise Refused(f"it would lose `{min(lost)}`")
        except Refused as refusal:
            event = f"the event at {to_iso(row.time)} ({refusal})"
            raise BardoError(f"--redact would destroy {event}: narrow the pattern") from None
        self.undated += meant.time is not None and now.time is None
        return raw

    def _is_plainly_clean(self, row: wire.Row) -> bool:
        """With no escape to hide behind, a credential shows in the row's own text."""
        if self.patterns.hits or b"\\" in row.raw or row.position in self._streamed:
            return False
        return not self.patterns.find(row.raw.decode(errors="replace"))

    def _value(self, value: Any, streamed: Sequence[SecretMatch] = (), key: str = "") -> Any:
        if isinstance(value, _Object):
            return _Object((self._text(k), self._value(v, streamed, k)) for k, v in value)
        if isinstance(value, list):
            return [self._value(inner) for inner in value]
        if not isinstance(value, str):
            return value
        if self.patterns.with_credentials and is_named_secret(key, value):
            return self._text(value, [SecretMatch(0, len(value), None, value)])
        if streamed and squash(key) in _TOKEN_KEYS:
            return self._text(value, streamed)
        if "\\" in value and value.startswith(("{", "[", '"')):
            value = self._quoted_json(value)
        return self._text(value)

    def _quoted_json(self, text: str) -> str:
        """A tool's arguments are often JSON in a string, with escapes of their own."""
        try:
            written = _parse(text)
            return text if (blotted := self._value(written)) == written else _encode(blotted)
        except (ValueError, RecursionError):
            return text


def _as_derived(raw: bytes) -> bytes | None:
    """Give the row with only Bardo's own words and figures in it.

    Give None if it cannot be read as a derived row.
    """
    try:
        row = msgspec.json.decode(raw, type=DerivedRow)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    row.families = {name: one for name, one in row.families.items() if name in FAMILIES}
    for derived in row.families.values():
        derived.values = {name: v for name, v in derived.values.items() if name in SIGNALS}
    return msgspec.json.encode(row)


def _fields(decoded: Decoded) -> set[str]:
    return set(msgspec.to_builtins(decoded.event))


def _without_numbers(written: Any, blotted: Any) -> Any:
    """Where only a number may stand, one that was blotted is left out: absent, and not made up."""
    if not isinstance(written, _Object):
        return blotted
    return _Object(
        (key, _without_numbers(old, new))
        for (_, old), (key, new) in zip(written, blotted, strict=True)
        if isinstance(new, _Number) or not isinstance(old, _Number)
    )


def _bytes(value: Any) -> bytes:
    """Half a surrogate pair goes back to being an escape."""
    return _encode(value).encode(errors="backslashreplace")


def _encode(value: Any) -> str:
    if isinstance(value, _Object):
        return "{" + ",".join(f"{_encode(key)}:{_encode(inner)}" for key, inner in value) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_encode, value)) + "]"
    return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)
