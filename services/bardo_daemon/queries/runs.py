"""The lists of runs and of calls are answered here, a page at a time."""

import sqlite3
from collections.abc import Callable
from itertools import islice

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.golem.run_state import run_at
from bardo_daemon.ingest.recorder import Recorder
from bardo_daemon.queries.transcript import TranscriptReader
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.store.database import open_scratch
from bardo_daemon.store.history_reader import Archive, meaning_of
from bardo_daemon.store.log_reader import Log
from bardo_daemon.store.run_tables import (
    RunTables,
    StoredCall,
    event_after,
    listed_calls,
    listed_runs,
)
from bardo_proto import wire
from bardo_proto.events import decode
from bardo_proto.events.traces import TraceSpan
from bardo_proto.model.runs import Call, ListedRun, Run
from bardo_proto.text import as_text

_PAGE = 200
_PAGE_CHARS = 1 << 20
_SPANS_PER_STEP = 8
# A cursor tells the runs of older spans from the log's own by this.
_OLD = 1 << 40


class RunLists:
    """This lists a log's runs, with those that the spans of an older Bardo add up to."""

    def __init__(self, silence_s: float, now: Callable[[str], float]) -> None:
        self._silence_s = silence_s
        self._now = now
        self._old: tuple[list[sqlite3.Row], Log] | None = None

    def runs(self, log: Log, query: wire.GetRuns) -> Job[wire.Runs]:
        found = []
        for offset, one in zip((0, _OLD), (yield from self._logs(log)), strict=False):
            after = query.after and (query.after[0], query.after[1] - offset)
            page = listed_runs(one, query, after, _PAGE)
            found += [((at, id + offset), golem, run) for golem, run, (at, id) in page]
        found = sorted(found, key=lambda item: item[0], reverse=True)[:_PAGE]
        listed = [ListedRun(g, run_at(run, self._now(g), self._silence_s)) for _, g, run in found]
        return wire.Runs(listed, found[-1][0] if len(found) == _PAGE else None)

    def calls(self, log: Log, query: wire.GetCalls) -> Job[wire.Calls]:
        for one in (yield from self._logs(log)):
            if run := RunTables(one).run(query.golem, query.run):
                return (yield from _calls(one, query, run))
        return wire.Calls([], None)

    def transcript(
        self, archive: Archive, query: wire.GetTranscript | wire.FindStep
    ) -> Job[wire.Transcript | wire.FoundStep]:
        reader = yield from self._reader(archive, query.golem, query.run, query.through)
        if isinstance(query, wire.FindStep):
            return wire.FoundStep(reader.find(query) if reader else None)
        if reader is None:
            return wire.Transcript(query.golem, None, [])
        return (yield from reader.page(query))

    def _reader(
        self, archive: Archive, golem: str, id: str, through: int | None
    ) -> Job[TranscriptReader | None]:
        for log in (yield from self._logs(archive.log)):
            if (run := RunTables(log).run(golem, id)) is None:
                continue
            if log is not archive.log:  # its positions are those of the scratch log
                through = None
            elif through is not None and through < run.position:
                run = archive.state_as_of(golem, None, through).work.get(id)
            if run and through is None:
                run = run_at(run, self._now(golem), self._silence_s)
            return TranscriptReader(log, golem, run, through) if run else None
        return None

    def _logs(self, log: Log) -> Job[list[Log]]:
        marks = log.database.execute(
            "SELECT name, position FROM old_spans JOIN golems ON id = golem"
        ).fetchall()
        if marks and (self._old is None or self._old[0] != marks):
            self._old = marks, (yield from _from_old_spans(log, marks))
        return [log, self._old[1]] if marks and self._old else [log]


def _calls(log: Log, query: wire.GetCalls, run: Run) -> Job[wire.Calls]:
    calls = []
    chars = 0
    for stored in listed_calls(log, query.golem, run.id, query.after, _PAGE):
        calls.append(call := _whole(log, query.golem, run, stored))
        chars += len(call.input or "") + len(call.output or "") + len(call.thinking or "")
        if len(calls) == _PAGE or chars > _PAGE_CHARS:
            return wire.Calls(calls, stored.cursor)
        yield None
    for asked in (one for one in run.open if one.requested):
        given = asked.text.removeprefix(asked.name).removeprefix("(").removesuffix(")") or None
        about = query.golem, run.id, asked.id, None, None, asked.kind, asked.name, asked.since
        calls.append(Call(*about, None, given, None, None, None, "open", None, None))
    return wire.Calls(calls, None)


def _whole(log: Log, golem: str, run: Run, stored: StoredCall) -> Call:
    record = stored.record
    events = [event_after(log, golem, position) for position in stored.positions]

    def text(name: str) -> str | None:
        return next(filter(None, (as_text(getattr(event, name, None)) for event in events)), None)

    outcome = record.outcome
    if outcome == "open" and run.ended is not None:
        outcome = "cancelled"
    return Call(
        *(golem, run.id, record.id, record.parent, record.agent, record.kind, record.name),
        *(record.started, record.seconds, text("input"), text("output"), text("thinking")),
        error=(text("error") or record.error) if record.has_failed else None,
        outcome=outcome,
        tokens=record.tokens,
        cost_usd=record.usd,
    )


def _from_old_spans(log: Log, marks: list[sqlite3.Row]) -> Job[Log]:
    """Translate them into a scratch log, under the default settings. The bodies stay as stored."""
    from bardo_daemon.spans.stored_form import span_in
    from bardo_daemon.spans.translator import SpanTranslator

    recorder = Recorder(Log(open_scratch(), "older spans"))
    for golem, last in marks:
        translator = SpanTranslator(TraceSettings())
        rows = log.walk(golem, 0, False, last)
        while page := [*islice(rows, 8 * _SPANS_PER_STEP)]:
            events = (decoded.event for row in page if (decoded := meaning_of(row)))
            stored = (one for one in events if isinstance(one, TraceSpan) and one.node is None)
            with recorder.transaction():
                source = recorder.source("trace", "older")
                for _, raw, _ in translator.translate(filter(None, map(span_in, stored))):
                    decoded = decode(raw)
                    recorder.take(source, golem, decoded.time or page[0].time, raw, decoded)
            yield None
    return recorder.archive.log
