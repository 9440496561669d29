"""Where a filter is in the stream. The log's cursor decides, and never the server's consumer."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from bardo_daemon.sources.nats.consumer import StreamMessage, microseconds
from bardo_daemon.sources.sender import ThrottledLogger
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.events.timestamps import to_iso
from bardo_proto.transport.nats.connection import Declined, NatsConnection
from bardo_proto.transport.nats.subjects import EVERYTHING, overlap


class StreamMark(NamedTuple):
    """A mark names a message. Its stamp tells it from one of that number in a later stream."""

    sequence: int = 0
    stamp: int = 0

    @classmethod
    def read(cls, cursor: str) -> "StreamMark":
        try:
            sequence, stamp = map(int, cursor.split("@"))
        except ValueError:
            return cls()
        return cls(sequence, stamp)

    def covers(self, message: StreamMessage) -> bool:
        return message.sequence <= self.sequence and message.stamp <= self.stamp


class StreamPosition:
    """This tracks where a filter is in the stream, and what has left it unread."""

    def __init__(self, subject: str, cursors: Mapping[str, str], logger: ThrottledLogger) -> None:
        self.subject = subject
        self._logger = logger
        marks = {name: StreamMark.read(cursor) for name, cursor in cursors.items()}
        self.mark = marks.pop(subject, StreamMark())
        # What this log has already read under other filters, or from a stream that was replaced.
        self._earlier = [(name, mark) for name, mark in marks.items() if overlap(name, subject)]
        self._replaced_at = self._first = self._last = 0
        # Up to here, every message is read, is another daemon's, or has been counted as gone.
        self._accounted = self.mark.sequence
        self._missing = 0
        self._is_whole = False

    @property
    def filter(self) -> str:
        """This is empty for the whole stream: a wildcard against many subjects slows a server."""
        return "" if self._is_whole else self.subject

    async def survey(self, link: NatsConnection, stream: str) -> dict[str, Any]:
        """A consumer skips what the stream's limits remove, without a word."""
        info = await link.api(f"STREAM.INFO.{stream}")
        self._first, self._last = info["state"]["first_seq"], info["state"]["last_seq"]
        return info

    async def find(self, link: NatsConnection, stream: str) -> None:
        info = await self.survey(link, stream)
        if info["config"]["retention"] != "limits":
            raise BardoError(
                f"the stream {stream} deletes what is acknowledged: its retention must be limits"
            )
        self._is_whole = self.subject == EVERYTHING and info["config"]["subjects"] == [EVERYTHING]
        if self.mark.sequence and await self._is_replaced(link, stream, info["state"]):
            self._logger.tell(
                "replaced",
                "warning",
                "the stream was replaced, so events may be missing",
                reading_after=to_iso(self.mark.stamp / 1e6),
            )
            self._replaced_at = max(self._replaced_at, self.mark.stamp)
            self.mark = StreamMark()
            self._accounted = 0
            self._missing = self._missing + 1
        self._note_start(self._first)

    def may_have_gap_before(self, message: StreamMessage) -> bool:
        """With a share of the stream, gaps in the numbers are mostly other daemons' messages."""
        return not self._is_whole and message.sequence > self._accounted + 1

    def _note_start(self, first: int) -> None:
        """The stream holds nothing of ours that is unread and before `first`."""
        if (gone := first - self._accounted - 1) <= 0:
            return
        what = (
            "messages left the stream unread" if self._accounted else "the stream's start is gone"
        )
        self._logger.tell(
            "gone",
            "warning",
            f"{what}, so events {'are' if self._is_whole else 'may be'} missing",
            messages=gone,
            reading_from=first,
        )
        self._accounted = first - 1
        self._missing = self._missing + (gone if self._is_whole else 1)

    def note_drained(self) -> None:
        """Nothing of ours was left to read, at some time since the survey."""
        self._note_start(self._first)
        self._accounted = max(self._accounted, self._last)

    def pass_over(self, message: StreamMessage) -> wire.Tag | None:
        """Give its tag, or None if the log has it already."""
        if message.sequence <= self.mark.sequence:
            return None
        self._note_start(message.sequence if self._is_whole else min(self._first, message.sequence))
        self.mark = StreamMark(message.sequence, message.stamp)
        self._accounted = max(self._accounted, message.sequence)
        if message.stamp <= self._replaced_at or any(
            mark.covers(message) and overlap(name, message.subject) for name, mark in self._earlier
        ):
            return None
        missing = self._missing
        self._missing = 0
        return wire.Tag(None, f"{message.sequence}@{message.stamp}", missing)

    async def _is_replaced(self, link: NatsConnection, stream: str, state: dict[str, Any]) -> bool:
        if state["last_seq"] < self.mark.sequence:
            return True
        if state["first_seq"] > self.mark.sequence:
            return False
        try:
            found = await link.api(f"STREAM.MSG.GET.{stream}", seq=self.mark.sequence)
        except Declined as error:
            if not error.is_not_found:
                raise
            return microseconds(state["first_ts"]) > self.mark.stamp
        return microseconds(found["message"]["time"]) != self.mark.stamp
