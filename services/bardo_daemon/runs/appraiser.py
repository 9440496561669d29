"""The appraiser writes the rows that go ahead of each run or call event.

It happens once, as the event is stored, so a replay depends on no setting.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import msgspec
from msgspec.structs import asdict

from bardo_daemon.common.bug_reports import report_fault
from bardo_daemon.golem import safe_labels
from bardo_daemon.golem.run_state import shown_run
from bardo_daemon.golem.snapshot_sampling import DEFAULT_SILENCE_S
from bardo_daemon.golem.state import GolemState, newborn
from bardo_daemon.runs import feelings
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.runs.call_records import RunMemory
from bardo_daemon.runs.event_handlers import RunChange, RunChanger
from bardo_daemon.runs.feelings import Fields, Finding
from bardo_daemon.runs.run_status import standing_of
from bardo_proto.events import Decoded, decode
from bardo_proto.events.runs import CallStarted, RunEnded, RunEvent
from bardo_proto.model.runs import Run
from bardo_proto.model.snapshot import AXES, CLOCKS

_ALWAYS_IMPLIED = ("id", "position")


class Appraiser:
    """The appraiser keeps nothing itself: it reads the Golem's state and the log's tables."""

    def __init__(
        self,
        settings: Callable[[], TraceSettings] = TraceSettings,
        silence_s: float = DEFAULT_SILENCE_S,
    ) -> None:
        """It asks for its `settings` only when the first event of a run comes."""
        self._read_settings = settings
        self._silence_s = silence_s

    @cached_property
    def _settings(self) -> TraceSettings:
        return self._read_settings()

    def rows_ahead_of(
        self, event: RunEvent, golem: str, state: GolemState | None, memory: RunMemory, time: float
    ) -> list[tuple[Decoded, bytes]]:
        state = state or newborn(golem, time)
        name = safe_labels.phrase(
            f"{event.__struct_config__.tag} {getattr(event, 'id', None) or ''}"
        )
        if state.work.appraised == name:
            return []
        time = max(time, state.time)
        changer = RunChanger(golem, state.work, memory, time, self._settings)
        try:
            changes = [*changer.changes(event)]
            told = [_run_row(change, state) | {"of": name} for change in changes]
            if changes and _may_feel(state, event) and not _is_routine(state, event, changes):
                told[:0] = self._feelings(changes, state, memory, time)
            around = {"timestamp": round(time * 1e6), "golem_id": golem}
            raws = [msgspec.json.encode(fields | around) for fields in told]
            return [(decode(raw), raw) for raw in raws]
        except (ArithmeticError, LookupError, TypeError, ValueError, RecursionError):
            report_fault("appraising a run")  # the event itself must still be stored
            return []

    def _feelings(
        self, changes: list[RunChange], state: GolemState, memory: RunMemory, time: float
    ) -> Iterator[Fields]:
        """Yield the markers of any run, and the mood and clocks of the one that the body shows."""
        settings = self._settings
        drafts = {change.draft.run.id: change.draft for change in changes}
        for draft in drafts.values():
            yield from feelings.marker_events(draft.findings, settings)
        runs = [run for run in state.work.runs if run.id not in drafts]
        runs += [change.draft.run for change in reversed(changes) if not _is_gone(change)]
        if (shown := shown_run(runs, time, self._silence_s)) is None:
            return
        own = drafts.get(shown.id)
        recent = own.recent if own else memory.recent(state.golem, shown.id)
        targets = {name: ease.target for name, ease in state.eased.items()}
        mood = feelings.mood_event(shown, recent, own.findings if own else [], settings)
        is_same = all(mood[axis] == targets.get(axis) for axis in AXES)
        if not is_same or mood["emotion"] != state.emotion:
            yield mood
        levels = {name: rest for name, *rest in feelings.clock_levels(shown, recent, settings)}
        for clock in CLOCKS:
            # A clock cannot become absent again, so one that another run has moved is filled.
            unmoved = [1.0, Finding("status", "this run has not moved it")]
            is_shared = clock == "economic" and settings.budget_per != "run"
            is_stale = clock in targets and bool(recent) and not is_shared
            found: list[Any] | None = levels.get(clock) or (unmoved if is_stale else None)
            is_ours = clock in state.appraised or clock not in targets
            if found and is_ours and (level := round(max(found[0], 0.0), 6)) != targets.get(clock):
                cause = feelings.because(found[1])
                yield {"type": "vitality.update", clock: level, "appraised": cause}


def _may_feel(state: GolemState, event: RunEvent) -> bool:
    """An exit status alone does not take over the body of a Golem that speaks for itself."""
    is_exit = isinstance(event, RunEnded) and bool(event.process)
    return state.is_appraised or not (state.reports_feelings or (is_exit and state.events))


def _is_routine(state: GolemState, event: RunEvent, changes: list[RunChange]) -> bool:
    """A call that begins in the only run there is, which was at work already, moves nothing."""
    run = changes[0].draft.run
    before = [(one.id, one.status) for one in state.work.runs if not one.is_at_rest]
    return (
        isinstance(event, CallStarted) and state.is_appraised and before == [(run.id, run.status)]
    )


def _is_gone(change: RunChange) -> bool:
    """A run whose calls have all turned out to be another's never was one."""
    run = change.draft.run
    return change.moved_from == run.id and not run.steps


def _run_row(change: RunChange, state: GolemState) -> Fields:
    run = change.draft.settle()
    row = {
        "type": "run.appraisal",
        "run": run.id,
        "changes": None if _is_gone(change) else _differences(state.work.get(run.id), run),
        "call": change.call,
        "action": change.action,
        "moved_from": change.moved_from if change.call else None,
        "spent": change.spent,
        "was": None if change.draft.was == standing_of(run) else change.draft.was,
    }
    return {key: value for key, value in row.items() if value is not None}


def _differences(before: Run | None, after: Run) -> Fields:
    known = asdict(before or Run("", "lost", "", -1.0, -1.0))
    fields = asdict(after).items()
    return {k: v for k, v in fields if v != known[k] and k not in _ALWAYS_IMPLIED}
