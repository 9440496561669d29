"""The query socket: each question, and its reply."""

from typing import Any, Literal

from msgspec import Struct, field

from bardo_proto.model.atlas import AnyContent
from bardo_proto.model.cues import Cue, CueKind
from bardo_proto.model.explanation_pages import Page
from bardo_proto.model.log_browsing import Column, EventKind, Line, Place
from bardo_proto.model.signals import Provenance, Summary
from bardo_proto.model.snapshot import ChartPoint, Life, Snapshot
from bardo_proto.wire.base import MAX_PAGE, Query, Reply
from bardo_proto.wire.log_rows import BaseState, Bookmark, Row
from bardo_proto.wire.run_queries import (
    Calls,
    FindStep,
    FoundStep,
    GetCalls,
    GetRoster,
    GetRuns,
    GetTranscript,
    Roster,
    Runs,
    Transcript,
)


class Failure(Reply, tag="failure"):
    """A failure says why a query or a batch was not served."""

    message: str
    # From a relay: the daemon gave no answer.
    absent: bool = False


# Viewers and `bardo status` list no more Golems than this.
LISTED_GOLEMS = 1000


class GetStatus(Query, tag="get_status"):
    """This asks what the daemon holds."""

    # Only so many of the Golems that were heard last are listed, and those that are `named`.
    limit: int | None = None
    named: tuple[str, ...] = ()


class GetProgress(Query, tag="get_progress"):
    """This waits a little while a recording is being read."""


class Progress(Reply, tag="progress"):
    """This holds the share that has been read, or None if no more is at hand."""

    share: float | None


class GolemSummary(Struct):
    """This is one Golem's line in the status."""

    name: str
    start: float
    end: float
    now: float
    position: int
    events: int
    clamped: int
    phase: str | None
    life: Life = "alive"


class AlertCounts(Struct):
    """These counts say how the outbox of alerts stands."""

    waiting: int = 0
    # These two count since the daemon started.
    delivered: int = 0
    failed: int = 0
    # Why the last attempt at one that is still waiting failed.
    cause: str | None = None


class Status(Reply, tag="status"):
    """The status lists the Golems, with the most recently heard first."""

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
    # For a recording: its files, by their whole paths. A pipe leaves this empty.
    files: list[str] = field(default_factory=list)
    missing: int = 0
    # The bugs that this daemon has outlived since it started.
    faults: int = 0
    # None where no alert is set up.
    alerts: AlertCounts | None = None
    unlisted: int = 0


class GetState(Query, tag="get_state"):
    """This asks for a Golem's snapshot at one moment."""

    golem: str
    at: float
    through: int | None = None
    # Wait for the signals that were not recorded to be derived.
    signals: bool = False


class State(Reply, tag="state"):
    """This holds a snapshot, and the targets that its values ease toward."""

    snapshot: Snapshot
    targets: dict[str, float]


class GetHistory(Query, tag="get_history"):
    """This asks for the newest `limit` entries that began before `before` and changed after
    `after`.
    """

    golem: str
    at: float | None = None
    after: int = 0
    before: int | None = None
    kinds: list[CueKind] | None = None
    limit: int = 100
    # The last position to count, where `at` has several rows.
    through: int | None = None


class History(Reply, tag="history"):
    """This holds a page of cues, oldest first."""

    cues: list[Cue]
    more: bool
    last_cue: int


class GetChart(Query, tag="get_chart"):
    """This asks for the course of a Golem's clocks."""

    golem: str
    at: float | None = None
    through: int | None = None


class Chart(Reply, tag="chart"):
    """This holds the clocks' course, and the warnings from the dead."""

    points: list[ChartPoint]
    relics: list[str]


class GetPanel(Query, tag="get_panel"):
    """This asks for one of the Atlas's contents, by its tag."""

    golem: str
    panel: str
    at: float | None = None
    through: int | None = None


class Panel(Reply, tag="panel"):
    """This holds one of the Atlas's contents."""

    content: AnyContent
    # As it was asked.
    through: int


class GetOpening(Query, tag="get_opening"):
    """This asks for the base state of a log that would begin just before any row at `at`."""

    golem: str
    at: float


class Opening(Reply, tag="opening"):
    """This holds the base state that was asked for."""

    base: BaseState


