"""Live spans into a log, each of them once, with an answer only when they are durable."""

import contextlib
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from bardo_daemon.store import database
from bardo_daemon.store.log import Log
from bardo_daemon.traces.appraiser import Appraiser, Past
from bardo_daemon.traces.habit import Deed
from bardo_daemon.traces.settings import REMEMBERED_CALLS, TraceSettings
from bardo_daemon.traces.span import Span
from bardo_proto import wire
from bardo_proto.destinations import Destination, open_outbox
from bardo_proto.errors import BardoError

# Exporters give up after 10 s.
_PATIENCE_S, _POLL_S = 5.0, 0.05
# What may wait for a log that cannot be written, and meanwhile be shown to viewers.
_BACKLOG_EVENTS, _BACKLOG_BYTES = 64_000, 128 << 20
_RECALLED_ROWS, _UNBOUNDED = 20_000, 1 << 60
# Sent in place of a span that is unusable, so that the log counts it as refused.
_STAND_IN = b'{"type":"trace.span"}'


class Unavailable(Exception):
    """Worth trying again."""


class _SpanRow(msgspec.Struct):
    deed: Deed | None = None


class Intake:
    """`log` is the daemon's own, if it is on this machine. It is only read."""

    def __init__(
        self, address: Destination, log: Path | None, settings: TraceSettings, golem: str | None
    ) -> None:
        self._log, self._settings, self._golem = log, settings, golem
        self._appraiser = Appraiser(settings, golem, self._recall)
        # A request is let in whole or not at all, so the outbox itself must drop nothing.
        self.outbox = open_outbox(
            address, golem, _UNBOUNDED, _UNBOUNDED, self._note_refusal, True, ("trace", "otlp")
        )
        self._turn, self._backlog_bytes = threading.Lock(), 0
        self._numbered, self._refusals = 0, dict[int, str]()
        self._has_refused = False

    def store(self, spans: list[Span], unusable: int = 0) -> list[str]:
        """The causes for which the log refused spans, one for each."""
        if not self._turn.acquire(timeout=_PATIENCE_S):
            raise Unavailable("the daemon is busy with other spans")
        try:
            self._backlog_bytes *= bool(self.outbox.pending)
            if self.outbox.pending > _BACKLOG_EVENTS or self._backlog_bytes > _BACKLOG_BYTES:
                raise Unavailable(self.outbox.trouble or "the daemon is behind")
            # A span that the log refused must not pass for a stored one when it is sent again.
            self._has_refused |= any([*self._refusals])
            if self._has_refused and not self.outbox.pending:
                self._appraiser.forget_spans()
                self._has_refused = False
            self._refusals, first = {}, self._numbered + 1
            self._put(self._unstored(spans))
            for _ in range(unusable):
                self.outbox.put(_STAND_IN)
            self._wait()
            return [cause for label, cause in self._refusals.items() if label >= first]
        finally:
            self._turn.release()

    def _put(self, spans: list[Span]) -> None:
        keys = {span.key for span in spans}
        for key, raw in self._appraiser.appraise(spans, time.time()):
            self._numbered += key in keys
            self.outbox.put(raw, self._numbered * (key in keys), wire.Tag(key))
            self._backlog_bytes += len(raw)

    def _note_refusal(self, label: int, cause: str) -> None:
        self._refusals[label] = cause

    def _wait(self) -> None:
        progress, deadline = self.outbox.progress, time.monotonic() + _PATIENCE_S
        while not self.outbox.flush(_POLL_S):
            if self.outbox.progress > progress:
                progress, deadline = self.outbox.progress, time.monotonic() + _PATIENCE_S
            elif self.outbox.trouble or time.monotonic() > deadline:
                raise Unavailable(self.outbox.trouble or "the daemon does not answer")

    @contextlib.contextmanager
    def _reading(self) -> Iterator[Log | None]:
        """Briefly: a reader that stayed would keep a stopping daemon from tidying its log."""
        try:
            opened = database.open_for_reading(self._log) if self._log else None
        except (BardoError, OSError, sqlite3.Error):  # none yet, and so nothing to remember
            opened = None
        if opened is None:
            yield None
            return
        with contextlib.closing(opened), contextlib.suppress(sqlite3.Error):
            yield Log(opened, "the log")

    def _unstored(self, spans: list[Span]) -> list[Span]:
        """The log would refuse a span's rows again, but it must not count in the habit twice."""
        query = "SELECT 1 FROM seen_keys WHERE kind = 'trace' AND key = ?"
        with self._reading() as log:
            if log:
                return [s for s in spans if not log.database.execute(query, [s.key]).fetchall()]
        return spans

    def _recall(self, golem: str) -> Past:
        latest, deeds = 0.0, list[Deed]()
        with self._reading() as log:
            name = golem or self._golem or wire.DEFAULT_GOLEM
            for count, row in enumerate(log.walk(name, 2**62, backward=True) if log else ()):
                latest = max(latest, row.time)
                if count >= _RECALLED_ROWS or len(deeds) >= REMEMBERED_CALLS:
                    break
                if row.raw.startswith(_STAND_IN[:-1]):
                    with contextlib.suppress(msgspec.DecodeError):
                        deeds += filter(None, [msgspec.json.decode(row.raw, type=_SpanRow).deed])
        return Past(latest, tuple(reversed(deeds)))
