"""Deciding, for each event of a batch, whether it is new, whose it is, and when it happened."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, Protocol

from bardo_daemon.common.bug_reports import report_fault
from bardo_daemon.golem.state import GolemState
from bardo_daemon.golem.vitals import RunNews, Vitals, vitals_of
from bardo_daemon.ingest.clock_offsets import LiveClocks, ProducerOffsets
from bardo_daemon.ingest.recorder import MAX_COUNT, Announcement, Source
from bardo_daemon.ingest.redating import SLACK_S, LateEvent
from bardo_daemon.ingest.row_batch import RowBatch, Witness
from bardo_daemon.store.history_reader import UNREADABLE, Archive
from bardo_proto import wire
from bardo_proto.errors import Refused
from bardo_proto.events import Decoded, decode
from bardo_proto.events.runs import RunAppraisal, RunEvent
from bardo_proto.text import MAX_NAME_CHARS, golem_name, safe_text

MAX_TAG_CHARS = 4096
# A timestamp that is no further ahead than this is always believed.
_ON_TIME_S = 1.0
# A timestamp that is further in the future than this counts as none.
_MAX_AHEAD_S = 3600.0
# A last row that is further in the future than this is disputed by an event with no time.
_FAR_AHEAD_S = 60.0
# Timestamps are cut to the millisecond, while an event without one is dated more finely.
_SAME_TIME_S = 0.00099


class RowSink(Protocol):
    """A sink takes rows: it is the log's recorder, or an outage's stand-in for that."""

    archive: Archive

    def source(self, kind: wire.SourceKind, name: str) -> Source: ...

    def claim(self, source: Source, key: str, ahead: int) -> bool: ...

    def is_new(self, golem: str, decoded: Decoded, raw: bytes) -> bool: ...

    def dispute(self, golem: str, late: LateEvent) -> bool: ...

    def appraise(self, golem: str, event: RunEvent, time: float) -> list[tuple[Decoded, bytes]]: ...

    def extend(
        self, source: Source, row_batch: RowBatch, witness: Witness | None
    ) -> list[Announcement]: ...

    def note_delays(self, delays_s: dict[str, float]) -> None: ...


@dataclass
class IngestResult:
    """This is what viewers and watchers are to be told. `vitals` is None where nobody watches."""

    vitals: list[Vitals] | None = None
    cues: list[Announcement] = field(default_factory=list)

    def witness(self, state: GolemState, decoded: Decoded | None, raw: bytes) -> None:
        if self.vitals is None:
            return
        vitals = vitals_of(state, raw)
        event = decoded and decoded.event
        if isinstance(event, RunAppraisal) and event.changes is not None and state.work.runs:
            vitals = vitals._replace(news=RunNews(state.work.runs[-1], event.was, event.call))
        self.vitals.append(vitals)

    def clear(self) -> None:
        self.vitals = None if self.vitals is None else []
        self.cues = []


class _Reading(NamedTuple):
    """A batch as it is being entered."""

    batch: wire.Batch
    now: float
    offset: float
    watermark: int
    source: Source
    ack: wire.Ack


@dataclass
class BatchWriter:
    """The writer decides whether each event is new, whose it is and when it happened."""

    sink: RowSink
    clocks: LiveClocks
    offsets: ProducerOffsets
    # Events are stored, but have no effect: entering them as they are has met a fault.
    is_inert: bool = False

    def enter(
        self, batch: wire.Batch, now: float, result: IngestResult, told_through: int = 0
    ) -> wire.Ack:
        """Events numbered up to `told_through` are entered, but are no longer news."""
        offset = self.offsets.observe(batch.run, batch.clock, now)
        last = batch.first + len(batch.events) - 1
        if not batch.events and not batch.dropped:
            return wire.Ack(batch.run, last, [])
        sink = self.sink
        ack = wire.Ack(batch.run, last, [])
        run = source = sink.source("emitter", batch.run)
        if origin := batch.origin:
            source = sink.source(origin.kind, origin.name)
        if run.watermark and not batch.dropped:  # numbers were skipped, and nobody has owned up
            run.count_missing(batch.first - run.watermark - 1)
        reading = _Reading(batch, now, offset, run.watermark, source, ack)
        told = min(max(told_through + 1 - batch.first, 0), len(batch.events))
        for row_batch in self._row_batches(reading, 0, told) if told else ():
            sink.extend(source, row_batch, None)
        for row_batch in self._row_batches(reading, told, len(batch.events)):
            result.cues += sink.extend(
                source, row_batch, None if result.vitals is None else result.witness
            )
        sink.note_delays(self.clocks.take_moved())
        run.watermark, run.dropped = max(run.watermark, last), max(run.dropped, batch.dropped)
        return ack

    def _row_batches(self, reading: _Reading, start: int, stop: int) -> Iterator[RowBatch]:
        """Yield this part of the batch as rows, grouped by Golem.

        Store each group before taking the next.
        """
        batch, now, offset, watermark, source, ack = reading
        heads = self.sink.archive.heads
        origin = batch.origin
        clocks = self.clocks
        default_golem = golem_name(batch.golem or wire.DEFAULT_GOLEM)
        events = batch.events[start:stop]
        row_batch = RowBatch("", 0.0)
        # A resent event is decoded too: the lost acknowledgement may have held its refusal.
        meanings = [_read(raw) for _, raw in events]
        for number, (handed_at, raw), decoded in zip(count(batch.first + start), events, meanings):
            is_new = number > watermark
            posting = span_tag = wrapper_time = None
            if origin:
                tag = origin.tags[number - batch.first]
                wrapper_time = tag.time
                posting = tag.posting
                if origin.kind == "trace":  # a span that is refused may come again, and be stored
                    span_tag = tag
                else:
                    is_new = is_new and self._note_tag(source, tag, row_batch)
                if posting and not isinstance(decoded, str):
                    decoded = _with_owner(decoded, posting)
            if not isinstance(decoded, str) and (
                (golem := decoded.golem or default_golem) != row_batch.golem
            ):
                if row_batch.times:
                    yield row_batch
                head = heads.get(golem)
                row_batch = RowBatch(golem, head.time if head else 0.0)
            if isinstance(decoded, str):
                ack.refused.append((number, safe_text(decoded, 300)))
                source.refused += is_new
                continue
            if not is_new or (span_tag and not self._note_tag(source, span_tag, row_batch)):
                continue
            if self.is_inert:
                decoded = decoded._replace(event=UNREADABLE.event)
            if decoded.sequence is not None and not self.sink.is_new(golem, decoded, raw):
                ack.duplicates += 1
                continue
            # Comparisons, since each call of min or max costs a hundredth of the whole event.
            shift = 0.0 if posting else offset
            handed_at += shift
            if posting:
                handed_at = posting.time
            elif not 0.0 <= handed_at <= now:
                handed_at = min(max(handed_at, 0.0), now)
            own = wrapper_time if decoded.time is None else decoded.time
            latest = row_batch.latest
            if own is not None:
                own = own + shift if own > -shift else 0.0
                if own > handed_at + _ON_TIME_S:
                    # Only an event that was passed on can be ahead of the clock that sent it.
                    may_be_ahead = batch.relayed and (posting or not clocks.runs_ahead(golem))
                    if not may_be_ahead or own > handed_at + _MAX_AHEAD_S:
                        own = None
            is_dated = own is not None
            if own is None and not (batch.relayed or posting):
                own = handed_at
            claimed = own
            if own is None and not posting and latest > now + _FAR_AHEAD_S:
                claimed = handed_at
            if claimed is not None and claimed < latest - SLACK_S:
                if row_batch.times:
                    yield row_batch
                if self.sink.dispute(golem, LateEvent(source.id, claimed, now, batch.relayed)):
                    latest = heads[golem].time
                    clocks.reset(golem, handed_at - claimed, runs_ahead=own is None)
                row_batch = RowBatch(golem, latest)
            if is_dated and own is not None and own < latest - _SAME_TIME_S:
                source.late += 1
            if posting:
                skew = min(posting.skew, now - handed_at)
                time = clocks.place_posted(golem, own, handed_at, latest, skew)
            else:
                time = clocks.place(golem, batch.run, own, handed_at, latest, now)
            if isinstance(decoded.event, RunEvent):
                if row_batch.times:
                    yield row_batch
                    row_batch = RowBatch(golem, row_batch.latest)
                for meaning, row in self.sink.appraise(golem, decoded.event, time):
                    row_batch.add(time, now, meaning, row)
            row_batch.add(time, now, decoded, raw)
        if row_batch.times:
            yield row_batch

    def _note_tag(self, source: Source, tag: wire.Tag, unentered: RowBatch) -> bool:
        """Give False if an event with its key has been entered before."""
        if tag.cursor is not None:
            owner = self.sink.source(source.kind, tag.cursor_of) if tag.cursor_of else source
            owner.cursor = tag.cursor
        is_new = tag.key is None or self.sink.claim(source, tag.key, len(unentered.times))
        if tag.missing and is_new:
            source.count_missing(tag.missing)
            source.count_recovered(int(tag.missing < 0))
        if tag.posting and is_new:
            source.dropped = min(source.dropped + max(tag.posting.dropped, 0), MAX_COUNT)
        return is_new


def _read(raw: bytes) -> Decoded | str:
    """Give its meaning, or why it is refused."""
    try:
        return decode(raw)
    except Refused as refusal:
        return str(refusal)
    except Exception:
        report_fault("reading an event")
        return UNREADABLE


def _with_owner(decoded: Decoded, posting: wire.Posting) -> Decoded | str:
    """The subject decides which daemon hears an event, and who may send it, so it must agree."""
    if decoded.golem is None:
        return decoded._replace(golem=golem_name(posting.golems[0]))
    if decoded.golem not in posting.golems:
        return f"its golem_id is {decoded.golem}, but its subject names {posting.golems[0]}"
    return decoded


def fault_in(batch: wire.Batch) -> str | None:
    if not 0 < len(batch.run) <= MAX_NAME_CHARS:
        return f"`run` must have 1 to {MAX_NAME_CHARS} characters"
    if not (0 < batch.first < MAX_COUNT and 0 <= batch.dropped < MAX_COUNT):
        return "`first` counts from 1, and `dropped` from 0"
    if len(batch.events) > wire.MAX_BATCH_EVENTS:
        return f"a batch holds at most {wire.MAX_BATCH_EVENTS} events"
    wrapped = [tag.time or 0.0 for tag in batch.origin.tags] if batch.origin else []
    if not all(map(math.isfinite, [batch.clock, *wrapped, *[time for time, _ in batch.events]])):
        return "a batch's times must be finite"
    if (origin := batch.origin) is None:
        return None
    if len(origin.tags) != len(batch.events):
        return "`origin` must have one tag for each event"
    if origin.kind == "derived":  # folded as an event now, such a row would be skipped in a replay
        return "only the daemon writes derived rows"
    for posting in (tag.posting for tag in origin.tags if tag.posting):
        if not (posting.golems and posting.golems[0]):
            return "a posting must name a Golem"
        if not (0 <= posting.time < wire.LATEST_TIME and abs(posting.skew) < wire.LATEST_TIME):
            return "a posting's time and skew must be within the calendar"
    texts = (text for tag in origin.tags for text in (tag.key, tag.cursor, tag.cursor_of) if text)
    if max(map(len, [origin.name, *texts])) > MAX_TAG_CHARS:
        return f"an origin's name, a key and a cursor have at most {MAX_TAG_CHARS:,} characters"
    return None
