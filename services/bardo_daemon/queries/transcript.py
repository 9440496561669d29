"""A page of a run's transcript is put together here, from its calls and its moments."""

import math
from itertools import islice
from typing import Any, NamedTuple

from msgspec.structs import replace

from bardo_daemon.common.credential_masking import mask_text
from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.runs.call_inputs import call_text, parsed
from bardo_daemon.runs.call_records import CallRecord
from bardo_daemon.runs.file_edits import MAY_EDIT, edits_of
from bardo_daemon.store.history_reader import meaning_of
from bardo_daemon.store.log_reader import Log
from bardo_daemon.store.run_moments import read_moment
from bardo_daemon.store.run_tables import read_record
from bardo_proto import wire
from bardo_proto.events.runs import CallEvent, RunEnded, RunPrompt
from bardo_proto.model.roster import SlowCall
from bardo_proto.model.runs import ENDINGS, Run
from bardo_proto.model.transcript import FileEdit, Step, StepKey, StepKind
from bardo_proto.text import as_text

_MOST_STEPS = 500
_PAGE_CHARS = 2 << 20
_START_CHARS = {"text": 8000, "input": 300, "output": 300, "error": 600, "diff": 2000}
_WHOLE_CHARS = 200_000
_ARGUMENT_CHARS = 300
_LONGEST_CREDENTIAL = 400
_DEEPEST = 4
_MOST_PARENTS = 200
_KINDS: dict[str, StepKind] = dict.fromkeys(ENDINGS, "ending")
_ROWS_TO_EVENT = 3
_NO_LIMIT = 2**62
_OF_RUN = "golem = :golem AND run = :run"
_TABLES = {
    # An appraisal goes just ahead of its event, which must have passed as well.
    "calls": ("record, pleasure, opened, closed, amended", "first < :through"),
    "moments": ("record, pleasure, kind, position, until", "position <= :through"),
}


class _Stored(NamedTuple):
    key: StepKey
    table: str
    columns: tuple[Any, ...]


