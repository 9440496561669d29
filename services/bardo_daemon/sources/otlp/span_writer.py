"""Live spans into a log, each of them once, with an answer only when they are durable."""

import asyncio
import contextlib
import itertools
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.spans.span import LogRecord, Span
from bardo_daemon.spans.stored_form import node_in
from bardo_daemon.spans.trace_tree import Node
from bardo_daemon.spans.translator import SpanTranslator
from bardo_daemon.store import database
from bardo_daemon.store.log_reader import Log
from bardo_proto import wire
from bardo_proto.errors import BardoError
from bardo_proto.events.traces import TraceSpan
from bardo_proto.transport import command_golems
from bardo_proto.transport.destinations import Destination, open_outbox, spool_for
from bardo_proto.transport.send_queue import Policy, new_run

# Exporters give up after 10 s.
_PATIENCE_S = 5.0
_FIRST_POLL_S = 0.003
_POLL_S = 0.1
# What may wait for a log that cannot be written, and meanwhile be shown to viewers.
_BACKLOG_EVENTS = 64_000
_BACKLOG_BYTES = 128 << 20
_RECALLED_ROWS = 20_000
_UNBOUNDED = 1 << 60
# Sent in place of a span that is unusable, so that the log counts it as refused.
_STAND_IN = b'{"type":"trace.span"}'


class Unavailable(Exception):
    """The spans cannot be stored now, and are worth sending again."""


class Receipt(NamedTuple):
    """A receipt says what to wait for before a request counts as durable."""

    # The request is durable once the outbox has settled its events up to this number.
    through: int
    # Each of its spans bears one of these in the outbox.
    labels: list[int]


class SpanWriter:
    """The writer translates spans and sends their events. It only reads `log`, the daemon's own."""

    def __init__(
        self,
        address: Destination,
        log: Path | None,
        settings: TraceSettings,
        golem: str | None,
        process: str | None = None,
        speakers_file: Path | None = None,
    ) -> None:
        self._log = log
        self._golem = golem
        self._speakers_file = speakers_file
        self._noted = set[command_golems.Speaker]()
        self.translator = SpanTranslator(settings, golem, process, self._last_time)
        self.translator.recall(self._stored_nodes())
        # A request is let in whole or not at all, so the outbox itself must drop nothing.
        policy = Policy(_UNBOUNDED, _UNBOUNDED, self._note_refusal, spool=spool_for(address))
        self.outbox = open_outbox(address, new_run(golem, True, ("trace", "otlp")), policy)
        self._backlog_bytes = 0
        self._numbers = itertools.count(1)
        self._refusals = dict[int, str]()
        self._has_refused = False

    def take(self, spans: list[Span | LogRecord], unusable: int) -> Receipt:
        """Translate a request's spans and queue their events. Call this from one thread."""
        self._backlog_bytes *= bool(self.outbox.pending)
        if self.outbox.pending > _BACKLOG_EVENTS or self._backlog_bytes > _BACKLOG_BYTES:
            raise Unavailable(self.outbox.trouble or "the daemon is behind")
        # A span that the log refused must not pass for a stored one when it is sent again.
        if self._has_refused and not self.outbox.pending:
            self.translator.forget()
            self.translator.recall(self._stored_nodes())
            self._has_refused = False
        labels = list[int]()
        fresh = self._unstored(spans)
        keys = {span.key for span in fresh}
        for key, raw, _ in self.translator.translate(fresh, time.time()):
            labels += [next(self._numbers)] if key in keys else []
            self.outbox.put(raw, labels[-1] if key in keys else 0, wire.Tag(key))
            self._backlog_bytes += len(raw)
        self.count_refused(unusable)
        if self._speakers_file:
            for speaker in self.translator.runs:
                if speaker not in self._noted:
                    command_golems.note(self._speakers_file, *speaker)
            self._noted = set(self.translator.runs)
        return Receipt(self.outbox.numbered if spans or unusable else 0, labels)

    def count_refused(self, spans: int) -> None:
        for _ in range(spans if self.outbox.pending <= _BACKLOG_EVENTS else 0):
            self.outbox.put(_STAND_IN)

    async def confirm(self, receipt: Receipt) -> list[str]:
        """Wait until a request is durable, and give the cause for each span that was refused."""
        outbox = self.outbox
        wait_s = _FIRST_POLL_S
        progress = outbox.progress
        deadline = time.monotonic() + _PATIENCE_S
        while not outbox.is_settled_through(receipt.through):
            await asyncio.sleep(wait_s)
            wait_s = min(2 * wait_s, _POLL_S)
            if outbox.progress > progress:
                progress = outbox.progress
                deadline = time.monotonic() + _PATIENCE_S
            elif (outbox.trouble and wait_s == _POLL_S) or time.monotonic() > deadline:
                raise Unavailable(outbox.trouble or "the daemon does not answer")
        return [self._refusals.pop(label) for label in receipt.labels if label in self._refusals]

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self.outbox.flush_if_heard(_POLL_S)
        self.outbox.close()

    def _note_refusal(self, label: int, cause: str) -> None:
        if label:
            self._refusals[label] = cause
            self._has_refused = True

    @contextlib.contextmanager
    def _reading(self) -> Iterator[Log | None]:
        """Read briefly: a reader that stayed would keep a stopping daemon from tidying its log."""
        try:
            opened = database.open_for_reading(self._log) if self._log else None
        except (BardoError, OSError, sqlite3.Error):  # none yet, and so nothing to remember
            opened = None
        if opened is None:
            yield None
            return
        with contextlib.closing(opened), contextlib.suppress(sqlite3.Error):
            yield Log(opened, "the log")

    def _unstored(self, spans: list[Span | LogRecord]) -> list[Span | LogRecord]:
        """Leave out the spans that the log has, whose corrections would now get other keys."""
        query = "SELECT 1 FROM seen_keys WHERE kind = 'trace' AND key = ?"
        with self._reading() as log:
            if log:
                return [
                    s
                    for s in spans
                    if isinstance(s, LogRecord)
                    or not log.database.execute(query, [s.key]).fetchall()
                ]
        return spans

    def _last_time(self, golem: str | None) -> float:
        with self._reading() as log:
            name = golem or self._golem or wire.DEFAULT_GOLEM
            return next((row.time for row in log.walk(name, 2**62, True)), 0.0) if log else 0.0
        return 0.0

    def _stored_nodes(self) -> list[tuple[str, Node]]:
        """Give the latest spans that the log has, whose relatives may be yet to come."""
        query = """SELECT raw FROM rows WHERE position > (SELECT max(position) FROM rows) - ?
                   AND substr(raw, 1, ?) = ?"""
        opening = _STAND_IN[:-1]
        found = []
        with self._reading() as log:
            for (raw,) in (
                log.database.execute(query, (_RECALLED_ROWS, len(opening), opening)).fetchall()
                if log
                else ()
            ):
                with contextlib.suppress(msgspec.DecodeError):
                    row = msgspec.json.decode(raw, type=TraceSpan)
                    found += (
                        [(row.trace_id, node)] if row.trace_id and (node := node_in(row)) else []
                    )
        return found
