"""Keeping the log within a size and an age, a slice at a time between frames."""

import contextlib
import math
import sqlite3
import time
from collections.abc import Iterator

from structlog.typing import FilteringBoundLogger

from bardo_daemon.ingest import cache_writer
from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.retention import stale_key_cleanup
from bardo_daemon.retention.disk_usage import DiskSpace
from bardo_daemon.retention.expiry import Expiry
from bardo_daemon.retention.prune import PruneResult, cut_oldest
from bardo_daemon.server.config import KEEP_AGE, KEEP_SIZE, LEAST_KEEP_BYTES, Config
from bardo_daemon.server.feature_context import FeatureContext
from bardo_daemon.store.cache_encoding import DamagedCache
from bardo_daemon.store.database import cause_of, transaction
from bardo_proto.errors import BardoError
from bardo_proto.events.timestamps import to_iso
from bardo_proto.text import safe_text
from bardo_proto.transport.home import Home
from bardo_proto.wire import MAX_PAGE

SLICE_ROWS = 120
RUNS_EVERY_S = 3600.0
_IDLE_S = 0.1
_RETRY_S = 1.0
_AGE_EVERY_S = 60.0
_REPORT_EVERY_S = 3600.0


@contextlib.contextmanager
def attach(context: FeatureContext) -> Iterator[None]:
    retention = Retention(context.ingest.recorder, context.home, context.config, context.logger)
    context.server.add_chore(lambda: retention.turn(context.clock(), time.monotonic()))
    try:
        yield
    finally:
        retention.space.release_reserve()