class TranscriptReader:
    """The reader gives one run's steps as they stood at a position."""

    def __init__(self, log: Log, golem: str, run: Run, through: int | None) -> None:
        self._log = log
        self._golem = golem
        self._run = run
        self._through = _NO_LIMIT if through is None else through
        self._names = {"golem": log.id_of(golem), "run": run.id, "through": self._through}
        self._depths: dict[str, int] = {}

    def page(self, query: wire.GetTranscript) -> Job[wire.Transcript]:
        limit = min(max(query.limit, 1), _MOST_STEPS)
        around = query.around or (-1.0 if query.onward else math.inf, 0)
        earlier = [] if query.onward else self._side(around, "<=", limit + 1)
        later = self._side(around, ">", limit + 1)
        page = wire.Transcript(self._golem, self._run, [], len(earlier) > limit, len(later) > limit)
        chars = 0
        for stored in [*reversed(earlier[:limit]), *later[:limit]]:
            text = "whole" if stored.key == query.unfolded else query.text
            read = self._call if stored.table == "calls" else self._moment
            if step := read(stored, text):
                page.steps.append(_cut(step, is_whole=text == "whole"))
                chars += sum(len(one or "") for one in (step.text, step.input, step.output))
            if query.onward and chars > _PAGE_CHARS:
                page.more_after = True
                break
            yield None
        page.slowest = self._slowest()
        return page

    def find(self, query: wire.FindStep) -> StepKey | None:
        if query.what == "slowest":
            found = self._slowest_row()
            return (found[0], found[1]) if found else None
        calls = "calls", "failed AND coalesce(closed, first) < :through"
        sources = [("moments", "kind = 'stuck' AND position <= :through")]
        order = "<" if query.backward else ">"
        outset = (math.inf if query.backward else -1.0, 0)
        for beyond in (query.beyond or outset, outset):
            if query.what == "failure":
                # A run can fail with no call to blame.
                endings = "moments", "kind = 'failed' AND position <= :through"
                sources = [calls, endings]
            keys = [
                (row[0], row[1])
                for table, holds in sources
                for row in self._select(table, "0", holds, beyond, order, 1)
            ]
            if keys:
                return max(keys) if query.backward else min(keys)
        return None

    def _select(
        self, table: str, columns: str, holds: str, beyond: StepKey, order: str, limit: int
    ) -> list[Any]:
        way = "DESC" if order.startswith("<") else ""
        return self._log.database.execute(
            f"""SELECT started, first, {columns} FROM {table}
                WHERE {_OF_RUN} AND {holds} AND (started, first) {order} (:started, :first)
                ORDER BY started {way}, first {way} LIMIT :limit""",
            self._names | {"started": beyond[0], "first": beyond[1], "limit": limit},
        ).fetchall()

    def _side(self, beyond: StepKey, order: str, limit: int) -> list[_Stored]:
        found = [
            _Stored(row[:2], table, row[2:])
            for table, (columns, holds) in _TABLES.items()
            for row in self._select(table, columns, holds, beyond, order, limit)
        ]
        return sorted(found, key=lambda one: one.key, reverse=order == "<=")[:limit]

    def _slowest(self) -> SlowCall | None:
        if self._through >= self._stored("position"):
            name = self._stored("slowest")
            return SlowCall(name, self._stored("slowest_s")) if name else None
        found = self._slowest_row()
        return SlowCall(read_record(found[2]).name, found[3]) if found else None

    def _stored(self, column: str) -> Any:
        query = f"SELECT max({column}) FROM runs WHERE golem = :golem AND id = :run"
        return self._log.database.execute(query, self._names).fetchone()[0] or 0

    def _slowest_row(self) -> Any:
        return self._log.database.execute(
            f"""SELECT started, first, record, tool_s FROM calls
                WHERE {_OF_RUN} AND closed < :through AND tool_s NOT NULL
                ORDER BY tool_s DESC, first LIMIT 1""",
            self._names,
        ).fetchone()

    def _event_at(self, position: int) -> tuple[wire.Row, object] | None:
        """Find the event that the appraisal at this position went ahead of, or the event itself."""
        rows = self._log.walk(self._golem, position, False, self._through)
        for row in islice(rows, _ROWS_TO_EVENT):
            decoded = meaning_of(row)
            if decoded and isinstance(decoded.event, CallEvent | RunPrompt | RunEnded):
                return row, decoded.event
        return None

    def _call(self, stored: _Stored, text: str) -> Step | None:
        packed, pleasure, *positions = stored.columns
        record = read_record(packed)
        if record.kind == "other":
            return None
        is_open = record.outcome == "open" or (positions[1] or 0) >= self._through
        wanted = text != "none" or (record.is_action and MAY_EDIT.search(record.name))
        passed = [one for one in positions if one and one < self._through]
        found = [*filter(None, (self._event_at(one + 1) for one in passed if wanted))]

        def said(name: str) -> Any:
            return next(filter(None, (getattr(event, name, None) for _, event in found)), None)

        last = max((row for row, _ in found), key=lambda row: row.position, default=None)
        step = Step(
            "model" if record.kind == "model" else "call",
            stored.key,
            last.position if last else max(passed) + 1,
            last.time if last else record.ended,
            record.name,
            outcome="open" if self._run.ended is None else "cancelled",
            agent=record.agent,
            depth=self._depth(record),
            is_tool=record.is_action,
        )
        if not is_open:
            error = (said("error") or record.error) if record.has_failed else None
            figures = {"tokens": record.tokens, "usd": record.usd, "pleasure": pleasure}
            step = replace(step, outcome=record.outcome, seconds=record.seconds, **figures)
            step = replace(step, error=error, digest=record.digests.input)
        if step.kind == "model":
            return replace(step, text=as_text(said("output")) or None)
        edits = edits_of(record.name, given := said("input"), with_diffs=text != "none")
        if text == "none":
            return replace(step, edits=edits)
        arguments = call_text("", given)[1:-1]
        # A credential is masked first, or half of it could be left.
        line = " ".join(mask_text(arguments[: 3 * _ARGUMENT_CHARS])[0].split())[:_ARGUMENT_CHARS]
        texts = {"input": _laid_out(given) or None, "output": as_text(said("output")) or None}
        return replace(step, text=line, edits=edits, **texts)

    def _moment(self, stored: _Stored, text: str) -> Step | None:
        packed, pleasure, kind, position, until = stored.columns
        moment = read_moment(packed)
        run = self._run
        started = stored.key[0]
        row = next(self._log.walk(self._golem, position, False, position), None)
        step = Step(_KINDS.get(kind, kind), stored.key, position, row.time if row else started)
        step = replace(step, name=moment.status, text=moment.why, pleasure=pleasure)
        is_over = until is not None and until <= run.heard_at
        if kind == "waiting":
            return replace(step, seconds=until - started if is_over else None)
        if kind == "stuck" and (spell := moment.spell if is_over else run.spell or moment.spell):
            ended = until if is_over else run.ended or run.heard_at
            costs = {"usd": spell.usd or None, "spent": (spell.calls, spell.tokens)}
            return replace(step, text=spell.text, seconds=max(ended - started, 0.0), **costs)
        decoded = row and text != "none" and meaning_of(row)
        words = getattr(decoded.event, "text", None) if decoded else None
        if kind == "prompt":
            return replace(step, text=words)
        return replace(step, output=words, outcome="failed" if kind == "failed" else None)

    def _depth(self, record: CallRecord) -> int:
        if record.parent is None:
            return 0
        if record.parent not in self._depths:
            self._depths[record.parent] = _DEEPEST  # parents may name each other
            found = self._log.database.execute(
                f"SELECT record FROM calls WHERE {_OF_RUN} AND id = :id LIMIT 1",
                self._names | {"id": record.parent},
            ).fetchone()
            is_shallow = found and len(self._depths) < _MOST_PARENTS
            above = self._depth(read_record(found[0])) if is_shallow else 0
            self._depths[record.parent] = min(above + 1, _DEEPEST)
        return self._depths[record.parent]


def _laid_out(given: object) -> str:
    """Give each argument its own lines, so that a script in one can be read."""
    fields = parsed(given)
    if not isinstance(fields, dict):
        return as_text(fields)
    return "\n".join(f"{name}: {as_text(value)}" for name, value in fields.items())


def _cut(step: Step, is_whole: bool) -> Step:
    is_cut = False

    def start_of(text: str, name: str) -> str:
        nonlocal is_cut
        most = _WHOLE_CHARS if is_whole else _START_CHARS[name]
        if len(text) <= most:
            return text
        is_cut = True
        # A credential is masked first, or half of it could be left.
        return mask_text(text[: most + _LONGEST_CREDENTIAL])[0][:most] + "…"

    names = ("text", "input", "output", "error")
    texts = {name: start_of(text, name) for name in names if (text := getattr(step, name))}
    edits = tuple(FileEdit(one.path, start_of(one.diff, "diff")) for one in step.edits)
    return replace(step, edits=edits, is_cut=is_cut, **texts)
