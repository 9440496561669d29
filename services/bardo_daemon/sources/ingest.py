"""Batches from producers into the log. An acknowledgement exists only after a synced commit."""

import math
import sqlite3
from collections.abc import Callable

from structlog.typing import FilteringBoundLogger

from bardo_daemon.core.vitals import Vitals, vitals_of
from bardo_daemon.sources.clocks import LiveClocks, ProducerOffsets
from bardo_daemon.store.recorder import Announcement, Recorder
from bardo_proto import wire
from bardo_proto.errors import Refused
from bardo_proto.events import decode
from bardo_proto.events.decode import MAX_NAME_CHARS, golem_name
from bardo_proto.text import safe_text

# Timeline time never decreases, so one absurd timestamp would drag all later events after it.
_MAX_AHEAD_S = 3600.0
_MAX_COUNT = 2**62


class Ingest:
    def __init__(
        self, recorder: Recorder, logger: FilteringBoundLogger, max_golems: int = 1000
    ) -> None:
        self.recorder, self.recording = recorder, True
        # Each is told once of each event, when viewers are.
        self.watchers: list[Callable[[Vitals], None]] = []
        self._vitals: list[Vitals] = []
        self._logger, self._offsets = logger, ProducerOffsets()
        self._restore_clocks()

    def accept(
        self, batches: list[wire.Batch], now: float
    ) -> tuple[list[wire.Ack | wire.Failure], list[Announcement]]:
        """One commit for all of them, and one reply for each."""
        cues: list[Announcement] = []
        self._vitals = []
        try:
            with self.recorder.transaction():
                replies = [self._store(batch, now, cues) for batch in batches]
        except sqlite3.Error as error:
            if self.recording:
                self._logger.error("not recording", cause=str(error))
            self.recording = False
            self._restore_clocks()
            return [wire.Failure(f"the daemon cannot write its log: {error}")] * len(batches), []
        if not self.recording:
            self._logger.info("recording again")
        self.recording = True
        for vitals in self._vitals:
            for watcher in self.watchers:
                watcher(vitals)
        return replies, cues

    def _restore_clocks(self) -> None:
        self.clocks = LiveClocks(self.recorder.archive.log.delays())

    def _store(
        self, batch: wire.Batch, now: float, cues: list[Announcement]
    ) -> wire.Ack | wire.Failure:
        if fault := _fault_in(batch):
            return wire.Failure(fault)
        run = source = self.recorder.source("emitter", batch.run)
        if origin := batch.origin:
            source = self.recorder.source(origin.kind, origin.name)
        offset = self._offsets.observe(batch.run, batch.clock, now)
        default_golem = golem_name(batch.golem or wire.DEFAULT_GOLEM)
        heads, refused, heard = self.recorder.archive.heads, [], set()
        for number, (handed_at, raw) in enumerate(batch.events, batch.first):
            tag = origin.tags[number - batch.first] if origin else None
            is_new = number > run.watermark
            if tag and is_new:
                source.cursor = source.cursor if tag.cursor is None else tag.cursor
                is_new = tag.key is None or self.recorder.claim(source, tag.key)
                source.missing += tag.missing * is_new
            # A resent event is decoded too: the lost acknowledgement may have held its refusal.
            try:
                decoded = decode(raw)
            except Refused as refusal:
                refused.append((number, safe_text(str(refusal), 300)))
                source.refused += is_new
                continue
            if not is_new:
                continue
            handed_at = min(max(handed_at + offset, 0.0), now)
            own = None if decoded.time is None else max(decoded.time + offset, 0.0)
            # Only an event that was passed on can be ahead of the clock that sent it.
            if own is not None and own > handed_at + (_MAX_AHEAD_S if batch.relayed else 1.0):
                own = None
            golem = decoded.golem or default_golem
            latest = heads[golem].time if golem in heads else 0.0
            time = self.clocks.place(golem, batch.run, own, handed_at, latest)
            heard.add(golem)
            if cue := self.recorder.append(source, golem, time, now, raw, decoded):
                cues.append(cue)
            if self.watchers:
                self._vitals.append(vitals_of(heads[golem], raw))
        for golem in heard & self.clocks.delays.keys():
            self.recorder.note_delay(golem, self.clocks.delays[golem])
        last = batch.first + len(batch.events) - 1
        if refused:
            self._logger.warning("refused", events=len(refused), first_cause=refused[0][1])
        run.watermark, run.dropped = max(run.watermark, last), max(run.dropped, batch.dropped)
        return wire.Ack(batch.run, last, refused)


def _fault_in(batch: wire.Batch) -> str | None:
    if not 0 < len(batch.run) <= MAX_NAME_CHARS:
        return f"`run` must have 1 to {MAX_NAME_CHARS} characters"
    if not (0 < batch.first < _MAX_COUNT and 0 <= batch.dropped < _MAX_COUNT):
        return "`first` counts from 1, and `dropped` from 0"
    if len(batch.events) > wire.MAX_BATCH_EVENTS:
        return f"a batch holds at most {wire.MAX_BATCH_EVENTS} events"
    if batch.origin and len(batch.origin.tags) != len(batch.events):
        return "`origin` must have one tag for each event"
    if not all(map(math.isfinite, [batch.clock, *(time for time, _ in batch.events)])):
        return "a batch's times must be finite"
    return None