class Retention:
    """This keeps the log within its limits, a slice at a time."""

    def __init__(
        self, recorder: Recorder, home: Home, config: Config, logger: FilteringBoundLogger
    ) -> None:
        if (config[KEEP_SIZE] or LEAST_KEEP_BYTES) < LEAST_KEEP_BYTES:
            raise BardoError(f"the size to keep must be at least {LEAST_KEEP_BYTES:,} bytes")
        self._recorder = recorder
        self._logger = logger
        self._keep_s = config[KEEP_AGE]
        self._database = recorder.archive.log.database
        self.space = DiskSpace(self._database, home.log, config[KEEP_SIZE])
        self._expiry: Expiry | None = None
        self._runs = stale_key_cleanup.RunSweeper(self._database)
        self._sweep: Iterator[None] | None = None
        self._age_due = self._runs_due = self._report_due = -math.inf
        self._position = recorder.position
        self._used_bytes = self.space.used_bytes
        # Every row up to here is to go.
        self._through = 0
        self._swept_before = self._oldest()
        self._unreported = 0
        self._slice_rows = SLICE_ROWS
        self._too_large = self._failing = self._stuck = False
        if not self.space.can_shrink and self.space.file_bytes > self.space.ceiling:
            logger.warning(
                "the log will stop growing, but its file cannot shrink",
                remedy="stop the daemon, and replace the log with a `bardo backup` of it",
            )

    def turn(self, now: float, uptime: float) -> float:
        """Give the seconds until the next one."""
        arrived = self._recorder.position - self._position
        self._position = self._recorder.position
        try:
            busy = self._look_at_ages(now, uptime)
            busy |= self._prune(keep_up=arrived > 0)
            # Faster than keys can arrive, or a sweep would never end.
            for _ in range(1 + arrived * 8 // stale_key_cleanup.PAGE):
                busy |= self._sweep_a_page(uptime)
            busy |= self.space.shrink()
            self.space.trim_wal()
            self._used_bytes = self.space.used_bytes
        except Exception as error:  # whatever it is, recording matters more
            # The first retry comes at once, before new rows can take the room that was made.
            return self.turn(now, uptime) if self._make_room(error) else _RETRY_S
        if self._failing:
            self._logger.info("pruning again")
        self._failing, self._slice_rows = False, min(self._slice_rows * 2, SLICE_ROWS)
        if self._unreported and not busy and uptime >= self._report_due:
            self._logger.info("pruned", rows=self._unreported, kept_bytes=self._used_bytes)
            self._unreported = 0
            self._report_due = uptime + _REPORT_EVERY_S
        if not busy:
            self.space.keep_reserve()
        return 0.0 if busy or arrived else _IDLE_S

    def _oldest(self) -> int:
        [(position,)] = self._database.execute("SELECT min(position) FROM rows")
        return int(position or self._recorder.position + 1)

    def _look_at_ages(self, now: float, uptime: float) -> bool:
        if not self._keep_s or uptime < self._age_due:
            return False
        self._expiry = self._expiry or Expiry(self._database, self._keep_s, uptime)
        more = self._expiry.look(now, uptime)
        self._through = max(self._through, self._expiry.through)
        if not more:
            self._age_due = uptime + min(self._keep_s / 10, _AGE_EVERY_S)
        return more

    def _prune(self, keep_up: bool) -> bool:
        """Prune one slice, or as much as came in since the last turn, so that no flood outruns
        it.
        """
        cuts: list[PruneResult] = []
        most_bytes = max(self.space.ceiling, self._used_bytes) if keep_up else math.inf
        try:
            with transaction(self._database):
                while (behind := self.space.used_bytes > most_bytes) or not cuts:
                    self._choose_by_size()
                    limit = MAX_PAGE if behind else self._slice_rows
                    if not (cut := cut_oldest(self._recorder.archive, self._through, limit)):
                        break
                    cuts.append(cut)
        except Exception:
            self._recorder.archive.forget_bounds()
            raise
        self._unreported += sum(cut.rows for cut in cuts)
        for mark in (mark for cut in cuts for mark in cut.bookmarks):
            where = {"golem": mark.golem, "at": to_iso(mark.time), "note": safe_text(mark.note)}
            self._logger.warning("a bookmark's event was pruned; its note is kept", **where)
        return bool(cuts)

    def _choose_by_size(self) -> None:
        """Golems share pages, so all of them are cut to one position before the next is chosen."""
        used = self.space.used_bytes
        oldest = self._oldest()
        # Once begun, it goes some way below the ceiling, to rest between whiles.
        excess = used - self.space.ceiling + self.space.margin / 2
        self._too_large = used > self.space.ceiling or (self._too_large and excess > 0)
        if not self._too_large or oldest <= self._through:
            return
        rows = SLICE_ROWS * len(self._recorder.archive.heads)
        chosen = self._database.execute(
            "SELECT position, length(raw) FROM rows ORDER BY position LIMIT ?",
            [min(max(rows, MAX_PAGE), 10_000)],
        ).fetchall()
        for position, size in chosen:
            # With its cue, its strip and its index entry, a row takes up to about this much.
            self._through = position
            excess = excess - 3 * size - 200
            if excess <= 0:
                break
        if not chosen and not self._stuck and used > self.space.ceiling:
            self._stuck = True
            self._logger.warning("the size limit leaves no room for events", other_bytes=used)

    def _sweep_a_page(self, uptime: float) -> bool:
        if self._sweep is None:
            oldest = self._oldest()
            if (oldest - self._swept_before) * 8 > max(
                self._position - oldest, stale_key_cleanup.PAGE
            ):
                self._sweep = stale_key_cleanup.sweep_keys(self._recorder.archive.log, oldest)
                self._swept_before = oldest
            elif uptime >= self._runs_due:
                self._sweep = self._runs.sweep()
                self._runs_due = uptime + RUNS_EVERY_S
            else:
                return False
        if next(self._sweep, True):
            self._sweep = None
        return True

    def _make_room(self, error: Exception) -> bool:
        """Give True if the turn before this one went well."""
        is_first = not self._failing
        self._failing = True
        if is_first:
            cause = cause_of(error) if isinstance(error, sqlite3.Error) else str(error)
            self._logger.error("cannot prune the log", cause=cause)
        else:
            self._slice_rows = max(self._slice_rows // 2, 1)
        self.space.release_reserve()
        with contextlib.suppress(sqlite3.Error, BardoError):
            self.space.checkpoint("RESTART")  # the WAL starts over, in blocks that it already has
            if isinstance(error, DamagedCache):
                cache_writer.rebuild(self._recorder.archive.log)
        return is_first
