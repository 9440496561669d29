"""Telling the runtime's events from its talk about the connection."""

import hashlib
import re
from typing import NamedTuple

from bardo_proto.errors import Refused
from bardo_proto.events import MAX_EVENT_BYTES, Unknown, decode
from bardo_proto.events.parse import parse
from bardo_proto.events.runtime_snapshot import GolemSnapshot

# Both transports give up on a connection whose frame is larger, or that is this long silent.
MAX_FRAME_BYTES = 16 << 20
SILENCE_LIMIT_S = 90.0

_CONTROL = re.compile(
    r"(connection|reconnect|backpressure|subscription|auth|command)[._].*|ping|pong|keep.?alive"
    r"|error|ack|hello|welcome|connected|(un)?subscribed?|resync|unauthori[sz]ed",
    re.IGNORECASE,
)
_TROUBLE = re.compile(r"error|warning|fail|unauthori|denied|expired", re.IGNORECASE)
_SEQUENCE_KEYS = ("sequence", "seq")
_SEQUENCE = re.compile(rb'"(?:sequence|seq)"\s*:\s*(\d{1,18})\s*[,}]')


class FrameTooLarge(Exception):
    """The runtime sent a frame that is too large to take."""

    def __str__(self) -> str:
        return f"a frame is over {MAX_FRAME_BYTES >> 20} MiB, and will be passed over"


class Control(NamedTuple):
    """A control frame is neither an event nor a sign of the agent's life."""

    name: str

    @property
    def is_trouble(self) -> bool:
        return _TROUBLE.search(self.name) is not None


class RuntimeFrame(NamedTuple):
    """This is one event from the runtime, with what orders it."""

    raw: bytes
    sequence: int | None = None
    time: float | None = None
    golem: str | None = None
    is_snapshot: bool = False
    category: str | None = None
    # Which of the source's connections brought it.
    stream: int = 0

    def key(self, golem: str) -> str | None:
        """Only the content tells apart two events of one number, as in two lives."""
        if self.sequence is None and not (self.is_snapshot and self.time):
            return None
        stamp = hashlib.blake2b(self.raw, digest_size=8).hexdigest()
        if self.is_snapshot and self.time:
            stamp = str(self.time)
        return f"{self.golem or golem}/{'s' if self.is_snapshot else ''}{self.sequence}/{stamp}"


def read_frame(raw: bytes, label: str = "", id: str = "") -> RuntimeFrame | Control:
    """SSE adds a `label` and an `id`. A broken frame is a frame still: it counts as refused."""
    fields = {}
    word = raw[:64].decode(errors="replace").strip('" \r\n')
    try:
        value = parse(raw)
        fields = value if isinstance(value, dict) else {}
    except Refused:
        if found := _SEQUENCE.search(raw[:4096] + raw[-4096:]):
            fields = {"sequence": int(found[1])}
    try:
        decoded = decode(raw)
    except Refused:
        decoded = None
    name = fields.get("type", label if fields or word in ("", "{}") else word)
    if decoded is None or isinstance(decoded.event, Unknown):
        if isinstance(name, str) and _CONTROL.fullmatch(name):
            return Control(name)
        if "type" not in fields and "error" in fields:
            return Control("error")
        if not word or _CONTROL.fullmatch(label) or fields.keys() >= {"request_id", "status"}:
            return Control(label)
    is_snapshot = decoded is not None and isinstance(decoded.event, GolemSnapshot)
    parts = [fields, *(fields.values() if is_snapshot else ())]
    written = [part.get(key) for part in parts if isinstance(part, dict) for key in _SEQUENCE_KEYS]
    counts = (str(count) for count in (*written, id) if isinstance(count, int | str))
    sequence = next((int(count) for count in counts if re.fullmatch("[0-9]{1,18}", count)), None)
    time, golem = (decoded.time, decoded.golem) if decoded else (None, None)
    category = name.partition(".")[0] if isinstance(name, str) else None
    return RuntimeFrame(raw[: MAX_EVENT_BYTES + 1], sequence, time, golem, is_snapshot, category)
