"""The feed socket: frames, cues and the pulse, and their topics."""

from typing import Literal

from msgspec import field

from bardo_proto.model.cues import Cue
from bardo_proto.model.roster import Need
from bardo_proto.model.snapshot import Snapshot
from bardo_proto.wire.base import Message


class Pulse(Message, tag="pulse"):
    """A pulse says that the daemon is there."""

    run: str
    position: int
    latest: str | None
    recording: bool
    # These count the runs that are open, or have just failed, by status.
    statuses: dict[str, int] = field(default_factory=dict)
    # These are the first of them that need a person.
    needs: tuple[Need, ...] = ()
    # It serves the topics of `paced_topic`.
    paces: bool = False


class Frame(Message, tag="frame"):
    """A frame carries one stream's snapshot."""

    run: str
    stream: str
    snapshot: Snapshot


class Cued(Message, tag="cued"):
    """This carries one cue, with the position of the one before it."""

    run: str
    stream: str
    previous: int
    now: float
    cue: Cue


class Alert(Message, tag="alert"):
    """One of the operator's rules has been crossed."""

    run: str
    golem: str
    rule: str
    when: str = ""
    text: str = ""


class Adrift(Message, tag="adrift"):
    """A relay sends this while it does not hear its daemon."""

    why: str


FeedMessage = Pulse | Frame | Cued | Alert | Adrift
ADRIFT_TOPIC = b"adrift\n"
ALERT_TOPIC = b"alert\n"
PULSE_TOPIC = b"pulse\n"
FULL_RATE = 60
FRAME_RATES = (1, 2, 4, 10, 20, 30)
_RATES = {str(per_s): per_s for per_s in FRAME_RATES}


def live_stream(golem: str) -> str:
    return f"live/{golem}"


def topic(kind: Literal["frame", "cue"], stream: str) -> bytes:
    # Subscriptions match by prefix; the newline keeps `ann` from hearing `anna`.
    return f"{kind}/{stream}\n".encode()


def paced_topic(stream: str, per_s: int) -> bytes:
    """Frames come so many times a second, and at once after a cue or a move."""
    return topic("frame", stream if per_s == FULL_RATE else f"{per_s}/{stream}")


def pace_of(frame_topic: bytes) -> tuple[str, int]:
    """Give the stream of a topic of frames, and how many it asks for in a second."""
    name = frame_topic.decode(errors="replace").removeprefix("frame/").removesuffix("\n")
    per_s, _, stream = name.partition("/")
    return (stream, _RATES[per_s]) if per_s in _RATES else (name, FULL_RATE)
