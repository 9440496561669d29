"""The messages between producers, the daemon and viewers. docs/protocol.md is the contract."""

from typing import Any, Generic, Literal, TypeVar

import msgspec
from msgspec import Struct

from bardo_proto.atlas import AnyContent
from bardo_proto.browsing import Column, EventKind, Line, Place
from bardo_proto.cues import Cue, CueKind
from bardo_proto.errors import BardoError
from bardo_proto.pages import Page
from bardo_proto.signals import Provenance, Summary
from bardo_proto.snapshot import ChartPoint, Snapshot

VERSION = 1
DEFAULT_GOLEM = "golem"
MAX_BATCH_EVENTS = 2000
MAX_BATCH_BYTES = 2 << 20
MAX_PAGE = 2000
PULSE_EVERY_S = 0.5
FRAME_S = 1 / 60
LATEST_TIME = 1e11

SourceKind = Literal["emitter", "file", "runtime", "trace", "nats", "derived"]


class Message(Struct, kw_only=True, tag_field="m"):
    v: int = VERSION


# The ingest socket


class Posting(Struct, array_like=True, gc=False):
    """What a shared stream says of an event, so that all its daemons enter it alike."""

    # The names that the event may bear. It belongs to the first if it bears none.
    golems: list[str]
    # When it was handed over, by the stream's clock, and what to add to that clock to get ours.
    time: float
    skew: float = 0.0
    # How many events its producer gave up on before it.
    dropped: int = 0


class Tag(Struct, array_like=True, gc=False):
    """What a source knows of one event. It commits with the event, even a refused one."""

    # Of the events of one kind of source that bear the same key, only the first is stored.
    key: str | None = None
    # Where to go on from, in the source's own terms, once this event is in the log.
    cursor: str | None = None
    # How many events are known to be lost just before this one; -1 if this was counted so.
    missing: int = 0
    posting: Posting | None = None


class Origin(Struct):
    """A source that outlasts the run which relays it, with a tag for each event of the batch."""

    kind: SourceKind
    name: str
    tags: list[Tag]


class Batch(Message, tag="batch"):
    """Events numbered from `first` within a producer's run, each with its hand-over time."""

    run: str
    first: int
    clock: float
    events: list[tuple[float, bytes]]
    golem: str | None = None
    dropped: int = 0
    # The events were dated by another clock than `clock`, as those of a file or a pipe are.
    relayed: bool = False
    origin: Origin | None = None


class Ack(Message, tag="ack"):
    run: str
    through: int
    refused: list[tuple[int, str]]


# The feed socket


class Pulse(Message, tag="pulse"):
    run: str
    position: int
    latest: str | None
    recording: bool


class Frame(Message, tag="frame"):
    run: str
    stream: str
    snapshot: Snapshot


class Cued(Message, tag="cued"):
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


class Adrift(Message, tag="adrift"):
    """From a relay that does not hear its daemon."""

    why: str


FeedMessage = Pulse | Frame | Cued | Alert | Adrift
ADRIFT_TOPIC = b"adrift\n"
ALERT_TOPIC = b"alert\n"
PULSE_TOPIC = b"pulse\n"


def live_stream(golem: str) -> str:
    return f"live/{golem}"


def topic(kind: Literal["frame", "cue"], stream: str) -> bytes:
    # Subscriptions match by prefix; the newline keeps `ann` from hearing `anna`.
    return f"{kind}/{stream}\n".encode()


# The query socket


class Query(Message, kw_only=True):
    id: int = 0


class Reply(Message, kw_only=True):
    id: int = 0


class Failure(Reply, tag="failure"):
    message: str
    # From a relay: the daemon gave no answer.
    absent: bool = False


class GetStatus(Query, tag="get_status"):
    pass


class GolemSummary(Struct):
    name: str
    start: float
    end: float
    now: float
    position: int
    events: int
    clamped: int
    phase: str | None


class Status(Reply, tag="status"):
    """Golems are listed with the most recently heard first."""

    run: str
    pid: int
    log: str
    recording: bool
    position: int
    events: int
    refused: int
    clamped: int
    dropped: int
    golems: list[GolemSummary]
    late: int = 0
    missing: int = 0


class GetState(Query, tag="get_state"):
    golem: str
    at: float
    through: int | None = None
    # Wait for the signals that were not recorded to be derived.
    signals: bool = False


class State(Reply, tag="state"):
    snapshot: Snapshot
    targets: dict[str, float]


class GetHistory(Query, tag="get_history"):
    """The newest `limit` entries that began before `before` and changed after `after`."""

    golem: str
    at: float | None = None
    after: int = 0
    before: int | None = None
    kinds: list[CueKind] | None = None
    limit: int = 100
    # The last position to count, where `at` has several rows.
    through: int | None = None


class History(Reply, tag="history"):
    cues: list[Cue]
    more: bool
    last_cue: int


class GetChart(Query, tag="get_chart"):
    golem: str
    at: float | None = None
    through: int | None = None


class Chart(Reply, tag="chart"):
    points: list[ChartPoint]
    relics: list[str]


class GetPanel(Query, tag="get_panel"):
    """`panel` is the tag of one of the Atlas's contents."""

    golem: str
    panel: str
    at: float | None = None
    through: int | None = None


class Panel(Reply, tag="panel"):
    content: AnyContent
    # As it was asked.
    through: int


class Row(Struct, gc=False):
    position: int
    golem: str
    time: float
    arrival: float
    source_kind: SourceKind
    source: str
    raw: bytes


class BaseState(Struct):
    """The state with which a Golem's log opens, where the rows before it are gone."""

    golem: str
    position: int
    time: float
    version: int
    state: bytes
    # The last cues before `time`, as a JSON list: the picture shows them, so a clip needs them.
    history: bytes = b"[]"
    # Where a clip ends, which may be after its last row.
    until: float | None = None


