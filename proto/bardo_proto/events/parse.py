"""Bytes to a JSON value, within limits, or a refusal that names the cause."""

import re
from itertools import accumulate
from typing import Any

import msgspec

from bardo_proto.errors import Refused

MAX_EVENT_BYTES = 1 << 20
MAX_DEPTH = 64
TOO_LONG = f"longer than the limit of {MAX_EVENT_BYTES:,} bytes"

# The closing quote is optional so that an unfinished string costs one pass, not one per quote.
_STRING = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_OPENS_ARRAY = ord("[")
_ESCAPE = re.compile(
    rb"\\ud[89ab]\w\w\\ud[c-f]\w\w|(?P<lone>\\ud[89a-f]\w\w)|\\.", re.IGNORECASE | re.DOTALL
)
_NOT_FINITE = re.compile(rb"NaN|Infinity")
_decode = msgspec.json.Decoder().decode


def parse(raw: bytes) -> Any:
    if len(raw) > MAX_EVENT_BYTES:
        raise Refused(TOO_LONG)
    # Most events are flat, and searching is many times quicker than counting.
    nests = raw.rfind(b"{") > 0 or _OPENS_ARRAY in raw
    if nests and raw.count(b"{") + raw.count(b"[") > MAX_DEPTH and max(depths(raw)) > MAX_DEPTH:
        raise Refused(f"nested deeper than the limit of {MAX_DEPTH} levels")
    try:
        return _decode(raw)
    except (msgspec.DecodeError, UnicodeDecodeError):
        pass
    try:
        # Half an emoji is what a tokenizer leaves when it cuts a stream; the rest is still good.
        return _decode(_ESCAPE.sub(lambda found: rb"\ufffd" if found["lone"] else found[0], raw))
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refused(_cause(raw, error)) from None


def depths(raw: bytes) -> list[int]:
    """Give the nesting depth at the start, and after each bracket outside a string."""
    brackets = _STRING.sub(b"", raw).translate(None, _NOT_BRACKETS)
    return list(accumulate((1 if bracket in b"[{" else -1 for bracket in brackets), initial=0))


def _cause(raw: bytes, error: Exception) -> str:
    if found := _NOT_FINITE.search(_STRING.sub(b"", raw)):
        return f"{found[0].decode()} is not a finite number"
    detail = str(error).removeprefix("JSON is malformed: ").removesuffix(" - at `$[...]`")
    return f"broken JSON: {detail[:1].lower()}{detail[1:]}"
