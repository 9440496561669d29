"""From a failed write until the log has caught up: who has been shown how far, and stored."""

from collections import OrderedDict
from dataclasses import dataclass

from bardo_daemon.ingest.duplicates import DuplicateFinder
from bardo_daemon.ingest.outage_view import Overlay
from bardo_daemon.ingest.recorder import Announcement, Recorder, Source
from bardo_daemon.ingest.redating import LateEvent
from bardo_daemon.ingest.row_batch import RowBatch, Witness
from bardo_daemon.store.history_reader import Archive
from bardo_daemon.store.run_tables import RunTables
from bardo_proto.events import Decoded
from bardo_proto.events.runs import RunAppraisal, RunEvent
from bardo_proto.wire import SourceKind

MAX_RUNS = 4096
MAX_KEYS = 50_000
_MOST_COMPARABLE = 5000
# A producer with events in hand asks after the log at least once a second.
GONE_AFTER_S = 4.0


@dataclass
class RunProgress:
    """This says how far a run has been shown and stored during an outage."""

    shown: Source
    stored: int
    heard_at: float

    @property
    def owed(self) -> int:
        return max(self.shown.watermark - self.stored, 0)


class Outage:
    """An outage stands in for the recorder, and writes nothing."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._overlay = Overlay(recorder.archive)
        self.archive: Archive = self._overlay
        self.runs: OrderedDict[str, RunProgress] = OrderedDict()
        # What was owed by runs that had to be forgotten to make room.
        self.written_off = 0
        self._keys: OrderedDict[int, None] = OrderedDict()
        self._duplicates = DuplicateFinder(recorder.archive.log)
        self._runs = RunTables(recorder.archive.log, writes=False)

    def hear(self, run: str, now: float, told_through: int = 0) -> RunProgress:
        if run not in self.runs:
            stored = self._recorder.watermark("emitter", run)
            self.runs[run] = RunProgress(
                Source(0, "emitter", max(stored, told_through)), stored, now
            )
        self.runs.move_to_end(run)
        self.runs[run].heard_at = now
        if len(self.runs) > MAX_RUNS:
            self.written_off += self.runs.popitem(last=False)[1].owed
        return self.runs[run]

    def awaits_events(self, now: float) -> bool:
        return any(p.owed and abs(now - p.heard_at) < GONE_AFTER_S for p in self.runs.values())

    def source(self, kind: SourceKind, name: str) -> Source:
        """Its counts are thrown away: they are made again when the events are stored."""
        progress = self.runs.get(name) if kind == "emitter" else None
        return progress.shown if progress else Source(0, kind)

    def claim(self, source: Source, key: str, ahead: int) -> bool:
        digest = hash((source.kind, key))
        if digest in self._keys or self._recorder.has_key(source.kind, key):
            return False
        self._keys[digest] = None
        if len(self._keys) > MAX_KEYS:
            self._keys.popitem(last=False)
        return True

    def is_new(self, golem: str, decoded: Decoded, raw: bytes) -> bool:
        if len(self._duplicates) > _MOST_COMPARABLE:
            self._duplicates = DuplicateFinder(self._recorder.archive.log)
        return self._duplicates.claim(golem, decoded, raw)

    def dispute(self, golem: str, late: LateEvent) -> bool:
        """Nothing can be re-dated until the events are stored."""
        return False

    def appraise(self, golem: str, event: RunEvent, time: float) -> list[tuple[Decoded, bytes]]:
        state = self.archive.heads.get(golem)
        return self._recorder.appraiser.rows_ahead_of(event, golem, state, self._runs, time)

    def extend(
        self, source: Source, row_batch: RowBatch, witness: Witness | None
    ) -> list[Announcement]:
        cues = []
        for time, decoded, raw in zip(
            row_batch.times, row_batch.meanings, row_batch.raws, strict=True
        ):
            if cue := self._overlay.show(row_batch.golem, time, decoded):
                cues.append(cue)
            if decoded and isinstance(decoded.event, RunAppraisal):
                self._runs.note(0, self.archive.heads[row_batch.golem], decoded.event)
            if witness:
                witness(self.archive.heads[row_batch.golem], decoded, raw)
        return cues

    def note_delays(self, delays_s: dict[str, float]) -> None:
        """Only a restart would need them, and an outage does not outlive one."""
