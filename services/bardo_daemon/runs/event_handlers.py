"""Each kind of run or call event changes its run here."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace

from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.run_state import RunState
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.runs.call_enrichment import completed, is_placeholder, tokens_of, with_model_facts
from bardo_daemon.runs.call_inputs import call_text
from bardo_daemon.runs.call_records import CallRecord, RunMemory, excerpt
from bardo_daemon.runs.run_status import RunDraft
from bardo_proto.events import runs
from bardo_proto.model.runs import Budget, Context, Quota, Run

_DAY_S = 86_400
_MOST = 1e12
_CALL_CHARS = 100
_MOST_QUOTAS = 4


class RunChange(NamedTuple):
    """A change is one run after an event, and what the event did to one of its calls."""

    draft: RunDraft
    call: CallRecord | None = None
    action: Literal["open", "close", "amend", "withdraw", "move"] | None = None
    moved_from: str | None = None
    spent: tuple[str, int, float] | None = None


class RunChanger:
    """The changer applies one event of one Golem. It changes nothing but its own drafts."""

    def __init__(
        self, golem: str, work: RunState, memory: RunMemory, time: float, settings: TraceSettings
    ) -> None:
        self._golem = golem
        self._work = work
        self._memory = memory
        self._time = time
        self._settings = settings

    def changes(self, event: runs.RunEvent) -> Iterator[RunChange]:
        last = self._work.runs[-1] if self._work.runs else None
        latest = last.id if last and not last.is_closed else f"run-{self._time:.3f}"
        draft = self._draft(safe_labels.phrase(event.run) or latest)
        turn = safe_labels.phrase(event.turn) or ""
        match event:
            case runs.RunPrompt():
                draft.prompt(None if is_placeholder(event.text) else event.text, turn)
                _describe(draft, event)
                yield RunChange(draft)
            case runs.RunUpdated() | runs.UnknownRecord() if not draft.run.why:
                pass  # there is no such run yet
            case runs.RunUpdated():
                _describe(draft, event)
                _note_limits(draft, event)
                yield RunChange(draft)
            case runs.UnknownRecord():
                draft.set(unknown_records=draft.run.unknown_records + 1)
                yield RunChange(draft)
            case runs.RunWaiting():
                draft.wait(event.reason, safe_labels.phrase(event.call))
                yield RunChange(draft)
            case runs.RunEnded(if_open=True) if draft.has_ended:
                pass
            case runs.RunEnded(process=True):
                yield from self._end_process(draft, event)
            case runs.RunEnded():
                yield from self._end(draft, event, turn)
            case runs.CallStarted():
                yield from self._start_call(draft, event, turn)
            case runs.CallEnded():
                yield self._end_call(draft, event, turn)
            case runs.CallUpdated():
                yield from self._update_call(draft, event, turn)

    def _draft(self, id: str) -> RunDraft:
        run = self._work.get(id) or self._memory.run(self._golem, id)
        run = run or Run(id, "working", "", self._time, self._time)
        return RunDraft(run, self._memory.recent(self._golem, id), self._time, self._settings)

    def _known(self, draft: RunDraft, turn: str, id: str) -> CallRecord | None:
        return self._memory.call(self._golem, draft.run.id, (turn, id))

    def _end(self, draft: RunDraft, event: runs.RunEnded, turn: str) -> Iterator[RunChange]:
        outcome = event.outcome or ("failed" if event.error else "done")
        if event.agent:
            draft.end_sub_agent(outcome, event.error, turn)
            yield RunChange(draft)
            return
        # A request that made no call, such as a health check, must not hide how the work ended.
        is_bare = any(one.turn == turn and one.kind == "other" for one in draft.recent)
        if not (is_bare and outcome == "done" and any(c.kind != "other" for c in draft.recent)):
            draft.end(outcome, event.error, turn if event.turn or event.span else None)
            yield RunChange(draft)

    def _end_process(self, draft: RunDraft, event: runs.RunEnded) -> Iterator[RunChange]:
        """End the run that is named or, if there is none, those that the command took part in."""
        outcome = event.outcome or ("failed" if event.error else "done")
        started = min(max(event.started or self._time, 0.0), self._time)
        own = [draft]
        if not draft.run.steps and self._work.get(draft.run.id) is None:
            heard = (
                run for run in self._work.runs if run.heard_at >= started and not run.is_closed
            )
            draft.set(title=event.title and excerpt(event.title, 120), started=started)
            own = [self._draft(run.id) for run in heard]
            # A run that was named may since have turned out to be part of another.
            is_closed = any(run.heard_at >= started for run in self._work.runs)
            own = own or ([] if is_closed else [draft])
        for one in own:
            run = one.run
            # A bad exit adds to what is known only of the last run, and only if that seemed well.
            is_last = run is self._work.runs[-1] if self._work.runs else True
            if not run.is_at_rest or (is_last and outcome != "done" and run.status == "done"):
                one.end(outcome, event.error, None)
            one.set(is_closed=True)
            yield RunChange(one)

    def _record(self, event: runs.CallEvent, id: str, turn: str, started: float) -> CallRecord:
        kind = safe_labels.label(event.kind) or "tool"
        name = excerpt(event.name or kind, 120)
        names = (
            safe_labels.phrase(event.parent),
            safe_labels.phrase(event.agent),
            safe_labels.phrase(event.span),
        )
        return CallRecord(id, name, round(started, 6), kind, turn, *names)

    def _new_id(self, draft: RunDraft) -> str:
        return f"{self._time:.6f}-{draft.run.steps}"

    def _start_call(
        self, draft: RunDraft, event: runs.CallStarted, turn: str
    ) -> Iterator[RunChange]:
        id = safe_labels.phrase(event.id) or self._new_id(draft)
        if self._known(draft, turn, id):
            if any(one.id == id and one.asks for one in draft.run.open):
                draft.set_asking(id, None)
                yield RunChange(draft)
            return
        call = self._record(event, id, turn, self._time)
        draft.shut(safe_labels.phrase(event.replaces))
        if call.kind != "other":
            draft.resume(turn)
            draft.open(call, _text_of(call, event.input), bool(event.requested))
        if event.requested:
            yield RunChange(draft)
        else:
            draft.count(call, 1)
            yield RunChange(draft, call, "open")

    def _end_call(self, draft: RunDraft, event: runs.CallEnded, turn: str) -> RunChange:
        named = (one.id for one in draft.run.open if event.name in (None, one.name))
        id = safe_labels.phrase(event.id) or next(named, None) or self._new_id(draft)
        before = self._known(draft, turn, id)
        opened = draft.shut(id)
        draft.shut(safe_labels.phrase(event.replaces))
        if before:
            draft.count(before, -1)
            event = replace(event, name=event.name or before.name, kind=event.kind or before.kind)
        if event.digests is None:
            given = event.input
            if given is None and before:
                given = self._memory.opening_input(self._golem, draft.run.id, before.key)
            event = completed(event, given, self._time, self._settings)
        call = self._ended(event, id, turn, before)
        draft.count(call, 1)
        if call.kind != "other":
            draft.resume(turn)
        spent = self._spend(draft, event, before, call) if call.tokens or call.usd else None
        if call.kind == "compaction" and not call.parent:
            draft.set(context=None)
        if event.caveat:
            draft.set(caveat=excerpt(event.caveat, 200))
        if before is None or before.outcome == "open":
            draft.judge(call, opened.text if opened else _text_of(call, event.input))
        return RunChange(draft, call, "close", spent=spent)

    def _ended(
        self, event: runs.CallEnded, id: str, turn: str, before: CallRecord | None
    ) -> CallRecord:
        seconds = None if event.duration_s is None else min(max(event.duration_s, 0.0), 1e8)
        started = before.started if before else self._time - (seconds or 0.0)
        if event.started is not None:
            started = min(event.started, self._time)
        started = max(started, 0.0)
        if seconds is None and (before or event.started is not None):
            seconds = self._time - started
        call = self._record(event, id, turn, started)
        is_failed = event.outcome == "failed" or (event.outcome is None and bool(event.error))
        return replace(
            call,
            parent=call.parent or (before.parent if before else None),
            agent=call.agent or (before.agent if before else None),
            outcome="failed" if is_failed else event.outcome or "ok",
            seconds=seconds and round(seconds, 6),
            error=excerpt(event.error or "an error", 240) if is_failed else None,
            digests=event.digests or call.digests,
            tokens=tokens_of(event),
            usd=_positive(event.cost_usd),
        )

    def _spend(
        self, draft: RunDraft, event: runs.CallResult, before: CallRecord | None, call: CallRecord
    ) -> tuple[str, int, float] | None:
        """Move the context and the budget. Give what is spent, if a budget is not the run's own."""
        settings = self._settings
        if call.usd and event.cost_is_estimate:
            draft.set(cost_is_estimate=True)
        # A sub-agent has a window of its own.
        if call.kind == "model" and call.tokens and call.tokens.total and not call.parent:
            window = round(_positive(event.context_window) or 0) or None
            draft.set(context=Context(call.tokens.total, draft.run.stated_window or window))
        stated = event if isinstance(event, runs.CallEnded) else runs.CallEnded()
        token_budget = _positive(stated.token_budget) or settings.token_budget
        cost_budget = _positive(stated.cost_budget) or settings.cost_budget
        if not (token_budget or cost_budget):
            return None
        run = draft.run
        tokens, usd = run.tokens.total if run.tokens else 0, run.cost_usd or 0.0
        spent = None
        if settings.budget_per != "run":
            names = {"trace": call.turn or call.id, "day": f"{self._time // _DAY_S:.0f}"}
            name = names.get(settings.budget_per, "")
            tokens, usd = next((one[1:] for one in self._work.spent if one[0] == name), (0, 0.0))
            for one, times in ((call, 1), (before, -1)):
                tokens = max(tokens + times * one.tokens.total, 0) if one and one.tokens else tokens
                usd = max(round(usd + times * one.usd, 9), 0.0) if one and one.usd else usd
            spent = name, tokens, usd
        budgets = [Budget(tokens, token_budget, False)] if token_budget and tokens else []
        budgets += [Budget(usd, cost_budget, True)] if cost_budget and usd else []
        draft.set(budget=max(budgets, key=lambda one: one.used / one.limit, default=None))
        return spent

    def _update_call(
        self, draft: RunDraft, event: runs.CallUpdated, turn: str
    ) -> Iterator[RunChange]:
        id = safe_labels.phrase(event.id) or ""
        before = self._known(draft, turn, id)
        if before is None:
            if event.withdrawn and draft.shut(id):
                yield RunChange(draft)
            return
        if event.withdrawn:
            draft.shut(id)
            draft.count(before, -1)
            yield RunChange(draft, before, "withdraw")
            return
        call = _corrected(before, event)
        if tokens := tokens_of(event):
            event = replace(event, name=call.name, kind=call.kind)
            event = with_model_facts(event, self._time, self._settings)
            call = replace(call, tokens=tokens, usd=_positive(event.cost_usd))
        if event.title and not draft.run.title:
            draft.set(title=excerpt(event.title, 120))
        target = safe_labels.phrase(event.to_run)
        if target and target != draft.run.id:
            yield from self._move_call(draft, self._draft(target), before, call)
            return
        order = [call if one.key == call.key else one for one in draft.recent]
        draft.count(before, -1)
        draft.count(call, 1)
        if call.has_failed and not before.has_failed:
            draft.judge(call, call.name)
        draft.recent = order
        spent = self._spend(draft, event, before, call) if tokens else None
        yield RunChange(draft, call, "amend", spent=spent)

    def _move_call(
        self, source: RunDraft, target: RunDraft, before: CallRecord, call: CallRecord
    ) -> Iterator[RunChange]:
        source.count(before, -1)
        is_last_of_turn = not any(one.turn == call.turn for one in source.recent)
        left = source.run
        target.count(call, 1)
        target.resume(call.turn)
        if call.outcome != "open":
            target.judge(call, call.name)
            target.findings.clear()  # the gut has reacted to it once already
        target.set(
            title=target.run.title or left.title,
            context=left.context if is_last_of_turn else target.run.context,
            budget=target.run.budget or left.budget,
            cost_is_estimate=target.run.cost_is_estimate or left.cost_is_estimate,
        )
        if is_last_of_turn:
            source.end("done", None, call.turn)
        yield RunChange(target, call, "move", moved_from=left.id)
        yield RunChange(source, moved_from=left.id)


