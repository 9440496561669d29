"""What journald, Docker and their kin put around an agent's lines, and how they cut long ones."""

import io
import re
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import msgspec

from bardo_daemon.files.lines import MAX_RECORD_BYTES, PIECE_BYTES, Skip
from bardo_proto.errors import Refused
from bardo_proto.events.timestamps import to_seconds

JOURNAL_EXPORT = b"__CURSOR="

# Only these: any other line that quotes an event, such as an error message, is not that event.
_ISO = rb"\d{4}-\d\d-\d\d[T ][\d:.,]+(?:Z|[+-][\d:]+)?"
_STAMP = rb"(?:" + _ISO + rb"|\w{3} [ \d]?\d [\d:.]+|\[ *[\d.]+\])"
_JOURNAL_STAMP = rb"(?:" + _STAMP + rb"|\w{3} " + _ISO + rb" [\w+-]+|\d+\.\d{6})"
_COLOUR = rb"(?:\x1b\[[\d;]*m)*"
_NAME = _COLOUR + rb"[a-z\d][a-z\d.-]{0,252}" + _COLOUR
# Kubernetes ends a pod's name with five of these, which spell no word.
_POD = _COLOUR + rb"[a-z\d][a-z\d.-]{0,252}-[bcdfghjklmnpqrstvwxz24-9]{5}" + _COLOUR
_PREFIXES = (
    _JOURNAL_STAMP + rb" (?:[\w.-]+ )?[\w.@/-]+\[\d+\]: ",  # journald and syslog
    _JOURNAL_STAMP + rb" [\w.-]+ [\w.@/-]+: ",
    rb"[\w.@/-]+\[\d+\]: ",
    _STAMP + rb" ",  # docker logs -t
    _COLOUR + rb"[\w.@/-]+ *\| ?" + _COLOUR + rb" ?(?:" + _STAMP + rb" )?",  # Compose
    _COLOUR + rb"\[pod/[\w.-]+/[\w.-]+\] (?:" + _STAMP + rb" )?",  # kubectl logs --prefix
    rb"(?:%s )?%s %s (?:%s )?" % (_NAME, _POD, _NAME, _STAMP),  # stern
    rb"data: |\x1e",  # journalctl's json-sse and json-seq
)
_PREFIX = re.compile(rb"(?:" + b"|".join(_PREFIXES) + rb') *(?:\xef\xbb\xbf)?(?=[{"])')
_CRI = re.compile(_ISO + rb" (stdout|stderr) ([FP]) ?")
# `docker logs -t` stamps each part of a long line, and so writes into the middle of an event.
_DOCKER_STAMP = re.compile(rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{9}Z ")
# Syslog's own stamp has neither a year nor a zone, and so is not among these.
_DATE = re.compile(_ISO + rb"(?: (?!UTC )[A-Z]{3,5} | UTC| [+-]\d+(?= ))?|^\d{9,}\.\d{6}")
_TIME_FIELDS = ("_SOURCE_REALTIME_TIMESTAMP", "__REALTIME_TIMESTAMP", "time")
_DOCKER_PART_BYTES = 16 << 10
_WRITER_FIELDS = ("stream", "CONTAINER_ID", "PRIORITY", "_STREAM_ID")
_EXPORTED = {*_WRITER_FIELDS, *_TIME_FIELDS, "MESSAGE", "CONTAINER_PARTIAL_MESSAGE", "_LINE_BREAK"}
_read_fields = msgspec.json.Decoder(dict[str, Any]).decode


class WrappedPart(NamedTuple):
    """This is part of a line that a wrapper has cut. The parts of different writers interleave."""

    writer: Hashable
    text: bytes
    is_last: bool
    time: float | None


class Dated(bytes):
    """This is an event with the time that its wrapper gave it."""

    time: float


def dated(raw: bytes, time: float | None) -> bytes:
    if time is None:
        return raw
    event = Dated(raw)
    event.time = time
    return event


def wrapper_time(raw: object) -> float | None:
    return raw.time if isinstance(raw, Dated) else None


Cut = Iterator[tuple[int, bytes | WrappedPart | Skip | None]]


def is_prefixed(line: bytes) -> bool:
    return bool(_PREFIX.match(line) or _CRI.match(line))


def without_prefix(line: bytes) -> bytes | WrappedPart:
    if cri := _CRI.match(line):
        return WrappedPart(
            cri[1], line[cri.end() :].rstrip(b"\r\n"), cri[2] == b"F", _time_in(cri[0])
        )
    line = line.strip()
    if not (prefix := _PREFIX.match(line)):
        return line
    text = line[prefix.end() :]
    cut = _DOCKER_PART_BYTES
    if _DOCKER_STAMP.search(prefix[0]):
        while stamp := _DOCKER_STAMP.match(text, cut):
            text = text[:cut] + text[stamp.end() :]
            cut = cut + _DOCKER_PART_BYTES
    return dated(text, _time_in(prefix[0]))


def _time_in(prefix: bytes) -> float | None:
    found = _DATE.search(prefix)
    return _seconds(found[0].decode()) if found else None


def _seconds(stamp: object) -> float | None:
    try:
        return to_seconds(stamp) if isinstance(stamp, str | int) else None
    except Refused:
        return None


def unwrap(raw: bytes) -> WrappedPart | Skip | None:
    """Give None unless this is one of journald's or Docker's JSON records."""
    if b'"log"' not in raw and b'"MESSAGE"' not in raw:
        return None
    try:
        fields = _read_fields(raw)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    return None if {"type", "payload"} & {key.lower() for key in fields} else _part_in(fields)


def _part_in(fields: dict[str, Any]) -> WrappedPart | Skip | None:
    writer = tuple(str(fields.get(name)) for name in _WRITER_FIELDS)
    time = next(filter(None, (_seconds(fields.get(name)) for name in _TIME_FIELDS)), None)
    if isinstance(text := fields.get("log"), str):
        return WrappedPart(writer, text.encode(), text.endswith("\n"), time)
    text = fields.get("MESSAGE", False)
    if text is None:
        return Skip("journalctl left this long message out: run it with --all")
    # journald writes a message that is not printable UTF-8 as its bytes.
    if isinstance(text, list) and all(type(byte) is int and 0 <= byte < 256 for byte in text):
        text = bytes(text)
    if not isinstance(text, str | bytes):
        return None
    is_cut = (
        fields.get("CONTAINER_PARTIAL_MESSAGE") == "true" or fields.get("_LINE_BREAK") == "line-max"
    )
    return WrappedPart(writer, text.encode() if isinstance(text, str) else text, not is_cut, time)


def read_journal_export(stream: io.BufferedReader) -> Cut:
    """Read `journalctl -o export`: NAME=VALUE lines, or a name, a size and bytes, to a blank."""
    fields: dict[str, Any] = {}
    line = message_line = 1
    while True:
        data = stream.readline(MAX_RECORD_BYTES)
        name, equals, value = data.rstrip(b"\r\n").partition(b"=")
        if name == b"MESSAGE":
            message_line = line
        if name and not equals:
            size = int.from_bytes(written := stream.read(8), "little")
            if size > MAX_RECORD_BYTES or not re.fullmatch(rb"\w+", name):
                yield line, Skip("the journal export is damaged from here on")
                return
            value = stream.read(size)
            line += (written + value + stream.readline(PIECE_BYTES)).count(b"\n")
        if (key := name.decode(errors="replace")) in _EXPORTED:
            fields[key] = value if key == "MESSAGE" else value.decode(errors="replace")
        if name or not fields:
            yield line, None
        else:
            yield message_line, _part_in(fields)
            fields = {}
        if not data:
            return
        line += 1
