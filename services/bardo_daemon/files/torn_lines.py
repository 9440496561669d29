"""Records that share a line: where a writer died in the middle of one, or a file had no last LF."""

import codecs
import itertools
import re
from collections.abc import Iterator

import msgspec

from bardo_daemon.files.lines import Skip
from bardo_daemon.files.log_driver_prefixes import unwrap
from bardo_daemon.store.row_export import is_envelope
from bardo_proto.errors import Refused
from bardo_proto.events import Decoded, decode
from bardo_proto.events.parse import depths

_MAX_TRIES = 1000
_BRACES = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|[{}]', re.DOTALL)
_GAP = re.compile(rb"[\s,]*(?:" + codecs.BOM_UTF8 + rb")?(?=\{|\Z)")
_START = re.compile(rb'\{ ?"')
_BEFORE_A_VALUE = re.compile(rb'(?:"\s*:|\[|\}\s*,)\s*\Z')
_skim = msgspec.json.Decoder(msgspec.Raw).decode


def is_json(raw: bytes | memoryview) -> bool:
    return _fault_in(raw) is None


def split_records(raw: bytes) -> Iterator[bytes | Skip]:
    """Yield each whole record on a line. Nothing is repaired: the rest is left to be refused."""
    # A line that closes more than it opens has lost its start, and its objects are values.
    if raw[:1] != b"{" or is_json(raw) or depths(raw)[-1] < 0:
        yield raw
        return
    at = 0
    while (end := _end_of_object(raw, at)) and (gap := _GAP.match(raw, end)):
        if not is_json(raw[at:end]):
            break
        yield raw[at:end]
        at = gap.end()
    rest = raw[at:]
    starts = (found.start() for found in itertools.islice(_START.finditer(rest, 1), _MAX_TRIES))
    tail = next((rest[start:] for start in starts if is_json(memoryview(rest)[start:])), None)
    if tail and _may_be_nested(rest, tail):
        yield Skip("broken JSON: a record is cut short; what ends it may be one of its values")
    elif tail:
        yield Skip("broken JSON: a record is cut short; the next one, on the same line, was read")
        yield tail
    elif rest:
        yield rest


def _end_of_object(raw: bytes, start: int) -> int | None:
    depth = 0
    for found in _BRACES.finditer(raw, start):
        depth += (found[0] == b"{") - (found[0] == b"}")
        if depth == 0:
            return found.end()
    return None


def _may_be_nested(torn: bytes, tail: bytes) -> bool:
    """A record that is cut just after an object of its own looks like one cut just before it."""
    if torn[:8] == tail[:8] and (is_envelope(tail) or unwrap(tail)):  # these never nest
        return False
    before = torn[: -len(tail)][-16:]
    return "truncated" in (_fault_in(torn) or "") or _BEFORE_A_VALUE.search(before) is not None


def event_in(raw: bytes) -> Decoded | None:
    try:
        return decode(raw)
    except Refused:
        return None


def _fault_in(raw: bytes | memoryview) -> str | None:
    try:
        _skim(raw)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        return str(error)
    return None