def _describe(draft: RunDraft, event: runs.RunPrompt | runs.RunUpdated) -> None:
    run = draft.run
    title = isinstance(event, runs.RunUpdated) and event.title and excerpt(event.title, 120)
    draft.set(
        title=run.title or title or None,
        project=run.project or safe_labels.phrase(event.project),
        client=run.client or safe_labels.label(event.client),
    )


def _note_limits(draft: RunDraft, event: runs.RunUpdated) -> None:
    if event.quotas is not None:
        quotas = (
            Quota(excerpt(one.name, 24), _positive(one.used) or 0.0, _positive(one.resets_at))
            for one in event.quotas[:_MOST_QUOTAS]
        )
        draft.set(quotas=tuple(quotas))
    if window := round(_positive(event.context_window) or 0):
        context = draft.run.context
        draft.set(stated_window=window, context=context and replace(context, window=window))


def _corrected(call: CallRecord, event: runs.CallUpdated) -> CallRecord:
    call = replace(call, kind=safe_labels.label(event.kind) or call.kind)
    if event.parent is not None:
        call = replace(call, parent=safe_labels.phrase(event.parent))
    if event.agent is not None:
        call = replace(call, agent=safe_labels.phrase(event.agent))
    if event.outcome and call.outcome != "open":
        error = excerpt(event.error or "an error", 240) if event.outcome == "failed" else None
        call = replace(call, outcome=event.outcome, error=error)
    return call


def _text_of(call: CallRecord, given: object) -> str:
    if not call.is_action or given in (None, "") or is_placeholder(given):
        return call.name
    return excerpt(call_text(call.name, given), _CALL_CHARS)


def _positive(number: float | None) -> float | None:
    return min(number, _MOST) if number and number > 1e-12 else None
