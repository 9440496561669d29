"""Batches from producers into the log. An acknowledgement exists only after a synced commit.

When a write fails, events go on to viewers through an overlay, and stay with their producers. Once
writing works they are sent again, and stored in silence; then viewers return to the log.
"""

import math
import sqlite3
from collections import OrderedDict
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, Protocol

from bardo_daemon.common.bug_reports import report_fault
from bardo_daemon.golem.vitals import Vitals
from bardo_daemon.ingest import cache_writer
from bardo_daemon.ingest.batch_writer import BatchWriter, IngestResult, fault_in
from bardo_daemon.ingest.clock_blips import BlipDetector
from bardo_daemon.ingest.clock_offsets import LiveClocks, ProducerOffsets
from bardo_daemon.ingest.outage import MAX_RUNS, Outage
from bardo_daemon.ingest.recorder import Announcement, Recorder
from bardo_daemon.ingest.redating import dates_after_a_blip
from bardo_daemon.store.cache_encoding import DamagedCache
from bardo_daemon.store.database import cause_of
from bardo_daemon.store.history_reader import Archive
from bardo_proto import wire
from bardo_proto.wire.outage_previews import Answer, Preview, Unstored

if TYPE_CHECKING:  # commands that only read a file come here too, and keep no journal
    from structlog.typing import FilteringBoundLogger

PROBE_EVERY_S = 1.0
_LOG_REFUSALS_EVERY_S = 60.0
_SEND_BATCHES = "the daemon can write its log: send these events in a batch"


class Watcher(Protocol):
    """A watcher is told once of each event, when viewers are."""

    def stage(self, vitals: list[Vitals], now: float) -> None:
        """Take note of events, inside the transaction that stores them."""

    def commit(self) -> None:
        """Keep what was staged, which is now in the log."""

    def roll_back(self) -> None:
        """Forget whatever was staged since the last commit."""

    def show(self, vitals: list[Vitals], now: float) -> None:
        """Take note of events that viewers see while the log cannot be written."""


class _Absentee(NamedTuple):
    """A run that had gone quiet when an outage ended, with events shown and never stored."""

    told_through: int = 0
    counted_missing: int = 0