class GetBookmarks(Query, tag="get_bookmarks"):
    """This asks for one Golem's bookmarks, or for all."""

    golem: str | None = None


class SetBookmark(Query, tag="set_bookmark"):
    """This sets a bookmark or, with no `note`, removes it. The reply lists the Golem's."""

    golem: str
    position: int
    time: float
    note: str | None


class Bookmarks(Reply, tag="bookmarks"):
    """This lists bookmarks."""

    bookmarks: list[Bookmark]


class GetRows(Query, tag="get_rows"):
    """This asks for a page of the log's rows."""

    golem: str | None = None
    after: int = 0
    limit: int = MAX_PAGE
    # Fail, if rows just after `after` have been pruned.
    unbroken: bool = False


class Rows(Reply, tag="rows"):
    """This is a page of rows. Base states come with the first, and an empty one is the end."""

    rows: list[Row]
    bases: list[BaseState]


class GetTimeline(Query, tag="get_timeline"):
    """This asks for a range of a Golem's log as so many columns."""

    golem: str
    start: float
    end: float
    columns: int


class Timeline(Reply, tag="timeline"):
    """This holds a range's columns."""

    start: float
    end: float
    columns: list[Column]


class GetLines(Query, tag="get_lines"):
    """This asks for up to `limit` lines on each side of `around`, and none after `through`."""

    golem: str
    through: int
    around: int | None = None
    kind: EventKind | None = None
    raw: bool = False
    limit: int = 100


class Lines(Reply, tag="lines"):
    """This holds lines, newest first."""

    lines: list[Line]
    more_newer: bool
    more_older: bool


class Search(Query, tag="search"):
    """This searches a Golem's events. To go on, repeat it with its reply's `searched`."""

    golem: str
    text: str
    position: int = 0
    backward: bool = False
    searched: int = 0
    kind: EventKind | None = None
    # The other Golems' events are searched too, in the order of the log.
    everywhere: bool = False


class FindTick(Query, tag="find_tick"):
    """This asks where a tick began."""

    golem: str
    tick: int
    near: float


class Found(Reply, tag="found"):
    """This holds the place that a search found, and how far it has looked."""

    place: Place | None
    wrapped: bool = False
    searched: int = 0
    total: int = 0
    # This is whose the place is, and how many Golems the search covers.
    golem: str | None = None
    golems: int = 1
    # It has looked as far as the recording has been read, and must go on when more has been.
    is_ahead: bool = False


class GetSignals(Query, tag="get_signals"):
    """This asks for every signal. Without `wait`, the reply marks what is still being derived."""

    golem: str
    at: float
    through: int | None = None
    wait: bool = False


class Signals(Reply, tag="signals"):
    """This holds each signal's summary."""

    summaries: list[Summary]


class Explain(Query, tag="get_explanation"):
    """This asks after a signal, a reading, or any link of a page but `event/…`."""

    golem: str
    link: str
    at: float
    through: int | None = None
    detail: bool = False
    page: bool = True


class Explanation(Reply, tag="explanation"):
    """An explanation says what a value is, and where it came from."""

    signal: str
    value: float | str | None
    provenance: Provenance
    note: str = ""
    rule: str | None = None
    # The positions of the events behind it, and how many of the first are no longer in the log.
    sources: list[int] = field(default_factory=list)
    detail: dict[str, Any] = field(default_factory=dict)
    expired: int = 0
    # The position of the derived row that holds the value.
    recorded_at: int | None = None
    page: Page | None = None


Move = Literal["seconds", "frame", "event", "notable", "turn"]


class Play(Query, tag="play"):
    """This opens a playback or, given its `stream`, steers it. None leaves a setting as it is."""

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
    # Frames show this run, whichever most needs a person.
    run: str | None = None


class Playing(Reply, tag="playing"):
    """This names a playback's stream, and says how it stands."""

    stream: str
    snapshot: Snapshot


AnyQuery = (
    GetStatus
    | GetProgress
    | GetRuns
    | GetCalls
    | GetRoster
    | GetTranscript
    | FindStep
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
    | Progress
    | Runs
    | Calls
    | Roster
    | Transcript
    | FoundStep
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