class Bookmark(Struct):
    """A note on the event at `position`, made while the body showed `time`."""

    golem: str
    position: int
    time: float
    note: str


# All that a log holds, besides its caches and its counts.
Item = BaseState | Row | Bookmark


class GetOpening(Query, tag="get_opening"):
    """The base state for a log that would begin at `at`, just before any row of that time."""

    golem: str
    at: float


class Opening(Reply, tag="opening"):
    base: BaseState


class GetBookmarks(Query, tag="get_bookmarks"):
    golem: str | None = None


class SetBookmark(Query, tag="set_bookmark"):
    """With no `note`, it removes the bookmark. The reply lists the Golem's bookmarks."""

    golem: str
    position: int
    time: float
    note: str | None


class Bookmarks(Reply, tag="bookmarks"):
    bookmarks: list[Bookmark]


class GetRows(Query, tag="get_rows"):
    golem: str | None = None
    after: int = 0
    limit: int = MAX_PAGE
    # Fail, if rows just after `after` have been pruned.
    unbroken: bool = False


class Rows(Reply, tag="rows"):
    """An empty page is the end. Base states come with the first page."""

    rows: list[Row]
    bases: list[BaseState]


class GetTimeline(Query, tag="get_timeline"):
    golem: str
    start: float
    end: float
    columns: int


class Timeline(Reply, tag="timeline"):
    start: float
    end: float
    columns: list[Column]


class GetLines(Query, tag="get_lines"):
    """Up to `limit` lines on each side of `around`, and none after `through`."""

    golem: str
    through: int
    around: int | None = None
    kind: EventKind | None = None
    raw: bool = False
    limit: int = 100


class Lines(Reply, tag="lines"):
    """Newest first."""

    lines: list[Line]
    more_newer: bool
    more_older: bool


class Search(Query, tag="search"):
    """To go on with a search that is not finished, repeat it with its reply's `searched`."""

    golem: str
    text: str
    position: int = 0
    backward: bool = False
    searched: int = 0
    kind: EventKind | None = None


class FindTick(Query, tag="find_tick"):
    golem: str
    tick: int
    near: float


class Found(Reply, tag="found"):
    place: Place | None
    wrapped: bool = False
    searched: int = 0
    total: int = 0


class GetSignals(Query, tag="get_signals"):
    """Without `wait`, the reply comes at once, and marks what is still being derived."""

    golem: str
    at: float
    through: int | None = None
    wait: bool = False


class Signals(Reply, tag="signals"):
    summaries: list[Summary]


class Explain(Query, tag="get_explanation"):
    """`link` is the name of a signal or a reading, or any link of a page but `event/…`."""

    golem: str
    link: str
    at: float
    through: int | None = None
    detail: bool = False
    page: bool = True


class Explanation(Reply, tag="explanation"):
    signal: str
    value: float | str | None
    provenance: Provenance
    note: str = ""
    rule: str | None = None
    # The positions of the events behind it, and how many of the first are no longer in the log.
    sources: list[int] = []
    detail: dict[str, Any] = {}
    expired: int = 0
    # The position of the derived row that holds the value.
    recorded_at: int | None = None
    page: Page | None = None


Move = Literal["seconds", "frame", "event", "notable", "turn"]


class Play(Query, tag="play"):
    """Opens a playback or, given its `stream`, steers it. None leaves a setting as it is."""

    golem: str
    stream: str | None = None
    at: float | None = None
    speed: float | None = None
    paused: bool | None = None
    position: int | None = None
    skip_idle: bool | None = None
    # A start and an end, or empty for no loop.
    loop: list[float] | None = None
    # Made last: `by` seconds, or one step of another kind in the direction of `by`.
    move: Move | None = None
    by: float = 1.0
    # Narrows a move to these bits of `Notable`.
    only: int | None = None


class Playing(Reply, tag="playing"):
    stream: str
    snapshot: Snapshot


AnyQuery = (
    GetStatus
    | GetState
    | GetHistory
    | GetChart
    | GetPanel
    | GetRows
    | GetOpening
    | GetBookmarks
    | SetBookmark
    | GetTimeline
    | GetLines
    | Search
    | FindTick
    | GetSignals
    | Explain
    | Play
)
AnyReply = (
    Failure
    | Status
    | State
    | History
    | Chart
    | Panel
    | Rows
    | Opening
    | Bookmarks
    | Timeline
    | Lines
    | Found
    | Signals
    | Explanation
    | Playing
)


class BadMessage(BardoError):
    """Bytes that are not a message of this version."""

    def __init__(self, reason: str, id: int = 0) -> None:
        super().__init__(reason)
        self.id = id


class _Header(Struct):
    v: int = VERSION
    id: int = 0


_T = TypeVar("_T", bound=Message)


class Reader(Generic[_T]):
    def __init__(self, expected: Any) -> None:
        self._decoder = msgspec.msgpack.Decoder(expected)

    def __call__(self, data: bytes) -> _T:
        header = _Header()
        try:
            header = msgspec.msgpack.decode(data, type=_Header)
            if header.v != VERSION:
                raise BadMessage(
                    f"protocol version {header.v}, where {VERSION} is spoken", header.id
                )
            message: _T = self._decoder.decode(data)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise BadMessage(f"unreadable message: {error}", header.id) from None
        return message


pack = msgspec.msgpack.Encoder().encode
read_batch = Reader[Batch](Batch)
read_ack = Reader[Ack | Failure](Ack | Failure)
read_feed = Reader[FeedMessage](FeedMessage)
read_query = Reader[AnyQuery](AnyQuery)
read_reply = Reader[AnyReply](AnyReply)
