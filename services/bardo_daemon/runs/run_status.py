"""A draft is one run while an event changes it: its counts, its open calls and its status."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec.structs import replace

from bardo_daemon.runs import feelings
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.runs.call_records import CallRecord, excerpt
from bardo_daemon.runs.feelings import Finding
from bardo_daemon.runs.repetition import is_new, repetition_in, unmended_failures
from bardo_proto.events.runs import Earlier
from bardo_proto.model.runs import ENDINGS, OpenCall, Run, Spell, Tokens

Ending = Literal["done", "failed", "interrupted"]

_MOST_OPEN = 16
_MOST_TURNS = 16
# A turn that has been silent for this many minutes no longer keeps its run from ending.
_TURN_LOST_MINUTES = 5
# So many new calls in a row show that a stuck run has moved on.
_FRESH_TO_MOVE_ON = 6
# A success is a recovery if what it attempts failed within so many calls.
_RECOVERY_CALLS = 60


class RunDraft:
    """The draft holds a run as it is changed, and the rules that fire on the way."""

    def __init__(
        self, run: Run, recent: Sequence[CallRecord], time: float, settings: TraceSettings
    ) -> None:
        self.run = run
        self.was = standing_of(run)
        self.recent = [*recent]
        self.findings: list[Finding] = []
        self._time = time
        self._settings = settings

    def set(self, **changes: Any) -> None:
        self.run = replace(self.run, **changes)

    def resume(self, turn: str) -> None:
        """A new prompt or call reopens a run."""
        turns = dict(self.run.turns) | {turn: int(self._time // 60)}
        self.set(ended=None, turns=tuple(turns.items())[-_MOST_TURNS:], status="working")

    def prompt(self, text: str | None, turn: str) -> None:
        was_over = self.run.is_at_rest and not self.run.turns
        self.resume(turn)
        self.set(title=self.run.title or (excerpt(text, 120) if text else None))
        if was_over:
            self.set(spell=None, open=())

    def open(self, call: CallRecord, text: str, requested: bool) -> None:
        overdue_s = feelings.overdue_s(call.name, self.recent, self._settings)
        where = call.started, overdue_s, call.kind, call.turn
        opened = OpenCall(call.id, call.name, text, *where, requested)
        self.shut(call.id)
        self.set(open=(*self.run.open, opened)[-_MOST_OPEN:])

    def shut(self, id: str | None) -> OpenCall | None:
        found = next((one for one in self.run.open if one.id == id), None)
        if found:
            self.set(open=tuple(one for one in self.run.open if one is not found))
        return found

    def count(self, call: CallRecord, times: int) -> None:
        """Add a call to the totals or, with -1, take it out of them and of the recent ones."""
        run = self.run
        is_tool = call.kind == "tool"
        self.set(
            steps=max(run.steps + times, 0),
            calls=max(run.calls + (times if is_tool else 0), 0),
            failed_calls=max(run.failed_calls + (times if is_tool and call.has_failed else 0), 0),
            started=min(run.started, call.started),
        )
        if call.tokens:
            tokens = (run.tokens or Tokens()).plus(call.tokens, times)
            self.set(tokens=tokens if tokens.total else None)
        if call.usd:
            usd = round((run.cost_usd or 0.0) + times * call.usd, 9)
            self.set(cost_usd=usd if usd > 0 else None)
        if call.outcome != "open":
            self.recent = [one for one in self.recent if one.key != call.key]
            self.recent += [call] if times > 0 else []
            judged = [one for one in self.recent if one.outcome in ("ok", "failed")]
            judged = judged[-self._settings.failure_window :]
            self.set(lately=(sum(one.has_failed for one in judged), len(judged)))

    def judge(self, call: CallRecord, text: str) -> None:
        """Apply the rules to a call that has just been counted."""
        earlier = self.recent[:-1]
        failures = unmended_failures(earlier[-_RECOVERY_CALLS:], call)
        if spell := self.run.spell:
            self.set(spell=_with_costs(spell, [call]))
        if call.has_failed or call.is_action:
            self.set(failed_at=text if call.has_failed else None)
        if call.has_failed:
            self.set(last_error=f"{call.name}: {call.error}")
            self._find("error", f"{call.name} failed", [call])
            if failures:
                self._find("retry", f"{call.name} failed again", [failures[-1], call])
        if repeated := repetition_in(self.recent, self._settings.loop_calls):
            self._be_stuck(f"{text} {repeated.words}", repeated.calls)
            self._find("loop", f"{call.name} {repeated.words}", repeated.calls[-12:])
        elif call.outcome == "ok" and failures:
            self._recover(call, failures[-1], earlier)
        elif spell := self.run.spell:
            self._move_on(spell, call, earlier)
        elif call.outcome == "ok":
            self._find("success", f"{call.name} succeeded", [call])
        if slow := feelings.latency_finding(call, earlier, self._settings):
            self._find(*slow)
        self.set(felt=feelings.moved(self.run, self.findings, self._time, self._settings))

    def wait(self, reason: str | None, call: str | None) -> None:
        asks = reason and excerpt(reason, 200)
        if found := next((one for one in self.run.open if one.id == call), None):
            self.resume(found.turn)
            self.set_asking(found.id, asks or found.asks or found.text)
        else:
            self.set(status="waiting", why=_waiting_words(asks), ended=None, turns=())

    def set_asking(self, id: str, asks: str | None) -> None:
        calls = (replace(one, asks=asks) if one.id == id else one for one in self.run.open)
        self.set(open=tuple(calls))

    def end_sub_agent(self, outcome: Ending, error: str | None, turn: str) -> None:
        """A parent may be silent for as long as its sub-agent works, so its turn is never lost."""
        run = self.run
        if others := tuple(one for one in run.turns if one[0] != turn):
            self.set(turns=others, open=tuple(one for one in run.open if one.turn != turn))
        elif run.turns:
            self.end(outcome, error, turn)

    def end(self, outcome: Ending, error: str | None, turn: str | None) -> None:
        """End one turn or, with None, all of them."""
        run = self.run
        minute = self._time // 60
        others = tuple(
            (name, heard)
            for name, heard in run.turns
            if turn not in (name, None) and minute - heard <= _TURN_LOST_MINUTES
        )
        self.set(turns=others, open=tuple(one for one in run.open if one.turn in dict(others)))
        if outcome == "failed":
            cause = excerpt(error or run.last_error or "an error", 300)
            is_felt = bool(self.recent) and self.recent[-1].has_failed
            if not (is_felt or run.status == "failed"):
                self._find("error", f"the run failed: {cause}", [])
                self.set(felt=feelings.moved(run, self.findings, self._time, self._settings))
            self.set(last_error=cause)
        if not others:
            self.set(status=outcome, ended=self._time, why=self._ending_words(outcome))

    def settle(self) -> Run:
        """Give the run, with a status and a reason that follow from the rest."""
        run = self.run
        if run.turns or not run.is_at_rest:
            if asks := next((one.asks for one in run.open if one.asks), None):
                self.set(status="waiting", why=_waiting_words(asks))
            elif run.spell:
                self.set(status="stuck", why=f"{run.spell.text}.")
            else:
                self.set(status="working", why="Calls are being made, or one is open.")
        self.set(heard_at=self._time)
        return self.run

    @property
    def has_ended(self) -> bool:
        return self.run.status in ENDINGS

    def _ending_words(self, outcome: Ending) -> str:
        run = self.run
        if outcome == "failed":
            return f"It ended on an error: {run.last_error}"
        how = "It ended" if outcome == "done" else "It was stopped"
        if run.spell:
            return f"{how} while stuck: {run.spell.text}."
        actions = [one for one in self.recent if one.is_action]
        if actions and actions[-1].has_failed:
            return f"{how}, though its last call of {actions[-1].name} had failed."
        return "It ended normally." if outcome == "done" else "A person stopped it."

    def _find(self, rule: str, why: str, calls: Sequence[CallRecord]) -> None:
        if any(self._settings.rules[rule]):
            self.findings.append(Finding(rule, why, calls))

    def _be_stuck(self, text: str, calls: Sequence[CallRecord]) -> None:
        if (spell := self.run.spell) is None:
            since = calls[0].started
            spell = _with_costs(Spell(text, since), [c for c in self.recent if c.started >= since])
        stuck_at = self.run.stuck_at or min(calls[-1].ended, self._time)
        self.set(spell=replace(spell, text=text, fresh=0), stuck_at=stuck_at)

    def _recover(self, call: CallRecord, failure: CallRecord, earlier: list[CallRecord]) -> None:
        # A spell goes on while the failure that it is made of does, whatever else is mended.
        if spell := self.run.spell:
            same = [one for one in earlier if one.digests.failure == failure.digests.failure]
            if len(same) < 2:
                self._move_on(spell, call, earlier)
                return
        self.set(spell=None)
        self._find("recovery", f"{call.name} succeeded after it failed", [failure, call])

    def _move_on(self, spell: Spell, call: CallRecord, earlier: list[CallRecord]) -> None:
        if call.is_action or not any(one.is_action for one in earlier):
            fresh = spell.fresh + 1 if call.outcome == "ok" and is_new(call, earlier) else 0
            # Where nothing failed, one new result already breaks the circle.
            has_failures = any(one.has_failed and one.started >= spell.since for one in earlier)
            is_over = fresh >= (_FRESH_TO_MOVE_ON if has_failures else 1)
            self.set(spell=None if is_over else replace(spell, fresh=fresh))


def standing_of(run: Run) -> Earlier:
    return Earlier(run.status if run.why else None, run.spell is not None, run.cost_usd or 0.0)


def _waiting_words(reason: str | None) -> str:
    return f"It needs you: {reason}" if reason else "It needs you."


def _with_costs(spell: Spell, calls: Sequence[CallRecord]) -> Spell:
    return replace(
        spell,
        calls=spell.calls + sum(one.kind == "tool" for one in calls),
        tokens=spell.tokens + sum(one.tokens.total for one in calls if one.tokens),
        usd=round(spell.usd + sum(one.usd or 0.0 for one in calls), 9),
    )