class Ingest:
    """The ingest stores batches, or only shows them while the log cannot be written."""

    def __init__(self, recorder: Recorder, logger: "FilteringBoundLogger") -> None:
        self.recorder = recorder
        self.recording = True
        self.watchers: list[Watcher] = []
        # For each source that is working through a backlog: the time that it has reached.
        self.catching_up: dict[str, float] = {}
        self._logger = logger
        clocks = LiveClocks(recorder.archive.log.delay)
        self._storing = self._showing = BatchWriter(recorder, clocks, ProducerOffsets())
        recorder.on_dormant = clocks.forget
        self._blips = BlipDetector()
        self._outage: Outage | None = None
        # Why batches are not even tried just now.
        self._trouble: str | None = None
        self._probed_at: float | None = None
        self._unlogged = 0
        self._logged_at = -math.inf
        self._absentees: OrderedDict[str, _Absentee] = OrderedDict()

    @property
    def archive(self) -> Archive:
        """This is what viewers are to see, which during an outage is not the recorder's."""
        return self._showing.sink.archive

    @property
    def clocks(self) -> LiveClocks:
        return self._showing.clocks

    def lag_s(self, now: float) -> float:
        """For this long a Golem may have been speaking, in events that are not yet read."""
        reached = min(self.catching_up.copy().values(), default=now)
        return max(now - reached, 0.0) if self.recording else 0.0

    def accept(
        self, batches: list[wire.Batch], now: float
    ) -> tuple[list[Answer], list[Announcement]]:
        """Store them all in one commit, and give one reply for each."""
        self._mind_the_clock(now)
        faults = [fault_in(batch) for batch in batches]
        sound = [batch for batch, fault in zip(batches, faults, strict=True) if not fault]
        result = self._blank_result()
        answers = None if self._outage else self._store(sound, now, result)
        if answers is None:
            result = self._blank_result()
            answers = [self._show(batch, now, result) for batch in sound]
            for watcher in self.watchers:
                watcher.show(result.vitals or [], now)
            if self._trouble is None:
                answers = self._store(sound, now, IngestResult()) or answers
        in_turn = iter(answers)
        return [Unstored(fault) if fault else next(in_turn) for fault in faults], result.cues

    def tend(self, now: float) -> None:
        """Call often. It finds out whether the log can be written, and ends an outage."""
        self._mind_the_clock(now)
        try:
            if self._probed_at is None or (
                self._trouble and abs(now - self._probed_at) >= PROBE_EVERY_S
            ):
                self._probed_at = now
                self.recorder.probe()
                self._trouble = None
            if self._outage and not self._trouble and not self._outage.awaits_events(now):
                self._end(self._outage)
        except sqlite3.Error as error:
            self._fail(error, now)

    def _mind_the_clock(self, now: float) -> None:
        """Move back the rows that came while our clock was ahead, once it has returned."""
        if not (blip := self._blips.read(now, self.recorder.position)):
            return
        clocks = self._storing.clocks
        try:
            with self.recorder.transaction():
                if dates := dates_after_a_blip(self.recorder.archive.log, *blip, now):
                    self.recorder.redate(dates)
                for golem, rows in dates.items():
                    clocks.reset(golem, rows[-1].arrival - rows[-1].time)
                self.recorder.note_delays(clocks.take_moved())
        except sqlite3.Error as error:  # a Golem's next event disputes them instead
            clocks.roll_back()
            self._fail(error, now)
            return
        clocks.commit()
        rows_moved = sum(map(len, dates.values()))
        self._logger.warning("the clock was ahead", seconds=round(blip.seconds), redated=rows_moved)

    def _blank_result(self) -> IngestResult:
        return IngestResult([] if self.watchers else None)

    def _store(
        self, batches: list[wire.Batch], now: float, result: IngestResult
    ) -> list[Answer] | None:
        """Give None if the write failed, which leaves no trace but in `result`."""
        clocks = self._storing.clocks
        position = self.recorder.position
        returned: set[str] = set()
        try:
            with self.recorder.transaction():
                answers = [self._store_one(batch, now, result, returned) for batch in batches]
                for watcher in self.watchers:
                    watcher.stage(result.vitals or [], now)
        except Exception as error:
            clocks.roll_back()
            for watcher in self.watchers:
                watcher.roll_back()
            if isinstance(error, sqlite3.Error):
                self._fail(error, now)
                return None
            if self._storing.is_inert:
                raise
            if isinstance(error, DamagedCache):
                cache_writer.rebuild(self.recorder.archive.log)
            else:
                report_fault("storing events")
            return self._store_despite_a_fault(
                batches, now, result, isinstance(error, DamagedCache)
            )
        clocks.commit()
        for watcher in self.watchers:
            watcher.commit()
        for run in returned:
            self._absentees[run] = self._absentees[run]._replace(counted_missing=0)
        acks = [answer for answer in answers if isinstance(answer, wire.Ack)]
        self._log_refusals([cause for ack in acks for _, cause in ack.refused], now)
        for ack in acks:
            if self._outage and (progress := self._outage.runs.get(ack.run)):
                progress.stored = max(progress.stored, ack.through)
        if self.recorder.position > position:
            self._resume()
        return answers

    def _store_despite_a_fault(
        self, batches: list[wire.Batch], now: float, result: IngestResult, is_mended: bool
    ) -> list[Answer] | None:
        """Keep the rows even if they can have no effect, or they would be sent again for ever."""
        result.clear()
        self._storing.is_inert = not is_mended
        try:
            return self._store(batches, now, result)
        finally:
            self._storing.is_inert = False

    def _log_refusals(self, causes: list[str], now: float) -> None:
        """A followed file of ordinary log lines must not fill the journal."""
        self._unlogged += len(causes)
        if causes and abs(now - self._logged_at) >= _LOG_REFUSALS_EVERY_S:
            self._logger.warning("refused", events=self._unlogged, first_cause=causes[0])
            self._unlogged = 0
            self._logged_at = now

    def _store_one(
        self, batch: wire.Batch, now: float, result: IngestResult, returned: set[str]
    ) -> Answer:
        if isinstance(batch, Preview):
            return Unstored(_SEND_BATCHES)
        absentee = self._absentees.get(batch.run, _Absentee())
        if absentee.counted_missing and batch.run not in returned:
            returned.add(batch.run)
            self.recorder.source("emitter", batch.run).count_recovered(absentee.counted_missing)
        return self._storing.enter(batch, now, result, absentee.told_through)

    def _show(self, batch: wire.Batch, now: float, result: IngestResult) -> Answer:
        assert self._outage
        told_through = self._absentees.get(batch.run, _Absentee()).told_through
        try:
            progress = self._outage.hear(batch.run, now, told_through)
            answer = Unstored(self._trouble or "the daemon cannot write its log")
            if not isinstance(batch, Preview) or batch.after <= progress.shown.watermark:
                answer.refused = self._showing.enter(batch, now, result).refused
        except sqlite3.Error as error:
            self._fail(error, now)
            return Unstored(f"the daemon cannot read its log: {error}")
        answer.shown = progress.shown.watermark
        answer.through = progress.stored
        return answer

    def _fail(self, error: sqlite3.Error, now: float) -> None:
        if self.recording:
            self._logger.error("not recording", cause=cause_of(error))
        self.recording = False
        self._probed_at = now
        self._trouble = f"the daemon cannot write its log: {cause_of(error)}"
        if self._outage is None:
            self._outage = Outage(self.recorder)
            self._showing = replace(self._storing, sink=self._outage, clocks=self.clocks.copy())

    def _resume(self) -> None:
        if not self.recording:
            self._logger.info("recording again")
        self.recording = True

    def _end(self, outage: Outage) -> None:
        owing = {run: progress for run, progress in outage.runs.items() if progress.owed}
        with self.recorder.transaction():
            for run, progress in owing.items():
                counted = self._absentees.get(run, _Absentee()).counted_missing
                self.recorder.source("emitter", run).count_missing(progress.owed - counted)
            if outage.written_off:
                self.recorder.source("emitter", "").count_missing(outage.written_off)
        for run, progress in owing.items():
            self._absentees[run] = _Absentee(progress.shown.watermark, progress.owed)
        while len(self._absentees) > MAX_RUNS:
            self._absentees.popitem(last=False)
        if lost := outage.written_off + sum(progress.owed for progress in owing.values()):
            self._logger.warning("shown and never stored", events=lost)
        self._outage = None
        self._showing = self._storing
        self._resume()
