"""What journald, Docker and their kin put around an agent's lines, and how they cut long ones."""

import io
import re
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import msgspec

from bardo_daemon.files.lines import MAX_RECORD_BYTES, PIECE_BYTES, Skip

JOURNAL_EXPORT = b"__CURSOR="

# Only these: any other line that quotes an event, such as an error message, is not that event.
_ISO = rb"\d{4}-\d\d-\d\d[T ][\d:.,]+(?:Z|[+-][\d:]+)?"
_STAMP = rb"(?:" + _ISO + rb"|\w{3} [ \d]?\d [\d:.]+|\[ *[\d.]+\])"
_JOURNAL_STAMP = rb"(?:" + _STAMP + rb"|\w{3} " + _ISO + rb" [\w+-]+|\d+\.\d{6})"
_COLOUR = rb"(?:\x1b\[[\d;]*m)*"
_PREFIXES = (
    _JOURNAL_STAMP + rb" (?:[\w.-]+ )?[\w.@/-]+\[\d+\]: ",  # journald and syslog
    _JOURNAL_STAMP + rb" [\w.-]+ [\w.@/-]+: ",
    rb"[\w.@/-]+\[\d+\]: ",
    _STAMP + rb" ",  # docker logs -t
    _COLOUR + rb"[\w.@/-]+ *\| ?" + _COLOUR + rb" ?(?:" + _STAMP + rb" )?",  # Compose
    rb"data: |\x1e",  # journalctl's json-sse and json-seq
)
_PREFIX = re.compile(rb"(?:" + b"|".join(_PREFIXES) + rb') *(?:\xef\xbb\xbf)?(?=[{"])')
_CRI = re.compile(_ISO + rb" (stdout|stderr) ([FP]) ?")
# `docker logs -t` stamps each part of a long line, and so writes into the middle of an event.
_DOCKER_STAMP = re.compile(rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{9}Z ")
_DOCKER_PART_BYTES = 16 << 10
_WRITER_FIELDS = ("stream", "CONTAINER_ID", "PRIORITY", "_STREAM_ID")
_EXPORTED = {*_WRITER_FIELDS, "MESSAGE", "CONTAINER_PARTIAL_MESSAGE", "_LINE_BREAK"}
_read_fields = msgspec.json.Decoder(dict[str, Any]).decode


class Part(NamedTuple):
    """Standard output and standard error are cut separately, and their parts interleave."""

    writer: Hashable
    text: bytes
    is_last: bool


Cut = Iterator[tuple[int, bytes | Part | Skip | None]]


def is_prefixed(line: bytes) -> bool:
    return bool(_PREFIX.match(line) or _CRI.match(line))


def without_prefix(line: bytes) -> bytes | Part:
    if cri := _CRI.match(line):
        return Part(cri[1], line[cri.end() :].rstrip(b"\r\n"), cri[2] == b"F")
    line = line.strip()
    if not (prefix := _PREFIX.match(line)):
        return line
    text, cut = line[prefix.end() :], _DOCKER_PART_BYTES
    if _DOCKER_STAMP.search(prefix[0]):
        while stamp := _DOCKER_STAMP.match(text, cut):
            text, cut = text[:cut] + text[stamp.end() :], cut + _DOCKER_PART_BYTES
    return text


def unwrap(raw: bytes) -> Part | Skip | None:
    """None unless this is one of journald's or Docker's JSON records."""
    if b'"log"' not in raw and b'"MESSAGE"' not in raw:
        return None
    try:
        fields = _read_fields(raw)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    return None if {"type", "payload"} & {key.lower() for key in fields} else _part_in(fields)


def _part_in(fields: dict[str, Any]) -> Part | Skip | None:
    writer = tuple(str(fields.get(name)) for name in _WRITER_FIELDS)
    if isinstance(text := fields.get("log"), str):
        return Part(writer, text.encode(), text.endswith("\n"))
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
    return Part(writer, text.encode() if isinstance(text, str) else text, not is_cut)


def read_journal_export(stream: io.BufferedReader) -> Cut:
    """`journalctl -o export`: NAME=VALUE lines, or a name, a size and bytes; a blank line ends."""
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
