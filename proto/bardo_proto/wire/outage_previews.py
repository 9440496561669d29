"""The ingest socket's messages for a daemon that cannot write its log, but can still show."""

from msgspec import field

from bardo_proto import wire


class Preview(wire.Batch, kw_only=True, tag="preview"):
    """A preview's events are shown and not stored. The producer sends them again in a batch."""

    # The `shown` that these follow. A daemon that has not shown that much takes none of them.
    after: int


class Unstored(wire.Failure, tag="failure"):
    """This is a plain failure to a producer that knows no better, and goes on resending."""

    # The last event that viewers have been shown. None asks for batches, and no more previews.
    shown: int | None = None
    # As in an `Ack`, for the part of a batch that was committed before a write failed.
    through: int = 0
    refused: list[tuple[int, str]] = field(default_factory=list)


Answer = wire.Ack | Unstored
read_offer = wire.Reader[wire.Batch](wire.Batch | Preview)
read_answer = wire.Reader[Answer](Answer)
