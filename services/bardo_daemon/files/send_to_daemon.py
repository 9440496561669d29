"""Files and pipes to a running daemon."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

import msgspec

from bardo_daemon.files.format_dispatch import Entry, Idle, TranslatedEvent
from bardo_daemon.files.inputs import Input, put_in_order
from bardo_daemon.files.lines import Skip
from bardo_daemon.files.log_driver_prefixes import wrapper_time
from bardo_daemon.files.merging import merged
from bardo_daemon.files.skip_reports import SkipReports
from bardo_daemon.files.torn_lines import event_in
from bardo_proto.errors import BardoError, DaemonAbsent
from bardo_proto.events import Decoded
from bardo_proto.transport.destinations import Destination, open_outbox
from bardo_proto.transport.home import Address
from bardo_proto.transport.send_queue import Policy, SendQueue, new_run
from bardo_proto.wire import DEFAULT_GOLEM, BaseState, Bookmark, Row, Tag

_BUFFERED_EVENTS = 10_000
_BUFFERED_BYTES = 16 << 20
_LOOK_AGAIN_S = 0.5
# The outbox labels an event with one number, which here holds its file and its line.
_LINES_PER_FILE = 1 << 48
_CANNOT_BE_SENT: dict[type, Skip] = {
    BaseState: Skip("an opening state cannot be sent to a daemon, only the events after it"),
    Bookmark: Skip("a bookmark is not sent", harmless=True),
}


class FileSender:
    """The sender passes the events of files and pipes to a daemon, and waits until they are
    durable.
    """

    def __init__(
        self,
        inputs: list[Input],
        address: Destination,
        golem: str | None,
        timeout_s: float,
        warn: Callable[[str], None],
    ) -> None:
        self._inputs = inputs
        self._timeout_s = timeout_s
        self._warn = warn
        self._golem = golem or DEFAULT_GOLEM
        self._reports = SkipReports(inputs, warn)
        policy = Policy(_BUFFERED_EVENTS, _BUFFERED_BYTES, self._report)
        self._open: Callable[..., SendQueue] = lambda origin=None: open_outbox(
            address, new_run(golem, True, origin), policy
        )
        self._outbox = self._open()
        # By whether they carry what came of spans, which has keys. One is in use at a time.
        self._outboxes = {False: self._outbox}
        self._carries_tags = isinstance(address, Address)
        self._harmless = self._unsent = self._completed = self._redated = 0

    @property
    def stored(self) -> int:
        return sum(outbox.stored for outbox in self._outboxes.values())

    @property
    def refused(self) -> int:
        return self._unsent + sum(outbox.refused for outbox in self._outboxes.values())

    @property
    def skipped(self) -> int:
        """This counts titles and banners too, which cost no event."""
        return self.refused + self._harmless

    def send_all(self) -> None:
        try:
            if len(self._inputs) > 1:
                for _, found in put_in_order(self._inputs, self._warn):
                    if isinstance(found, Idle):
                        found.wait(_LOOK_AGAIN_S)
            labels = {given: index * _LINES_PER_FILE for index, given in enumerate(self._inputs)}
            for given, entry in merged(self._inputs):
                self._send(given, entry, labels[given])
        except (BardoError, OSError) as error:
            if not isinstance(error, DaemonAbsent):  # what came before the fault is good
                self._wait(partial(self._outbox.flush, self._timeout_s))
            raise
        self._wait(partial(self._outbox.flush, self._timeout_s))
        if words := self._reports.nothing_understood:
            self._warn(words)
        if self._completed:
            self._warn(f"the log's Golem or time was added to {self._completed:,} of its events")
        if self._redated:
            self._warn(
                f"the agent's time differs from the log's in {self._redated:,} of its events"
            )

    def close(self) -> None:
        for outbox in self._outboxes.values():
            outbox.close()
        self._reports.duplicates = sum(outbox.duplicates for outbox in self._outboxes.values())
        self._reports.finish()
        for given in self._inputs:
            given.close()

    def _send(self, given: Input, entry: Entry, first_label: int) -> None:
        line, found = entry
        if isinstance(found, Row):
            found = None if found.source_kind == "derived" else self._event_of(found)
        if isinstance(found, bytes):
            self._turn_to(is_traced=isinstance(found, TranslatedEvent))
            if not self._reports.has_understood and (event := event_in(found)):
                self._reports.note_event(event)
            raw, tag = self._tagged(found)
            self._wait(partial(self._outbox.wait_for_room, len(raw), self._timeout_s))
            self._outbox.put(raw, first_label + line, tag)
        elif isinstance(found, Idle):
            found.wait(_LOOK_AGAIN_S)
        elif skip := found if isinstance(found, Skip) else _CANNOT_BE_SENT.get(type(found)):
            self._harmless += skip.harmless
            self._unsent += not skip.harmless
            self._reports.skip(given, line, skip.cause)

    def _tagged(self, found: bytes) -> tuple[bytes, Tag | None]:
        if isinstance(found, TranslatedEvent):
            return bytes(found), Tag(found.key)
        if (time := wrapper_time(found)) is None:
            return found, None
        if self._carries_tags or (event := event_in(found)) is None:
            return bytes(found), Tag(time=time)
        return _completed(bytes(found), event, None, time), None

    def _turn_to(self, is_traced: bool) -> None:
        if is_traced not in self._outboxes:
            self._outboxes[is_traced] = self._open(origin=("trace", "emit"))
        if self._outbox is not self._outboxes[is_traced]:
            self._wait(partial(self._outbox.flush, self._timeout_s))
            self._outbox = self._outboxes[is_traced]

    def _event_of(self, row: Row) -> bytes:
        if (event := event_in(row.raw)) is None:
            return row.raw
        raw = _completed(row.raw, event, row.golem if row.golem != self._golem else None, row.time)
        self._completed += raw is not row.raw
        self._redated += event.time is not None and abs(event.time - row.time) > 1
        return raw

    def _place_of(self, label: int) -> tuple[Input, int]:
        index, line = divmod(label, _LINES_PER_FILE)
        return self._inputs[index], line

    def _report(self, label: int, cause: str) -> None:
        self._reports.skip(*self._place_of(label), cause)

    def _wait(self, until: Callable[[], bool]) -> None:
        """Wait for as long as the daemon keeps answering."""
        outbox = self._outbox
        progress = self._outbox.progress
        while not until():
            before = progress
            progress = outbox.progress
            if progress == before:
                given, line = self._place_of(outbox.oldest_label or 0)
                place = self._reports.place(given, line)
                place = place if line else f"event {outbox.stored + outbox.refused + 1:,}"
                raise DaemonAbsent(f"{outbox.holdup}; from {place} on, nothing is confirmed")


def _completed(raw: bytes, decoded: Decoded, golem: str | None, time: float) -> bytes:
    """Only what the event leaves unsaid is added: nothing that the agent wrote is changed."""
    added = {}
    if decoded.golem is None and golem:
        added["golem_id"] = golem
    if decoded.time is None:
        added["timestamp"] = datetime.fromtimestamp(time, UTC).isoformat()
    if not added:
        return raw
    raw = raw.strip()
    opening = raw[:-1] if raw.endswith(b"}") else b'{"payload":' + raw
    return opening + b"," + msgspec.json.encode(added)[1:]
