"""The ingest socket: batches of events, and their acknowledgements."""

from msgspec import Struct

from bardo_proto.wire.base import Message, SourceKind


class Posting(Struct, array_like=True, gc=False):
    """A posting is what a shared stream says of an event, so all its daemons enter it alike."""

    # The names that the event may bear. It belongs to the first if it bears none.
    golems: list[str]
    # When it was handed over, by the stream's clock, and what to add to that clock to get ours.
    time: float
    skew: float = 0.0
    # How many events its producer gave up on before it.
    dropped: int = 0


class Tag(Struct, array_like=True, gc=False):
    """A tag is what a source knows of one event. It commits with the event, even a refused one."""

    # Of the events of one kind of source that bear the same key, only the first is stored.
    key: str | None = None
    # Where to go on from, in the source's own terms, once this event is in the log.
    cursor: str | None = None
    # How many events are known to be lost just before this one; -1 if this was counted so.
    missing: int = 0
    posting: Posting | None = None
    # The time that a wrapper such as journald gave it, which counts if it has none of its own.
    time: float | None = None
    # One source may read many files. The cursor is then that of the source with this name.
    cursor_of: str | None = None


class Origin(Struct):
    """An origin is a source that outlasts its run, with a tag for each event of the batch."""

    kind: SourceKind
    name: str
    tags: list[Tag]


class Batch(Message, tag="batch"):
    """A batch holds events numbered from `first` within a run, each with its hand-over time."""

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
    """An acknowledgement says that a run's events are durable through a number."""

    run: str
    through: int
    refused: list[tuple[int, str]]
    # How many were not stored because the log already holds the same event.
    duplicates: int = 0
